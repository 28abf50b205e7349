package runs_test

import (
	"context"
	"encoding/base64"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/event"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

// screenshot starts with the PNG file signature.
var screenshot = "\x89PNG\r\n\x1a\n" + strings.Repeat("pixels", 2000)

// mailServer is an MCP server with the write tool mail.send, which the model sees as mail_send, and a read-only screenshot tool.
type mailServer struct {
	url string

	mu         sync.Mutex
	recipients []string
	// onSend, if set, is called after a call is recorded and before it returns.
	onSend func(context.Context)
}

func startMailServer(t testing.TB) *mailServer {
	m := new(mailServer)
	tools := server.NewMCPServer("post", "1")
	tools.AddTool(mcp.NewTool("mail.send", mcp.WithString("to", mcp.Required())), m.sendMail)
	tools.AddTool(mcp.NewTool("screenshot", mcp.WithReadOnlyHintAnnotation(true)),
		func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultImage("the inbox", base64.StdEncoding.EncodeToString([]byte(screenshot)), "image/png"), nil
		})
	listener := httptest.NewServer(server.NewStreamableHTTPServer(tools))
	t.Cleanup(listener.Close)
	m.url = listener.URL
	return m
}

func (m *mailServer) sendMail(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	m.mu.Lock()
	m.recipients = append(m.recipients, call.GetString("to", ""))
	onSend := m.onSend
	m.mu.Unlock()
	if onSend != nil {
		onSend(ctx)
	}
	return mcp.NewToolResultText("sent to " + call.GetString("to", "")), nil
}

func (m *mailServer) setOnSend(onSend func(context.Context)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.onSend = onSend
}

func (m *mailServer) listRecipients() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.recipients)
}

// mailFixture is a studio with a mailServer named post.
type mailFixture struct {
	client
	studio *studiotest.Studio
	mail   *mailServer
}

var (
	mailRequest = object{"content": "Mail Ada", "mcp_servers": []string{"post"}}
	mailCall    = modeltest.ToolCallResponse("mail_send", `{"to":"ada"}`)
)

func startMailFixture(t *testing.T) mailFixture {
	f := mailFixture{mail: startMailServer(t)}
	f.studio, f.client = startStudio(t, studiotest.WithServer("post", studiotest.Server{"url": f.mail.url}))
	f.waitForMailServer()
	f.studio.Model.ScriptPrompt("Mail", mailCall, modeltest.TextResponse("Done."))
	return f
}

// answerFunc answers one question, and fails the test unless the response has status.
type answerFunc func(status int, answer object, header ...string)

// readQuestion reads stream up to its next question.
func (c client) readQuestion(stream *eventStream) (*event.InputRequest, answerFunc) {
	c.t.Helper()
	question := stream.readUntil(event.KindQuestion).Question
	return question, func(status int, answer object, header ...string) {
		c.t.Helper()
		answer["question_id"] = question.ID
		c.requireStatus(status, "POST", "/runs/"+stream.runID+"/answers", answer, header...)
	}
}

func (f mailFixture) startRunUntilQuestion(conversationID string) (*eventStream, answerFunc) {
	f.t.Helper()
	stream := f.openEventStream(f.startRun(conversationID, mailRequest), "")
	_, answer := f.readQuestion(stream)
	return stream, answer
}

func (c client) waitForMailServer() {
	studiotest.WaitUntil(c.t, "the server post to connect", func() bool {
		return strings.Contains(c.get("/mcp/servers").Body, `"available":true`)
	})
}
