package schemas_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	infer "github.com/google/jsonschema-go/jsonschema"

	"seckillctl/reports"
	"seckillctl/schemas"
)

var update = flag.Bool("update", false, "write "+schemas.Report+" anew from the report's type")

func TestTheReportSchemaFollowsTheReport(t *testing.T) {
	schema, err := infer.For[reports.Report](nil)
	must(t, err)
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "seckillctl report.json"
	schema.Description = "Times in milliseconds count from the start of the load. Later releases may add keys."
	allowMoreKeys(schema)
	keys := schema.Properties
	keys["format_version"].Enum = []any{reports.FormatVersion}
	keys["verdict"].Enum = []any{reports.Pass, reports.Fail, reports.Inconclusive}
	keys["load"].Properties["bottleneck"].Enum = []any{"none", "target", "generator"}
	keys["invariants"].Items.Properties["status"].Enum = []any{"held", "violated", "unknown", "skipped"}
	keys["thresholds"].Items.Properties["status"].Enum = []any{"met", "missed", "unknown", "skipped"}
	want, err := json.MarshalIndent(schema, "", "  ")
	must(t, err)
	if want = append(want, '\n'); *update {
		must(t, os.WriteFile(schemas.Report, want, 0o644))
	} else if got, err := schemas.Files.ReadFile(schemas.Report); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date (%v); run go test ./schemas -update", schemas.Report, err)
	}
}

func allowMoreKeys(schema *infer.Schema) {
	if schema == nil {
		return
	}
	if schema.AdditionalProperties != nil && reflect.DeepEqual(schema.AdditionalProperties.Not, &infer.Schema{}) {
		schema.AdditionalProperties = nil
	}
	allowMoreKeys(schema.AdditionalProperties)
	allowMoreKeys(schema.Items)
	for _, key := range schema.Properties {
		allowMoreKeys(key)
	}
}

func TestRealReportsAreAccepted(t *testing.T) {
	const stored = "../reports/testdata/format-1"
	schema := compile(t, schemas.Report)
	for _, open := range []func(string) (*reports.Report, error){reports.Open, reports.Recheck} {
		report, err := open(stored)
		must(t, err)
		report.Compare(report, 0)
		var text bytes.Buffer
		must(t, report.Render(&text, "json"))
		must(t, validate(t, schema, text.Bytes()))
		if validate(t, schema,
			bytes.Replace(text.Bytes(), []byte(`"verdict": "fail"`), []byte(`"verdict": "fine"`), 1)) == nil {
			t.Error("a verdict that does not exist was accepted")
		}
	}
}
