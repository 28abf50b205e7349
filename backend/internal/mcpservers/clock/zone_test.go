package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzResolveZone(f *testing.F) {
	f.Add("UTC+05:30", "2:30 pm")
	f.Add("Portland, Oregon", "14:30:00")
	f.Add("america/new york", "3PM")
	f.Fuzz(func(t *testing.T, name, timeOfDay string) {
		zone, err := resolveZone(name, time.UTC)
		if err != nil {
			return
		}
		day := time.Date(2026, time.March, 8, 12, 0, 0, 0, zone)
		require.InDelta(t, 0, getUTCOffset(day), 24*60*60)
		parsed, err := parseTimeOfDay(day, timeOfDay)
		require.True(t, err != nil || parsed.Day() == day.Day(), parsed)
	})
}
