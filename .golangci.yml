version: "2"
run:
  build-tags: [acceptance]
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nilerr, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
