package invariant

import (
	"cmp"
	"math"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

const never = time.Duration(math.MaxInt64)

// books is a history and an audit, folded and matched. Its size follows buyers, wins and orders, not requests.
type facts struct {
	*history.History
	audit history.Audit

	promises []*promise // by the time they were told
	attempts map[attemptKey]*attempt
	tries    map[int]time.Duration // when each buyer first sent a request inside the window that ended queued or unknown
	orders   []order
	late     []history.Request // by the time they were sent
	end      time.Duration     // the last moment that the evidence covers

	demand demand
	// foreignID is an order whose id is of another kind than the one that its buyer was told, if all are.
	foreignID *order
	payers    map[winKey]bool // the orders, or without an id the buyers, for which a payment may have gone through

	triedEarly, triedLate bool // a buy was turned away beyond that end of the window
	anyCancelAsked        bool
	strayPayments         int // acknowledged, and for no win that the history holds
	payReplies            payReplies
}

// promise is one win told to a buyer. One order id told twice is one promise.
type promise struct {
	buyer    int
	id       string
	quantity int
	seq      int64
	sent     time.Duration // of the first request that may have made the order
	answered time.Duration // of the first reply, which may have been "queued"
	told     time.Duration
	lastTold time.Duration
	afterSale

	order *order
	// repeat: it may be another promise told again. Only an order of its own settles that.
	repeat bool
	alike  *alikeWins // nil if it has an id, or is its buyer's only win without one
}

// alikeWins are one buyer's several wins without ids. Which order is whose is a guess, so what excuses one excuses all.
type alikeWins struct {
	first      *promise
	releasable time.Duration // the earliest of them
}

// afterSale is what the buyer did about a win.
type afterSale struct {
	cancelAsked, cancelled, payAsked, paid bool

	cancelSent, paidAt time.Duration
	lastCancel         struct{ sent, answered time.Duration } // of those that were acknowledged
}

// attempt folds a buyer's like requests that ended queued or unknown. Each may have made one order.
type attempt struct {
	buyer   int
	unused  int
	sent    time.Duration
	unknown bool
}

type attemptKey struct {
	buyer    int    // nobody, if buyers are anonymous
	id       string // only if buyers are anonymous
	quantity int
	outside  bool // of the sale's window
}

// order is a row of the ledger, and the request that explains it.
type order struct {
	*history.Order
	buyer   int // nobody, if the row's user is not in the roster
	promise *promise
	attempt *attempt
	outside bool // only an attempt outside the window explains it
	twice   bool // another live row has the same buyer and promised id, so no further request explains this one
	byID    bool // its promise names it
	guessed bool // matched by counting, for want of identities
}

// winKey identifies a win by its order id or, lacking one, by the number of its buy.
type winKey struct {
	buyer int
	id    string
	seq   int64
}

func keyOf(buyer int, id string, seq int64) winKey {
	if id != "" {
		seq = 0
	}
	return winKey{buyer, id, seq}
}

func collectFacts(h *history.History, audit history.Audit) (*facts, error) {
	b := &facts{
		History: h, audit: audit, end: audit.At,
		attempts: map[attemptKey]*attempt{}, tries: map[int]time.Duration{}, payers: map[winKey]bool{},
	}
	promises, afterSales := map[winKey]*promise{}, map[winKey]afterSale{}
	err := h.Requests(func(r *history.Request) {
		if r.Action.IsPreliminary() {
			return
		}
		b.end = max(b.end, r.Resolved)
		if r.Late && r.Action == history.Buy {
			b.late = append(b.late, *r)
		}
		if r.Action == history.Buy && r.Outcome == history.Closed {
			b.triedEarly, b.triedLate = b.triedEarly || b.beforeOpening(r.Answered), b.triedLate || b.afterClose(r.Sent)
		}
		if r.Action == history.Buy && !r.Late {
			b.addDemand(r)
		}
		if r.Action == history.Pay {
			b.payReplies.add(r)
		}
		key := keyOf(r.Buyer, r.Order, r.Seq)
		switch {
		case !r.Final.MayHaveEffect() || r.Action == history.Poll:
		case r.Action == history.Pay || r.Action == history.Cancel:
			afterSales[key] = afterSales[key].with(r)
		case r.Final == history.Won:
			promises[key] = promises[key].toldBy(r)
		default:
			b.addAttempt(r)
		}
	})
	if err != nil {
		return nil, err
	}
	b.promises = make([]*promise, 0, len(promises))
	for key, p := range promises {
		p.afterSale = afterSales[key]
		b.promises = append(b.promises, p)
	}
	for key, after := range afterSales {
		b.anyCancelAsked = b.anyCancelAsked || after.cancelAsked
		if after.payAsked {
			b.payers[winKey{buyer: b.inLedger(key.buyer), id: plainID(key.id)}] = true
		}
		if after.paid && promises[key] == nil {
			b.strayPayments++
		}
	}
	slices.SortFunc(b.promises, func(p, q *promise) int { return cmp.Or(cmp.Compare(p.told, q.told), cmp.Compare(p.seq, q.seq)) })
	slices.SortFunc(b.late, func(r, s history.Request) int { return cmp.Or(cmp.Compare(r.Sent, s.Sent), cmp.Compare(r.Seq, s.Seq)) })
	b.markRepeats()
	if audit.Orders.Readable() {
		b.match()
	}
	b.backdate()
	b.markAlike()
	b.demand.stockLastsUntil = b.stockLastsUntil()
	return b, nil
}

func (p *promise) toldBy(r *history.Request) *promise {
	if p == nil {
		return &promise{
			buyer: r.Buyer, id: r.Order, quantity: r.Quantity, seq: r.Seq,
			sent: r.Sent, answered: r.Answered, told: r.Resolved, lastTold: r.Resolved,
		}
	}
	p.lastTold = max(p.lastTold, r.Resolved)
	if r.Seq < p.seq {
		p.seq, p.quantity = r.Seq, r.Quantity
	}
	p.sent, p.answered, p.told = min(p.sent, r.Sent), min(p.answered, r.Answered), min(p.told, r.Resolved)
	return p
}

func (a afterSale) with(r *history.Request) afterSale {
	acknowledged := r.Final == history.Won
	if r.Action == history.Pay {
		if acknowledged && (!a.paid || r.Answered < a.paidAt) {
			a.paid, a.paidAt = true, r.Answered
		}
		a.payAsked = true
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

func (b *facts) addAttempt(r *history.Request) {
	// An unknown request may have been served long after the generator gave up on it, so its end proves nothing.
	early := r.Outcome != history.Unknown && b.beforeOpening(r.Answered)
	key := attemptKey{buyer: r.Buyer, quantity: r.Quantity, outside: early || b.afterClose(r.Sent)}
	if first, tried := b.tries[r.Buyer]; !key.outside && (!tried || r.Sent < first) {
		b.tries[r.Buyer] = r.Sent
	}
	if b.Roster.Anonymous {
		key.buyer, key.id = nobody, r.Order
	}
	a := b.attempts[key]
	if a == nil {
		a = &attempt{buyer: r.Buyer, sent: r.Sent}
		b.attempts[key] = a
	}
	a.unused++
	a.sent = min(a.sent, r.Sent)
	a.unknown = a.unknown || r.Final == history.Unknown
}

// backdate allows for a win that only tells of the order which the buyer's earlier, undecided request made.
// The window and the time to pay then count from that request.
func (b *facts) backdate() {
	for _, p := range b.promises {
		first, tried := b.tries[p.buyer]
		a := b.attempts[attemptKey{buyer: p.buyer, quantity: p.quantity}]
		if tried && (b.Roster.Anonymous || a != nil && a.unused > 0) {
			p.sent = min(p.sent, first)
		}
	}
}

// markRepeats finds the promises that could be an earlier one told again: a further win without an id, or one id told
// to two anonymous buyers, whose tokens may belong to one user.
func (b *facts) markRepeats() {
	winners, ids := map[int]bool{}, map[string]bool{}
	for _, p := range b.promises {
		if p.id != "" {
			winners[p.buyer] = true
			if b.Roster.Anonymous {
				p.repeat, ids[p.id] = ids[p.id], true
			}
		}
	}
	for _, p := range b.promises {
		if p.id == "" {
			p.repeat, winners[p.buyer] = winners[p.buyer], true
		}
	}
}

func (b *facts) markAlike() {
	firsts := map[int]*promise{}
	for _, p := range b.promises {
		switch first := firsts[p.buyer]; {
		case p.id != "":
		case first == nil:
			firsts[p.buyer] = p
		default:
			if first.alike == nil {
				first.alike = &alikeWins{first, b.releasable(first)}
			}
			p.alike = first.alike
			p.alike.releasable = min(p.alike.releasable, b.releasable(p))
		}
	}
}

func (b *facts) totals() Findings {
	totals := Findings{StockLastsUntil: b.demand.stockLastsUntil}
	units := 0
	for _, p := range b.promises {
		if p.repeat {
			continue
		}
		totals.Wins = append(totals.Wins, p.told)
		if units += p.quantity; units >= b.Run.Sale.Stock && totals.SoldOut == nil {
			totals.SoldOut = &p.told
		}
		if p.order == nil && !p.cancelled && b.audit.Orders.Readable() {
			totals.Missing++
		}
	}
	for _, o := range b.orders {
		if o.attempt != nil && o.attempt.unknown {
			totals.Recovered++
			units += o.Quantity
		}
	}
	if totals.SoldOut == nil && units >= b.Run.Sale.Stock && totals.Wins != nil {
		totals.SoldOut = &totals.Wins[len(totals.Wins)-1]
	}
	return totals
}

func (p *promise) asCase(detail string) Case {
	return Case{buyer: p.buyer, Order: p.id, At: p.told, Detail: detail}
}

func (b *facts) orderCase(o *order, detail string) Case {
	c := Case{buyer: o.buyer, Buyer: o.Buyer, Order: o.ID, At: b.audit.At, Detail: detail}
	switch {
	case o.guessed:
	case o.promise != nil:
		c.buyer, c.At = o.promise.buyer, o.promise.told
	case o.attempt != nil:
		c.buyer, c.At = o.attempt.buyer, o.attempt.sent
	}
	return c
}

// needsOrders is the result of an invariant that can say nothing without the ledger, if the ledger is missing.
func (b *facts) needsOrders() (Result, bool) {
	switch {
	case b.audit.Orders == nil:
		return skipped("the target has no orders probe", addOrdersProbe), true
	case b.audit.Orders.Error != "":
		return unknown("the orders could not be read: %s", b.audit.Orders.Error), true
	}
	return Result{}, false
}

// orRepliesAlone qualifies a result that rests on both replies and orders, if there were only replies.
func (b *facts) orRepliesAlone(result Result) Result {
	missing, isMissing := b.needsOrders()
	switch {
	case !isMissing || result.Status != Held:
		return result
	case missing.Status == Skipped:
		return held("by the replies alone")
	}
	return missing
}

const (
	addOrdersProbe = "add audit.orders to the target file"
	addStockProbe  = "add audit.stock to the target file"

	stillMoving = "the stores had not settled"
	cutShort    = "the history is cut short, so the request for an order may be missing"
)
