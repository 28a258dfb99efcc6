version: "2"

run:
  build-tags: [bench, soak]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usetesting
  settings:
    # Imports point one way: cmd -> rehearsal -> (service, load, chaos, reports) -> judge -> evidence -> platform.
    depguard:
      rules:
        platform:
          files: ["**/internal/platform/**", "!$test"]
          deny:
            - {pkg: seckillctl/internal/rehearsal}
            - {pkg: seckillctl/internal/service}
            - {pkg: seckillctl/internal/load}
            - {pkg: seckillctl/chaos}
            - {pkg: seckillctl/reports}
            - {pkg: seckillctl/internal/judge}
            - {pkg: seckillctl/internal/evidence}
            - {pkg: seckillctl/internal/settings}
            - {pkg: seckillctl/scenarios}
            - {pkg: seckillctl/server}
        evidence:
          files: ["**/internal/evidence/**", "**/scenarios/*.go", "**/internal/settings/**", "!$test"]
          deny:
            - {pkg: seckillctl/internal/rehearsal}
            - {pkg: seckillctl/internal/service}
            - {pkg: seckillctl/internal/load}
            - {pkg: seckillctl/chaos}
            - {pkg: seckillctl/reports}
            - {pkg: seckillctl/internal/judge}
        judge:
          files: ["**/internal/judge/**", "!$test"]
          deny:
            - {pkg: seckillctl/internal/rehearsal}
            - {pkg: seckillctl/internal/service}
            - {pkg: seckillctl/internal/load}
            - {pkg: seckillctl/chaos}
            - {pkg: seckillctl/reports}
        steps:
          files: ["**/internal/service/**", "**/internal/load/**", "**/chaos/**", "**/reports/**", "!$test"]
          deny:
            - {pkg: seckillctl/internal/rehearsal}
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
    misspell:
      ignore-rules: [cancelled]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
