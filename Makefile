# `make help` lists the targets.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local

# Plain `go build` and `go test` work too: these flags only save time and space. nomsgpack omits a codec of several
# megabytes from gin. SQLite, which is translated C, runs ten times slower under the race detector.
GO_ENV := CGO_ENABLED=0 GOFLAGS='-trimpath -tags=nomsgpack'
RACE_ENV := CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 \
	GOFLAGS="-race -trimpath -tags=nomsgpack -ldflags=-w '-gcflags=modernc.org/...lib...=-d=checkptr=0 -race=false'"
LDFLAGS := -s -w -X main.version=$(VERSION)
TOOL := $(CURDIR)/scripts/tool
EMBEDDED := backend/internal/web/dist
SCRIPTS := .ci/run scripts/tool scripts/fallback/ollama $(wildcard scripts/*.sh ollama/*.sh deploy/*.envsh backend/test/*/*.sh)
ENV_FILE := $(if $(wildcard .env),--env-file .env)
APP_DEPS := frontend/node_modules/.package-lock.json
NPM := npm --prefix frontend run --silent
SUITE_DEPS := \
	$(patsubst %/package-lock.json,%/node_modules/.package-lock.json,$(wildcard backend/test/*/package-lock.json backend/test/*/*/package-lock.json)) \
	$(patsubst %/requirements.txt,%/.venv/installed,$(filter-out backend/test/schemathesis/%,$(wildcard backend/test/*/requirements.txt backend/test/*/*/requirements.txt)))

export STUDIO_BIN := $(CURDIR)/bin/studio
export FIXTURES_BIN := $(CURDIR)/bin/fixtures
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE := 1

.PHONY: help run dev up build app install dist generate fixtures \
	test test-unit test-deps test-compile lint test-generated test-go test-app test-browser test-firefox test-model test-model-api test-schemathesis test-release \
	test-model-browser picture soak fuzz bench bench-app

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' Makefile

run: build ## Build, start Ollama and pull the model if need be, and open the studio
	@PATH="$$PATH:$(CURDIR)/scripts/fallback" exec bin/studio serve --launch --open $(ENV_FILE)

dev: $(APP_DEPS) ## Run backend and web app, reloading on change
	@$(GO_ENV) exec scripts/dev.sh $(ENV_FILE)

up: ## Start the Docker stack with this machine's GPU
	@exec scripts/up.sh

build: app ## Write bin/studio, with the web app inside
	$(GO_ENV) go -C backend build -ldflags '$(LDFLAGS)' -o ../bin/studio ./cmd/studio

app: $(APP_DEPS)
	$(NPM) build
	find $(EMBEDDED) -mindepth 1 ! -name .keep -delete
	cp -R frontend/dist/. $(EMBEDDED)

install: build ## Install studio in PREFIX/bin (~/.local/bin)
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/studio "$(DESTDIR)$(PREFIX)/bin/studio"

dist: app ## Write archives and checksums for Linux, macOS and Windows to dist/
	$(GO_ENV) scripts/dist.sh '$(VERSION)' '$(LDFLAGS)' $(PLATFORMS)

generate: $(APP_DEPS) ## Rewrite the OpenAPI document and the TypeScript types
	$(GO_ENV) go -C backend generate ./...
	$(NPM) generate

test: test-deps test-generated lint test-app test-go test-browser ## Run every check that needs no real model

test-deps: $(APP_DEPS) $(SUITE_DEPS) ## Install what the tests need
	go -C backend mod download
	for tool in golangci-lint docker-compose shellcheck ollama; do $(TOOL) $$tool --help >/dev/null || exit; done

# The build fills the core that the largest test package leaves idle.
test-compile:
	$(GO_ENV) nice go -C backend build ./cmd/... ./test/cmd/... & \
		$(RACE_ENV) go -C backend list -export -test -deps ./... >/dev/null && wait $$!

test-generated: $(APP_DEPS)
	$(GO_ENV) go -C backend/internal/api run ../../tools/openapi -check
	$(NPM) generate -- --check

