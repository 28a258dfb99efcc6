package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

// wantItemSoldOut expects orders for the item's whole stock, and nothing left in either store.
func (r *runReport) wantItemSoldOut(id string, stock int64) *runReport {
	r.t.Helper()
	got := r.Stock.Items[id]
	holds := got.Initial == stock && got.Sold == stock && fmt.Sprint(got.Remaining) == "map[ledger:0 redis:0]"
	return r.want(holds, []any{"item", id, "to sell all", stock}, r.Stock)
}

func (r *runReport) wantColdItemsSoldOut() *runReport {
	r.t.Helper()
	return r.wantItemSoldOut("2", 150).wantItemSoldOut("3", 150).wantItemSoldOut("4", 150)
}

func TestTheReferenceSellsEachItemsOwnStock(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	r := u.run(exitPass, "run", u.untimed("hot-item"), "--timeout", "1m").result()
	r.wantItemSoldOut("1", 800).wantColdItemsSoldOut().wantOrders(1250, 1250, 0)
	r.wantInvariant("no-wrong-item", "held").wantInvariant("unique-order-id", "held")
	r.want(r.Outcomes["sold_out"] > 0 && r.LateBuyers.Won > 0, "stock left beside a sold-out item", r.LateBuyers)
}

func TestAnOversoldHotItemIsNamed(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	r := u.run(exitFail, "run", u.untimed("hot-item"), "--strategy", "redis-get-decr", "--timeout", "1m").result()
	r.wantCase("no-oversell", "item 1").wantColdItemsSoldOut()
	r.want(r.Stock.Items["1"].Sold > 800, "too many orders for item 1", r.Stock)
}

func TestTheReferenceSurvivesRepeatedRequests(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	r := u.run(exitPass, "run", u.untimed("repeats"), "--timeout", "1m").result().wantStock("redis", 0, 200)
	for _, id := range []string{"one-order-per-request", "payment-final", "cancellation-final"} {
		r.wantInvariant(id, "held")
	}
}

func TestServeSellsSeveralItems(t *testing.T) {
	t.Parallel()
	operator := userWithRedis(t)
	serving := operator.start("serve", "--items", "7=20,30=25", "--users", "200")
	target := serving.awaitTargetFile()

	u := newUser(t)
	u.write("browse.yaml", `crowd: {users: 200, wants: {7: 90%}, views: [stock, item], pays: 50%, cancels: 30%}
load: [{qps: 200, for: 1s}]
client: {connections: 16, timeout: 30s}
thresholds: {min_rate: 0%}`)
	r := u.run(exitPass, "run", "browse.yaml", "--target", target).result()
	r.wantItemSoldOut("7", 20).wantItemSoldOut("30", 25).wantRoutes("stock", "item", "buy", "pay", "cancel")
	r.want(r.told("stock", "ok") == 200 && r.told("item", "rejected") == 0, "a sale and a page for each item", r.Routes)

	u.must(serving.command.Process.Signal(syscall.SIGINT))
	serving.wait(exitPass)
}

func TestSalesThatTheReferenceServerDoesNotOfferAreRefused(t *testing.T) {
	u := newUser(t)
	var many []string
	for id := range 257 {
		many = append(many, fmt.Sprint(id+1, ": 1"))
	}
	for name, sale := range map[string]string{
		"named": "items: {1: 5, phone: 5}", "many": "items: {" + strings.Join(many, ", ") + "}",
		"seats": "seats: [A1, A2]", "units": "units_per_user: 5", "payment": "takes_stock: payment",
	} {
		u.write(name+".yaml", "name: refused\nsale: {"+sale+"}\n")
	}
	u.wantRefused("", refusals{
		"run named.yaml":   {"named.yaml:2", "phone", "whole number"},
		"run many.yaml":    {"many.yaml:2", "256"},
		"run seats.yaml":   {"seats.yaml:2", "sale.seats", "--target"},
		"run units.yaml":   {"units.yaml:2", "sale.units_per_user", "--target"},
		"run payment.yaml": {"payment.yaml:2", "sale.takes_stock", "--target"},

		"run repeats --strategy db-version": {"db-version", "payments"},
		"run hot-item --strategy lua-flush": {"lua-flush", "sale.closes"},
		"serve --items phone=5":             {"--items", "phone"},
		"serve --items 1=5 --stock 5":       {"--items", "--stock"},
	})
}
