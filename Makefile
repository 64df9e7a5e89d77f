PREFIX ?= /usr/local
AGENTS ?= $(CURDIR)/.cache/agents
BENCH ?= $(CURDIR)/.cache/bench
BIN ?= bin
FUZZTIME ?= 5m
SHARE ?= 0.05
SEED ?= 1
PRICES ?= latest
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null | sed 's/^v//' | grep . || echo 0.2.0)

COMMANDS = $(notdir $(wildcard cmd/sess-*))

export CGO_ENABLED = 0
BUILD = go build -trimpath -ldflags '-s -w -X sess/cmd/internal/catalog.version=$(VERSION)'

.PHONY: build demo test race cover portable lint agents conformance corpus bench torture fuzz manual docs promises prices install dist clean

build:
	$(BUILD) -o $(BIN)/ ./cmd/sess
	@for name in $(COMMANDS); do ln -sf sess $(BIN)/$$name; done

demo: build
	@scripts/demo.sh

# Some tests run programs that Go's test cache knows nothing of.
test:
	go test -count=1 -timeout 30m ./...

race:
	CGO_ENABLED=1 go test -count=1 -timeout 60m -race ./...

# The scripts run the test binary as each command, so what they reach counts too.
PRODUCT = ./cmd/... ./jsonl/... ./tree/... ./watch/...
cover:
	@mkdir -p .cache
	go test -count=1 -coverpkg="$$(go list $(PRODUCT) | grep -v /treetest | paste -sd, -)" -coverprofile=.cache/cover.out \
		$$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' $(PRODUCT)) > .cache/cover.log || { cat .cache/cover.log; exit 1; }
	@go tool cover -func=.cache/cover.out | tail -1

# The scanner without its assembly, and the unit tests on another processor. Needs qemu-user.
portable:
	go test -count=1 -tags purego ./jsonl
	GOARCH=arm64 go test -count=1 -timeout 30m -exec qemu-aarch64 ./cmd/internal/... ./jsonl/... ./tree/... ./watch/...

lint:
	@test -z "$$(gofmt -l cmd jsonl tree watch scripts | tee /dev/stderr)"
	golangci-lint run
	go vet ./...
	go run ./scripts/lint/readable cmd jsonl scripts tree watch
	scripts/lint/run .cache/lint

agents:
	scripts/get-agents.sh $(AGENTS)

conformance: build agents
	scripts/conformance/run $(AGENTS)

# SHARE of the sessions also go to the pinned agents. With SHARE=0, only Go is needed.
corpus: build $(if $(filter 0,$(SHARE)),,agents)
	@test -n "$(DIR)" || { echo "usage: make corpus DIR=DIRECTORY [SHARE=0.05] [SEED=1]" >&2; exit 2; }
	go build -o .cache/sweep ./scripts/sweep
	$(if $(filter 0,$(SHARE)),,AGENTS="$(AGENTS)") .cache/sweep --bin $(BIN) --share $(SHARE) --seed $(SEED) \
		$(if $(filter 0,$(SHARE)),,--judge scripts/conformance/judge) "$(DIR)"

bench: build agents
	. $(AGENTS)/env.sh && REAL="$(DIR)" scripts/bench.py $(BENCH) $(ONLY)

torture:
	go test -count=1 -timeout 4h ./cmd -run 'Failing|Killed|LiveWriter|Synced|AtOnce' -kills 1000 -runs 10000

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

# Man pages, completions, what agents load, others' notices, and the two pages of docs/ that come from the code.
manual: build
	go run ./scripts/manual bin .cache/manual
	cp -R scripts/share/sess .cache/manual/share
	mkdir -p .cache/manual/share/doc/sess
	scripts/notices.sh > .cache/manual/share/doc/sess/NOTICES

docs: manual
	cp .cache/manual/docs/*.md docs

# Adds new exported names and flags to the listings that the tests hold every later build to.
promises:
	go test -count=1 ./cmd -run Promised -update

# Makes the bundled prices anew. Needs Node 20 and npm.
prices:
	@mkdir -p .cache
	node scripts/prices.mjs .cache/prices $(PRICES) > .cache/prices.csv
	mv .cache/prices.csv cmd/internal/prices/bundled.csv

install: manual
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share"
	install -m 755 bin/sess "$(DESTDIR)$(PREFIX)/bin"
	@for name in $(COMMANDS); do ln -sf sess "$(DESTDIR)$(PREFIX)/bin/$$name"; done
	cp -R .cache/manual/share/. "$(DESTDIR)$(PREFIX)/share"

dist: manual
	scripts/dist.sh $(VERSION)

clean:
	rm -rf bin dist
