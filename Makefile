PREFIX ?= /usr/local
AGENTS ?= $(CURDIR)/.cache/agents
BENCH ?= $(CURDIR)/.cache/bench
FUZZTIME ?= 5m
VERSION ?= $(shell git describe --tags --match 'v*' 2>/dev/null | sed 's/^v//' | grep . || echo 0.1.0)

export CGO_ENABLED = 0
BUILD = go build -trimpath -ldflags '-s -w -X sess/cmd/internal/catalog.version=$(VERSION)'

.PHONY: build demo test race lint agents conformance bench install clean

build:
	$(BUILD) -o bin/ ./cmd/...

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

install: build
	install -d $(DESTDIR)$(PREFIX)/bin
	install -m 755 bin/sess* $(DESTDIR)$(PREFIX)/bin

clean:
	rm -rf bin dist
