package invariant

import (
	"cmp"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// promise is one win told to a buyer. One order id told twice is one promise.
type promise struct {
	buyer    int
	id       string
	quantity int
	choice   int
	seq      int64
	sent     time.Duration // of the first request that may have made the order
	answered time.Duration // of the first reply, which may have been "queued"
	told     time.Duration
	lastTold time.Duration
	wonAgain bool          // by another buy, and not by the same one sent twice
	shortage time.Duration // from when a sale that takes stock at payment may have too little for it, or never
	afterSale

	order *order
	// repeat: it may be another promise told again. Only an order of its own settles that.
	repeat bool
	alike  *alikeWins // nil if it has an id, or is its buyer's only win without one
}

// alikeWins are one buyer's several wins without ids.
// Which order is whose is a guess, so if one may be cancelled, all may.
type alikeWins struct {
	first      *promise
	releasable time.Duration // the earliest of them
}

// afterSale is what the buyer did about a win.
type afterSale struct {
	cancelAsked, cancelled, payAsked, paid bool

	cancelSent, paySent, paidAt time.Duration
	lastCancel                  struct{ sent, answered time.Duration } // of those that were acknowledged
}

func (p *promise) toldBy(r *history.Request) *promise {
	if p == nil {
		return &promise{
			buyer: r.Buyer, id: r.Order, quantity: r.Quantity, choice: r.Choice, seq: r.Seq, shortage: never,
			sent: r.Sent, answered: r.Answered, told: r.Resolved, lastTold: r.Resolved,
		}
	}
	p.lastTold, p.wonAgain = max(p.lastTold, r.Resolved), p.wonAgain || r.Seq != p.seq
	if r.Seq < p.seq {
		p.seq, p.quantity, p.choice = r.Seq, r.Quantity, r.Choice
	}
	p.sent, p.answered, p.told = min(p.sent, r.Sent), min(p.answered, r.Answered), min(p.told, r.Resolved)
	return p
}

func sortByTold(promises []*promise) {
	slices.SortFunc(promises, func(p, q *promise) int {
		return cmp.Or(cmp.Compare(p.told, q.told), cmp.Compare(p.seq, q.seq))
	})
}

func (a afterSale) with(r *history.Request) afterSale {
	acknowledged := r.Final == history.Won
	if r.Action == history.Pay {
		if acknowledged && (!a.paid || r.Answered < a.paidAt) {
			a.paid, a.paidAt = true, r.Answered
		}
		if !a.payAsked || r.Sent < a.paySent {
			a.payAsked, a.paySent = true, r.Sent
		}
		return a
	}
	if acknowledged && r.Sent >= a.lastCancel.sent {
		a.lastCancel.sent, a.lastCancel.answered = r.Sent, r.Answered
	}
	if !a.cancelAsked || r.Sent < a.cancelSent {
		a.cancelSent = r.Sent
	}
	a.cancelAsked, a.cancelled = true, a.cancelled || acknowledged
	return a
}

// backdate allows for a win that only tells of the order which the buyer's earlier, undecided request made.
// The window and the time to pay then count from that request.
func (f *facts) backdate() {
	for _, p := range f.promises {
		first, tried := f.tries[p.buyer]
		a := f.attempts[attemptKey{buyer: p.buyer, quantity: p.quantity}]
		if tried && (f.Roster.Anonymous || a != nil && a.unused > 0) {
			p.sent = min(p.sent, first)
		}
	}
}

// markRepeats finds the promises that could be an earlier one told again: a further win without an id, or one id told
// to two anonymous buyers, whose tokens may belong to one user.
func (f *facts) markRepeats() {
	winners, ids := map[int]bool{}, map[string]bool{}
	for _, p := range f.promises {
		if p.id != "" {
			winners[p.buyer] = true
			if f.Roster.Anonymous {
				p.repeat, ids[p.id] = ids[p.id], true
			}
		}
	}
	for _, p := range f.promises {
		if p.id == "" {
			p.repeat, winners[p.buyer] = winners[p.buyer], true
		}
	}
}

func (f *facts) markAlike() {
	firsts := map[int]*promise{}
	for _, p := range f.promises {
		switch first := firsts[p.buyer]; {
		case p.id != "":
		case first == nil:
			firsts[p.buyer] = p
		default:
			if first.alike == nil {
				first.alike = &alikeWins{first, f.releasable(first)}
			}
			p.alike = first.alike
			p.alike.releasable = min(p.alike.releasable, f.releasable(p))
		}
	}
}
