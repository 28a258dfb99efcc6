package reply

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/internal/nocopy"
	"seckillctl/internal/service/lookup"
	"seckillctl/internal/service/request"
)

// Reading is what the rules make of a reply.
type Reading struct {
	Outcome history.Outcome
	Cause   history.Cause
	Rule    int    // the position of the rule that matched, or -1
	Lacking string // a capture that the reply should have had
}

// Failure says why a preliminary step did not succeed.
func (r Reading) Failure(status int) string {
	switch {
	case r.Lacking != "":
		return fmt.Sprintf("got status %d and nothing to capture as %s", status, r.Lacking)
	case r.Rule >= 0:
		return fmt.Sprintf("got status %d, which reads as %s", status, r.Outcome)
	}
	return fmt.Sprintf("got status %d", status)
}

func (r Reading) captures() bool { return r.Outcome == history.Won || r.Outcome == history.Queued }

// Reader applies Rules to the replies of one run, and remembers which captures it has found.
// It is safe for concurrent use.
type Reader struct {
	spec   *Rules
	seen   []struct{ missed, found flag } // by capture
	stores []*lookup.Client               // likewise; nil if no capture comes from a store
}

// flag is written only once in a run, so that senders do not compete for its cache line.
type flag struct{ atomic.Bool }

func (f *flag) set() {
	if !f.Load() {
		f.Store(true)
	}
}

// NewReader has seen no reply yet, and has opened no connection. Close it at the end.
func (r *Rules) NewReader() *Reader {
	s := &Reader{spec: r, seen: make([]struct{ missed, found flag }, len(r.Captures))}
	for i, c := range r.Captures {
		if c.query != nil {
			s.stores = append(append(s.stores, make([]*lookup.Client, i-len(s.stores))...), c.query.Open())
		}
	}
	return s
}

// Read finds the first rule that the response matches and, unless that is a refusal, stores its captures in vars.
// It leaves the response's body decoded.
func (s *Reader) Read(response *fasthttp.Response, vars *request.Vars) Reading {
	if err := decodeReply(response); errors.Is(err, fasthttp.ErrBodyTooLarge) {
		return Reading{Outcome: history.Unknown, Cause: history.ReplyTooLarge, Rule: -1}
	} else if err != nil {
		return Reading{Outcome: history.Unknown, Cause: history.ReplyUnmatched, Rule: -1}
	}
	r := reply{Response: response, body: nocopy.String(response.Body())}
	reading := Reading{Outcome: history.Unknown, Cause: history.ReplyUnmatched, Rule: -1}
	for i := range s.spec.rules {
		if s.spec.rules[i].matches(&r) {
			reading = Reading{Outcome: s.spec.rules[i].outcome, Rule: i}
			break
		}
	}
	switch {
	case reading.Rule >= 0 && reading.Outcome == history.Unknown:
		reading.Cause = history.ReplyUndecided
	case reading.Rule >= 0 && !s.spec.Preliminary && laterHopFailed(vars.Tab.Hops, reading.Outcome, response.StatusCode()):
		reading.Outcome, reading.Cause = history.Unknown, history.RedirectFailed
	case reading.Rule < 0 && s.succeedsWithoutRule(response.StatusCode()):
		reading = Reading{Outcome: history.Won, Rule: -1}
	}
	for i, c := range s.spec.Captures {
		if c.query == nil && reading.captures() {
			s.keep(i, c.from(&r, &vars.Tab), &reading, vars)
		}
	}
	s.failIfLacking(&reading)
	return reading
}

// laterHopFailed reports a reply that refuses only the page which a redirect led to. The request before the redirect may
// have made an order, so the refusal must not be taken for that of the buy.
func laterHopFailed(hops []browser.Hop, outcome history.Outcome, status int) bool {
	firstPage := slices.IndexFunc(hops, browser.Hop.AsksAnew)
	sentOn := firstPage < len(hops)-1 // as from the page of an order to that of the login
	return firstPage >= 0 &&
		(status >= fasthttp.StatusInternalServerError || status == fasthttp.StatusTooManyRequests ||
			outcome == history.Throttled || outcome == history.Rejected && (sentOn || status >= fasthttp.StatusBadRequest))
}

func (s *Reader) succeedsWithoutRule(status int) bool {
	return s.spec.Preliminary && !s.spec.Gives(history.Won) && status < fasthttp.StatusBadRequest
}

// keep stores the value of the i-th capture, or notes that the reply should have had one.
func (s *Reader) keep(i int, value string, reading *Reading, vars *request.Vars) {
	c := s.spec.Captures[i]
	if value != "" {
		vars.Put(c.Slot, value)
	}
	switch {
	case value != "" && (c.Slot != request.SlotOrder || value != request.NoOrder):
		s.seen[i].found.set()
	case reading.Outcome == history.Won && !c.OptionalIfWon, reading.Outcome == history.Queued && !c.OptionalIfQueued:
		s.seen[i].missed.set()
		if value == "" {
			reading.Lacking = c.name
		}
	}
}

func (s *Reader) failIfLacking(reading *Reading) {
	if reading.Lacking != "" && s.spec.Preliminary {
		reading.Outcome = history.Unknown
	}
}

// NeverFound lists the keys of the captures that a successful reply should have had, and that no reply had.
func (s *Reader) NeverFound() (keys []string) {
	for i, c := range s.spec.Captures {
		if s.seen[i].missed.Load() && !s.seen[i].found.Load() {
			keys = append(keys, c.key)
		}
	}
	return keys
}
