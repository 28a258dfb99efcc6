package reference

import (
	"fmt"
	"testing"
	"time"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

const unpaced = 1_000_000

// join queues buyers 0 and up, each with an order of the same name.
func (s *shop) join(room settings.WaitingRoom, buyers int) {
	s.t.Helper()
	s.Settings.Overload.WaitingRoom = room
	for i := range buyers {
		s.expect(order(fmt.Sprint(i), fmt.Sprint(i), 1), sale.Queued)
	}
}

func (s *shop) ticket(buyer, orderID string) sale.Outcome {
	s.t.Helper()
	return testbed.Got(NewSeller(s.t.Context(), s.Stores, 0).Ticket(s.t.Context(), buyer, orderID))(s.t)
}

func (s *shop) tickets(buyers int) string {
	s.t.Helper()
	outcomes := make([]sale.Outcome, buyers)
	for i := range outcomes {
		outcomes[i] = s.ticket(fmt.Sprint(i), fmt.Sprint(i))
	}
	return fmt.Sprintf("%v", outcomes)
}

func TestTheRoomServesInOrderEvenAfterTheClose(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 3}, func(t *testing.T, s *shop) {
		s.join(settings.WaitingRoom{Size: 5, Rate: unpaced}, 2)
		odd := order("odd", `<买家> "x"`, 1)
		s.expect(order("again", "0", 1), sale.Queued)
		s.expect(odd, sale.Queued)
		s.expect(order("2", "2", 1), sale.Queued)
		s.expect(order("3", "3", 1), sale.TooBusy)
		s.expect(order("3", "3", 4), sale.SoldOut)
		testbed.Equal(t, "tickets", s.tickets(4), "[queued queued queued unknown]")
		testbed.Equal(t, "another's ticket", s.ticket("1", "0"), 0)
		testbed.Equal(t, "stock while they wait", s.stock(), 3)
		testbed.Equal(t, "backlog", testbed.Got(s.Backlog(t.Context()))(t), 5)

		s.closeWindow()
		s.expect(order("3", "3", 1), sale.Closed)
		testbed.Must(t, s.admit(t.Context()))
		testbed.Equal(t, "tickets", s.tickets(3), "[won won sold_out]")
		testbed.Equal(t, "a second place", s.ticket("0", "again"), sale.Duplicate)
		testbed.Equal(t, "an odd name", s.ticket(odd.Buyer, odd.ID), sale.Won)
		testbed.Equal(t, "stock", s.stock(), 0)
		testbed.Equal(t, "a decided ticket expires", s.redis.TTL(t.Context(), s.Sale.Key("ticket:0:0")).Val() > 0, true)
	})
}

// The room's clock is read off Redis, so a slow machine can only make the bound looser.
func TestTwoWorkersKeepOnePaceAndStoreEachWinOnce(t *testing.T) {
	t.Parallel()
	const rate, buyers, stock = 50, 40, 30
	s := newShop(t, sale.Sale{Stock: stock})
	s.join(settings.WaitingRoom{Size: buyers, Rate: rate}, buyers)
	first, second := s.newWorker(), s.newWorker()
	began := s.redis.Time(t.Context()).Val()
	s.run(first, second)
	testbed.Await(t, "the stock to go", func() bool {
		sold := stock - s.stock()
		if turns := 2 + rate*(s.redis.Time(t.Context()).Val().Sub(began)+100*time.Millisecond).Seconds(); float64(
			sold) > turns {
			t.Fatalf("%d were let in on %.1f turns", sold, turns)
		}
		return sold == stock
	})
	s.awaitDrained(first)
	for i := range buyers {
		want := map[bool]sale.Outcome{true: sale.Won, false: sale.SoldOut}[i < stock]
		testbed.Equal(t, fmt.Sprint("ticket ", i), s.ticket(fmt.Sprint(i), fmt.Sprint(i)), want)
	}
	s.wantSaleState(0, 1)
	s.expect(order("again", "0", 1), sale.Duplicate)
}

func TestAnIdleRoomLetsOneInAtAnySlowRate(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 100}, func(t *testing.T, s *shop) {
		s.join(settings.WaitingRoom{Size: 20, Rate: 1}, 20)
		for rate := 1; rate < 10; rate++ {
			s.Settings.Overload.WaitingRoom.Rate = rate
			testbed.Must(t, s.redis.HDel(t.Context(), s.saleKey(), "admitted_at").Err())
			testbed.Must(t, s.admit(t.Context()))
			testbed.Equal(t, fmt.Sprint("let in so far, at rate ", rate), s.claims(), rate)
		}
	})
}

func TestTheRoomWaitsDuringAStopAFullBacklogAndARebuild(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.Settings.Overload.MaxBacklog = 1
	s.expect(order("a", "ann", 1), sale.Won)
	s.join(settings.WaitingRoom{Size: 5, Rate: unpaced}, 2)
	wantTickets := func(when, want string) {
		t.Helper()
		testbed.Must(t, s.Sync(t.Context()))
		testbed.Must(t, s.admit(t.Context()))
		testbed.Equal(t, when, s.tickets(2), want)
	}
	wantTickets("with a full backlog", "[queued queued]")
	s.store(1, order("a", "ann", 1))
	s.setStopped(true)
	wantTickets("stopped", "[queued queued]")
	s.setStopped(false)
	testbed.Got(s.halt(t.Context(), 1))(t)
	wantTickets("halted", "[queued queued]")
	s.expect(order("b", "bob", 1), sale.Unavailable)

	testbed.Must(t, s.Ledger.RaiseEpoch(t.Context(), s.Sale.ID, 1))
	testbed.Must(t, s.reconcile(t.Context()))
	wantTickets("rebuilt", "[won won]")
}
