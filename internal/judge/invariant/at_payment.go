package invariant

import (
	"math"

	"seckillctl/internal/evidence/history"
)

// Where stock is taken at payment, a payment is to the stock what a buy is in any other sale.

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
	for _, r := range f.late {
		if payment, sent := f.latePayments[r.Seq]; sent {
			r = payment
		} else if r.Final == history.Won {
			r.Final = history.NotSent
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
