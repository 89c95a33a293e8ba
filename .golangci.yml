version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits # start-up time counts
    - gocritic
    - intrange
    - makezero
    - mirror
    - nolintlint
    - reassign
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard: # Imports run one way: cmd, ops, review, run, sqlgen, compiler, lang. docs/architecture.md has the layers.
      rules:
        # The syntax stands alone.
        lang:
          list-mode: lax
          files: ["**/lang/*.go", "!$test"]
          deny:
            - pkg: gatec/
        # A domain may come from a CSV file, which is the one import from above.
        compiler:
          list-mode: lax
          files: ["**/compiler/**", "!$test"]
          allow: [gatec/internal/parallel, gatec/internal/run/csvfile]
          deny:
            - pkg: gatec/internal/
            - pkg: gatec/sqlgen
            - pkg: gatec/lint
        # Writing SQL needs no database.
        sqlgen:
          list-mode: lax
          files: ["**/sqlgen/**", "!$test"]
          allow: [gatec/internal/parallel, gatec/internal/render]
          deny:
            - pkg: gatec/internal/
            - pkg: gatec/lint
            - pkg: database/sql
            - pkg: github.com/jackc/
            - pkg: github.com/go-sql-driver/
            - pkg: github.com/ncruces/
            - pkg: github.com/trinodb/
        # Nor does checking a spec.
        lint:
          list-mode: lax
          files: ["**/lint/*.go", "!$test"]
          allow: [gatec/internal/parallel, gatec/internal/render]
          deny:
            - pkg: gatec/internal/
        # Running knows nothing of the commands that look at it.
        run:
          list-mode: lax
          files: ["**/internal/run/**", "!$test"]
          deny:
            - pkg: gatec/internal/ops
            - pkg: gatec/internal/review
            - pkg: gatec/internal/edit
        # What reads a target's tables does not import what runs feeds.
        readers:
          list-mode: lax
          files: ["**/internal/ops/**", "**/internal/review/drift/**", "**/internal/run/store/**", "!$test"]
          deny:
            - pkg: gatec/internal/run/runner
            - pkg: gatec/internal/review/trial
        # Only commands import ops.
        below-ops:
          list-mode: lax
          files: ["**/internal/review/**", "**/internal/edit/**", "**/internal/render/**", "!$test"]
          deny:
            - pkg: gatec/internal/ops
        # A diff compares specs, and imports no driver.
        diff:
          list-mode: lax
          files: ["**/internal/review/diff/*.go", "!$test"]
          allow: [gatec/internal/run/address]
          deny:
            - pkg: gatec/internal/run/
            - pkg: database/sql
            - pkg: github.com/jackc/
            - pkg: github.com/go-sql-driver/
            - pkg: github.com/ncruces/
            - pkg: github.com/trinodb/
        # Test helpers stay out of the binary.
        product:
          list-mode: lax
          files: ["$all", "!**/internal/test/**", "!$test"]
          deny:
            - pkg: gatec/internal/test
    gocritic:
      disabled-checks: [appendAssign, argOrder, ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: [all, -QF*, -ST1000, -ST1003]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
