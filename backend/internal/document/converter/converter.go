// Package converter extracts the text of PDF, Office, HTML and EPUB files. Each conversion runs in a subprocess with limits on time and
// memory, so that a malformed file ends only its own conversion.
package converter

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"studio/internal/document/htmltext"
	"studio/internal/sandbox"
)

// Format is a file format.
type Format string

// The supported formats. HTML must be encoded as UTF-8.
const (
	PDF  Format = "PDF"
	DOCX Format = "DOCX"
	XLSX Format = "XLSX"
	PPTX Format = "PPTX"
	EPUB Format = "EPUB"
	HTML Format = "HTML"
)

const maxTextBytes = 100 << 20

var (
	// ErrEncrypted reports a file that needs a password or has copy protection.
	ErrEncrypted    = errors.New("the file is encrypted")
	errTextTooLarge = errors.New("its text is over the limit of 100 MiB")
)

// Options control a conversion.
type Options struct {
	Format Format
	// RenderScannedPages requests images of the first MaxRenderedPages pages that have no text layer.
	RenderScannedPages bool
}

// Result is a converted file.
type Result struct {
	Text      string
	PageCount int
	// ScannedPages lists the pages that have an image and no text layer, counted from 1.
	ScannedPages []int
	// IsFullyScanned is set if there are scanned pages and no other page has text.
	IsFullyScanned bool
	// PageImages are JPEG files.
	PageImages [][]byte
}

// request precedes the file's bytes in the worker's input.
type request struct {
	Options
	// CacheDirectory contains compiled WebAssembly. If it is empty or unusable, conversion is only slower.
	CacheDirectory string
}

var (
	worker = sandbox.Worker{Name: "convert", Timeout: 2 * time.Minute, MaxMemoryBytes: 2 << 30, Handle: handleRequest}
	// workerSlots limits the concurrent subprocesses, and thereby their total memory.
	workerSlots = make(chan struct{}, min(runtime.NumCPU(), 4))
)

func init() { worker.ServeIfRequested() }

// Convert converts data in a subprocess. The message of an error is a clause that states the cause.
func Convert(ctx context.Context, data []byte, options Options) (result Result, err error) {
	select {
	case workerSlots <- struct{}{}:
		defer func() { <-workerSlots }()
	case <-ctx.Done():
		return result, ctx.Err()
	}
	header := request{Options: options}
	if userCacheDirectory, err := os.UserCacheDir(); err == nil {
		header.CacheDirectory = filepath.Join(userCacheDirectory, "mcp-ollama-studio", "pdfium")
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(header); err != nil {
		return result, err
	}
	input.Write(data)
	output, err := worker.Run(ctx, input.Bytes())
	switch {
	case errors.Is(err, sandbox.ErrTimeout):
		return result, fmt.Errorf("the conversion exceeded its timeout of %s", worker.Timeout)
	case errors.Is(err, sandbox.ErrMemoryLimit):
		return result, fmt.Errorf("the conversion exceeded its memory limit of %d MiB", worker.MaxMemoryBytes>>20)
	case err != nil && err.Error() == ErrEncrypted.Error(): // Only the message crosses the process boundary.
		return result, ErrEncrypted
	case err != nil:
		return result, err
	}
	err = gob.NewDecoder(bytes.NewReader(output)).Decode(&result)
	return result, err
}

// handleRequest runs in the subprocess.
func handleRequest(input []byte) ([]byte, error) {
	reader := bytes.NewReader(input)
	var header request
	if err := gob.NewDecoder(reader).Decode(&header); err != nil {
		return nil, err
	}
	// The other formats retain most of what they allocate, so garbage collection frees little. It still runs near the memory limit.
	if header.Format != XLSX {
		debug.SetGCPercent(400)
	}
	result, err := convertInProcess(input[len(input)-reader.Len():], header)
	if err != nil {
		return nil, err
	}
	var output bytes.Buffer
	err = gob.NewEncoder(&output).Encode(result)
	return output.Bytes(), err
}

func convertInProcess(data []byte, header request) (result Result, err error) {
	switch header.Format {
	case PDF:
		result, err = convertPDF(data, header)
	case DOCX:
		result, err = convertDOCX(data)
	case XLSX:
		result.Text, err = convertXLSX(data)
	case PPTX:
		result, err = convertPPTX(data)
	case EPUB:
		result.Text, err = convertEPUB(data)
	case HTML:
		result.Text, err = htmltext.Convert(string(data), htmltext.Options{})
	}
	switch {
	case errors.Is(err, ErrEncrypted), errors.Is(err, errEntryTooLarge), errors.Is(err, errTextTooLarge):
		return Result{}, err
	case len(result.Text) > maxTextBytes:
		return Result{}, errTextTooLarge
	case err != nil:
		return Result{}, fmt.Errorf("it is not a valid %s file (%.200s)", header.Format, err.Error())
	}
	result.Text = strings.ToValidUTF8(strings.ReplaceAll(result.Text, "\x00", ""), "\uFFFD")
	return result, nil
}
