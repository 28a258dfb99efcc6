package judge

import (
	"slices"

	"seckillctl/internal/judge/cause"
	"seckillctl/internal/judge/phrase"
)

// Cause is an event in the evidence that helps to explain the verdict.
type Cause struct {
	Kind     string           `json:"kind" jsonschema:"part_exited, stock_rose, orders_fell, stock_fell_too_far, cases_cluster or stock_missed_wins"`
	Subject  string           `json:"subject" jsonschema:"the part, the store or the invariant"`
	At       Milliseconds     `json:"at_ms"`
	Until    Milliseconds     `json:"until_ms"`
	Faults   []string         `json:"faults,omitempty" jsonschema:"the faults that were in effect then, or the one that came just before"`
	Figures  map[string]int64 `json:"figures"`
	Sentence string           `json:"sentence"`
}

// causes starts with the parts that ended, except for those that did so only before the load.
func (a *analysis) causes(exits []Exit) []Cause {
	var first, last []Cause
	for _, e := range exits {
		c := Cause{
			Kind: string(cause.PartExited), Subject: e.Part, At: e.At, Until: e.At, Faults: e.Faults,
			Figures: map[string]int64{"exits": e.Count}, Sentence: phrase.Sentence(e.Summary),
		}
		if e.Restarted && e.At <= 0 {
			last = append(last, c)
		} else {
			first = append(first, c)
		}
	}
	if a.Shard != nil {
		return slices.Concat(first, last)
	}
	for _, c := range cause.Find(a.History, a.Audit, &a.findings) {
		first = append(first, Cause{
			Kind: string(c.Kind), Subject: c.Subject, At: ms(c.From), Until: ms(c.To),
			Faults: phrase.Each(c.Faults, cause.Name), Figures: c.Figures, Sentence: c.Sentence,
		})
	}
	return slices.Concat(first, last)
}

// LeadingCauses are the sentences with which the report of a run that did not pass starts: those of the most telling
// cause, and of the next one of another kind.
func (r *Report) LeadingCauses() []string {
	if r.Verdict == Pass || len(r.Causes) == 0 {
		return nil
	}
	sentences := []string{r.Causes[0].Sentence}
	if next := slices.IndexFunc(r.Causes, func(c Cause) bool { return c.Kind != r.Causes[0].Kind }); next > 0 {
		sentences = append(sentences, r.Causes[next].Sentence)
	}
	return sentences
}
