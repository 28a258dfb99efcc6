package invariant

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

const never = time.Duration(math.MaxInt64)

// facts sums up a history and an audit, with each order matched to the request that explains it.
// Its size grows with the buyers, wins and orders, and not with the requests.
type facts struct {
	*history.History
	audit history.Audit

	// items has the facts about the stock of each item. For a plain sale, that is these facts themselves.
	items     []*facts
	item      string
	stock     int64
	lateUnits int64 // of the stock, when the late buyers came
	samples   []history.Sample

	promises []*promise // by the time they were told
	attempts map[attemptKey]*attempt
	tries    map[int]time.Duration // when each buyer first sent a queued or unknown buy inside the window
	orders   []order
	late     []history.Request // by the time they were sent
	end      time.Duration     // the last moment that the evidence covers

	choices      choices
	resends      resends
	firstSession firstSession
	payments     loadPayments
	latePayments map[int64]history.Request // the last that each late buyer sent, by the number of the buy

	demand          demand
	tallies         []tally // by item
	takings         []taking
	paymentRefusals paymentRefusals // only in the facts of withPaymentsAsWins
	// foreignID is an order whose id is of another kind than the one that its buyer was told, if all are.
	foreignID *order
	payers    map[winKey]bool // the orders, or without an id the buyers, for which a payment may have gone through

	triedEarly, triedLate bool // a buy was turned away beyond that end of the window
	anyCancelAsked        bool
	anyCancelSent         bool // including those that the service refused
	strayPayments         int  // acknowledged, and for no win that the history holds
	payReplies            payReplies
}

// attempt counts a buyer's similar requests that ended queued or unknown. Each may have made one order.
type attempt struct {
	buyer    int
	choice   int
	unused   int
	sent     time.Duration // the first of them
	answered time.Duration // the last of them, or never if any ended unknown
}

type attemptKey struct {
	buyer    int    // nobody, if buyers are anonymous
	id, item string // only if buyers are anonymous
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
	f := &facts{
		History: h, audit: audit, end: audit.At, stock: int64(h.Run.Sale.Stock), samples: h.Samples,
		choices: newChoices(h.Run.Sale), resends: resends{},
		payments: loadPayments{}, latePayments: map[int64]history.Request{},
		tallies:  make([]tally, len(h.Run.Sale.AllItems())),
		attempts: map[attemptKey]*attempt{}, tries: map[int]time.Duration{}, payers: map[winKey]bool{},
	}
	promises, afterSales := map[winKey]*promise{}, map[winKey]afterSale{}
	var damage error
	err := h.Requests(func(r *history.Request) {
		if r.Choice > 0 && r.Choice >= len(f.choices.ids) {
			damage = fmt.Errorf("the history is %w: a request is for an item that is not on sale", history.ErrDamaged)
			return
		}
		if h.Run.Sale.AtPayment && (r.Action == history.Pay || r.Action == history.PayLink) {
			f.addTakingPayment(r)
		}
		if r.Action.IsPreliminary() {
			return
		}
		f.end = max(f.end, r.Resolved)
		if r.Late && r.Action == history.Buy {
			f.late = append(f.late, *r)
		}
		if r.Action == history.Buy && r.Outcome == history.Closed {
			f.triedEarly, f.triedLate = f.triedEarly || f.beforeOpening(r.Answered), f.triedLate || f.afterClose(r.Sent)
		}
		if r.Action == history.Buy && !r.Late {
			f.addDemand(r)
			f.firstSession.add(r, h.Run.Sessions)
		}
		if r.Action == history.Pay {
			f.payReplies.add(r)
		}
		f.anyCancelSent = f.anyCancelSent || r.Action == history.Cancel && r.Outcome != history.NotSent
		key := keyOf(r.Buyer, r.Order, r.Seq)
		if r.Action == history.Buy && (r.Paired || f.choices.ids != nil) {
			f.choices.add(r)
			f.resends.add(r)
		}
		switch {
		case !r.Final.MayHaveEffect() || r.Action == history.Poll:
		case r.Action == history.Pay || r.Action == history.Cancel:
			afterSales[key] = afterSales[key].with(r)
		case r.Final == history.Won:
			promises[key] = promises[key].toldBy(r)
		default:
			f.addAttempt(r)
		}
	})
	if err = cmp.Or(err, damage); err != nil {
		return nil, err
	}
	f.promises = make([]*promise, 0, len(promises))
	for key, p := range promises {
		p.afterSale = afterSales[key]
		f.promises = append(f.promises, p)
	}
	for key, after := range afterSales {
		f.anyCancelAsked = f.anyCancelAsked || after.cancelAsked
		if after.payAsked {
			f.payers[winKey{buyer: f.inLedger(key.buyer), id: plainID(key.id)}] = true
		}
		if after.paid && promises[key] == nil {
			f.strayPayments++
		}
	}
	sortByTold(f.promises)
	slices.SortFunc(f.late, func(r, s history.Request) int {
		return cmp.Or(cmp.Compare(r.Sent, s.Sent), cmp.Compare(r.Seq, s.Seq))
	})
	f.markRepeats()
	if audit.Orders.Readable() {
		f.match()
	}
	f.backdate()
	f.markAlike()
	f.splitByItem()
	return f, nil
}

