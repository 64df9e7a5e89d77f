PREFIX ?= /usr/local
AGENTS ?= $(CURDIR)/.cache/agents
BENCH ?= $(CURDIR)/.cache/bench
BIN ?= bin
FUZZTIME ?= 5m
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null | sed 's/^v//' | grep . || echo 0.1.0)

export CGO_ENABLED = 0
BUILD = go build -trimpath -ldflags '-s -w -X sess/cmd/internal/catalog.version=$(VERSION)'

.PHONY: build demo test race lint agents conformance bench torture fuzz manual docs install dist clean

build:
	$(BUILD) -o $(BIN)/ ./cmd/...

demo: build
	@scripts/demo.sh

# The scripts run binaries that Go's test cache knows nothing of.
test:
	go test -count=1 ./...

race:
	CGO_ENABLED=1 go test -count=1 -race ./...

lint:
	@test -z "$$(gofmt -l cmd jsonl tree watch scripts | tee /dev/stderr)"
	golangci-lint run
	go vet ./...

agents:
	scripts/get-agents.sh $(AGENTS)

conformance: build agents
	scripts/conformance/run $(AGENTS)

bench: build agents
	. $(AGENTS)/env.sh && scripts/bench.py $(BENCH) $(ONLY)

torture:
	go test -count=1 -timeout 1h ./cmd -run 'Failing|Killed|LiveWriter' -kills 1000

fuzz:
	scripts/fuzz.sh $(FUZZTIME)

# Man pages, completions, and the two pages of docs/ that come from the code.
manual: build
	go run ./scripts/manual bin .cache/manual

docs: manual
	cp .cache/manual/docs/*.md docs

install: manual
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share"
	install -m 755 bin/sess* "$(DESTDIR)$(PREFIX)/bin"
	cp -R .cache/manual/share/. "$(DESTDIR)$(PREFIX)/share"

dist: manual
	scripts/dist.sh $(VERSION)

clean:
	rm -rf bin dist
