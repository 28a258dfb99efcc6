package doctor

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Status is how a check ended.
type Status string

// The statuses. NotReadable is neither good nor bad: the check could not be made.
const (
	OK          Status = "ok"
	Warn        Status = "warn"
	Fail        Status = "fail"
	NotReadable Status = "not readable"
)

// Finding is the result of one check. It holds no secret.
type Finding struct {
	Status  Status
	Subject string
	Found   string
	Advice  string // empty only if it is OK
}

func ok(format string, args ...any) Finding {
	return Finding{Status: OK, Found: fmt.Sprintf(format, args...)}
}

func warn(found, advice string) Finding { return Finding{Status: Warn, Found: found, Advice: advice} }

func fail(found, advice string) Finding { return Finding{Status: Fail, Found: found, Advice: advice} }

func notReadable(found, advice string) Finding {
	return Finding{Status: NotReadable, Found: found, Advice: advice}
}

func (e *exam) add(subject string, finding Finding) {
	if finding.Subject = subject; e.target != nil {
		finding.Found = e.target.Secrets.Mask(finding.Found)
	}
	e.Findings = append(e.Findings, finding)
	e.printf("%-13s %s: %s", finding.Status, subject, strings.Join(strings.Fields(finding.Found), " "))
	if finding.Advice != "" {
		e.printf("%-13s -> %s", "", finding.Advice)
	}
}

func (e *exam) printTotals() {
	e.printf("")
	e.printf("%d ok, %d warn, %d fail, %d not readable", e.Count(OK), e.Count(Warn), e.Count(Fail),
		e.Count(NotReadable))
}

// printf writes one line, and spells out what a terminal would obey instead of show.
func (e *exam) printf(format string, args ...any) {
	var line strings.Builder
	for _, letter := range fmt.Sprintf(format, args...) {
		if unicode.IsGraphic(letter) {
			line.WriteRune(letter)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(letter), "'"))
		}
	}
	fmt.Fprintln(e.out, line.String())
}

func counted[Count int | int64](count Count, thing string) string {
	if count == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", count, thing)
}
