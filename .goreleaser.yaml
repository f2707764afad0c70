# Run through `make snapshot` or `make release`, which set the locations.
version: 2
project_name: attune

builds:
  - id: plugin
    main: ./cmd/kubectl-attune
    binary: kubectl-attune
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: &env [CGO_ENABLED=0]
    flags: &flags [-trimpath, -tags=grpcnotrace]
    ldflags: &ldflags ["-s -w -X attune.io/attune/internal/version.stamped=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: agent
    main: ./cmd/agent
    binary: attune-agent
    targets: [linux_amd64, linux_arm64]
    env: *env
    flags: *flags
    ldflags: *ldflags
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: renderer
    main: ./cmd/attune-renderer
    binary: attune-renderer
    targets: [linux_amd64, linux_arm64]
    env: *env
    flags: *flags
    ldflags: *ldflags
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: plugin
    ids: [plugin]
    name_template: "kubectl-attune_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - src: krew/kubectl_complete-attune
        strip_parent: true
        info: {mode: 0755}
  - id: agent
    ids: [agent, renderer]
    name_template: "attune-agent_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    files: [LICENSE]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.g{{ .ShortCommit }}"

release:
  draft: true
  prerelease: auto
  github:
    owner: "{{ dir .Env.REPOSITORY }}"
    name: "{{ base .Env.REPOSITORY }}"
