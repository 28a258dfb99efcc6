package invariant

import (
	"errors"
	"strings"
	"testing"

	"seckillctl/internal/evidence/history"
)

// The choices, as items or as seats.
const (
	hot = iota
	cold
)

// withItems sells one unit of hot, and three of cold.
func (s *sale) withItems() {
	s.Run.Sale.Stock, s.Run.Sale.Offer = 4, &history.Offer{Items: []history.Item{{ID: "hot", Stock: 1}, {ID: "cold", Stock: 3}}}
	s.audit.Stock = []history.Reading{{Store: "ledger", Item: "hot"}, {Store: "ledger", Item: "cold"}}
}

func (s *sale) withSeats() {
	s.Run.Sale.Offer, s.audit.Orders.HasSeat = &history.Offer{Seats: []string{"A1", "A2"}}, true
}

func (s *sale) storeChoice(buyer int, id string, choice int, state history.State) {
	row, chosen := s.store(buyer, id, state), s.Run.Sale.Choices()[choice]
	if s.Run.Sale.Seats() != nil {
		row.Seat = chosen
	} else {
		row.Item = chosen
	}
}

func (s *sale) askFor(buyer, choice int, outcome history.Outcome, id string) *history.Request {
	r := s.ask(buyer, outcome, id)
	r.Choice = choice
	return r
}

func (s *sale) sellChoice(buyer int, id string, choice int, state history.State) *history.Request {
	s.storeChoice(buyer, id, choice, state)
	return s.askFor(buyer, choice, history.Won, id)
}

func (s *sale) refuseLateChoice(choice int) {
	s.refuseLate(history.SoldOut, LastingRefusal)
	for _, r := range s.requests[len(s.requests)-2:] {
		r.Choice = choice
	}
}

func (s *sale) sellLateChoice(id string, choice int) {
	r := s.askLate(history.Won, id)
	r.Choice = choice
	s.storeChoice(r.Buyer, id, choice, history.Unpaid)
}

// resend sends a buy again.
func (s *sale) resend(first *history.Request, outcome history.Outcome, id string) {
	first.Paired = true
	s.add(history.Request{Seq: first.Seq, Buyer: first.Buyer, Quantity: 1, Paired: true, Repeat: true, Order: id}, outcome)
}

func TestEachItemIsJudgedByItself(t *testing.T) {
	judgeStories(t, "no-oversell", []story{
		{"within each stock", Held, func(s *sale) {
			s.withItems()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.sellChoice(bob, "b", cold, history.Unpaid)
			s.sellChoice(cat, "c", cold, history.Unpaid)
		}},
		{"too many of one item, but not in all", Violated, func(s *sale) {
			s.withItems()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.sellChoice(bob, "b", hot, history.Unpaid)
		}},
		{"stored for queued buys", Violated, func(s *sale) {
			s.withItems()
			for buyer, id := range []string{"a", "b"} {
				s.askFor(buyer, hot, history.Queued, "")
				s.storeChoice(buyer, id, hot, history.Unpaid)
			}
		}},
	})
	judgeStories(t, "counts-reconcile", []story{
		{"each adds up", Held, func(s *sale) {
			s.withItems()
			s.sellChoice(ann, "a", hot, history.Unpaid)
		}},
		{"a unit went back to the wrong item", Violated, func(s *sale) {
			s.withItems()
			s.cancel(s.sellChoice(ann, "a", hot, history.Cancelled))
			s.audit.Stock[hot].Value, s.audit.Stock[cold].Value = -1, 1
		}},
	})
	judgeStories(t, "no-undersell", []story{
		{"the other item still sells", Held, func(s *sale) {
			s.withItems()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.askFor(bob, hot, history.SoldOut, "")
			s.sellLateChoice("late", cold)
		}},
		{"one flag for all items", Violated, func(s *sale) {
			s.withItems()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.refuseLateChoice(cold)
		}},
		{"a sale of one item says nothing of another", Unknown, func(s *sale) {
			s.withItems()
			s.sellLateChoice("late", cold)
		}},
	})
}

