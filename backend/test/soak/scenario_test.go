//go:build linux

package soak

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
)

// modelFault is a failure of the model or its server.
type modelFault string

const (
	faultDropBeforeOutput   modelFault = "stream dropped before any output"
	faultDropAfterReasoning modelFault = "stream dropped after the reasoning"
	faultTruncatedCall      modelFault = "truncated tool call"
	faultUnparsedCall       modelFault = "tool call that the server cannot parse"
	faultDropBeforeFinish   modelFault = "stream dropped before the finish reason"
	faultInvalidChunk       modelFault = "invalid chunk"
	faultStatus500          modelFault = "status 500"
	faultStall              modelFault = "stall"
)

// recoverableFaults occur before any text is sent to the client, so the studio must retry them.
var recoverableFaults = []modelFault{faultDropBeforeOutput, faultDropAfterReasoning, faultTruncatedCall, faultUnparsedCall}

// clientFault is a failure of the studio's client.
type clientFault string

const (
	clientDisconnects  clientFault = "disconnects"
	clientStopsReading clientFault = "stops reading"
)

const userCount = 4

// runIDPattern finds text that belongs to a run.
var runIDPattern = regexp.MustCompile(`run-\d{6}`)

// scenario is the request of one run and the faults to inject. It depends only on the seed and the run's index.
type scenario struct {
	// ID appears in the prompt, the document, the tool call and the answer, so that text of another run can be detected.
	ID        string
	Index     int
	Protocol  protocol
	Streams   bool
	UserIndex int
	// DocumentName is the name of the attachment, or empty. Its extension selects the format.
	DocumentName string

	// Server is the only MCP server of the run, or empty. If Tool is empty, the model answers without a tool call.
	Server, Tool   string
	Behavior       toolBehavior
	CallsInText    bool
	DeniesApproval bool

	// ModelFault affects the first request of FaultRound, or each request if FaultPersists.
	ModelFault    modelFault
	FaultRound    int
	FaultPersists bool
	ClientFault   clientFault
}

type weighted[T any] struct {
	value    T
	permille int
}

// chooseWeightedOption returns one of choices, or the zero value with the remaining probability.
func chooseWeightedOption[T any](random *rand.Rand, choices []weighted[T]) (none T) {
	remainder := random.IntN(1000)
	for _, choice := range choices {
		remainder -= choice.permille
		if remainder < 0 {
			return choice.value
		}
	}
	return none
}

func newScenario(seed uint64, index int) *scenario {
	random := rand.New(rand.NewPCG(seed, uint64(index)))
	s := &scenario{
		ID:             fmt.Sprintf("run-%06d", index),
		Index:          index,
		Protocol:       protocols[random.IntN(len(protocols))],
		Streams:        random.IntN(2) == 0,
		UserIndex:      random.IntN(userCount),
		DocumentName:   chooseWeightedOption(random, []weighted[string]{{"notes.txt", 250}}),
		Server:         serverNames[random.IntN(len(serverNames))],
		Tool:           chooseWeightedOption(random, []weighted[string]{{toolRead, 350}, {toolWrite, 350}}),
		Behavior:       chooseWeightedOption(random, []weighted[toolBehavior]{{behaviorHang, 30}, {behaviorSucceed, 970}}),
		CallsInText:    random.IntN(4) == 0,
		DeniesApproval: random.IntN(3) == 0,
		ModelFault: chooseWeightedOption(random, []weighted[modelFault]{
			{faultDropBeforeOutput, 50},
			{faultDropAfterReasoning, 40},
			{faultTruncatedCall, 40},
			{faultUnparsedCall, 40},
			{faultDropBeforeFinish, 50},
			{faultInvalidChunk, 40},
			{faultStatus500, 30},
			{faultStall, 20},
		}),
		FaultPersists: random.IntN(4) == 0,
		ClientFault:   chooseWeightedOption(random, []weighted[clientFault]{{clientDisconnects, 80}}),
	}
	s.addRareCases()
	// With tools in the request, the idle timeout is extended by the time that Ollama may need to buffer a tool call.
	if s.ModelFault == faultStall {
		s.Server, s.Tool, s.DocumentName = "", "", ""
	}
	if s.Tool != "" && s.Protocol == protocolStored && random.IntN(3) > 0 {
		s.Tool = toolWriteWithApproval
	}
	if s.Tool != "" {
		s.FaultRound = random.IntN(2)
	}
	s.DeniesApproval = s.DeniesApproval && s.Tool == toolWriteWithApproval
	// Stored runs always stream, MCP never does, and neither MCP nor Ollama's API has documents.
	s.Streams = s.Protocol == protocolStored || s.Streams && s.Protocol != protocolMCP
	if s.Protocol == protocolMCP || s.Protocol == protocolOllama {
		s.DocumentName = ""
	}
	return s
}

// addRareCases selects the expensive cases by index, so that a short soak test has each of them.
func (s *scenario) addRareCases() {
	switch {
	case s.Index%250 == 125:
		s.Tool, s.Behavior, s.Server = toolWrite, behaviorCrash, serverNames[s.Index/250%len(serverNames)]
	case s.Index%2500 == 50:
		s.Tool, s.Behavior, s.Server = toolWrite, behaviorFreeze, freezingServerName
	case s.Index%100 == 70:
		s.Protocol = []protocol{protocolChat, protocolAnthropic, protocolOllama, protocolResponses}[s.Index/100%4]
		s.Streams, s.ModelFault, s.ClientFault = true, "", clientStopsReading
		return
	case s.Index%100 == 30:
		s.Protocol = []protocol{protocolStored, protocolChat, protocolAnthropic, protocolResponses}[s.Index/100%4]
		// The short test ends before the first PDF, whose conversion would compile PDFium.
		s.DocumentName = []string{"notes.docx", "notes.xlsx", "notes.pdf"}[s.Index/400%3]
	default:
		return
	}
	s.ModelFault, s.ClientFault = "", ""
}

// mustAnswer reports whether the run must end with the answer that it would have without ModelFault.
func (s *scenario) mustAnswer() bool {
	return s.ModelFault == "" || !s.FaultPersists && slices.Contains(recoverableFaults, s.ModelFault)
}

func (s *scenario) listServers() []string {
	if s.Server == "" {
		return []string{}
	}
	return []string{s.Server}
}

func (s *scenario) formatInterface() string {
	if s.Streams {
		return string(s.Protocol) + ", streamed"
	}
	return string(s.Protocol)
}
