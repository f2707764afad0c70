version: "2"

run:
  allow-parallel-runners: true
  build-tags: [grpcnotrace, e2e, stored]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - funlen
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      # Kubernetes' string types are open lists; only our own are closed.
      ignore-enum-types: '^(k8s\.io|sigs\.k8s\.io|reflect)'
    funlen:
      lines: 60
      statements: -1
    gocognit:
      min-complexity: 30
    modernize:
      # controller-gen reads omitempty to decide what is optional.
      disable: [omitzero]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: file-length-limit
          arguments: [{max: 400, skip-comments: true, skip-blank-lines: true}]
  exclusions:
    # Unchecked Close, Remove and Fprint calls.
    presets: [std-error-handling]
    rules:
      # A negated conjunction often says the rule best.
      - linters: [staticcheck]
        text: QF1001
      # Tests key their cases by messy input on purpose.
      - path: _test\.go
        linters: [gocritic]
        text: mapKey
      # A table of cases is long without being complex.
      - path: _test\.go
        linters: [funlen, gocognit, unparam]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [attune.io/attune]
