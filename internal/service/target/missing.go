package target

import (
	"slices"
	"sync/atomic"
)

// Missing names a variable that the step's request uses and that has no value, or returns "".
// Such a request must not be sent: the service's answer to it would say nothing about the sale.
func (s *Step) Missing(vars *Vars) string {
	for _, slot := range s.request.slots {
		if len(vars.values[slot]) == 0 {
			return vars.target.scope.names[slot]
		}
	}
	return ""
}

// CapturesNeverFound has a sentence for each capture that a successful reply should have had, and that no reply had.
// It may be called while requests are being sent.
func (t *Target) CapturesNeverFound() []string {
	var sentences []string
	for _, c := range t.captures() {
		if c.missed.Load() && !c.found.Load() {
			sentences = append(sentences, c.key+" was never found in a successful reply")
		}
	}
	return sentences
}

// ForgetCaptures starts CapturesNeverFound afresh, since one target may serve several runs.
func (t *Target) ForgetCaptures() {
	for _, c := range t.captures() {
		c.missed.Store(false)
		c.found.Store(false)
	}
}

func (t *Target) captures() []*capture {
	return capturesOf(slices.Concat(t.Login, t.purchaseSteps())...)
}

// latch is a flag that is written only once in a run, so that senders do not fight over its cache line.
type latch struct{ atomic.Bool }

func (l *latch) set() {
	if !l.Load() {
		l.Store(true)
	}
}

// noteOptionalCaptures works out which replies of a sound service may lack each capture.
func (c *compiler) noteOptionalCaptures() {
	for _, step := range c.purchaseSteps() {
		for _, capture := range capturesOf(step) {
			capture.optionalIfQueued = step.Every > 0 // the step is asked again
		}
	}
	polled := capturesOf(c.Poll)
	for _, bought := range c.Buy.captures {
		slot := bought.slot
		pollFindsIt := slices.ContainsFunc(polled, func(other *capture) bool { return other.slot == slot })
		bought.optionalIfQueued = pollFindsIt && !uses(slot, c.Poll)
		bought.optionalIfWon = slot != slotOrder && uses(slot, c.Poll) && !uses(slot, c.PayLink, c.Pay, c.Cancel)
	}
}

// purchaseSteps lists the steps of one purchase in order, with nil for those that the file lacks.
func (t *Target) purchaseSteps() []*Step {
	return []*Step{t.Prepare, t.Buy, t.Poll, t.PayLink, t.Pay, t.Cancel}
}

func capturesOf(steps ...*Step) (captures []*capture) {
	for _, step := range steps {
		if step != nil {
			captures = append(captures, step.captures...)
		}
	}
	return captures
}

func uses(slot int, steps ...*Step) bool {
	return slices.ContainsFunc(steps, func(s *Step) bool { return s != nil && slices.Contains(s.request.slots, slot) })
}
