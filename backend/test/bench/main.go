//go:build linux

// Command bench measures the studio and its peers on loopback, and prints
// Markdown tables. Run it with `make bench` on an otherwise idle machine.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata"

	"studio/test/studiotest"
)

// bench contains the flags, and the fixtures that all sections share.
type bench struct {
	sections, peers, inputs, interfaces subsetFlag

	maxSamples                     int
	sampleDuration, answerTimeout  time.Duration
	maxTokens, contextLength       int
	ollamaHost, model              string
	profileDirectory               string
	scalesPeers, usesStudioServers bool
	auditsNetwork, skipsStudio     bool

	tempDirectory string
	// fixturesURL serves the scripted model, the local site and the generated tools.
	fixturesURL string
	executable  string
	// env is added to the environment of every process.
	env []string
}

// subsetFlag is a comma-separated flag that selects some of its default values.
type subsetFlag []string

func (f *subsetFlag) String() string { return strings.Join(*f, ",") }

func (f *subsetFlag) Set(value string) error {
	selected := strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
	for _, name := range selected {
		if !f.contains(name) {
			return fmt.Errorf("%q is not one of %s", name, f)
		}
	}
	*f = selected
	return nil
}

func (f *subsetFlag) contains(name string) bool { return slices.Contains(*f, name) }

func main() {
	log.SetFlags(log.Ltime)
	b := defineFlags()
	fixturesAddress := flag.String("serve-fixtures", "", "internal: serve the fixtures at this `address`")
	allowedSite := flag.String("filter-urls", "", "internal: run the fetch server in the arguments, restricted to this `site`")
	flag.Parse()
	if *fixturesAddress != "" {
		log.Fatal(serveFixtures(*fixturesAddress))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *allowedSite != "" {
		err = runURLFilter(ctx, *allowedSite, flag.Args())
	} else {
		err = b.run(ctx)
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func defineFlags() *bench {
	b := &bench{
		sections:   subsetFlag{"cost", "interfaces", "cache", "app", "model"},
		peers:      subsetFlag{"bridge", "litellm", "langgraph"},
		inputs:     subsetFlag{"messages", "tools", "result", "image", "fetch", "spawn"},
		interfaces: subsetFlag{"streamed", "non-streaming", "responses", "anthropic", "ollama", "stored", "nginx", "mcp-http", "mcp-stdio"},
	}
	flag.Var(&b.sections, "sections", "the `sections` to measure")
	flag.Var(&b.peers, "peers", "the `peers` to measure; empty for none")
	flag.Var(&b.inputs, "inputs", "the `tables` of the interfaces section")
	flag.Var(&b.interfaces, "interfaces", "the studio's `interfaces` in the interfaces section")
	flag.IntVar(&b.maxSamples, "repeats", 300, "the maximum number of samples for a measurement on the scripted model")
	flag.DurationVar(&b.sampleDuration, "budget", time.Second, "how long to sample; up to five times as long until there are three samples")
	flag.DurationVar(&b.answerTimeout, "timeout", 4*time.Minute, "the timeout of an answer in the model section")
	flag.BoolVar(&b.skipsStudio, "skip-studio", false, "measure only the peers in the model section")
	flag.IntVar(&b.maxTokens, "max-tokens", 128, "the maximum output tokens of each turn in the model section")
	flag.IntVar(&b.contextLength, "window", 8192, "the model's context window in the model section; 0 keeps Ollama's setting")
	flag.StringVar(&b.ollamaHost, "ollama", os.Getenv("TEST_OLLAMA_HOST"), "Ollama's `host:port`; empty selects the scripted model")
	flag.StringVar(&b.model, "model", os.Getenv("TEST_MODEL"), "the `model` in that Ollama")
	flag.BoolVar(&b.usesStudioServers, "our-servers", false, "give the peers the studio's Time and Fetch instead of the Python servers")
	flag.BoolVar(&b.scalesPeers, "scale-peers", false, "also measure the peers in the interfaces section; this takes minutes")
	flag.BoolVar(&b.auditsNetwork, "audit", false, "reject and log every request that would leave loopback; this slows the peers")
	flag.StringVar(&b.profileDirectory, "profile", "", "write a CPU profile of the studio for each measurement to this `directory`")
	return b
}

func (b *bench) run(ctx context.Context) (err error) {
	b.executable, err = os.Executable()
	if err != nil {
		return err
	}
	b.tempDirectory, err = os.MkdirTemp("", "studio-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.tempDirectory)
	if err := b.installPackages(ctx); err != nil {
		return err
	}
	if b.profileDirectory != "" {
		if err := b.buildWithProfiler(ctx); err != nil {
			return err
		}
	}
	if b.auditsNetwork {
		defer b.startAuditProxy().Close()
	}
	address := findFreeAddress()
	fixtures, err := b.startServer(ctx, address, "/", nil, b.executable, "-serve-fixtures", address)
	if err != nil {
		return err
	}
	defer fixtures.stop()
	b.fixturesURL = fixtures.url

	fmt.Printf("Measured on %s, %d cores, %s. Packages: %s.\n", readCPUName(), runtime.NumCPU(), runtime.Version(), b.formatPackageVersions())
	sections := map[string]func(context.Context) error{
		"cost": b.runCostSection, "interfaces": b.runInterfacesSection, "cache": b.runCacheSection,
		"app": runAppSection, "model": b.runModelSection,
	}
	for _, name := range b.sections {
		startTime := time.Now()
		if err := cmp.Or(sections[name](ctx), ctx.Err()); err != nil {
			return fmt.Errorf("section %s: %w", name, err)
		}
		log.Printf("section %s took %s", name, time.Since(startTime).Round(time.Second))
	}
	return nil
}

func readCPUName() string {
	cpuInfo, _ := os.ReadFile("/proc/cpuinfo")
	match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpuInfo)
	if match == nil {
		return runtime.GOARCH
	}
	return string(match[1])
}

func getStudioBinary() string {
	return cmp.Or(os.Getenv("STUDIO_BIN"), getRepositoryPath("bin/studio"))
}

func getRepositoryPath(path string) string { return filepath.Join(studiotest.RepositoryRoot(), path) }
