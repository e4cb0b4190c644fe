version: "2"
run:
  build-tags: [upstream, operators]
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, nilerr, noctx, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    staticcheck:
      # ST1005: errors start with Kind/namespace/name, which is capitalised.
      checks: [all, -ST1005]
    gocritic:
      disabled-checks: [appendAssign]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/staged-installer/installer]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
