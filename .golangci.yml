version: "2"
run:
  build-tags: [lab]
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - forbidigo
    - funlen
    - gocognit
    - gocritic
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      forbid:
        - pattern: ^fmt\.Print(f|ln)?$
          msg: write to the command's own output
    funlen:
      lines: 80
      statements: 50
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Tables of cases are long and flat.
      - path: _test\.go
        linters: [funlen]
      - path: example.*_test\.go
        linters: [forbidigo]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
