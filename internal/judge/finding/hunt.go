// Package finding judges a hunt. It groups the failed trials into findings, explains each, and gives the verdict.
// It reads only what the trials have recorded.
package finding

import (
	"fmt"
	"slices"

	"seckillctl/internal/judge"
)

// Hunt is the content of hunt.json.
type Hunt struct {
	FormatVersion int           `json:"format_version"`
	Verdict       judge.Verdict `json:"verdict"`
	Reasons       []string      `json:"reasons"`

	Subject string  `json:"subject"` // the target file or the strategy
	Seconds float64 `json:"seconds"`
	Repeat  string  `json:"repeat"`
	Partial bool    `json:"partial,omitempty"` // the user chose some of the trials

	Calls    []Call    `json:"calls"`
	Trials   Trials    `json:"trials"`
	Findings []Finding `json:"findings"`

	NotCovered []string `json:"not_covered"`      // what no trial was planned for
	Background []string `json:"background"`       // the calls that are made without a buyer, and were left alone
	Doubts     []string `json:"doubts,omitempty"` // why the hunt cannot pass, whatever its trials show
}

// Action is what a buyer does.
type Action string

// The actions.
const (
	Purchase     Action = "purchase"
	Payment      Action = "payment"
	Cancellation Action = "cancellation"
)

// Effect is what a call does to its store.
type Effect string

// The effects.
const (
	Reads        Effect = "reads"
	Writes       Effect = "writes" // inside a transaction
	Commits      Effect = "commits"
	RollsBack    Effect = "rolls_back"
	Publishes    Effect = "publishes"
	Receives     Effect = "receives"
	Acknowledges Effect = "acknowledges"
	Rejects      Effect = "rejects"
	Confirms     Effect = "confirms"
)

// Signature tells a call from the others of its action, whatever its values are.
type Signature struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Statement string `json:"statement"`        // without its values
	Within    string `json:"within,omitempty"` // for the end of a transaction, a statement in it
}

// Call is one call that an action makes to a store.
type Call struct {
	ID     int    `json:"id"`
	Action Action `json:"action"`
	Signature
	Occurrence int    `json:"occurrence"` // among the action's calls with this signature, from 1
	Command    string `json:"command"`
	Effect     Effect `json:"effect"`
	NoReply    bool   `json:"no_reply,omitempty"`
	// Awaited says that the caller was waiting or polling for it before the buyer came.
	Awaited bool `json:"awaited,omitempty"`
	// Background says that the buyer does not wait for it.
	Background bool `json:"background,omitempty"`
}

// Kind is a way to break a call.
type Kind string

// The kinds.
const (
	Crash       Kind = "crash"
	ReplyLost   Kind = "reply-lost"
	RequestLost Kind = "request-lost"
	Race        Kind = "race"
)

// Kinds lists them.
var Kinds = []Kind{Crash, ReplyLost, RequestLost, Race}

// Variant tells the trials of one kind at one call apart. For a race it is the rival.
type Variant string

// The variants.
const (
	Before       Variant = "before" // a crash before the call runs, and not after it
	LastUnit     Variant = "last-unit"
	OtherBuyer   Variant = "other-buyer" // while there are units for both
	SameBuyer    Variant = "same-buyer"
	RivalPays    Variant = "payment"
	RivalCancels Variant = "cancellation"
	Resend       Variant = "resend" // the buy is sent again: in a race during the hold, and otherwise after its end
)

func (v Variant) isAnotherBuyer() bool { return v == LastUnit || v == OtherBuyer }

// Status is how a trial ended.
type Status string

// The statuses. A trial whose call never came is NotRun.
const (
	Passed       Status = "pass"
	Failed       Status = "fail"
	Inconclusive Status = "inconclusive"
	NotRun       Status = "not_run"
)

// Trials are the planned trials, the likeliest first.
type Trials struct {
	Planned int     `json:"planned"`
	Run     int     `json:"run"`
	List    []Trial `json:"list"`
}

// Trial breaks one call in one way.
type Trial struct {
	Call    int     `json:"call"`
	Kind    Kind    `json:"kind"`
	Variant Variant `json:"variant,omitempty"`
	// HoldsCall says that a race holds the call before it runs, and not its reply.
	HoldsCall bool `json:"holds_call,omitempty"`
	Result
	Finding string `json:"finding,omitempty"`
}

