package reports

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
)

var markdownSigns = regexp.MustCompile("[][\\\\`*_<>|#!~&$]|://|(?i:www)\\.")

// literal keeps text from becoming markup, a link, or a mention that would notify someone.
func literal(text string) string {
	text = markdownSigns.ReplaceAllStringFunc(phrase.Printable(text), func(sign string) string {
		if strings.HasSuffix(sign, ".") {
			return sign[:len(sign)-1] + `\.`
		}
		return `\` + sign
	})
	const wordJoiner = "\u2060"
	return strings.NewReplacer("@", "@"+wordJoiner, "#", "#"+wordJoiner).Replace(text)
}

type markdown struct{ bytes.Buffer }

func (m *markdown) list(items ...string) {
	for _, item := range items {
		fmt.Fprintf(m, "- %s\n", literal(item))
	}
	m.WriteByte('\n')
}

func (m *markdown) table(header []string, rows [][]string) {
	fmt.Fprintf(m, "| %s |\n%s|\n", strings.Join(header, " | "), strings.Repeat("|---", len(header)))
	for _, row := range rows {
		fmt.Fprintf(m, "| %s |\n", strings.Join(phrase.Each(row, literal), " | "))
	}
	m.WriteByte('\n')
}

// block is indented, so that no line can close it.
func (m *markdown) block(title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(m, "**%s**\n\n    %s\n\n", title, strings.Join(phrase.Each(lines, phrase.Printable), "\n    "))
	}
}

func writeMarkdown(r *Report, w io.Writer) error {
	var m markdown
	fmt.Fprintf(&m, "## %s %s: %s\n\n**%s**\n\n",
		sign(string(r.Verdict)), strings.ToUpper(string(r.Verdict)), literal(r.subject()), literal(r.headline()))
	for _, sentence := range r.causesAfterHeadline() {
		fmt.Fprintf(&m, "%s\n\n", literal(sentence))
	}
	if r.Verdict != Pass {
		m.list(r.reasonsAfterCauses()...)
	}
	m.block("Parts that ended by themselves", exitLines(r.Exits...))
	if r.Run.Emulated {
		fmt.Fprintf(&m, "> %s.\n\n", emulatedWarning)
	}
	var figures [][]string
	add := func(label string, lines ...string) {
		for _, line := range lines {
			figures, label = append(figures, []string{label, line}), ""
		}
	}
	add("Orders", r.ordersLine())
	add("Stock", r.storeLines()...)
	add("Faults", phrase.Each(r.Faults, judge.Fault.String)...)
	add("Load", r.loadLines()...)
	add("Latency", r.latencyLines()...)
	add("Crowds", r.crowdLines()...)
	m.table([]string{"Target", literal(r.targetLine())}, figures)

	var checks [][]string
	for _, inv := range r.Invariants {
		checks = append(checks, []string{inv.ID, sign(inv.Status) + " " + statusLabel(inv), inv.Note})
	}
	for _, t := range r.Thresholds {
		detail := strings.TrimSpace(t.Actual + " (limit " + phrase.SpaceUnit(t.Limit) + ") " + t.Note)
		checks = append(checks, []string{t.ID, sign(t.Status) + " " + t.Status, detail})
	}
	m.table([]string{"Check", "Result", "Detail"}, checks)
	if lines := r.untestedLines(); len(lines) > 0 {
		m.WriteString("**Untested**\n\n")
		m.list(lines...)
	}
	m.block("Compared with the baseline", r.baselineLines())
	m.block("Routes", r.routeLines())
	m.block("Stages", r.stageLines())
	m.block("Server", r.serverLines())
	m.block("Examples of violations", r.caseLines())
	m.block("Errors", phrase.Each(r.Errors[:min(len(r.Errors), textErrors)], judge.ErrorGroup.String))
	m.block("To repeat it", []string{r.Run.Repeat})
	_, err := m.WriteTo(w)
	return err
}
