package history

import (
	"slices"
)

// Outcome is what a buyer was told. The order of the constants is part of the file format.
type Outcome uint8

// The outcomes.
const (
	// NoOutcome is the value of a field that was never set. A history that holds it cannot be read. Even Unknown
	// would be unsafe as the zero value, because an unknown request can explain an order and so hide a violation.
	NoOutcome Outcome = iota
	Won
	Queued
	SoldOut
	Duplicate
	Throttled
	Closed
	Rejected
	Unknown
	NotSent // the request never left the generator

	// OutcomeLimit is the length of an array that is indexed by Outcome.
	OutcomeLimit
)

var outcomeNames = [OutcomeLimit]string{
	"no outcome", "won", "queued", "sold_out", "duplicate", "throttled", "closed", "rejected", "unknown", "not_sent",
}

func (o Outcome) String() string { return outcomeNames[o] }

// Outcomes lists the outcomes that a request can have.
func Outcomes() []Outcome { return append(ReplyOutcomes(), NotSent) }

// ReplyOutcomes lists the outcomes of a request that was sent.
func ReplyOutcomes() []Outcome {
	return []Outcome{Won, Queued, SoldOut, Duplicate, Throttled, Closed, Rejected, Unknown}
}

// OutcomeNames lists the names of the ReplyOutcomes.
func OutcomeNames() []string { return slices.Clone(outcomeNames[Won:NotSent]) }

// ParseOutcome finds one of the ReplyOutcomes by its name. Any other name gives NoOutcome.
func ParseOutcome(name string) (Outcome, bool) {
	if i := slices.Index(outcomeNames[Won:NotSent], name); i >= 0 {
		return Won + Outcome(i), true
	}
	return NoOutcome, false
}

// MayHaveEffect reports whether a request with this outcome may have changed the stock or the orders.
func (o Outcome) MayHaveEffect() bool { return o == Won || o == Queued || o == Unknown }

// IsError reports whether the buyer got no usable answer.
func (o Outcome) IsError() bool { return o == Unknown || o == NotSent }

func (o Outcome) isValid() bool { return Won <= o && o < OutcomeLimit }
