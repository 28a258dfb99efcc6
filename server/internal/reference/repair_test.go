package reference

import (
	"errors"
	"testing"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// park returns the id that the admin would use.
func (s *shop) park(epoch int64, o sale.Order) int64 {
	s.t.Helper()
	testbed.Must(s.t,
		s.Ledger.Park(s.t.Context(), s.Sale.ID, []ledger.Reject{{Entry: ledger.Entry{Order: o, Epoch: epoch}}}))
	parked := s.parked()
	return parked[len(parked)-1].ID
}

func rebuiltShop(t *testing.T, stock int64) *shop {
	t.Helper()
	s := newShop(t, sale.Sale{Stock: stock})
	testbed.Must(t, s.Ledger.RaiseEpoch(t.Context(), s.Sale.ID, 1))
	testbed.Must(t, s.reconcile(t.Context()))
	return s
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func TestReplayStoresOnceAndPreventsRelease(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 2), sale.Won)
	id := s.park(1, order("a", "ann", 2))
	for range 2 {
		testbed.Must(t, s.Replay(t.Context(), id))
		wantError(t, s.Release(t.Context(), id), ledger.ErrNotParked)
		testbed.Equal(t, "status", s.status("ann"), sale.Status{OrderID: "a", Stored: true})
		testbed.Equal(t, "stock in Redis", s.stock(), 3)
		testbed.Equal(t, "stock in the ledger", s.state().Stock, 3)
		testbed.Equal(t, "parked", len(s.parked()), 0)
	}
}

func TestReleaseFreesOnceAndPreventsReplay(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 2), sale.Won)
	id := s.park(1, order("a", "ann", 2))
	for range 2 {
		testbed.Must(t, s.Release(t.Context(), id))
		wantError(t, s.Replay(t.Context(), id), ledger.ErrNotParked)
		testbed.Equal(t, "stock in Redis", s.stock(), 5)
		testbed.Equal(t, "stock in the ledger", s.state().Stock, 5)
		testbed.Equal(t, "parked", len(s.parked()), 0)
	}
	s.expect(order("a2", "ann", 1), sale.Won)
}

func TestAReleaseCutShortFreesNothingTwice(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 2), sale.Won)
	id := s.park(1, order("a", "ann", 2))
	testbed.Must(t, releaseScript.Load(t.Context(), s.redis).Err())
	proxy := testbed.StartProxy(t, s.redis.Address)
	proxy.OnScriptReply(func() bool { return false })
	if err := (&Worker{Stores: s.storesAt(proxy.Address)}).Release(t.Context(), id); err == nil {
		t.Fatal("the release reported no failure")
	}
	wantError(t, s.Replay(t.Context(), id), ledger.ErrNotParked)

	s.expect(order("a2", "ann", 1), sale.Won)
	testbed.Must(t, s.Release(t.Context(), id))
	testbed.Equal(t, "stock", s.stock(), 4)
	testbed.Equal(t, "the buyer's new claim", s.status("ann").OrderID, "a2")
}

func TestReplayFromBeforeARebuildWinsAgainEvenAfterTheClose(t *testing.T) {
	t.Parallel()
	s := rebuiltShop(t, 5)
	s.closeWindow()
	id := s.park(1, order("a", "ann", 2))
	testbed.Must(t, s.Replay(t.Context(), id))
	testbed.Must(t, s.Replay(t.Context(), id))
	testbed.Equal(t, "stock in Redis", s.stock(), 3)

	worker := s.newWorker()
	s.run(worker)
	s.awaitDrained(worker)
	testbed.Equal(t, "status", s.status("ann"), sale.Status{OrderID: "a", Stored: true})
	testbed.Equal(t, "stock in the ledger", s.state().Stock, 3)
}

func TestAReplayThatDoesNotFitLeavesTheOrderToBeReleased(t *testing.T) {
	t.Parallel()
	s := rebuiltShop(t, 5)
	s.expect(order("b", "bob", 1), sale.Won)
	for _, c := range []ledger.Entry{
		{Order: order("large", "ann", 6), Epoch: 2},
		{Order: order("large and old", "ann", 5), Epoch: 1},
		{Order: order("second", "bob", 1), Epoch: 1},
		{Order: order("", "ann", 1), Epoch: 1},
		{Order: order("no buyer", "", 1), Epoch: 1},
		{Order: order("negative", "ann", -1), Epoch: 1},
	} {
		id := s.park(c.Epoch, c.Order)
		wantError(t, s.Replay(t.Context(), id), ledger.ErrCannotStore)
		testbed.Must(t, s.Release(t.Context(), id))
		testbed.Equal(t, "stock after "+c.ID, s.stock(), 4)
		testbed.Equal(t, "claims after "+c.ID, s.claims(), 1)
	}
}

func TestOnlyAParkedOrderCanBeRepaired(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	parked := s.park(1, order("a", "ann", 1))
	for _, id := range []int64{-1, 0, parked + 1} {
		wantError(t, s.Replay(t.Context(), id), ledger.ErrNotParked)
		wantError(t, s.Release(t.Context(), id), ledger.ErrNotParked)
	}
	testbed.Equal(t, "state", s.parked()[0].State, ledger.Waiting)
}
