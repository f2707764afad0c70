# The agent's image, for those who build with Docker. `make image` needs none.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETARCH
ARG VERSION
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -tags grpcnotrace -o /image/ \
    -ldflags "-s -w -X attune.io/attune/internal/version.stamped=$VERSION" ./cmd/agent ./cmd/attune-renderer && \
    mv /image/agent /image/attune-agent

# The agent carries its own time zones and root certificates.
FROM scratch
COPY --from=build /image/ /src/LICENSE /
USER 65532:65532
ENTRYPOINT ["/attune-agent"]
