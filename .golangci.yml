version: "2"
linters:
  enable: [errorlint, misspell, nilerr, nolintlint, predeclared, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      exclude-functions:
        # These write into buffers or to a terminal, or are documented never to fail.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - crypto/rand.Read
    misspell:
      locale: UK
      ignore-rules: [color, serialize, center, catalog, dialog, license, analyze]
formatters:
  enable: [gofmt]
