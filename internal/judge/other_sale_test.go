package judge

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
)

// ordersOf gives each buyer from first to before end an order whose id is the prefix and the buyer's number.
func ordersOf(prefix string, first, end int) (orders []history.Order) {
	for buyer := first; buyer < end; buyer++ {
		id := fmt.Sprint(prefix, buyer)
		orders = append(orders, history.Order{ID: id, Buyer: fmt.Sprint(buyer), Quantity: 1, State: history.Unpaid})
	}
	return orders
}

func TestAnAuditTellsAnotherSaleFromDamageToItsOwn(t *testing.T) {
	own := ordersOf("order-", 0, evidencetest.Stock)
	audited := func(orders []history.Order) func(*evidencetest.Run) {
		return func(run *evidencetest.Run) { run.Audit.Orders.Rows = orders }
	}
	crashed := func(run *evidencetest.Run) { run.Audited, run.Audit.Orders = false, &history.Orders{Error: "no audit"} }
	bundled := func(run *evidencetest.Run) { run.Run.Parts = map[string]string{"redis": "7"} }
	ownParts := func(run *evidencetest.Run) { bundled(run); run.Run.Target = "shop.yaml" }
	replayed := slices.Concat(own, ordersOf("a", 0, evidencetest.Stock), ordersOf("b", 0, evidencetest.Stock))
	for name, c := range map[string]struct {
		before    func(*evidencetest.Run)
		orders    []history.Order
		left      int64
		want      Verdict
		otherSale bool
	}{
		"unchanged":                    {nil, own, 0, Pass, false},
		"a target with parts":          {ownParts, own, 0, Pass, false},
		"a lost order repaired":        {audited(own[1:]), own, 0, Pass, false},
		"all lost orders repaired":     {audited(nil), own, 0, Pass, false},
		"wrong ids repaired":           {audited(ordersOf("wrong-", 0, evidencetest.Stock)), own, 0, Pass, false},
		"audited for the first time":   {crashed, own, 0, Pass, false},
		"an order lost since":          {nil, own[1:], 0, Fail, false},
		"most orders lost since":       {nil, own[:3], 0, Fail, false},
		"all orders lost, stock stays": {nil, nil, 0, Fail, false},
		"a few more orders":            {nil, ordersOf("order-", 0, evidencetest.Stock+5), 0, Fail, false},
		"many more, stock below zero":  {nil, ordersOf("order-", 0, 90), evidencetest.Stock - 90, Fail, false},
		"every order replayed twice":   {nil, replayed, 0, Fail, false},
		"the stock miscorrected":       {nil, own, 2000, Fail, false},

		"a larger sale with the same ids": {nil, ordersOf("order-", 0, 150), 0, Inconclusive, true},
		"a larger sale, half sold":        {nil, ordersOf("order-", 0, 150), 150, Inconclusive, true},
		"a like sale with new ids":        {nil, ordersOf("new-", 0, evidencetest.Stock), 0, Inconclusive, true},
		"a smaller sale":                  {nil, ordersOf("new-", 50, 55), 0, Inconclusive, true},
		"a reset":                         {nil, nil, evidencetest.Stock, Inconclusive, true},
		"another sale after a crash":      {crashed, ordersOf("new-", 0, 90), 0, Inconclusive, true},
		"another sale after a lost order": {audited(own[1:]), ordersOf("new-", 0, evidencetest.Stock), 0, Fail, true},
		"the bundled stack":               {bundled, own, 0, Inconclusive, true},
	} {
		run := evidencetest.Passing()
		if c.before != nil {
			c.before(run)
		}
		now := history.Audit{
			At: run.Audit.At, Settled: true,
			Orders: &history.Orders{Rows: c.orders}, Stock: []history.Reading{{Store: "ledger", Value: c.left}},
		}
		report, err := rejudge(run.Gathered(), now, nil)
		must(t, err)
		reasons := strings.Join(report.Reasons, "\n")
		if report.Verdict != c.want || strings.Contains(reasons, "another sale") != c.otherSale {
			t.Errorf("%s: got %s, want %s:\n%s", name, report.Verdict, c.want, reasons)
		}
	}
}

func TestAnAuditOfStockAloneNoticesAReset(t *testing.T) {
	for left, want := range map[int64]Verdict{0: Pass, -1: Fail, evidencetest.Stock: Inconclusive, 2000: Inconclusive} {
		run := evidencetest.Passing()
		run.Audit.Orders, run.Samples, run.Late = nil, nil, nil
		now := history.Audit{At: run.Audit.At, Settled: true, Stock: []history.Reading{{Store: "ledger", Value: left}}}
		report, err := rejudge(run.Gathered(), now, nil)
		must(t, err)
		if report.Verdict != want || want == Inconclusive && !strings.Contains(report.Reasons[0], "look reset") {
			t.Errorf("%d left: got %s, want %s: %v", left, report.Verdict, want, report.Reasons)
		}
	}
}

func TestALaterAuditDoesNotExcuseAnEarlyCancellation(t *testing.T) {
	run := evidencetest.Passing()
	run.Run.Sale.PayWithin = time.Hour
	run.Audit.Orders.Rows[0].State = history.Cancelled
	earlier := run.Audit
	run.Audit.At, run.Audit.Orders = 2*time.Hour, &history.Orders{Rows: slices.Clone(earlier.Orders.Rows)}
	run.Audit.Orders.Rows[1].State = history.Cancelled // this one may have expired
	run.Audit.RememberCancellations(earlier)
	for _, inv := range judged(t, run).Invariants {
		if inv.ID == "no-lost-order" && (inv.Count != 1 || inv.Examples[0].Buyer != "0") {
			t.Errorf("%+v", inv)
		}
	}
}
