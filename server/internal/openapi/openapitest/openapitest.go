// Package openapitest checks a route table against the OpenAPI description.
package openapitest

import (
	"maps"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"seckillctl/server/internal/openapi"
	"seckillctl/server/internal/testbed"
)

// Describes checks that the description is valid, and that it gives the tag to exactly these routes.
// Each maps to the name of its security scheme, if it has one.
func Describes(t *testing.T, tag string, routes map[string]string) {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(openapi.YAML)
	testbed.Must(t, err)
	testbed.Must(t, document.Validate(t.Context()))
	described := map[string]string{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			if slices.Contains(operation.Tags, tag) {
				described[method+" "+path] = scheme(document, operation)
			}
		}
	}
	if !maps.Equal(described, routes) {
		t.Errorf("openapi.yaml and the table differ:\n%q\n%q", described, routes)
	}
}

func scheme(document *openapi3.T, operation *openapi3.Operation) string {
	requirements := document.Security
	if operation.Security != nil {
		requirements = *operation.Security
	}
	for _, requirement := range requirements {
		for name := range requirement {
			return name
		}
	}
	return ""
}
