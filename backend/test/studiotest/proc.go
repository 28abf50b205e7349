package studiotest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ListChildProcessIDs returns the children of the test process. It reads /proc, so it finds none outside Linux.
func ListChildProcessIDs() (processIDs []string) {
	paths, _ := filepath.Glob("/proc/self/task/*/children") // The pattern is valid.
	for _, path := range paths {
		list, _ := os.ReadFile(path) // The thread may have exited.
		processIDs = append(processIDs, strings.Fields(string(list))...)
	}
	return processIDs
}

// ReadPeakMemory returns the peak resident memory of a process in bytes, or 0 if it has exited.
func ReadPeakMemory(processID string) int {
	status, _ := os.ReadFile("/proc/" + processID + "/status")
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	kibibytes := 0
	_, _ = fmt.Sscan(value, &kibibytes)
	return kibibytes << 10
}
