package reports

import (
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/judge"
	"seckillctl/scenarios"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func limitOf(d time.Duration) *scenarios.Duration { return new(scenarios.Duration(d)) }

func judged(t *testing.T, run *evidencetest.Run) *Report {
	t.Helper()
	report, err := judge.Evidence(run.Gathered())
	must(t, err)
	if err := report.Contradiction(); err != nil {
		t.Errorf("Open would refuse this report once it is stored: %v", err)
	}
	return (*Report)(report)
}

func render(t *testing.T, r *Report, format string) string {
	t.Helper()
	var text strings.Builder
	must(t, r.Render(&text, format))
	return text.String()
}
