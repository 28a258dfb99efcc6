// Package schemas holds the JSON Schemas of seckillctl's files, with which editors complete and check them.
package schemas

import "embed"

// The names of the schemas in Files.
const (
	Scenario = "scenario.schema.json"
	Report   = "report.schema.json"
	Target   = "target.schema.json"
)

// Files holds every schema.
//
//go:embed *.schema.json
var Files embed.FS
