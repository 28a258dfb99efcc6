package judge

import (
	"errors"
	"fmt"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/judge/ratesearch"
	"seckillctl/scenarios"
)

// Capacity is the content of capacity.json: one scenario at several rates.
type Capacity struct {
	FormatVersion int     `json:"format_version"`
	Status        Status  `json:"status"`
	Verdict       Verdict `json:"verdict"`
	// QPS has passed twice, and lies below every rate that did not pass. It is 0 unless the verdict is pass.
	QPS            int                `json:"capacity_qps"`
	AtLeast        bool               `json:"at_least"` // nothing shows that the target could not do more
	Bottleneck     string             `json:"bottleneck,omitempty"`
	BottleneckNote string             `json:"bottleneck_note,omitempty"`
	Sizing         *ratesearch.Sizing `json:"sizing,omitempty"`
	Scenario       string             `json:"scenario"`
	P99Limit       Milliseconds       `json:"p99_limit_ms"`
	ErrorLimit     float64            `json:"error_limit_percent"`
	Instances      int                `json:"instances"`
	Settings       map[string]string  `json:"settings"`
	Machine        string             `json:"machine,omitempty"`
	Version        string             `json:"seckillctl,omitempty"`
	Audited        bool               `json:"audited"`
	Emulated       bool               `json:"emulated"`
	Repeat         string             `json:"repeat"`
	Steps          []CapacityStep     `json:"steps"`

	question        *CapacityQuestion // nil in a search that was read from its file
	limit           limitingStep
	quickestService Milliseconds // what a reply takes when nothing queues
}

// CapacityQuestion is what a search is asked.
type CapacityQuestion struct {
	Scenario  scenarios.Scenario // with thresholds for p99 and the error rate
	Instances int                // that share the load
	Peak      int                // 0 for no sizing
	Cores     int                // of this machine
	Repeat    string
}

// NewCapacity is a search that has taken no step yet.
func NewCapacity(q CapacityQuestion) *Capacity {
	limits := q.Scenario.Thresholds
	return &Capacity{
		FormatVersion: runfolder.FormatVersion, Status: Unfinished, Verdict: Inconclusive,
		Scenario: q.Scenario.Name, Instances: q.Instances, Repeat: q.Repeat, question: &q,
		P99Limit: ms(limits.P99.Std()), ErrorLimit: float64(*limits.ErrorRate),
		Settings: map[string]string{}, Steps: []CapacityStep{},
	}
}

// Add takes the report of a step, which is stored in the folder of that name. It returns a line on how the step went.
func (c *Capacity) Add(qps int, folder string, r *Report) (string, error) {
	if c.question == nil {
		return "", errors.New("a search that was read from its file cannot go on; start one with reports.NewCapacity")
	}
	if err := r.RequireVerdict(); err != nil {
		return "", err
	}
	s, err := c.judge(qps, folder, r)
	if err != nil {
		return "", err
	}
	c.Audited = r.Orders.Read
	c.Steps = append(c.Steps, s)
	c.keepEvidence(s, r)
	for name, value := range r.Run.Settings {
		if name != "load" && value != "" {
			c.Settings[name] = value
		}
	}
	c.Settings["each step"] = c.question.Scenario.Length().String()
	c.Machine, c.Version, c.Emulated = r.Run.Machine, r.Run.Version, c.Emulated || r.Run.Emulated
	if s.Result == Violated {
		c.Verdict = Fail
	}
	return fmt.Sprintf("%s/s: %s", phrase.Comma(qps), phrase.Printable(s.Summary())), nil
}

// Tries are the steps so far.
func (c *Capacity) Tries() (tries []ratesearch.Try) {
	for _, s := range c.Steps {
		tries = append(tries, ratesearch.Try{QPS: s.QPS, Passed: s.Result == Met})
	}
	return tries
}

// Conclude works out the answer of a search that is over.
func (c *Capacity) Conclude() {
	if c.question == nil {
		return // the stored steps do not hold the evidence for a bottleneck
	}
	c.Status = Complete
	bounds := ratesearch.Bound(c.Tries())
	c.AtLeast, c.Bottleneck, c.BottleneckNote = true, NoPart, "the search stopped at --max-qps"
	if c.limit.report != nil {
		c.Bottleneck, c.BottleneckNote = c.findBottleneck(c.limit)
		c.AtLeast = c.limit.Result == Unjudged || c.Bottleneck == GeneratorPart
	}
	if bounds.Confirmed() {
		c.QPS = bounds.Best
	}
	switch {
	case c.Verdict == Fail:
		c.QPS = 0
	case c.Emulated:
		c.QPS = 0
	case c.QPS > 0:
		c.Verdict = Pass
	case bounds.Best == 0 && !c.AtLeast:
		c.Verdict = Fail
	}
	if c.AtLeast = c.AtLeast && c.QPS > 0; c.Verdict == Pass && c.question.Peak > 0 {
		c.Sizing = new(ratesearch.Size(c.question.Peak, c.QPS, c.Instances))
	}
}

// MoreInstancesCannotHelp reports that the peak needs more than was measured, and that the instances share the limit.
func (c *Capacity) MoreInstancesCannotHelp() bool {
	return c.Sizing != nil && !c.AtLeast && c.Bottleneck != ServerPart && c.Sizing.PeakQPS > c.QPS
}
