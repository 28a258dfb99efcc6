package invariant

import (
	"math"
	"time"

	"seckillctl/internal/evidence/history"
)

// Where stock is taken at payment, a payment is to the stock what a buy is in any other sale.

// loadPayments has the last reply to a payment, for each win of the load.
type loadPayments map[winKey]loadPayment

type loadPayment struct {
	answered time.Duration
	soldOut  bool // any of the replies
}

func (l loadPayments) add(r *history.Request) {
	key := keyOf(r.Buyer, r.Order, r.Seq)
	l[key] = loadPayment{max(l[key].answered, r.Answered), l[key].soldOut || r.Outcome == history.SoldOut}
}

// paymentRefusals counts the wins of the load whose buyers tried to pay, and those that were only told "sold out".
type paymentRefusals struct {
	tried, soldOut int
	last           time.Duration
}

// countPaymentRefusals leaves out a refusal of a seat that another payment may have held.
func (f *facts) countPaymentRefusals() (counts paymentRefusals) {
	taken := map[string]bool{}
	for _, o := range f.orders {
		taken[o.Seat] = taken[o.Seat] || o.State == history.Paid && (o.promise == nil || !o.promise.payAsked)
	}
	for _, p := range f.promises {
		if _, inLoad := f.payments[keyOf(p.buyer, p.id, p.seq)]; inLoad && p.payAsked {
			seat, _ := f.seatOf(p)
			taken[seat] = true
		}
	}
	for _, p := range f.promises {
		payment, tried := f.payments[keyOf(p.buyer, p.id, p.seq)]
		if !tried {
			continue
		}
		counts.tried, counts.last = counts.tried+1, max(counts.last, payment.answered)
		if seat, _ := f.seatOf(p); payment.soldOut && !p.payAsked && (seat == "" || !taken[seat]) &&
			f.releasable(p) > payment.answered {
			counts.soldOut++
		}
	}
	return counts
}

// doubtPaymentRefusals is to payments what the check for misinformed buyers is to buys.
func (f *facts) doubtPaymentRefusals(result Result) Result {
	counts := f.paymentRefusals
	if result.Status != Held && result.Status != Skipped ||
		10*counts.soldOut <= counts.tried || f.stockLastsUntil(f.fewHeld()) <= counts.last {
		return result
	}
	return unknown("%d of %d payments were told sold_out, but units were left until the last of them; "+
		"if that reply means \"try again\", make its outcome throttled", counts.soldOut, counts.tried)
}

func (f *facts) addTakingPayment(r *history.Request) {
	if r.Action == history.PayLink && r.Outcome == history.Won {
		return
	}
	if r.Late {
		if last, sent := f.latePayments[r.Seq]; !sent || r.Sent > last.Sent {
			f.latePayments[r.Seq] = *r
		}
		return
	}
	f.payments.add(r)
	t := &f.tallies[f.itemIndex(r.Choice)]
	if r.Outcome == history.SoldOut {
		t.soldOut++
	}
	if !r.Repeat && r.Outcome != history.NotSent && r.Outcome != history.Throttled {
		t.units += int64(r.Quantity)
	}
}

// withPaymentsAsWins returns the facts of a sale whose buys were these payments, and whose orders are the paid ones.
func (f *facts) withPaymentsAsWins() *facts {
	paid := new(*f)
	paid.paymentRefusals = f.countPaymentRefusals()
	paid.promises, paid.orders, paid.late, paid.attempts = nil, nil, nil, map[attemptKey]*attempt{}
	wins, attempts := map[*promise]*promise{}, map[*promise]*attempt{}
	for _, p := range f.promises {
		switch {
		case p.paid:
			win := new(*p)
			win.sent, win.answered, win.told, win.lastTold = p.paySent, p.paidAt, p.paidAt, p.paidAt
			paid.promises, wins[p] = append(paid.promises, win), win
		case p.payAsked:
			key := attemptKey{buyer: p.buyer, quantity: p.quantity}
			if paid.attempts[key] == nil {
				paid.attempts[key] = &attempt{buyer: p.buyer, choice: p.choice, sent: p.paySent, answered: never}
			}
			a := paid.attempts[key]
			a.unused, a.sent, attempts[p] = a.unused+1, min(a.sent, p.paySent), a
		}
	}
	sortByTold(paid.promises)
	for _, o := range f.orders {
		if o.State != history.Paid {
			continue
		}
		if o.promise, o.attempt = wins[o.promise], attempts[o.promise]; o.attempt != nil {
			o.attempt.unused--
		}
		paid.orders = append(paid.orders, o)
	}
	ordered := f.ordersOfBuyers()
	for _, r := range f.late {
		if payment, sent := f.latePayments[r.Seq]; sent {
			r = payment
		} else if r.Final == history.Won {
			r.Final = history.NotSent
		} else if r.Final == history.Unknown && ordered[r.Buyer] > 0 {
			continue // it was not refused, and had no order id to pay with
		}
		paid.late = append(paid.late, r)
	}
	return paid
}

// noteShortage lets the service cancel an unpaid order once too few units may be left for it.
func (f *facts) noteShortage(payments *facts) {
	shortage := payments.firstShortage(math.MaxInt)
	for _, p := range f.promises {
		if p.shortage = max(shortage, p.sent); p.alike != nil {
			p.alike.releasable = min(p.alike.releasable, f.releasable(p))
		}
	}
}
