# The agent's image, for those who build with Docker. `make image` needs none.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETARCH
ARG VERSION
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -o /attune-agent \
    -ldflags "-s -w -X attune.io/attune/internal/version.stamped=$VERSION" ./cmd/agent

# The agent carries its own time zones and root certificates.
FROM scratch
COPY --from=build /attune-agent /src/LICENSE /
USER 65532:65532
ENTRYPOINT ["/attune-agent"]
