package schemas_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"seckillctl/internal/rehearsal/starter"
	"seckillctl/scenarios"
	"seckillctl/schemas"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compile(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	text, err := schemas.Files.ReadFile(name)
	must(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource(name, document))
	schema, err := compiler.Compile(name)
	must(t, err)
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, text []byte) error {
	t.Helper()
	asJSON, err := yaml.YAMLToJSON(text)
	must(t, err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(asJSON))
	must(t, err)
	return schema.Validate(document)
}

func TestShippedFilesAreAccepted(t *testing.T) {
	started := t.TempDir()
	_, err := starter.Write(started)
	must(t, err)
	for name, patterns := range map[string][]string{
		schemas.Scenario: {"../scenarios/*.yaml", "../examples/*/scenario.yaml", filepath.Join(started, starter.Scenario)},
		schemas.Target:   {"../examples/*/target.yaml", filepath.Join(started, starter.Target)},
	} {
		schema, checked := compile(t, name), 0
		for _, pattern := range patterns {
			paths, err := filepath.Glob(pattern)
			must(t, err)
			for _, path := range paths {
				text, err := os.ReadFile(path)
				must(t, err)
				if err := validate(t, schema, text); err != nil {
					t.Errorf("%s: %v", path, err)
				}
				checked++
			}
		}
		if checked == 0 {
			t.Errorf("no file was checked against %s", name)
		}
	}
}

func TestResolvedScenariosAreAccepted(t *testing.T) {
	schema := compile(t, schemas.Scenario)
	for _, name := range scenarios.Names() {
		scenario, _, err := scenarios.Load(name)
		must(t, err)
		text, err := scenario.YAML()
		must(t, err)
		if err := validate(t, schema, text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestValuesAreChecked(t *testing.T) {
	const head = "url: http://127.0.0.1:1\nsale: {stock: 1}\n"
	const whole = head + "buy: {request: {path: /}, outcomes: {is: won, status: [200, 201]}}\n"
	for name, cases := range map[string]map[string]bool{
		schemas.Scenario: {
			"load: {qps: max, for: 1m30s}":           true,
			`crowd: {users: "100_000", pays: 0.5%}`:  true,
			"faults: {kind: my-own, at: 1.5s}":       true,
			"load: [{qps: fast, for: 1s}]":           false,
			"load: [{qps: 5, for: 10}]":              false,
			"sale: {stock: 0}":                       false,
			"thresholds: {error_rate: 0.1}":          false,
			"stack: {strategy: no-such-design}":      false,
			"faults: [{kind: queue-kill, for: 10s}]": false,
		},
		schemas.Target: {
			whole: true,
			whole + "pay: {request: {path: /}, outcomes: [{is: paid, status: 200}]}":  true,
			whole + "login: {request: {path: /}, capture: {t: {json: a, header: b}}}": false,
			whole + "faults: {kill: {heal: up}}":                                      false,
			head:                                                                      false,
			head + "buy: {request: {path: buy}}":                                      false,
			head + "buy: {request: {path: /}, outcomes: [{is: paid, status: 200}]}":   false,
		},
	} {
		schema := compile(t, name)
		for text, valid := range cases {
			if err := validate(t, schema, []byte(text)); (err == nil) != valid {
				t.Errorf("%s\nwant valid %v, got %v", text, valid, err)
			}
		}
	}
}
