package reports

import (
	"encoding/xml"
	"fmt"
	"maps"
	"strings"
	"testing"

	"seckillctl/internal/evidence/evidencetest"
)

func TestTheRootOfJUnitHasOnlyTheAttributesOfItsSchema(t *testing.T) {
	run := evidencetest.Passing()
	run.Audit.Stock[0].Value = 1
	report := judged(t, run)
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

func TestJUnitSaysWhatWasNotExercisedAndKeepsItsStatus(t *testing.T) {
	cases := map[string]junitCase{}
	for _, c := range parseJUnit(t, judged(t, evidencetest.Passing())).Suite.Cases {
		cases[c.Name] = c
	}
	once := cases["one-order-per-user"] // no buyer clicked twice
	if !strings.HasPrefix(once.Output, "Not tested: ") || !strings.Contains(once.Output, "clicks") ||
		once.Skipped != nil || once.Failure != nil || once.Error != nil {
		t.Errorf("want a passed case that names the setting, got %+v", once)
	}
	if said := cases["no-oversell"].Output; said != "" {
		t.Errorf("demand exceeded the stock, and the case says %q", said)
	}
	older, err := Open(formatOne)
	must(t, err)
	if text := render(t, older, "junit"); strings.Contains(text, "system-out") {
		t.Errorf("a report without the key was taken for not exercised:\n%s", text)
	}
}
