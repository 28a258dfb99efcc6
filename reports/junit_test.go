package reports

import (
	"encoding/xml"
	"fmt"
	"maps"
	"testing"
)

func TestTheRootOfJUnitHasOnlyTheAttributesOfItsSchema(t *testing.T) {
	run := soundRun()
	run.audit.Stock[0].Value = 1
	report := run.report(t)
	var root struct {
		Attributes []xml.Attr `xml:",any,attr"`
	}
	must(t, xml.Unmarshal([]byte(render(t, report, "junit")), &root))
	got := map[string]string{}
	for _, attribute := range root.Attributes {
		got[attribute.Name.Local] = attribute.Value
	}
	cases := len(report.Invariants) + len(report.Thresholds)
	if want := map[string]string{"tests": fmt.Sprint(cases), "failures": "1", "errors": "0"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
