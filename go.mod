module sess

go 1.26.0

require (
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/klauspost/compress v1.20.5
	github.com/tidwall/gjson v1.21.3
	golang.org/x/sys v0.50.0
	golang.org/x/text v0.45.0
)

require (
	github.com/tidwall/match v1.2.0 // indirect
	github.com/tidwall/pretty v1.3.1 // indirect
)
