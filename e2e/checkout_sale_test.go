package e2e

import (
	"strconv"
	"strings"
	"testing"

	"seckillctl/e2e/internal/saleshop"
)

type flaws = map[saleshop.Flaw]violations

func seatsUpTo(last int) string {
	seats := make([]string, last)
	for i := range seats {
		seats[i] = strconv.Itoa(i + 1)
	}
	return "seats: [" + strings.Join(seats, ",") + "]"
}

// Who wants what is drawn at random, so each crowd is large enough to meet its flaw in all but one run in millions.
var (
	hotItem = saleKind{
		name: "a hot item", rules: saleshop.Options{PerUser: 1}, asks: "&item={{item}}",
		sale: "items: {hot: 10, cold: 200}", crowd: "users: 100, wants: {hot: 80%}", buys: 100,
		flaws: flaws{
			saleshop.ChecksTotalStock: {"no-oversell", "no-negative-stock"},
			saleshop.StoresWrongItem:  {"no-wrong-item", "no-oversell"},
			saleshop.OneSoldOutFlag:   {"no-undersell"},
		},
		sound: func(r *runReport) {
			hot, cold := r.Stock.Items["hot"], r.Stock.Items["cold"]
			r.want(hot.Initial == 10 && hot.Sold == 10 && hot.Remaining["shop"] == 0, "hot to sell out", r.Stock)
			r.want(cold.Sold > 0 && cold.Sold < 70 && cold.Remaining["shop"] == 200-cold.Sold, "few to want cold", r.Stock)
		},
	}
	cancelledItems = saleKind{
		name: "cancelled items", rules: saleshop.Options{PerUser: 1}, asks: "&item={{item}}",
		sale: "items: {hot: 100, cold: 100}", crowd: "users: 40, cancels: 100%", buys: 40,
		flaws: flaws{saleshop.ReturnsToWrongItem: {"counts-reconcile"}},
	}
	fiveUnits = saleKind{
		name: "units", rules: saleshop.Options{UnitsPerUser: 5},
		sale: "stock: 500, units_per_user: 5", crowd: "users: 10, clicks: 2, quantity: 3", buys: 20,
		flaws: flaws{saleshop.IgnoresNewUnits: {"units-per-user"}},
		sound: func(r *runReport) { r.wantOutcome("won", 10).wantOutcome("duplicate", 10) },
	}
	severalOrders = saleKind{
		name: "several orders within the units", rules: saleshop.Options{UnitsPerUser: 4},
		sale: "stock: 500, units_per_user: 4", crowd: "users: 10, clicks: 3, quantity: 2", buys: 30,
		sound: func(r *runReport) { r.wantTested("units-per-user").wantOutcome("won", 20) },
	}
	fullHouse = saleKind{
		name: "seats", rules: saleshop.Options{PerUser: 1}, asks: "&seat={{seat}}",
		sale: seatsUpTo(20), crowd: "users: 500", buys: 500,
		flaws: flaws{
			saleshop.SellsSeatTwice:  {"one-order-per-seat"},
			saleshop.StoresWrongSeat: {"no-wrong-item"},
			saleshop.BlocksSeat:      {"no-undersell"},
		},
		sound: func(r *runReport) { r.wantOrders(20, 20, 0).wantStock("shop", 0, 20) },
	}
	fewBuyers = saleKind{
		name: "seats and few buyers", rules: saleshop.Options{PerUser: 1}, asks: "&seat={{seat}}",
		sale: seatsUpTo(20), crowd: "users: 15", buys: 15,
		flaws: flaws{saleshop.BlocksSeat: {"no-undersell"}},
		sound: func(r *runReport) { r.wantStock("shop", 0, 20) },
	}
	cancelledSeats = saleKind{
		name: "cancelled seats", rules: saleshop.Options{PerUser: 1}, asks: "&seat={{seat}}",
		sale: seatsUpTo(20), crowd: "users: 10, cancels: 100%", buys: 10,
		flaws: flaws{saleshop.KeepsCancelledSeat: {"no-undersell"}},
	}
	largeHall = saleKind{
		name: "more free seats than late buyers", rules: saleshop.Options{PerUser: 1}, asks: "&seat={{seat}}",
		sale: seatsUpTo(5000), crowd: "users: 2, cancels: 100%", buys: 2, target: yamlKeys{"users": "{count: 2000, late: 3}"},
		flaws: cancelledSeats.flaws,
	}
	stockAtPayment = saleKind{
		name: "stock at payment", rules: saleshop.Options{PerUser: 1, AtPayment: true, PaysAfter: 30},
		sale: "stock: 10, takes_stock: payment", crowd: "users: 30", buys: 30,
		flaws: flaws{saleshop.PaysWithoutStock: {"no-oversell", "no-negative-stock"}},
		sound: func(r *runReport) {
			r.want(r.Orders.Stored == 30 && r.Stock.Remaining["shop"] == 0, "30 orders for 10 units", r.Orders)
			r.want(r.told("pay", "sold_out") == 20, "20 refused payments", r.Routes)
		},
	}
	resentKeys = saleKind{
		name: "a key twice", rules: saleshop.Options{PerUser: 2},
		sale: "stock: 200, per_user: 2", crowd: "users: 40, resends: 100%", buys: 40,
		flaws: flaws{
			saleshop.ForgetsKeys: {"one-order-per-request"},
			saleshop.RacyBuy:     {"one-order-per-request"},
		},
	}
	resentLinks = saleKind{
		name: "a link twice", rules: saleshop.Options{PerUser: 2, Links: true},
		sale: resentKeys.sale, crowd: resentKeys.crowd, buys: 40, flaws: resentKeys.flaws,
	}
	paidTwice = saleKind{
		name: "a payment twice", rules: saleshop.Options{PerUser: 1, AtPayment: true},
		sale: "stock: 200, takes_stock: payment", crowd: "users: 40, pays_twice: 100%", buys: 40,
		flaws: flaws{
			saleshop.DeductsTwice: {"counts-reconcile"},
			saleshop.ChargesTwice: {"one-charge-per-order"},
			saleshop.RacyPayment:  {"one-charge-per-order", "counts-reconcile"},
		},
	}
	paidAndCancelled = saleKind{
		name: "a payment and a cancellation", rules: saleshop.Options{PerUser: 1},
		sale: "stock: 200", crowd: "users: 40, pays_and_cancels: 100%", buys: 40,
		flaws: flaws{
			saleshop.RacyPayment:         {"payment-final"},
			saleshop.CancelsPaidOrders:   {"payment-final"},
			saleshop.PaysCancelledOrders: {"cancellation-final", "counts-reconcile", "payment-final"}, // nobody is charged
		},
		sound: func(r *runReport) {
			accepted, refused := r.told("pay", "paid")+r.told("cancel", "cancelled"), r.told("pay", "rejected")+r.told("cancel", "rejected")
			r.want(accepted == 40 && refused == 40, "one of each pair to be accepted", r.Routes)
		},
	}

	saleKinds = []saleKind{
		hotItem, cancelledItems, fiveUnits, severalOrders, fullHouse, fewBuyers, cancelledSeats, largeHall,
		stockAtPayment, resentKeys, resentLinks, paidTwice, paidAndCancelled,
	}
)

func TestSaleFlawsAreCaughtAndTheirRepairsPass(t *testing.T) {
	t.Parallel()
	for _, kind := range saleKinds {
		kind.runTwins(t)
	}
}

func TestSaleThatRefusesPaymentsWithStockLeftDoesNotPass(t *testing.T) {
	t.Parallel()
	u := paidTwice.open(t, saleshop.RefusesPayments)
	u.run(exitInconclusive, onSale("run")...).result().wantInvariant("no-undersell", "unknown", "20", "40")
}
