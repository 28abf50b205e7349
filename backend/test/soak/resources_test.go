//go:build linux

package soak

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"studio/test/studiotest"
)

// maxPooledDescriptors allows for SQLite's reader connections, which open on demand and stay open.
const maxPooledDescriptors = 8

// resourceUsage describes the test process, which contains the studio.
type resourceUsage struct {
	goroutineCount, descriptorCount, childCount int
	heapBytes                                   uint64
}

func (r resourceUsage) String() string {
	return fmt.Sprintf("%d goroutines, %d descriptors, %d child processes, %.1f MiB of heap",
		r.goroutineCount, r.descriptorCount, r.childCount, float64(r.heapBytes)/(1<<20))
}

func measureResources(t *testing.T) resourceUsage {
	// The second garbage collection empties each sync.Pool.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, err := os.ReadDir("/proc/self/fd")
	require.NoError(t, err)
	return resourceUsage{
		goroutineCount: runtime.NumGoroutine(), descriptorCount: len(descriptors), heapBytes: memory.HeapAlloc,
		childCount: len(studiotest.ListChildProcessIDs()),
	}
}

// waitForRelease waits until the process uses no more goroutines, descriptors and child processes than in baseline.
func waitForRelease(t *testing.T, baseline resourceUsage, closeIdleConnections func()) resourceUsage {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		closeIdleConnections()
		usage := measureResources(t)
		hasLeak := usage.goroutineCount > baseline.goroutineCount || usage.childCount != baseline.childCount ||
			usage.descriptorCount > baseline.descriptorCount+maxPooledDescriptors
		if !hasLeak {
			return usage
		}
		if time.Now().After(deadline) {
			_ = pprof.Lookup("goroutine").WriteTo(t.Output(), 1)
			require.Failf(t, "resources were not released", "before: %v\nafter:  %v", baseline, usage)
		}
	}
}
