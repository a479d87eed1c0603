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
        # Imports go one way: the command, transform, the commands' packages, deploy, the evaluator, the language.
        command:
          files: ["**/internal/{cli,lsp}/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/cfnx/cfnx/internal/lsp]
          deny:
            - {pkg: github.com/cfnx/cfnx/internal, desc: the command and the language server are clients of transform}
        internal:
          files: ["**/internal/**", "!**/internal/{cli,lsp}/**", "!**/internal/bench/**", "**/foreach/*", "**/tojson/*", "**/macros/*", "!$test"]
          deny:
            - {pkg: github.com/cfnx/cfnx/transform, desc: only the command uses it}
            - {pkg: github.com/cfnx/cfnx/internal/cli, desc: only the command uses it}
        model:
          files: ["**/internal/{deploy,project,engine,origin,secret,eval,logic,meaning}/**", "**/internal/{lang,params,schema,syntax,diag,tree,source}/**", "**/{foreach,tojson,macros}/*", "!$test"]
          deny:
            - {pkg: github.com/cfnx/cfnx/internal/diff, desc: the model knows no command}
            - {pkg: github.com/cfnx/cfnx/internal/validate$, desc: the model knows no command}
            - {pkg: github.com/cfnx/cfnx/internal/explain, desc: the model knows no command}
            - {pkg: github.com/cfnx/cfnx/internal/review, desc: the model knows no command}
            - {pkg: github.com/cfnx/cfnx/internal/keep, desc: the model knows no command}
        evaluator:
          files: ["**/internal/{eval,logic,meaning,lang,params,schema,syntax,diag,tree,source}/**", "**/{foreach,tojson,macros}/*", "!$test"]
          deny:
            - {pkg: github.com/cfnx/cfnx/internal/deploy, desc: it is above the evaluator}
            - {pkg: github.com/cfnx/cfnx/internal/engine, desc: it is above the evaluator}
            - {pkg: github.com/cfnx/cfnx/internal/project, desc: it is above the evaluator}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
