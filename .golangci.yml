version: "2"
run:
  build-tags: [long]
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, forbidigo, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    forbidigo:
      forbid:
        - pattern: ^os\.(Getenv|LookupEnv|Environ|Stdin)$
          msg: a run takes these from its checkout.Settings and request.Options
    lll:
      line-length: 140
      tab-width: 4
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/scripts/lint/rules.go
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: internal/(project|engine|pipeline|command/(synthesis|deploy|refcheck))/
      - linters: [forbidigo]
        path: _test\.go
formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, prefix(github.com/tfsynth/tfsynth)]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