func (f *facts) addAttempt(r *history.Request) {
	// An unknown request may have been served long after the generator gave up on it, so its end proves nothing.
	early := r.Outcome != history.Unknown && f.beforeOpening(r.Answered)
	key := attemptKey{buyer: r.Buyer, quantity: r.Quantity, outside: early || f.afterClose(r.Sent)}
	if first, tried := f.tries[r.Buyer]; !key.outside && (!tried || r.Sent < first) {
		f.tries[r.Buyer] = r.Sent
	}
	if f.Roster.Anonymous {
		key.buyer, key.id, key.item = nobody, r.Order, f.itemID(r.Choice)
	}
	a := f.attempts[key]
	if a == nil {
		a = &attempt{buyer: r.Buyer, choice: r.Choice, sent: r.Sent}
		f.attempts[key] = a
	}
	a.unused++
	a.sent = min(a.sent, r.Sent)
	if a.answered = max(a.answered, r.Answered); r.Final == history.Unknown {
		a.answered = never
	}
}

func (p *promise) asCase(detail string) Case {
	return Case{buyer: p.buyer, Order: p.id, At: p.told, Detail: detail}
}

func (f *facts) orderCase(o *order, detail string) Case {
	c := Case{buyer: o.buyer, Buyer: o.Buyer, Order: o.ID, At: f.audit.At, Detail: detail}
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
func (f *facts) needsOrders() (Result, bool) {
	switch {
	case f.audit.Orders == nil:
		return skipped("the target has no orders probe", addOrdersProbe), true
	case f.audit.Orders.Error != "":
		return unknown("the orders could not be read: %s", f.audit.Orders.Error), true
	}
	return Result{}, false
}

// orRepliesAlone qualifies a result that rests on both replies and orders, if there were only replies.
func (f *facts) orRepliesAlone(result Result) Result {
	missing, isMissing := f.needsOrders()
	switch {
	case !isMissing || result.Status != Held:
		return result
	case missing.Status == Skipped:
		return held("only the replies were checked")
	}
	return missing
}

const (
	addOrdersProbe     = "add audit.orders to the target file"
	addStockProbe      = "add audit.stock to the target file"
	addStateColumn     = "add a state column to audit.orders in the target file"
	captureOrderID     = "capture the order id in the target file"
	captureAndAddState = captureOrderID + ", and add a state column to audit.orders"

	stillChanging = "the data in the stores was still changing"
	cutShort      = "the history is incomplete, so the request that created an order may be missing"
)
