# Nothing is published yet. These are the only places that say where it will be;
# the release workflow sets them from the repository that it runs in.
REPOSITORY ?= example/attune
HOMEPAGE ?= https://example.com/$(REPOSITORY)
IMAGE ?= localhost/attune
# Any Git repository can be a krew index, so by default the project is its own.
KREW_INDEX ?= $(HOMEPAGE).git
export REPOSITORY

VERSION ?= $(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)
DIST ?= dist
ARCH ?= $(shell go env GOARCH)
HOST := $(shell go env GOOS)_$(ARCH)
pack = go -C hack/tools run ./image -licence $(CURDIR)/LICENSE -tag $(IMAGE):$(VERSION)

.PHONY: image push-image snapshot release krew-index

IMAGE_PROGRAMS := $(DIST)/image/attune-agent $(DIST)/image/attune-renderer

$(IMAGE_PROGRAMS): FORCE
	GOOS=linux GOARCH=$(ARCH) go build -o $@ \
		-ldflags '-s -w -X attune.io/attune/internal/version.stamped=$(VERSION)' ./cmd/$(@F:attune-agent=agent)
FORCE:

image: $(IMAGE_PROGRAMS) ## Write the agent's image to dist/image.tar, with no Docker
	$(pack) -output $(abspath $(DIST)/image.tar) $(abspath $^)

push-image: $(IMAGE_PROGRAMS) ## Push the agent's image to IMAGE, with no Docker
	$(pack) $(abspath $^)

# GoReleaser's free edition cannot choose targets, so it gets an edited configuration.
snapshot: ## Build this machine's release archives and krew manifest into dist/
	$(call program,goreleaser) check --quiet
	config=$$(mktemp) && trap 'rm -f "$$config"' EXIT && \
		sed -e 's/targets: .*windows.*/targets: [$(HOST)]/' -e 's/targets: .*,.*/targets: [linux_$(ARCH)]/' .goreleaser.yaml > "$$config" && \
		echo 'dist: $(DIST)' >> "$$config" && \
		$(call program,goreleaser) release --snapshot --clean --config "$$config"
	go run ./hack/krew -dist $(DIST) -homepage $(HOMEPAGE)

release: ## Publish the tag at HEAD; the release workflow runs this
	$(call program,goreleaser) release --clean
	go run ./hack/krew -homepage $(HOMEPAGE)
	$(pack) $(CURDIR)/dist/agent_linux_*/attune-agent $(CURDIR)/dist/renderer_linux_*/attune-renderer
	cp -R $(CHART) dist/chart
	sed -i 's|repository: localhost/attune|repository: $(IMAGE)|' dist/chart/values.yaml
	$(call program,helm) package dist/chart --destination dist --version $(VERSION:v%=%) --app-version $(VERSION)

krew-index: ## Commit dist/attune.yaml to the Git repository KREW_INDEX
	hack/krew-index $(DIST)/attune.yaml $(KREW_INDEX)
