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
    staticcheck:
      # Naming the embedded field often says which Cwd or Record is meant.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
  exclusions:
    rules:
      # A Reader returns io.EOF itself, by contract.
      - linters: [errorlint]
        source: '[=!]= io\.EOF'
formatters:
  enable: [gofmt]
