// Package openapi holds the description of the buyers' and the admin's routes.
package openapi

import _ "embed"

// YAML is the OpenAPI document.
//
//go:embed openapi.yaml
var YAML []byte
