package reports

import (
	"errors"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/ratesearch"
)

// Capacity is the content of capacity.json: one scenario at several rates.
type Capacity judge.Capacity

// CapacityQuestion is what a search is asked.
type CapacityQuestion = judge.CapacityQuestion

func (c *Capacity) judged() *judge.Capacity { return (*judge.Capacity)(c) }

// NewCapacity is a search that has taken no step yet.
func NewCapacity(q CapacityQuestion) *Capacity { return (*Capacity)(judge.NewCapacity(q)) }

// Add takes the report of a step, which is stored in the folder of that name. It returns a line on how the step went.
// Only a search that NewCapacity made can take a step.
func (c *Capacity) Add(qps int, folder string, r *Report) (string, error) {
	return c.judged().Add(qps, folder, r.judged())
}

// Tries are the steps so far.
func (c *Capacity) Tries() []ratesearch.Try { return c.judged().Tries() }

// Conclude works out the answer of a search that is over. It leaves a search that was opened as it is.
func (c *Capacity) Conclude() { c.judged().Conclude() }

// OpenCapacity reads the search that is stored in dir.
func OpenCapacity(dir string) (*Capacity, error) {
	var c Capacity
	return &c, openSummary(dir, runfolder.Capacity, &c, func() (int, error) {
		if !c.Verdict.IsValid() {
			return c.FormatVersion, errors.New("it has no verdict")
		}
		return c.FormatVersion, c.judged().Contradiction()
	})
}