// Result is what one run of a trial showed.
type Result struct {
	Status  Status  `json:"status"`
	Note    string  `json:"note,omitempty"`
	Folder  string  `json:"folder,omitempty"` // within the hunt's
	Seconds float64 `json:"seconds,omitempty"`

	Invariants []string `json:"invariants,omitempty"` // that were violated
	Exited     string   `json:"exited,omitempty"`     // the part that ended by itself
	Told       string   `json:"told,omitempty"`       // the outcome for the buyer
	RivalTold  string   `json:"rival_told,omitempty"`
	Evidence   []string `json:"evidence,omitempty"`
	Repeated   []int    `json:"repeated,omitempty"` // the calls that ran more often than usual
	Stuck      bool     `json:"stuck,omitempty"`    // a message was left unacknowledged, or in the backlog
	// RivalWaited says that the rival made no call during the hold, so it did its harm at some later moment.
	RivalWaited bool `json:"rival_waited,omitempty"`
	// CutShort says that the service got little time to recover, since an earlier trial had failed in the same way.
	CutShort bool `json:"cut_short,omitempty"`
}

// IsSuccess reports whether an outcome in Told says that the service did what it was asked.
func IsSuccess(told string) bool {
	return slices.Contains([]string{"won", "queued", "paid", "cancelled"}, told)
}

// Symptoms are what went wrong.
func (r Result) Symptoms() []string {
	if r.Exited != "" {
		return append(slices.Clone(r.Invariants), "exit of "+r.Exited)
	}
	return r.Invariants
}

// Finding is a window of neighbouring calls that fail in the same way.
type Finding struct {
	ID          string   `json:"id"`
	Kinds       []Kind   `json:"kinds"`
	Calls       []int    `json:"calls"`
	Invariants  []string `json:"invariants"`
	Reproduced  int      `json:"reproduced"`
	Tries       int      `json:"tries"`
	Flaw        Flaw     `json:"flaw"`
	Explanation string   `json:"explanation"`
	Replay      string   `json:"replay"`

	Cause string `json:"cause"` // the explanation is these three
	Shown string `json:"shown"`
	Fix   string `json:"fix"`
}

// Call returns the call with that id.
func (h *Hunt) Call(id int) Call { return h.Calls[id-1] }

// Describe says what a trial does.
func (h *Hunt) Describe(t Trial) string {
	c := h.Call(t.Call)
	at := fmt.Sprintf("call %d (%s)", c.ID, c.Command)
	switch {
	case t.Kind != Race && t.Variant == Resend:
		return h.Describe(Trial{Call: t.Call, Kind: t.Kind}) + ", and the same buy is then sent again"
	case t.Kind == Crash && t.Variant == Before:
		return fmt.Sprintf("%s is killed just before %s", c.From, at)
	case t.Kind == Crash:
		return fmt.Sprintf("%s is killed just after %s", c.From, at)
	case t.Kind == ReplyLost:
		return fmt.Sprintf("%s runs, and its reply is lost", at)
	case t.Kind == RequestLost:
		return fmt.Sprintf("%s is lost before it runs", at)
	}
	held := "the reply to " + at + " is held"
	if t.HoldsCall {
		held = at + " is held before it runs,"
	}
	return fmt.Sprintf("%s while %s", held, map[Variant]string{
		LastUnit: "another buyer asks for the last unit", SameBuyer: "the same buyer buys again",
		OtherBuyer: "another buyer takes one of several units",
		RivalPays:  "the order is paid", RivalCancels: "the order is cancelled", Resend: "the same buy is sent again",
	}[t.Variant])
}

// Conclude counts the trials, and gives the verdict.
func (h *Hunt) Conclude() {
	count := map[Status]int{}
	for _, t := range h.Trials.List {
		count[t.Status]++
	}
	planned := len(h.Trials.List)
	h.Trials.Planned, h.Trials.Run = planned, count[Passed]+count[Failed]+count[Inconclusive]
	doubts := slices.Clone(h.Doubts)
	if left := planned - h.Trials.Run; left > 0 {
		doubts = append(doubts, fmt.Sprintf("%d of the %d trials were not run", left, planned))
	}
	if open := count[Inconclusive]; open > 0 {
		doubts = append(doubts, fmt.Sprintf("%d of the %d trials could not be judged", open, planned))
	}
	if planned == 0 && doubts == nil {
		doubts = append(doubts, "no trial fits the calls that were seen")
	}
	switch {
	case count[Failed] > 0 || len(h.Findings) > 0:
		failed := fmt.Sprintf("%d of the %d trials failed", count[Failed], planned)
		h.Verdict, h.Reasons = judge.Fail, append([]string{failed}, doubts...)
	case doubts != nil:
		h.Verdict, h.Reasons = judge.Inconclusive, doubts
	case h.Partial:
		h.Verdict = judge.Pass
		h.Reasons = []string{fmt.Sprintf("%d of %[1]d chosen trials passed; a whole hunt has others too", planned)}
	default:
		h.Verdict = judge.Pass
		h.Reasons = []string{fmt.Sprintf("all %d trials passed, so no single broken call violated an invariant", planned)}
	}
}
