version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    lll:
      line-length: 120
      tab-width: 4
    depguard:
      rules:
        parsers:
          files: ["!**/internal/syntax/**", "!**/internal/bench/floor/**", "!$test"]
          deny:
            - pkg: gopkg.in/yaml.v3
              desc: only internal/syntax reads YAML
            - pkg: github.com/go-json-experiment/json
              desc: only internal/syntax reads JSON into trees
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
