export CGO_ENABLED := 0

# The test cluster needs root; only the tests run as root, not their build.
AS_ROOT := $(if $(filter 0,$(shell id -u)),env,sudo env) E2E_PREPARED=1
GO_TEST := go test -count=1 $(TESTFLAGS)
UNIT = $(shell go list ./... | grep -v '/e2e$$')
LINTER_VERSION := 2.12.2
LINTER := bin/golangci-lint-$(LINTER_VERSION)/bin/golangci-lint

.PHONY: build test test-unit test-e2e test-upstream demo lint e2e-inputs tekton clean

build:
	go build -o bin/installer ./cmd/installer

test: test-unit test-e2e

test-unit:
	CGO_ENABLED=1 $(GO_TEST) -race $(UNIT)

test-e2e: e2e-inputs
	$(GO_TEST) -exec '$(AS_ROOT)' -timeout 30m -parallel 6 ./e2e

test-upstream: e2e-inputs tekton
	$(GO_TEST) -exec '$(AS_ROOT)' -timeout 45m -tags upstream ./e2e/upstream

demo: e2e-inputs
	go run -exec '$(AS_ROOT)' ./e2e/demo

lint: $(LINTER)
	go vet -tags upstream ./...
	$(LINTER) run

e2e-inputs: build
	go build -ldflags '-s -w' -o bin/sample-webhook ./manifests/sample-webhook
	tools=$$(e2e/fetch-tools.sh) && ln -sfn "$$tools" bin/tools

tekton:
	go build -C e2e/tekton -ldflags '-s -w' -o ../../bin/tekton/ tool

$(LINTER):
	if command -v micromamba >/dev/null; then \
	  micromamba create --quiet --yes --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge golangci-lint=$(LINTER_VERSION); \
	else \
	  GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION); \
	fi

clean:
	rm -rf bin dist
