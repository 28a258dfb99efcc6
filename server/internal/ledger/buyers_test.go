package ledger

import (
	"fmt"
	"slices"
	"testing"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (db contract) TestOnlyThoseWhoNeverPayAreBanned(t *testing.T) {
	l := db.openSale(t, 10)
	var orders []sale.Order
	for buyer, history := range map[string][]sale.State{
		"never":    {sale.Expired, sale.Expired},
		"once":     {sale.Expired, sale.Unpaid},
		"cancels":  {sale.Expired, sale.Cancelled, sale.Cancelled},
		"has paid": {sale.Expired, sale.Expired, sale.Paid},
	} {
		for i, state := range history {
			e := entry(fmt.Sprint(buyer, i), buyer, 1)
			store(t, l, e)
			if orders = append(orders, e.Order); state == sale.Paid {
				testbed.Got(l.Pay(t.Context(), saleID, e.ID, "p"))(t)
			} else if state != sale.Unpaid {
				end(t, l, state, e.ID)
			}
		}
	}
	revision := testbed.Got(l.Revisions(t.Context()))(t).Bans
	wantBanned := func(want string) {
		t.Helper()
		testbed.Equal(t, "banned", fmt.Sprint(testbed.Got(l.Banned(t.Context()))(t)), want)
		last := revision
		revision = testbed.Got(l.Revisions(t.Context()))(t).Bans
		testbed.Equal(t, "the revision rose", revision > last, true)
	}
	for range 2 {
		testbed.Must(t, l.BanNonPayers(t.Context(), orders, 2))
	}
	wantBanned("[never]")
	testbed.Must(t, l.Unban(t.Context(), "never"))
	wantBanned("[]")
}

func (db contract) TestABuyerRegistersOnceForEachSale(t *testing.T) {
	l := db.openSale(t, 1)
	for _, buyer := range []string{"ann", "ann", "Ann"} {
		testbed.Must(t, l.Register(t.Context(), saleID, buyer))
	}
	testbed.Must(t, l.Register(t.Context(), 2, "bob"))
	buyers := testbed.Got(l.Registered(t.Context(), saleID))(t)
	slices.Sort(buyers)
	testbed.Equal(t, "registered", fmt.Sprint(buyers), "[Ann ann]")
}

func (db contract) TestPastOrdersLeaveOutTheUnpaidAndOtherBuyers(t *testing.T) {
	l := db.openSale(t, 5)
	store(t, l, entry("a", "ann", 2), entry("b", "bob", 1))
	end(t, l, sale.Cancelled, "a", "b")
	store(t, l, entry("a2", "ann", 1))
	testbed.Equal(t, "past", fmt.Sprint(testbed.Got(l.PastOrders(t.Context(), "ann"))(t)),
		fmt.Sprint([]Record{record(t, l, "a")}))
}
