// Package history holds the evidence of a rehearsal: every request, the events around them, the final audit,
// and the files that store them. All times count from the start of the load.
package history

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Action is what a request asked for. The numbers are part of the file format.
type Action uint8

// The actions. For all but Buy and Poll, Won means that the request succeeded.
const (
	Buy Action = iota
	Poll
	Pay
	Cancel
	View
	Link    // the prepare step of a buy
	PayLink // and that of a payment
	actionCount
)

var actionNames = [actionCount]string{"buy", "poll", "pay", "cancel", "view", "link", "pay link"}

func (a Action) String() string { return actionNames[a] }

// ActionNames lists the actions.
func ActionNames() []string { return slices.Clone(actionNames[:]) }

// IsPreliminary reports an action that only leads up to another.
// It promises nothing, so it is no evidence about stock or orders.
func (a Action) IsPreliminary() bool { return a == View || a == Link || a == PayLink }

// Cause says why a request is Unknown or NotSent. The numbers are part of the file format.
type Cause uint8

// The causes.
const (
	NoCause Cause = iota
	TimedOut
	ConnectionBroken
	ReplyUnmatched
	ReplyUndecided // a rule says that the reply means "unknown"
	ReplyTooLarge
	ConnectionRefused
	NoFreeConnection
	OutOfDescriptors
	PrepareFailed
	Interrupted
	ReplyMalformed
	ValueMissing // the request uses a variable that no reply gave a value
	RedirectFailed
	StreamRefused // by an HTTP/2 server, before it had begun to process the request
	causeCount
)

func (c Cause) String() string {
	return [causeCount]string{
		"", "timed out", "connection broken", "no rule matches the reply", "the target did not know", "reply too large",
		"could not connect", "no free connection", "generator out of descriptors or ports", "prepare failed",
		"interrupted", "the reply is not valid HTTP", "a variable has no value", "a redirect could not be followed",
		"the server refused the stream",
	}[c]
}

// Request is one request and its answer.
type Request struct {
	Seq         int64 // the number of the buy; the other requests of its journey repeat it
	Action      Action
	Late        bool // sent by a late buyer, after the load
	Bot         bool
	AtDeadline  bool // a payment, or its link, by a buyer who pays at the last moment
	EndedAtLink bool // a buy whose outcome is that of its prepare step, so that the buy route never saw it
	Paired      bool // one of two that belong together: the same request twice, or a payment and a cancellation
	Repeat      bool // the second of the same request twice
	View        int  // position in History.Views, or in History.Steps
	Stage       int
	Buyer       int // position in the Roster
	Quantity    int
	Choice      int // position in Sale.Choices

	Scheduled time.Duration
	Sent      time.Duration // for NotSent, when the generator gave up
	Answered  time.Duration
	Resolved  time.Duration // when Final was learnt
	Viewing   time.Duration // how long a buy's views took, between Scheduled and Sent
	Preparing time.Duration // how long its prepare steps took, from Sent on

	Outcome Outcome // by the first reply
	Final   Outcome // after polling; otherwise the same as Outcome
	Cause   Cause
	Status  int    // of the HTTP reply
	Order   string // empty if the target named none
	Reply   string // the start of a reply that made the request Unknown or NotSent, with secrets masked
}

func (r *Request) isValid() bool {
	return r.Outcome.isValid() && r.Final.isValid() && r.Action < actionCount && r.Cause < causeCount
}

// Began is when the generator took the request up. The time of the views after that is the target's.
func (r *Request) Began() time.Duration { return r.Sent - r.Viewing }

// Latency runs from the scheduled time to the first reply, without the views.
func (r *Request) Latency() time.Duration { return r.Answered - r.Scheduled - r.Viewing }

// Roster names the buyers.
type Roster struct {
	Count int      `json:"count"`
	First int64    `json:"first,omitempty"` // without Names, ids count up from here
	Names []string `json:"names,omitempty"`
	// Anonymous buyers are known by their token only, so the user ids in the ledger cannot be tied to them.
	Anonymous bool `json:"anonymous,omitempty"`
	// Columns are those of an anonymous roster's file, unless it holds only tokens: one may well be the user id.
	Columns []string `json:"columns,omitempty"`
}

// Name is the buyer's id, or the row of an anonymous buyer.
func (r Roster) Name(buyer int) string {
	switch {
	case r.Anonymous:
		return fmt.Sprintf("row %d", buyer+1)
	case r.Names != nil:
		return r.Names[buyer]
	}
	return fmt.Sprint(r.First + int64(buyer))
}

// Find is the inverse of Name. An anonymous buyer is also found by the bare number of their row.
func (r Roster) Find(name string) (buyer int, found bool) {
	if r.Names != nil && !r.Anonymous {
		buyer = slices.Index(r.Names, name)
		return buyer, buyer >= 0
	}
	first := r.First
	if r.Anonymous {
		name, first = strings.TrimPrefix(name, "row "), 1
	}
	id, err := strconv.ParseInt(name, 10, 64)
	return int(id - first), err == nil && id >= first && id-first < int64(r.Count)
}
