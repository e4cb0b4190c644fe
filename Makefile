export CGO_ENABLED := 0

# The test cluster needs root; only the tests run as root, not their build.
AS_ROOT := $(if $(E2E_KUBECONFIG),env,$(CURDIR)/e2e/as-root.sh) E2E_PREPARED=1 $(foreach name,SEED DRAWS SLOWER,E2E_$(name)=$(E2E_$(name)))
# make lint runs go vet; here it would analyse every dependency again.
GO_TEST := go test -count=1 -vet=off $(TESTFLAGS)
# The e2e tests mostly wait for pods. Many more at once starve those that set a short --timeout.
E2E_PARALLEL ?= 10
UNIT = $(shell go list ./... | grep -v '/e2e$$')
# The race detector makes tests three times as slow, so RACE=1 is for those that run passes or their parts side by side.
CONCURRENT := $(addprefix %/internal/,apply cluster daemon gate probe report rollout source state)
RACED = $(if $(RACE),$(filter $(if $(filter all,$(RACE)),%,$(CONCURRENT)),$(UNIT)))
LINTER_VERSION := 2.12.2
LINTER := bin/golangci-lint-$(LINTER_VERSION)/bin/golangci-lint
HELM_VERSION := 4.2.0
HELM := bin/helm-$(HELM_VERSION)/bin/helm
HELMFILE_VERSION := 1.5.2
HELMFILE := bin/helmfile-$(HELMFILE_VERSION)/bin/helmfile
SOPS_VERSION := 3.13.1
SOPS := bin/sops-$(SOPS_VERSION)/bin/sops
AGE_VERSION := 1.3.1
AGE := bin/age-$(AGE_VERSION)/bin/age-keygen
KUSTOMIZE_VERSION := 5.8.1
KUSTOMIZE := bin/kustomize-$(KUSTOMIZE_VERSION)/bin/kustomize
REDIS_VERSION := 8.8.0
REDIS := bin/redis-$(REDIS_VERSION)/bin/redis-server
UPSTREAM ?= tekton gatekeeper
# No tool's figures depend on these programs more than another's, so they are built for a short compile time.
QUICK_BUILD := -gcflags 'all=-N -l -dwarf=false' -ldflags '-s -w'
BENCH ?= .
PEERS ?= .
ROUNDS ?= 5

VERSION ?= $(shell git describe --tags 2>/dev/null || echo dev)
COMMIT := $(shell git rev-parse HEAD 2>/dev/null)
BUILD := go build -ldflags '-s -w -X main.buildVersion=$(VERSION) -X main.buildCommit=$(COMMIT)'
IMAGE ?= registry.example.com/staged-installer:$(VERSION)
ARCHES ?= amd64 arm64
DIST ?= dist
SYSTEMS ?= linux darwin windows
CA_ROOTS ?= $(firstword $(wildcard /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem))

.PHONY: argocd image dist flux build test test-unit test-e2e test-faults test-upstream test-charts test-operators gatekeeper knative bench demo sandbox lint machine cluster-inputs e2e-inputs shipped sops tekton clean

build:
	$(BUILD) -o bin/installer ./cmd/installer

# Writes dist/image.tar, or with PUSH=1 pushes to IMAGE.
image:
	for arch in $(ARCHES); do GOOS=linux GOARCH=$$arch $(BUILD) -o dist/linux_$$arch/ ./cmd/installer || exit; done
	go run ./deploy/image -name $(IMAGE) -roots $(CA_ROOTS) $(if $(PUSH),,-archive dist/image.tar) \
	  $(foreach arch,$(ARCHES),$(arch)=dist/linux_$(arch)/installer)

dist:
	rm -f $(DIST)/installer_*
	for os in $(SYSTEMS); do for arch in $(ARCHES); do \
	  GOOS=$$os GOARCH=$$arch $(BUILD) -o $(DIST)/$${os}_$$arch/ ./cmd/installer && \
	  tar -czf $(DIST)/installer_$(VERSION)_$${os}_$$arch.tar.gz README.md -C $(DIST)/$${os}_$$arch $$(ls $(DIST)/$${os}_$$arch) || exit; \
	done; done
	cd $(DIST) && $$(command -v sha256sum || echo shasum -a 256) installer_* >checksums.txt

# The cluster's programs come first, since test-unit then needs no download of its own.
test: machine e2e-inputs test-unit test-e2e

# Unit and API-server tests, which need no root. The race detector needs a C compiler.
# The default of one test a core would make the tests wait for locks to expire one after another; so too with packages.
test-unit:
	assets=$$(e2e/fetch-apiserver.sh) && export KUBEBUILDER_ASSETS=$$assets \
	  $(if $(filter-out $(RACED),$(UNIT)),&& $(GO_TEST) -timeout 20m -p 3 -parallel 12 $(filter-out $(RACED),$(UNIT))) \
	  $(if $(RACE),&& CGO_ENABLED=1 $(GO_TEST) -timeout 20m -race -parallel 12 $(RACED))

test-e2e: machine e2e-inputs
	$(GO_TEST) -exec '$(AS_ROOT)' -timeout 30m -parallel $(E2E_PARALLEL) ./e2e

test-upstream: machine e2e-inputs shipped $(UPSTREAM) test-charts
	$(GO_TEST) -exec '$(AS_ROOT)' -timeout 45m -tags upstream ./e2e/upstream

