# cfnx is pure Go. Without cgo it also starts faster, since it does not load libc.
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
FUZZTIME ?= 1m
LINTER_VERSION := 2.12.2
LINTER ?= .tools/golangci-lint-$(LINTER_VERSION)/golangci-lint

.PHONY: build example install dist vsix test race lint fuzz bench docs schemas

build:
	go build -trimpath -o bin/ ./cmd/cfnx

example: build
	bin/cfnx expand examples/queues.yaml

# Installs where go install does, or into PREFIX/bin.
install:
	$(if $(PREFIX),GOBIN="$(abspath $(PREFIX))/bin") go install -trimpath ./cmd/cfnx

dist:
	go run ./internal/dist "$(VERSION)"

# Checks and packs the extension for VS Code. It needs Node.js.
vsix:
	mkdir -p bin && cd editors/vscode && npm ci --ignore-scripts && npm run package

test:
	go test ./...
	@for tool in git node python3 actionlint checkov trivy cfn-guard cfn-lint nvim; do \
		command -v $$tool >/dev/null || echo "skipped: the tests that need $$tool, which is not on PATH"; \
	done
	@for module in samtranslator yaml; do \
		python3 -c "import $$module" 2>/dev/null || echo "skipped: the tests that need the Python module $$module"; \
	done

race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -timeout 30m ./...

lint: $(LINTER)
	go vet ./...
	GOOS=js GOARCH=wasm go build ./transform
	$(LINTER) run ./...

.tools/golangci-lint-$(LINTER_VERSION)/golangci-lint:
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION)

# Runs each fuzz target for FUZZTIME.
fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s $$package; \
		done; \
	done

# Prints the figures of docs/performance.md.
bench: build
	go build -o bin/ ./internal/bench ./internal/bench/floor
	bin/bench bin/cfnx bin/floor
	go test -run '^$$' -bench Expand -cpu 1,2 ./transform
	go test -run '^$$' -bench Snapshot ./transform

# Rewrites the output that the docs show.
docs:
	go test ./docs -run TestPages -update

schemas:
	internal/schema/generate/refresh.sh
