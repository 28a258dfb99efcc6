package reports

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

// junitSuites has no count of skipped cases, since the schema that Jenkins validates against refuses one here.
type junitSuites struct {
	XMLName  xml.Name   `xml:"testsuites"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Suite    junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time  float64     `xml:"time,attr"`
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// writeJUnit makes what is unknown an error, not a skip: a CI page must be green only for a pass.
func writeJUnit(r *Report, w io.Writer) error {
	suite := junitSuite{Name: phrase.Printable("seckillctl " + r.subject()), Time: r.Load.Duration.Seconds()}
	add := func(group, name, status, message string, detail []string) {
		c := junitCase{Class: phrase.Printable(r.Run.Scenario + "." + group), Name: name}
		if status != string(invariant.Skipped) { // a CI page shows one case at a time, so each starts with the causes
			detail = slices.Concat(r.judged().LeadingCauses(), detail)
		}
		problem := &junitProblem{phrase.Printable(message), strings.Join(phrase.Each(detail, phrase.Printable), "\n")}
		suite.add(c, status, problem)
	}
	for _, e := range r.Exits {
		if e.Restarted {
			add("parts", phrase.Printable(e.Part), judge.Met, "", nil)
			suite.Cases[len(suite.Cases)-1].Output = strings.Join(phrase.Each(exitLines(e), phrase.Printable), "\n")
		} else {
			add("parts", phrase.Printable(e.Part), string(r.Verdict), e.Summary, exitLines(e))
		}
	}
	for _, inv := range r.Invariants {
		add("invariants", inv.ID, inv.Status, inv.Note, phrase.Each(inv.Examples, judge.Example.WithFaults))
		if inv.ToExercise != "" {
			suite.Cases[len(suite.Cases)-1].Output = phrase.Printable("Not tested: " + inv.ToExercise)
		}
	}
	for _, t := range r.Thresholds {
		add("thresholds", t.ID, t.Status, t.String(),
			slices.DeleteFunc([]string{t.Note}, func(note string) bool { return note == "" }))
	}
	if r.Verdict == Fail && suite.Failures == 0 || r.Verdict == Inconclusive && suite.Errors == 0 {
		add("run", "verdict", string(r.Verdict), r.Reasons[0], r.Reasons)
	}
	return suite.write(w)
}

func (suite *junitSuite) add(c junitCase, status string, problem *junitProblem) {
	switch status {
	case string(invariant.Held), judge.Met, string(Pass):
	case string(invariant.Violated), judge.Missed, string(Fail):
		c.Failure, suite.Failures = problem, suite.Failures+1
	case string(invariant.Skipped):
		c.Skipped, suite.Skipped = problem, suite.Skipped+1
	default:
		c.Error, suite.Errors = problem, suite.Errors+1
	}
	suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
}

func (suite *junitSuite) write(w io.Writer) error {
	suites := junitSuites{Tests: suite.Tests, Failures: suite.Failures, Errors: suite.Errors, Suite: *suite}
	document, err := xml.MarshalIndent(suites, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(document)+"\n")
	}
	return err
}
