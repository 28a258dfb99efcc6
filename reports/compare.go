package reports

import (
	"errors"
	"slices"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/scenarios"
)

// Comparison is the content of compare.json: one scenario on several strategies.
type Comparison judge.Comparison

// Absence says why a strategy has no row.
type Absence = judge.Absence

func (c *Comparison) judged() *judge.Comparison { return (*judge.Comparison)(c) }

// NewComparison is a comparison in which none of the strategies has run yet.
func NewComparison(scenario scenarios.Scenario, strategies []string, leftOut []Absence, repeat string) *Comparison {
	return (*Comparison)(judge.NewComparison(scenario, strategies, leftOut, repeat))
}

// Add gives a report its row.
func (c *Comparison) Add(r *Report) error { return c.judged().Add(r.judged()) }

// Abandon records why a strategy's rehearsal ended without a verdict, and the status that this gives the comparison.
func (c *Comparison) Abandon(strategy, reason string, status Status) {
	c.judged().Abandon(strategy, reason, status)
}

// OpenComparison reads the comparison that is stored in dir.
func OpenComparison(dir string) (*Comparison, error) {
	var c Comparison
	return &c, openSummary(dir, runfolder.Comparison, &c, func() (int, error) {
		if !slices.Contains([]Status{Complete, Unfinished, Broken}, c.Status) {
			return c.FormatVersion, errors.New("it has no status")
		}
		return c.FormatVersion, c.judged().Contradiction()
	})
}
