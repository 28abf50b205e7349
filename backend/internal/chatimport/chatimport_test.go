package chatimport

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseConversation(f *testing.F) {
	f.Add(`{"title":"a","current_node":"2","mapping":{
		"1":{"id":"1","message":{"author":{"role":"user"},"create_time":1e9,"content":{"content_type":"text","parts":["a"]}}},
		"2":{"id":"2","parent":"1","message":{"author":{"role":"assistant"},"content":{"content_type":"text","parts":["b"]}}}}}`)
	f.Add(`{"chat":{"title":"a","history":{"currentId":"2","messages":{
		"1":{"id":"1","role":"user","content":"a","files":[{"type":"image","url":"data:image/png;base64,AA=="}]},
		"2":{"id":"2","parentId":"1","role":"assistant","content":"<details type=\"reasoning\"><summary>a</summary>b</details>c"}}}}}`)
	f.Fuzz(func(t *testing.T, source string) {
		if !json.Valid([]byte(source)) {
			t.Skip()
		}
		conversation, err := ParseConversation([]byte(source), nil)
		isListed := map[string]bool{"": true}
		for _, turn := range conversation.Turns {
			require.True(t, err != nil || isListed[turn.ParentID], "the turn %q precedes its parent", turn.ID)
			isListed[turn.ID] = true
		}
	})
}
