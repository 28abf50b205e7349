package documents

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"studio/internal/document"
	"studio/internal/mcpservers/files"
	"studio/internal/mcpservers/servertest"
	"studio/internal/retrieval"
	"studio/test/studiotest"
)

// pypdfScript prints the extraction time in seconds, excluding interpreter startup and imports.
const pypdfScript = `
import sys, time, pypdf
start = time.perf_counter()
assert "".join(page.extract_text() for page in pypdf.PdfReader(sys.argv[1]).pages)
print(time.perf_counter() - start)
`

// BenchmarkPDFAgainstPypdf converts the 200-page manual alternately with the studio and pypdf. The studio's time includes its subprocess.
// The minimal PDF has no embedded font and no kerning, unlike PDFs that applications export.
func BenchmarkPDFAgainstPypdf(b *testing.B) {
	manual := newManual(pageCount)
	for _, producer := range []struct {
		name    string
		command []string
	}{
		{"libreoffice", []string{"soffice", "--headless", "--convert-to", "pdf", "manual.html"}},
		{"chromium", []string{
			"chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--no-pdf-header-footer",
			"--print-to-pdf=manual.pdf", "manual.html",
		}},
	} {
		b.Run(producer.name, func(b *testing.B) {
			compareWithPypdf(b, printToPDF(b, convertFiles(b, manual)[0].Text, producer.command))
		})
	}
	b.Run("minimal", func(b *testing.B) { compareWithPypdf(b, manual[0].Data) })
}

// printToPDF runs a command that converts manual.html to manual.pdf, with a page per heading of text.
func printToPDF(b *testing.B, text string, arguments []string) []byte {
	if _, err := exec.LookPath(arguments[0]); err != nil {
		b.Skip(err)
	}
	html := regexp.MustCompile(`\[Page \d+\]\n# (.*)`).ReplaceAllString(text, `<h2 style="page-break-before: always">$1</h2>`)
	html = `<body style="font: 10pt sans-serif">` + strings.ReplaceAll(html, "\n\n", "<p>")
	directory := b.TempDir()
	require.NoError(b, os.WriteFile(filepath.Join(directory, "manual.html"), []byte(html), 0o600))
	command := exec.CommandContext(b.Context(), arguments[0], arguments[1:]...)
	command.Dir, command.Env = directory, append(os.Environ(), "HOME="+directory)
	output, err := command.CombinedOutput()
	require.NoError(b, err, string(output))
	data, err := os.ReadFile(filepath.Join(directory, "manual.pdf"))
	require.NoError(b, err)
	return data
}

func compareWithPypdf(b *testing.B, data []byte) {
	input := []document.File{{Name: "manual.pdf", Data: data}}
	path := filepath.Join(b.TempDir(), "manual.pdf")
	require.NoError(b, os.WriteFile(path, data, 0o600))
	converted, err := document.Convert(b.Context(), input[0], document.Options{}) // This warm-up call fills the compilation cache.
	require.NoError(b, err)
	var studioSeconds, pypdfSeconds float64
	for b.Loop() {
		start := time.Now()
		convertFiles(b, input)
		studioSeconds += time.Since(start).Seconds()
		output, err := exec.CommandContext(b.Context(), ".venv/bin/python", "-c", pypdfScript, path).Output()
		require.NoError(b, err, "run: make backend/test/documents/.venv/installed")
		seconds, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
		require.NoError(b, err)
		pypdfSeconds += seconds
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(converted.PageCount), "pages")
	b.ReportMetric(studioSeconds/float64(b.N), "studio-s")
	b.ReportMetric(pypdfSeconds/float64(b.N), "pypdf-s")
	b.ReportMetric(pypdfSeconds/studioSeconds, "speedup")
}

