// Package schemas holds the JSON Schemas of our public files. The *.schema.json files here are
// generated from the Go types by this package's test: run it with WT_UPDATE=1 after changing one.
package schemas

import "embed"

// Files holds each schema as NAME.schema.json.
//
//go:embed *.schema.json
var Files embed.FS