# Each published chart gets a bare API server, so this needs no root.
test-charts: e2e-inputs sops
	E2E_PREPARED=1 KUBEBUILDER_ASSETS=$(abspath bin)/tools/bin $(GO_TEST) -timeout 20m -tags upstream ./e2e/upstream/charts

test-operators: machine e2e-inputs tekton flux gatekeeper knative argocd
	$(GO_TEST) -exec '$(AS_ROOT)' -timeout 45m -tags upstream,operators -run '^TestOperator$(OPERATOR)' ./e2e/upstream

# The killed runs mostly wait for their lock to expire.
test-faults: machine e2e-inputs
	$(GO_TEST) -exec '$(AS_ROOT) E2E_FAULTS=all' -timeout 90m -parallel 8 -run 'CrashMatrix|ThroughFaults' ./e2e

bench: machine e2e-inputs tekton flux gatekeeper $(HELMFILE)
	ln -sf $(abspath $(HELMFILE)) bin/helmfile
	go test -exec '$(AS_ROOT) BENCH_PEERS=$(PEERS) KUBEBUILDER_ASSETS=$(abspath bin)/tools/bin' -timeout 4h -tags upstream -run '^$$' -bench '$(BENCH)' -benchtime $(ROUNDS)x ./e2e/upstream

demo: machine cluster-inputs
	go run -exec '$(AS_ROOT)' ./e2e/demo

sandbox: machine e2e-inputs
	go run -exec '$(AS_ROOT)' ./e2e/demo -shell

lint: $(LINTER)
	go vet -tags upstream,operators ./...
	$(LINTER) run

machine:
	@e2e/check-machine.sh $(if $(E2E_KUBECONFIG),,root)

e2e-inputs: cluster-inputs $(HELM)
	ln -sf $(abspath $(HELM)) bin/helm

cluster-inputs: build
	@e2e/check-machine.sh
	go build -ldflags '-s -w' -o bin/sample-webhook ./manifests/sample-webhook
	go run ./deploy/image -name images.test/installer:1 -roots $(CA_ROOTS) -archive bin/image.tar $$(go env GOARCH)=bin/installer
	tools=$$(e2e/fetch-tools.sh) && ln -sfn "$$tools" bin/tools

# The installer as its users get it: from the archive, and by go install in a clone of the last commit.
# The clone's path stays the same, so that the build cache serves it.
shipped: CLONE = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/staged-installer/clone
shipped:
	$(MAKE) dist DIST=bin/dist SYSTEMS=linux ARCHES=$$(go env GOARCH)
	rm -rf $(CLONE) && git clone --quiet --depth 1 file://$(CURDIR) $(CLONE)
	cd $(CLONE) && GOBIN=$(abspath bin)/cloned go install ./cmd/installer

sops: $(SOPS) $(AGE)
	ln -sf $(abspath $^) bin/

tekton:
	go build -C e2e/tekton -ldflags '-s -w' -o ../../bin/tekton/ tool

# A benchmark runs Flux, so it is built for speed.
flux:
	go build -C e2e/flux -ldflags '-s -w' -o ../../bin/flux/ tool

gatekeeper knative:
	go build -C e2e/$@ $(QUICK_BUILD) -o ../../bin/$@/ tool

argocd: $(KUSTOMIZE) $(REDIS)
	go build -C e2e/argocd $(QUICK_BUILD) -o ../../bin/argocd/argocd tool
	ln -sf $(abspath $^) bin/argocd/
	ln -sfn "$$(go list -C e2e/argocd -m -f '{{.Dir}}' github.com/argoproj/argo-cd/v3)/manifests/crds" bin/argocd/crds

# Fetches the target from conda-forge (1), or builds it from its Go package (2).
fetch = if command -v micromamba >/dev/null; then \
	  micromamba create --quiet --yes --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge $(1); \
	else \
	  GOBIN=$(abspath $(@D)) go install $(2); \
	fi

$(LINTER):
	$(call fetch,golangci-lint=$(LINTER_VERSION),github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION))

$(HELM):
	$(call fetch,kubernetes-helm=$(HELM_VERSION),helm.sh/helm/v4/cmd/helm@v$(HELM_VERSION))

$(HELMFILE):
	$(call fetch,helmfile=$(HELMFILE_VERSION),github.com/helmfile/helmfile@v$(HELMFILE_VERSION))

$(SOPS):
	$(call fetch,go-sops=$(SOPS_VERSION),github.com/getsops/sops/v3/cmd/sops@v$(SOPS_VERSION))

$(AGE):
	$(call fetch,age=$(AGE_VERSION),filippo.io/age/cmd/age-keygen@v$(AGE_VERSION))

$(KUSTOMIZE):
	$(call fetch,kustomize=$(KUSTOMIZE_VERSION),sigs.k8s.io/kustomize/kustomize/v5@v$(KUSTOMIZE_VERSION))

$(REDIS):
	if installed=$$(command -v redis-server); then mkdir -p $(@D) && ln -sf "$$installed" $@; \
	elif command -v micromamba >/dev/null; then \
	  micromamba create --quiet --yes --prefix $(abspath $(@D)/..) --override-channels --channel conda-forge redis-server=$(REDIS_VERSION); \
	else echo "Argo CD needs Redis: install redis-server, or micromamba" >&2; exit 1; fi

clean:
	rm -rf bin dist
