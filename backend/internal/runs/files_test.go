package runs_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/event"
	"studio/test/modeltest"
)

var visionModel = modeltest.Model{Name: modeltest.DefaultModel, Window: 32768, Capabilities: []string{"completion", "tools", "vision"}}

// uploadFile returns the attachment by which a message refers to the file.
func (c client) uploadFile(name, content string) object {
	c.t.Helper()
	uploaded := c.requireStatus(http.StatusCreated, "POST", "/uploads?name="+url.QueryEscape(name), content)
	return object{"name": name, "digest": uploaded.Get("digest").Str}
}

func TestUploadReportsEncodingOrErrorBeforeSend(t *testing.T) {
	_, c := startStudio(t)
	uploaded := c.requireStatus(http.StatusCreated, "POST", "/uploads?name=menu.csv", "caf\xe9;3 \x80\n")
	assert.Equal(t, "windows-1252", uploaded.Get("encoding").Str)
	assert.Equal(t, "café;3 €\n", c.get("/blobs/"+uploaded.Get("digest").Str).Body)
	rejected := c.requireStatus(http.StatusBadRequest, "POST", "/uploads?name=tool.exe", "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00")
	assert.Contains(t, rejected.Get("error.message").Str, "tool.exe")
}

func TestEditKeepsReplacesOrRemovesAttachments(t *testing.T) {
	studio, c := startStudio(t)
	id := c.createConversation(object{})
	first := c.uploadFile("notes/2026/a.txt", "alpha")
	runID := c.completeRun(id, object{"content": "Read", "attachments": []object{first, c.uploadFile("notes/b.txt", "bravo")}})
	for _, test := range []struct {
		attachments      []object
		present, missing []string
	}{
		{nil, []string{"notes/2026/a.txt", "alpha", "bravo"}, nil},
		{[]object{first, {"name": "c.txt", "data": []byte("charlie")}}, []string{"alpha", "charlie"}, []string{"bravo"}},
		{[]object{}, nil, []string{"alpha", "bravo"}},
	} {
		c.completeRun(id, object{"redo_of": runID, "attachments": test.attachments})
		for _, text := range test.present {
			assert.Contains(t, getLastRequest(studio, "messages"), text)
		}
		for _, text := range test.missing {
			assert.NotContains(t, getLastRequest(studio, "messages"), text)
		}
	}
}

func TestMessageAcceptsHundredsOfFilesAndOneLargerThanAChunk(t *testing.T) {
	_, c := startStudio(t)
	large := strings.Repeat("a line of a long log\n", 110_000)
	attachments := []object{c.uploadFile("large.log", large)}
	noteDigest := c.uploadFile("note.md", "a note")["digest"]
	for index := range 200 {
		attachments = append(attachments, object{"name": fmt.Sprintf("notes/%d.md", index), "digest": noteDigest})
	}
	id := c.createConversation(object{})
	runID := c.startRun(id, object{"content": "Read", "attachments": attachments})
	assert.Len(t, c.getConversation(id).Runs[0].Attachments, 201)
	assert.True(t, large == c.get("/runs/"+runID+"/attachments/0").Body, "the download differs from the upload")
}

func TestToolImageIsServedByReferenceAndExportedOnce(t *testing.T) {
	f := startMailFixture(t)
	f.studio.Model.SetModels(visionModel)
	f.studio.Model.ScriptPrompt("Look", modeltest.ToolCallResponse("screenshot", "{}"), modeltest.TextResponse("Empty."))
	encoded := base64.StdEncoding.EncodeToString([]byte(screenshot))
	id := f.createConversation(object{})
	stream := f.openEventStream(f.startRun(id, object{"content": "Look"}), "")
	part := stream.readUntil(event.KindToolResult).Result.Parts[0]
	assert.Empty(t, part.Data)
	assert.Equal(t, screenshot, f.get("/blobs/"+part.Digest).Body)
	stream.readUntil(event.KindDone)
	sent := f.studio.Model.Requests()[1].Body
	require.Contains(t, string(sent), encoded)
	assert.Equal(t, string(sent), f.get("/runs/"+stream.runID+"/requests/2").Get("body").Str)
	f.completeRun(id, object{"redo_of": stream.runID, "attachments": []object{f.uploadFile("same.png", screenshot)}})
	assert.NotContains(t, f.get("/conversations/"+id).Body, encoded)

	export := f.get("/conversations/" + id + "/export").Body
	assert.Equal(t, 1, strings.Count(export, encoded))
	otherStudio, other := startStudio(t)
	otherStudio.Model.SetModels(visionModel)
	importedID := other.requireStatus(http.StatusCreated, "POST", "/conversations/import", export).Get("id").Str
	other.completeRun(importedID, object{"content": "More"})
	assert.Equal(t, 2, strings.Count(getLastRequest(otherStudio, "messages"), "data:image/png;base64,"+encoded))
}

func TestScannedDocumentRequiresVisionModel(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.SetModels(visionModel, modeltest.Model{Name: "text:1b", Window: 8192, Capabilities: []string{"completion"}})
	scan, err := os.ReadFile("../document/testdata/scanned.pdf")
	require.NoError(t, err)
	id := c.createConversation(object{})
	request := object{"content": "Read", "model": "text:1b", "attachments": []object{c.uploadFile("scanned.pdf", string(scan))}}
	rejected := c.requireStatus(http.StatusBadRequest, "POST", "/conversations/"+id+"/runs", request)
	assert.Equal(t, "scanned_document", rejected.Get("error.code").Str)

	request["model"] = visionModel.Name
	runID := c.completeRun(id, request)
	assert.Contains(t, getLastRequest(studio, "messages"), "data:image/")
	assert.True(t, string(scan) == c.get("/runs/"+runID+"/attachments/0").Body, "the download differs from the upload")
}