// BenchmarkSearchNotes calls search_files over 10,000 notes. Each call includes the check for changed files.
func BenchmarkSearchNotes(b *testing.B) {
	directory, yesterday := b.TempDir(), time.Now().Add(-24*time.Hour)
	for _, note := range newNotes(10 * noteCount) {
		path := filepath.Join(directory, note.Name)
		require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(b, os.WriteFile(path, note.Data, 0o600))
		require.NoError(b, os.Chtimes(path, yesterday, yesterday))
	}
	server, err := files.New("bench", files.Options{Directories: []string{directory}, StateDirectory: b.TempDir()})
	require.NoError(b, err)
	defer server.Close()
	search := func(index int) {
		query := questions[notesSource][index%len(questions[notesSource])].text
		require.Contains(b, servertest.RequireText(b, server.MCPServer, "search_files", servertest.Arguments{"query": query}), "[notes/")
	}
	start := time.Now()
	search(0)
	firstDuration := time.Since(start)
	for index := 0; b.Loop(); index++ {
		search(index)
	}
	b.ReportMetric(float64(firstDuration.Milliseconds()), "first-search-ms")
}

// BenchmarkScaling converts, indexes and searches each source at two sizes that differ by a factor of ten, and reports the costs of the
// larger one and their ratios to those of the smaller one.
func BenchmarkScaling(b *testing.B) {
	for _, source := range sources {
		b.Run(source, func(b *testing.B) {
			// Nine times the log is just below the limit on a file.
			smallInput, largeInput := generateFiles(b, source, 0.9), generateFiles(b, source, 9)
			measureCost(b, source, smallInput) // This warm-up call fills the compilation cache.
			var small, large cost
			for b.Loop() {
				small, large = small.add(measureCost(b, source, smallInput)), large.add(measureCost(b, source, largeInput))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(large.seconds/float64(b.N), "s")
			b.ReportMetric(large.seconds/small.seconds, "time-ratio")
			b.ReportMetric(large.heapMB/float64(b.N), "heap-MB")
			b.ReportMetric(large.heapMB/small.heapMB, "heap-ratio")
			if small.converterMB > 0 {
				b.ReportMetric(large.converterMB/float64(b.N), "converter-MB")
				b.ReportMetric(large.converterMB/small.converterMB, "converter-ratio")
			}
		})
	}
}

// cost contains the duration, the heap that the text and its index retain, and the peak resident memory of the conversion subprocess.
type cost struct{ seconds, heapMB, converterMB float64 }

func (c cost) add(other cost) cost {
	return cost{c.seconds + other.seconds, c.heapMB + other.heapMB, c.converterMB + other.converterMB}
}

func measureCost(b *testing.B, source string, input []document.File) (result cost) {
	baseline := measureHeap()
	ctx, stopSampling := context.WithCancel(b.Context())
	peakMB := make(chan float64)
	go func() { peakMB <- sampleChildPeakMB(ctx) }()
	start := time.Now()
	corpus := indexFiles(b, input)
	corpus.Excerpt(corpus.Rank(questions[source][0].text, nil), attachmentTokens)
	result.seconds = time.Since(start).Seconds()
	stopSampling()
	result.converterMB, result.heapMB = <-peakMB, float64(measureHeap()-baseline)/1e6
	runtime.KeepAlive(corpus)
	return result
}

// sampleChildPeakMB returns the largest resident memory of a child process until ctx ends, or 0 on a system without /proc.
// The maximum that getrusage reports would include the memory of this process.
func sampleChildPeakMB(ctx context.Context) (peakMB float64) {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		for _, processID := range studiotest.ListChildProcessIDs() {
			peakMB = max(peakMB, float64(studiotest.ReadPeakMemory(processID))/1e6)
		}
	}
	return peakMB
}

func indexFiles(b *testing.B, input []document.File) *retrieval.Corpus {
	corpus := &retrieval.Corpus{}
	for batch := range slices.Chunk(input, document.MaxFileCount) {
		corpus.Add(convertFiles(b, batch)...)
	}
	return corpus
}

func measureHeap() uint64 {
	runtime.GC()
	runtime.GC() // A sync.Pool is emptied only by the second garbage collection.
	var statistics runtime.MemStats
	runtime.ReadMemStats(&statistics)
	return statistics.HeapAlloc
}
