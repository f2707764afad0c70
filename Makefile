# Static, path-free builds: every checkout then shares one Go build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS)) -trimpath

ifeq ($(shell uname -s),Darwin)
USER_CACHE := $(HOME)/Library/Caches
else
USER_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)
endif
export ATTUNE_CACHE_DIR ?= $(USER_CACHE)/attune

TOOLS_SUM := $(firstword $(shell cksum < hack/tools/go.mod))
CONTROLLER_GEN := $(ATTUNE_CACHE_DIR)/controller-gen-$(TOOLS_SUM)/controller-gen
CHART := charts/attune

.PHONY: generate
generate: $(CONTROLLER_GEN) ## Write deep copies, CRDs and RBAC from the Go source
	$(CONTROLLER_GEN) object crd paths=./pkg/api/... output:crd:dir=$(CHART)/crds
	if grep -rqs '+kubebuilder:rbac' pkg/agent; then \
		$(CONTROLLER_GEN) rbac:roleName=attune paths=./pkg/agent/... output:rbac:dir=$(CHART)/files; fi

# Built aside and renamed, because other checkouts may be running it.
$(CONTROLLER_GEN):
	mkdir -p $(@D)
	go -C hack/tools build -o $@.$$$$ sigs.k8s.io/controller-tools/cmd/controller-gen && mv $@.$$$$ $@
