# Targets that need Lean find or install it through .ci/lean-bin.
WITH_LEAN = bin=$$(.ci/lean-bin) && PATH="$$bin:$$PATH"
VERSION = $(shell sed -n 's/^const Release = "\(.*\)"/\1/p' internal/sys/version/version.go)
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST = dist
# TAGS=frontends adds the tests that need Chromium, Neovim, zsh, fish, elan and actionlint.
TAGS =
BENCH =

.PHONY: build demo test lint vsix soak mutate kernel-compare bench dist

build:
	go build -o bin/formal ./cmd/formal

demo: build
	@$(WITH_LEAN) .ci/demo

# These packages test verdicts by the hundred, which the race detector would slow too much.
# The tests of the daemon and the editor still run the engine under it.
VERDICT_TESTS = formal/cmd/formal formal/examples formal/internal/dev/e2e formal/internal/dev/kernelcompare \
  formal/internal/dev/released formal/internal/lean/kernel formal/internal/lean/olean formal/internal/lean/ndjson \
  formal/internal/engine formal/internal/model/explore formal/internal/untrusted/recheck formal/inventory

# Some tests start themselves many times, and each exit would wait a second for the race detector.
test:
	$(WITH_LEAN) go test -timeout 30m -tags '$(TAGS)' $(VERDICT_TESTS)
	$(WITH_LEAN) GORACE=atexit_sleep_ms=0 go test -race -timeout 30m -tags '$(TAGS)' $(filter-out $(VERDICT_TESTS),$(shell go list ./...))

# The linter's cache holds paths, so it stays with the checkout.
lint:
	go vet -tags frontends ./...
	CGO_ENABLED=0 GOOS=windows go build ./...
	GOLANGCI_LINT_CACHE='$(CURDIR)/bin/lint-cache' golangci-lint run --build-tags frontends
	cd lean-helper && bin=$$(../.ci/lean-bin) && PATH="$$bin:$$PATH" lake build --wfail

vsix:
	cd editors/vscode && npm ci --no-audit --no-fund && npx tsc --noEmit && npm run package

soak:
	$(WITH_LEAN) go test -timeout 2h -count 1 -v ./internal/dev/e2e -run Fault -soak

mutate:
	go test -timeout 1h -count 1 -v ./internal/lean/kernel -run Mutants -mutate
	$(WITH_LEAN) go test -timeout 3h -count 1 -v ./internal/dev/e2e -run Mutants -mutate

kernel-compare:
	$(WITH_LEAN) go test -timeout 1h -count 1 -v ./internal/dev/kernelcompare -run Damaged -batches 12 -batch-size 10000

bench: build
	$(WITH_LEAN) go run ./internal/dev/bench $(BENCH)

dist:
	rm -rf '$(DIST)' && mkdir -p '$(DIST)'
	set -e; for platform in $(PLATFORMS); do \
	  name=formal-$(VERSION)-$${platform%/*}-$${platform#*/}; \
	  CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath -ldflags '-s -w' -o '$(DIST)'/$$name/formal ./cmd/formal; \
	  cp LICENSE README.md CHANGELOG.md '$(DIST)'/$$name/; \
	  tar -C '$(DIST)' -czf '$(DIST)'/$$name.tar.gz $$name; rm -r '$(DIST)'/$$name; \
	done
	cd '$(DIST)' && { sha256sum *.tar.gz 2>/dev/null || shasum -a 256 *.tar.gz; } > SHA256SUMS
