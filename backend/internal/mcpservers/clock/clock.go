// Package clock is the Time MCP server: the current time in a zone, and a time
// of day converted between zones.
package clock

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/mcpservers"
)

// Both schemas reject unknown arguments. An absent zone selects the local one, so
// {"city":"Tokyo"} would otherwise return the wrong time.
const (
	currentSchema = `{"type":"object","additionalProperties":false,"properties":{
		"timezone":{"type":"string","description":"IANA name like Europe/London. Default: local"}}}`
	convertSchema = `{"type":"object","additionalProperties":false,"required":["time"],"properties":{
		"source_timezone":{"type":"string"},
		"time":{"type":"string","description":"HH:MM"},
		"target_timezone":{"type":"string"}}}`
)

type clock struct {
	now       func() time.Time
	localZone *time.Location
}

// New returns the server. localZone, unless empty, overrides the system time zone.
func New(version, localZone string) (*server.MCPServer, error) {
	return NewWithClock(version, localZone, time.Now)
}

// NewWithClock is New with now as the source of the current time.
func NewWithClock(version, localZone string, now func() time.Time) (*server.MCPServer, error) {
	local, err := resolveZone(localZone, detectSystemZone())
	if err != nil {
		return nil, err
	}
	return clock{now, local}.newServer(version), nil
}

func (c clock) newServer(version string) *server.MCPServer {
	// get_current_time is listed first, because a small model prefers the first
	// plausible tool and would otherwise call convert_time with an invented time.
	s := mcpservers.New("studio-time", version)
	s.GetHooks().AddAfterListTools(func(_ context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		slices.SortFunc(result.Tools, func(a, b mcp.Tool) int { return strings.Compare(b.Name, a.Name) })
	})
	const currentDescription = "Tell the current time now in a city or timezone. Call it once for each place"
	s.AddTool(mcpservers.NewReadOnlyTool("get_current_time", currentDescription, currentSchema), mcpservers.NewHandler(c.getCurrentTime))
	s.AddTool(mcpservers.NewReadOnlyTool("convert_time", "Convert HH:MM to another zone", convertSchema), mcpservers.NewHandler(c.convertTime))
	return s
}

type zonedTime struct {
	Timezone  string `json:"timezone"`
	Datetime  string `json:"datetime"`
	DayOfWeek string `json:"day_of_week"`
	IsDST     bool   `json:"is_dst"`
	// Time is for small models, which misread the hour in Datetime.
	Time string `json:"time"`
}

func newZonedTime(t time.Time) zonedTime {
	return zonedTime{t.Location().String(), t.Format("2006-01-02T15:04:05-07:00"), t.Weekday().String(), t.IsDST(), t.Format("3:04 PM")}
}

type currentArguments struct {
	Timezone string `json:"timezone"`
}

func (c clock) getCurrentTime(_ context.Context, arguments currentArguments) (*mcp.CallToolResult, error) {
	zone, err := resolveZone(arguments.Timezone, c.localZone)
	if err != nil {
		return nil, err
	}
	return newJSONResult(newZonedTime(c.now().In(zone)))
}

type convertArguments struct {
	Source string `json:"source_timezone"`
	Time   string `json:"time"`
	Target string `json:"target_timezone"`
}

type conversion struct {
	Source     zonedTime `json:"source"`
	Target     zonedTime `json:"target"`
	Difference string    `json:"time_difference"`
}

func (c clock) convertTime(_ context.Context, arguments convertArguments) (*mcp.CallToolResult, error) {
	sourceZone, sourceErr := resolveZone(arguments.Source, c.localZone)
	targetZone, targetErr := resolveZone(arguments.Target, c.localZone)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return nil, err
	}
	source, err := parseTimeOfDay(c.now().In(sourceZone), arguments.Time)
	if err != nil {
		return nil, err
	}
	target := source.In(targetZone)
	return newJSONResult(conversion{newZonedTime(source), newZonedTime(target), formatHours(getUTCOffset(target) - getUTCOffset(source))})
}

// parseTimeOfDay parses text as a time on the date and in the time zone of day.
func parseTimeOfDay(day time.Time, text string) (time.Time, error) {
	compact := strings.ToUpper(strings.Join(strings.Fields(text), ""))
	for _, layout := range []string{"15:04", "15:04:05", "3:04PM", "3PM"} {
		parsed, err := time.Parse(layout, compact)
		if err != nil {
			continue
		}
		t := time.Date(day.Year(), day.Month(), day.Day(), parsed.Hour(), parsed.Minute(), parsed.Second(), 0, day.Location())
		if t.Hour() != parsed.Hour() || t.Minute() != parsed.Minute() {
			return t, fmt.Errorf("%s does not occur today in %s: a daylight saving transition skips it", text, day.Location())
		}
		return t, nil
	}
	return day, fmt.Errorf("%.40q is not a time of day; use 24-hour HH:MM, such as 14:30", text)
}

func getUTCOffset(t time.Time) int {
	_, seconds := t.Zone()
	return seconds
}

// formatHours formats a difference as mcp-server-time does: +9.0h, -3.5h, +5.75h.
func formatHours(seconds int) string {
	text := strconv.FormatFloat(float64(seconds)/3600, 'f', 2, 64)
	if seconds >= 0 {
		text = "+" + text
	}
	return strings.TrimSuffix(text, "0") + "h"
}

func newJSONResult(value any) (*mcp.CallToolResult, error) {
	text, err := json.Marshal(value)
	return mcp.NewToolResultText(string(text)), err
}
