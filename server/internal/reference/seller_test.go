package reference

import (
	"fmt"
	"sync/atomic"
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func TestTheSoldOutFlagExpiresSoThatReturnedStockSells(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 1})
	seller := s.sellerAt(s.redis.Address)
	s.expect(order("a", "ann", 1), sale.Won)
	testbed.Await(t, "the flag to rise", func() bool {
		outcome, err := seller.Buy(t.Context(), order("b1", "bob", 1))
		testbed.Must(t, err)
		testbed.Equal(t, "outcome", outcome, sale.SoldOut)
		return seller.SoldOut()
	})
	testbed.Must(t, s.Release(t.Context(), s.park(1, order("a", "ann", 1))))
	testbed.Await(t, "the flag to lapse", func() bool { return !seller.SoldOut() })
	outcome, err := seller.Buy(t.Context(), order("b2", "bob", 1))
	testbed.Must(t, err)
	testbed.Equal(t, "outcome", outcome, sale.Won)
}

func TestAnOrderTooLargeDoesNotSetTheSoldOutFlag(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 1})
	seller := s.sellerAt(s.redis.Address)
	outcome, err := seller.Buy(t.Context(), order("a", "ann", 2))
	testbed.Must(t, err)
	testbed.Equal(t, "outcome", outcome, sale.SoldOut)
	testbed.Equal(t, "flag", seller.SoldOut(), false)
}

func TestALostReplyIsNotKnownAndIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*testing.T){
		"hang-up": func(*testing.T) {},
		"silence": func(t *testing.T) { <-t.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, sale.Sale{Stock: 5})
			testbed.Must(t, buyScript.Load(t.Context(), s.redis).Err())
			proxy := testbed.StartProxy(t, s.redis.Address)
			var calls atomic.Int64
			proxy.OnScriptReply(func() bool {
				calls.Add(1)
				lose(t)
				return false
			})
			if outcome, err := s.sellerAt(proxy.Address).Buy(t.Context(), order("a", "ann", 1)); err == nil {
				t.Fatalf("got the definite answer %s", outcome)
			}
			testbed.Equal(t, "script calls", calls.Load(), 1)
			testbed.Equal(t, "status", s.status("ann"), sale.Status{OrderID: "a"})
			testbed.Equal(t, "stock", s.stock(), 4)
		})
	}
}

func TestTheBreakerRefusesWithoutSendingAndThenRecovers(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 1_000_000})
	testbed.Must(t, buyScript.Load(t.Context(), s.redis).Err())
	proxy := testbed.StartProxy(t, s.redis.Address)
	proxy.OnScriptReply(func() bool { return false })
	seller := s.sellerAt(proxy.Address)

	// Redis takes every order that reaches it, so only the breaker can refuse.
	unknown := 0
	testbed.Await(t, "the breaker to open", func() bool {
		outcome, err := seller.Buy(t.Context(), order(fmt.Sprint(unknown), fmt.Sprint(unknown), 1))
		if err != nil {
			unknown++
			return false
		}
		testbed.Equal(t, "outcome", outcome, sale.Unavailable)
		return true
	})
	if unknown < breakerFailures {
		t.Errorf("the breaker opened after %d failures", unknown)
	}
	testbed.Equal(t, "orders that reached Redis", s.claims(), unknown)

	proxy.OnScriptReply(func() bool { return true })
	awaitWin(t, seller, order("a", "ann", 1))
}

func TestAnUnreachableRedisIsARefusalUntilItReturns(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5}, "--appendonly", "yes", "--appendfsync", "always")
	s.expect(order("a", "ann", 1), sale.Won)
	seller := s.sellerAt(s.redis.Address)
	s.redis.Kill()
	for range 2 * breakerFailures {
		outcome, err := seller.Buy(t.Context(), order("b1", "bob", 1))
		testbed.Must(t, err)
		testbed.Equal(t, "outcome", outcome, sale.Unavailable)
	}
	if status, err := seller.Status(t.Context(), "ann"); err == nil {
		t.Errorf("status answered %+v without Redis", status)
	}
	s.redis.Start()
	awaitWin(t, seller, order("b2", "bob", 1))
	testbed.Equal(t, "stock", s.stock(), 3)
}

// awaitWin allows nothing but Unavailable before the win.
func awaitWin(t *testing.T, seller *Seller, o sale.Order) {
	t.Helper()
	testbed.Await(t, "selling to resume", func() bool {
		outcome, err := seller.Buy(t.Context(), o)
		testbed.Must(t, err)
		if outcome != sale.Unavailable {
			testbed.Equal(t, "outcome", outcome, sale.Won)
		}
		return outcome == sale.Won
	})
}

func TestStatusAnswersWhenSoldOutAndClosed(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 1})
	s.expect(order("a", "ann", 1), sale.Won)
	s.closeWindow()
	testbed.Equal(t, "a winner", s.status("ann"), sale.Status{OrderID: "a"})
	testbed.Equal(t, "another buyer", s.status("bob"), sale.Status{})

	s.store(1, order("a", "ann", 1))
	s.redis.Kill()
	testbed.Equal(t, "a stored order, without Redis", s.status("ann"), sale.Status{OrderID: "a", Stored: true})
}

func TestALostSaleNeitherSellsNorDeniesAWin(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 1), sale.Won)
	testbed.Must(t, s.redis.FlushAll(t.Context()).Err())
	s.expect(order("b", "bob", 1), sale.Unavailable)
	if status, err := s.sellerAt(s.redis.Address).Status(t.Context(), "ann"); err == nil {
		t.Errorf("status answered %+v before the rebuild", status)
	}
}