func TestAViolationNamesItsItem(t *testing.T) {
	s := newSale()
	s.withItems()
	s.sellChoice(ann, "a", hot, history.Unpaid)
	s.sellChoice(bob, "b", hot, history.Unpaid)
	got := resultOf(t, s.check(t), "no-oversell")
	if got.Count != 1 || !strings.HasPrefix(got.Note, "item hot: ") || got.Cases[0].Buyer != user(bob) {
		t.Errorf("got %+v", got)
	}
}

func TestAChoiceThatIsNotOnSaleIsDamage(t *testing.T) {
	s := newSale()
	s.withItems()
	s.Requests = history.InMemory([]history.Request{*s.askFor(ann, 2, history.Won, "a")})
	if _, err := Check(&s.History, s.audit); !errors.Is(err, history.ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestNoWrongItem(t *testing.T) {
	judgeStories(t, "no-wrong-item", []story{
		{"as asked", Held, func(s *sale) {
			s.withItems()
			s.sellChoice(ann, "a", cold, history.Unpaid)
		}},
		{"another item", Violated, func(s *sale) {
			s.withItems()
			s.askFor(ann, hot, history.Won, "a")
			s.storeChoice(ann, "a", cold, history.Unpaid)
		}},
		{"another item, for a buy with no answer", Violated, func(s *sale) {
			s.withItems()
			s.askFor(ann, hot, history.Unknown, "")
			s.storeChoice(ann, "a", cold, history.Unpaid)
		}},
		{"the seat that was refused", Violated, func(s *sale) {
			s.withSeats()
			s.askFor(ann, hot, history.SoldOut, "")
			s.askFor(ann, cold, history.Won, "a")
			s.storeChoice(ann, "a", hot, history.Unpaid)
		}},
		{"the seat of an earlier buy that got no answer", Held, func(s *sale) {
			s.withSeats()
			s.askFor(ann, hot, history.Unknown, "")
			s.askFor(ann, cold, history.Won, "a")
			s.storeChoice(ann, "a", hot, history.Unpaid)
		}},
		{"a live order with no seat", Violated, func(s *sale) {
			s.withSeats()
			s.sell(ann, "a", history.Unpaid)
		}},
		{"a cancelled order with no seat", Held, func(s *sale) {
			s.withSeats()
			s.cancel(s.sell(ann, "a", history.Cancelled))
		}},
	})
}

func TestSeats(t *testing.T) {
	judgeStories(t, "one-order-per-seat", []story{
		{"each has one", Held, func(s *sale) {
			s.withSeats()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.sellChoice(bob, "b", cold, history.Unpaid)
		}},
		{"two orders hold one, and the counts add up", Violated, func(s *sale) {
			s.withSeats()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.sellChoice(bob, "b", hot, history.Unpaid)
		}},
		{"sold again after a cancellation", Held, func(s *sale) {
			s.withSeats()
			s.cancel(s.sellChoice(ann, "a", hot, history.Cancelled))
			s.sellChoice(bob, "b", hot, history.Unpaid)
		}},
		{"sold again before the cancellation", Violated, func(s *sale) {
			s.withSeats()
			first := s.sellChoice(ann, "a", hot, history.Cancelled)
			s.sellChoice(bob, "b", hot, history.Unpaid)
			s.wait(replyTime)
			s.cancel(first)
		}},
		{"by the replies alone", Violated, func(s *sale) {
			s.withSeats()
			s.askFor(ann, hot, history.Won, "a")
			s.askFor(bob, hot, history.Won, "b")
			s.noAudit()
		}},
		{"assigned twice by the service", Violated, func(s *sale) {
			s.audit.Orders.HasSeat = true
			for buyer, id := range []string{"a", "b"} {
				s.win(buyer, id)
				s.store(buyer, id, history.Unpaid).Seat = "7"
			}
		}},
		{"one may have expired", Unknown, func(s *sale) {
			s.withSeats()
			s.sellChoice(ann, "a", hot, history.Cancelled)
			s.expire()
			s.sellChoice(bob, "b", hot, history.Unpaid)
			s.stateless = true
		}},
	})
	judgeStories(t, "no-undersell", []story{
		{"a taken seat is refused while another is free", Held, func(s *sale) {
			s.withSeats()
			s.Run.Sale.Stock, s.Run.Sale.Offer.Seats = 3, []string{"A1", "A2", "A3"}
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.askFor(bob, hot, history.SoldOut, "")
			s.sellLateChoice("late", cold)
		}},
		{"a free seat was refused in the load", Unknown, func(s *sale) {
			s.withSeats()
			s.Run.Sale.Stock, s.Run.Sale.Offer.Seats = 3, []string{"A1", "A2", "A3"}
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.askFor(bob, cold, history.SoldOut, "")
			s.sellLateChoice("late", cold)
		}},
		{"a free seat stays blocked", Violated, func(s *sale) {
			s.withSeats()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.refuseLateChoice(cold)
		}},
		{"late buyers were refused only a taken seat", Unknown, func(s *sale) {
			s.withSeats()
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.refuseLateChoice(hot)
		}},
	})
}

func TestUnitsPerUser(t *testing.T) {
	buy := func(s *sale, quantities ...int) (last *history.Request) {
		s.Run.Sale = history.Sale{Stock: 100, PerUser: 100, UnitsPerUser: 5}
		for _, quantity := range quantities {
			id := string(rune('a' + len(s.requests)))
			s.store(ann, id, history.Unpaid).Quantity = quantity
			last = s.win(ann, id)
			last.Quantity = quantity
		}
		return last
	}
	judgeStories(t, "units-per-user", []story{
		{"five through two orders", Held, func(s *sale) { buy(s, 3, 2) }},
		{"six through two orders", Violated, func(s *sale) { buy(s, 3, 3) }},
		{"six through one order", Violated, func(s *sale) { buy(s, 6) }},
		{"three again after a cancellation", Held, func(s *sale) {
			s.cancel(buy(s, 3))
			s.audit.Orders.Rows[0].State = history.Cancelled
			buy(s, 3)
		}},
	})
}

func TestStockThatIsTakenAtPayment(t *testing.T) {
	order := func(s *sale, states ...history.State) (wins []*history.Request) {
		s.Run.Sale.AtPayment = true
		for buyer, state := range states {
			wins = append(wins, s.sell(buyer, string(rune('a'+buyer)), state))
		}
		return wins
	}
	twoOfThreePay := func(third history.State) func(*sale) {
		return func(s *sale) {
			wins := order(s, history.Paid, history.Paid, third)
			s.pay(wins[ann])
			s.pay(wins[bob])
			s.follow(wins[cat], history.Pay, history.SoldOut)
		}
	}
	judgeStories(t, "no-oversell", []story{
		{"more orders than units", Held, twoOfThreePay(history.Unpaid)},
		{"more paid orders than units", Violated, twoOfThreePay(history.Paid)},
		{"more accepted payments than units", Violated, func(s *sale) {
			for _, win := range order(s, history.Paid, history.Paid, history.Unpaid) {
				s.pay(win)
			}
		}},
	})
	judgeStories(t, "counts-reconcile", []story{
		{"only paid orders count", Held, twoOfThreePay(history.Unpaid)},
		{"a payment deducted twice", Violated, func(s *sale) {
			s.pay(order(s, history.Paid)[ann])
			s.miscount = -1
		}},
	})
	judgeStories(t, "no-lost-order", []story{
		{"cancelled because the stock was gone", Held, twoOfThreePay(history.Cancelled)},
		{"cancelled while stock was left", Violated, func(s *sale) { order(s, history.Cancelled) }},
	})
	payLate := func(s *sale, id string, outcome history.Outcome, state history.State) {
		s.Run.Sale.AtPayment = true
		win := s.askLate(history.Won, id)
		s.store(win.Buyer, id, state)
		s.follow(win, history.Pay, outcome)
	}
	judgeStories(t, "no-undersell", []story{
		{"late buyers can pay", Held, func(s *sale) { payLate(s, "a", history.Won, history.Paid) }},
		{"late buyers can order, but not pay", Violated, func(s *sale) {
			payLate(s, "a", history.SoldOut, history.Unpaid)
			s.wait(LastingRefusal)
			payLate(s, "b", history.SoldOut, history.Unpaid)
		}},
		{"late buyers only ordered", Unknown, func(s *sale) {
			s.Run.Sale.AtPayment = true
			s.sellLate("a")
		}},
	})
}

func TestOneOrderPerRequest(t *testing.T) {
	judgeStories(t, "one-order-per-request", []story{
		{"the same order is told again", Held, func(s *sale) { s.resend(s.sell(ann, "a", history.Unpaid), history.Won, "a") }},
		{"two ids", Violated, func(s *sale) {
			s.resend(s.win(ann, "a"), history.Won, "b")
			s.noAudit()
		}},
		{"two orders for queued buys", Violated, func(s *sale) {
			s.resend(s.ask(ann, history.Queued, ""), history.Queued, "")
			s.store(ann, "a", history.Unpaid)
			s.store(ann, "b", history.Unpaid)
		}},
		{"two buys, each sent twice, and two orders", Held, func(s *sale) {
			s.resend(s.sell(ann, "a", history.Unpaid), history.Unknown, "")
			s.resend(s.sell(ann, "b", history.Unpaid), history.Duplicate, "")
		}},
	})
}

func TestOneChargePerOrder(t *testing.T) {
	charge := func(times int) func(*sale) {
		return func(s *sale) {
			win := s.sell(ann, "a", history.Paid)
			s.pay(win)
			s.pay(win)
			s.requests[2].Repeat, s.audit.Orders.HasCharges, s.audit.Orders.Rows[0].Charges = true, times > 0, times
		}
	}
	judgeStories(t, "one-charge-per-order", []story{
		{"once", Held, charge(1)}, {"twice", Violated, charge(2)}, {"no column", Skipped, charge(0)},
	})
}

func TestThePaidOrdersAreTheChargedOnes(t *testing.T) {
	// Ann pays, and Bob's order ends in the state.
	charge := func(ofAnn int, state history.State, ofBob int) func(*sale) {
		return func(s *sale) {
			s.pay(s.sell(ann, "a", history.Paid))
			if win := s.sell(bob, "b", state); state == history.Paid {
				s.pay(win)
			}
			orders := s.audit.Orders
			orders.HasCharges, orders.Rows[0].Charges, orders.Rows[1].Charges = true, ofAnn, ofBob
		}
	}
	judgeStories(t, "payment-final", []story{
		{"only the paid one", Held, charge(1, history.Unpaid, 0)},
		{"an unpaid one too", Violated, charge(1, history.Unpaid, 1)},
		{"a cancelled one too", Violated, charge(1, history.Cancelled, 1)},
		{"one of two paid ones", Violated, charge(1, history.Paid, 0)},
		{"none, as from a wrong query", Unknown, charge(0, history.Paid, 0)},
		{"paid by other means", Held, func(s *sale) {
			charge(1, history.Paid, 0)(s)
			s.Run.Sale.PaidElsewhere = true
		}},
	})
}

func TestALimitIsNotShownToHoldIfOneSessionIsLoggedOut(t *testing.T) {
	clicks := func(inFirstSession history.Outcome) func(*sale) {
		return func(s *sale) {
			s.Run.Sessions = 2
			s.sell(ann, "a", history.Unpaid)
			s.requests[0].Seq = 1
			for i := range int64(10) {
				s.requests = append(s.requests,
					&history.Request{Seq: 2 * i, Buyer: ann, Quantity: 1, Outcome: inFirstSession, Final: inFirstSession})
			}
		}
	}
	judgeStories(t, "one-order-per-user", []story{
		{"logged out", Unknown, clicks(history.Rejected)}, {"over the limit", Held, clicks(history.Duplicate)},
	})
}

func TestAPlainSaleListsNoInvariantOfACheckout(t *testing.T) {
	s := newSale()
	s.pay(s.sell(ann, "a", history.Paid))
	if results := s.check(t).Results; results[len(results)-1].ID != "cancellation-final" {
		t.Errorf("got %+v", results)
	}
}
