# Static, path-free builds: every checkout then shares one Go build cache.
export CGO_ENABLED := 0
# gRPC's trace pages use templates, for which the linker keeps every method: a third of the agent.
BUILDFLAGS := -trimpath -tags=grpcnotrace
export GOFLAGS := $(filter-out $(BUILDFLAGS),$(shell go env GOFLAGS)) $(BUILDFLAGS)

ifeq ($(shell uname -s),Darwin)
USER_CACHE := $(HOME)/Library/Caches
else
USER_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)
endif
export ATTUNE_CACHE_DIR ?= $(USER_CACHE)/attune

# The sandbox's version: 1.33, or by default 1.34.
ifdef KUBERNETES
export ATTUNE_KUBERNETES := $(KUBERNETES)
endif

# Prometheus's major version: 3, or by default 2. Only the tests of the sources run
# on 3, which refuses the samples that the others date ahead.
ifdef PROMETHEUS
export ATTUNE_PROMETHEUS := $(PROMETHEUS)
endif
ifeq ($(PROMETHEUS),3)
PACKAGES ?= ./internal/source/...
endif

TOOLS_SUM := $(firstword $(shell cksum < hack/tools/go.mod))
CONTROLLER_GEN := $(ATTUNE_CACHE_DIR)/controller-gen-$(TOOLS_SUM)/controller-gen
CHART := charts/attune
PACKAGES ?= ./...
SEED ?= $(shell date +%s)
ROUNDS ?= 60
FUZZTIME ?= 30s

# $(call program,NAME) runs an outside program, installing it on first use.
program = path=$$(go run ./hack/which $(1)) && "$$path"

.PHONY: help build test soak race fuzz stored bench e2e lint generate check-generated demo sandbox

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the plugin and the agent into bin/
	go build -o bin/ ./cmd/...

demo: ## Show Attune at work on a sandbox cluster
	@go build -o bin/sandbox/demo ./hack/demo
	@exec bin/sandbox/demo

sandbox: ## Keep a sandbox cluster running until Ctrl-C
	@go build -o bin/sandbox/demo ./hack/demo
	@exec bin/sandbox/demo -stay

# Sandbox tests mostly wait, so they run more at once than there are cores.
test: ## Run every unit and sandbox test
	go test -timeout 20m -parallel 8 $(TESTFLAGS) $(PACKAGES)

soak: ## Run the agent under faults for ROUNDS changes; SEED chooses the faults
	go test -count 1 -v -timeout 0 -run UnderFaults ./test/agent -soak-seed $(SEED) -soak-rounds $(ROUNDS)

# The programs that the tests build stay static, and so come from the cache.
race: ## Run the agent's tests under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -race -exec 'env CGO_ENABLED=0' -timeout 60m -parallel 8 $(TESTFLAGS) ./internal/source/... ./pkg/agent/... ./test/agent

fuzz: ## Run each fuzz target for FUZZTIME
	@dirs=$$(go list -f '{{.Dir}}' $(PACKAGES)) && echo "$$dirs" | while read -r dir; do \
		for target in $$(grep -hos '^func Fuzz[A-Za-z0-9]*' "$$dir"/*_test.go | cut -c 6-); do \
			echo "$$target"; go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "$$dir" || exit 1; \
		done; \
	done

stored: ## Add what this version stores to test/stored, under the chart's appVersion
	go test -tags grpcnotrace,stored -count 1 -run WriteAStoredSet ./test/agent -stored-set $(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)

bench: ## Measure the agent and plugin at scale; BENCHFLAGS=-h lists the choices
	@go build -o bin/sandbox/bench ./test/bench
	@exec bin/sandbox/bench $(BENCHFLAGS)

e2e: ## Test on the real cluster that E2E_KUBECONFIG names
	go test -tags grpcnotrace,e2e -count 1 -v -timeout 60m -parallel 16 $(TESTFLAGS) ./test/e2e

# Its cache holds absolute paths, so one shared with another checkout gives false findings.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: ## Check the Go source and the workflows
	go vet -tags grpcnotrace,e2e,stored $(PACKAGES)
	$(call program,golangci-lint) run $(PACKAGES)
	$(call program,actionlint) .github/workflows/*.yaml examples/ci/github-workflow.yaml

# With --is-upgrade the chart does not count on its CRDs, which one kubectl apply cannot.
generate: $(CONTROLLER_GEN) ## Write deep copies, CRDs, RBAC and the plain manifests
	$(CONTROLLER_GEN) object crd paths=./pkg/api/... output:crd:dir=$(CHART)/crds
	if grep -rqs '+kubebuilder:rbac' pkg/agent; then \
		$(CONTROLLER_GEN) rbac:roleName=attune paths=./pkg/agent/... output:rbac:dir=$(CHART)/files; fi
	manifests=$$($(call program,helm) template attune $(CHART) --namespace attune-system --is-upgrade) && \
		printf '# Written by make generate from the chart.\n%s\n' "$$manifests" | \
		grep -v -e '^# Source:' -e 'helm.sh/chart:' -e 'managed-by: Helm' > deploy/agent.yaml

check-generated: ## Fail if make generate changes a file
	hack/check-generated $(MAKE) generate

# Built aside and renamed, because other checkouts may be running it.
$(CONTROLLER_GEN):
	mkdir -p $(@D)
	go -C hack/tools build -o $@.$$$$ sigs.k8s.io/controller-tools/cmd/controller-gen && mv $@.$$$$ $@

include hack/release.mk