# backend/.golangci.yml lists the build tags.
lint: $(APP_DEPS) ## Run golangci-lint, shellcheck, Biome and tsc
	cd backend && $(GO_ENV) $(TOOL) golangci-lint run --allow-serial-runners
	$(TOOL) shellcheck $(SCRIPTS)
	$(NPM) lint
	$(NPM) typecheck

test-unit: $(APP_DEPS) ## Run the tests of the Go packages and the web app, without the race detector or a browser
	$(GO_ENV) go -C backend test -vet off -ldflags=-w -short ./internal/... ./cmd/...
	$(NPM) test

test-go: build fixtures $(SUITE_DEPS) ## Run the Go tests with the race detector
	$(RACE_ENV) go -C backend test -vet off -p 3 -count 1 ./...

test-app: $(APP_DEPS) ## Run the web app's unit tests
	$(NPM) test

test-browser: build fixtures $(SUITE_DEPS) ## Run the browser tests in Chromium
	$(NPM) e2e

test-firefox: build fixtures ## Run the main flows in Firefox
	$(NPM) e2e:firefox

test-model: test-model-api test-model-browser ## Test with a real model in a real Ollama, through the API and in Chromium

RUN ?= RealModel
MODEL_PACKAGES ?= ./test/realmodel ./test/mcpserver
test-model-api: build $(SUITE_DEPS) ## The Go half of test-model; RUN=regexp picks tests
	$(GO_ENV) scripts/with-model.sh go -C backend test -vet off -tags nomsgpack,model -count 1 -p 1 -timeout 60m -v -run '$(RUN)' $(MODEL_PACKAGES)

test-schemathesis: build backend/test/schemathesis/.venv/installed ## Send generated requests to every route
	$(GO_ENV) go -C backend test -tags nomsgpack,schemathesis -count 1 -timeout 30m -v ./test/schemathesis

test-release: ## Test an archive, an install from a clone, and the Dockerfiles' build steps
	$(GO_ENV) go -C backend test -tags nomsgpack,release -count 1 -timeout 30m -v -run Release ./test/deploy

soak: build ## Run 10,000 runs under faults, the limits under a memory cap, and 200 rounds of kill -9
	$(GO_ENV) go -C backend test -count 1 -timeout 30m -v ./test/soak -long -runs 10000 -seed $(or $(SEED),1)
	$(GO_ENV) go -C backend test -count 1 -timeout 30m -v ./internal/runs -run KillsDuring -kills 200

fuzz: ## Fuzz each parser for FUZZTIME (30s)
	cd backend && grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
		$(GO_ENV) go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(or $(FUZZTIME),30s) -fuzzminimizetime 100x "$${file%/*}" || exit; done

test-model-browser: build fixtures ## The Chromium half of test-model
	scripts/with-model.sh $(NPM) e2e:model

picture: build fixtures ## Rewrite docs/images/studio.png from a file task that SmolLM3 completes
	TEST_EXTRA_MODELS=smollm3 TEST_CONTEXT_LENGTH=8192 scripts/with-model.sh env TEST_MODEL=studio-smollm3 $(NPM) picture

bench-app: build fixtures ## Measure the web app's frames per second while an answer streams
	$(NPM) benchmark

SECTIONS ?= cost,interfaces,cache,app,model
bench: build fixtures ## Measure the studio and its peers; SECTIONS=cost,interfaces,cache,app,model picks tables, ARGS=-help lists flags
	@$(GO_ENV) go -C backend build -o ../bin/bench ./test/bench
	@cd backend && $(GO_ENV) $(if $(findstring model,$(SECTIONS)),../scripts/with-model.sh) ../bin/bench -sections '$(SECTIONS)' $(ARGS)

fixtures:
	$(GO_ENV) go -C backend build -o ../bin/fixtures ./test/cmd/fixtures

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund

%/.venv/installed: %/requirements.txt
	python3 -m venv $*/.venv
	$*/.venv/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@
