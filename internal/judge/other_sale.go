package judge

import (
	"fmt"
	"path/filepath"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
)

// laterAudit is a run judged against a later reading of the stores, which may hold another sale by now.
type laterAudit struct {
	run     runfolder.Evidence // with the run's own audit
	now     history.Audit
	report  *Report // by now
	laterIn []runfolder.Folder
}

// otherSale says why the stores are not those of the run's sale. It is empty if nothing suggests that.
// What damage to the same sale could also explain is left to the invariants, unless a reset is the likelier cause.
func (s laterAudit) otherSale() string {
	if s.run.Run.Target == "" && s.run.Run.Parts != nil {
		return "this run used the reference stack, whose stores were removed when it ended"
	}
	for _, folder := range s.laterIn {
		if later, err := folder.Evidence(); err == nil && s.showsSaleOf(later) {
			return "the later run " + folder.Dir + " used them for a new sale"
		}
	}
	switch {
	case s.ordersReplaced():
		return "most of this run's orders are gone, and other orders have replaced them"
	case s.largerSale():
		return fmt.Sprintf("most of their orders were created after this run, "+
			"and units left plus units sold is not this run's stock of %d in any store",
			s.run.Run.Sale.Stock)
	case s.reset():
		return "they look reset, because no order was found and every stock is higher than it was after the run"
	}
	return ""
}

// showsSaleOf relies on the check before every load: a later run that sent one had found its stores empty.
func (s laterAudit) showsSaleOf(later runfolder.Evidence) bool {
	if later.Run.ID == s.run.Run.ID || later.Run.Target == "" || !later.Clock.Start.After(s.run.Clock.Start) {
		return false
	}
	// One target file can stand for several services, and several files for one, so the orders decide if they can.
	if later.Audit.Orders.Readable() && s.now.Orders.Readable() && s.run.Audit.Orders.Readable() {
		if itsOwn := notIn(s.run.Audit.Orders.Rows, later.Audit.Orders.Rows); len(itsOwn) > 0 {
			return !mostlyNotIn(s.now.Orders.Rows, itsOwn)
		}
	}
	unchanged := s.run.Audited && s.run.Audit.Agrees(s.now)
	return !unchanged && filepath.Clean(later.Run.Target) == filepath.Clean(s.run.Run.Target)
}

func (s laterAudit) ordersReplaced() bool {
	if !s.now.Orders.Readable() {
		return false
	}
	before, now, told := s.run.Audit.Orders, s.now.Orders.Rows, s.toldOrders()
	if !before.Readable() || len(before.Rows) == 0 {
		return s.mostlyUnexplained() && (2*s.report.Orders.Missing > s.report.Orders.Won || mostlyNotIn(now, told))
	}
	// A repair may replace wrong rows too, but with those that the buyers were told of.
	return mostlyNotIn(now, before.Rows) && mostlyNotIn(slices.Concat(before.Rows, told), now)
}

// toldOrders are the wins whose replies gave an id.
func (s laterAudit) toldOrders() (told []history.Order) {
	_ = s.run.Requests(func(r *history.Request) { // the report has just read them all
		if r.Action == history.Buy && r.Final == history.Won && r.Order != "" {
			told = append(told, history.Order{ID: r.Order, Buyer: s.run.Roster.Name(r.Buyer)})
		}
	})
	return told
}

// mostlyUnexplained reports whether most of the orders match no win of the run, and no buy that ended unknown.
func (s laterAudit) mostlyUnexplained() bool {
	orders := s.report.Orders
	return 2*(orders.Won-orders.Missing+orders.Recovered) < orders.Stored
}

// largerSale is for a service that gives the same ids to the same buyers again, so that a sale with more stock
// begins with this run's very orders. Further orders of this run's winners are duplicates, and no sign of it.
func (s laterAudit) largerSale() bool {
	before := s.run.Audit
	drained := before.Settled && (before.Backlog == nil || before.Backlog.Value == 0)
	if !drained || !before.Orders.Readable() || !s.now.Orders.Readable() || !s.mostlyUnexplained() {
		return false
	}
	hadOrder, newcomers := map[string]bool{}, 0
	for _, order := range before.Orders.Rows {
		hadOrder[order.Buyer] = order.Buyer != ""
	}
	for _, order := range notIn(before.Orders.Rows, s.now.Orders.Rows) {
		if !hadOrder[order.Buyer] {
			newcomers++
		}
	}
	addsUp := s.run.Run.Sale.AddsUp(s.now.Orders)
	return 2*newcomers > len(s.now.Orders.Rows) && !slices.ContainsFunc(s.now.Stock, addsUp)
}

// reset tells setup and teardown, which restore the stock, from a ledger that lost its orders while the stock stayed.
func (s laterAudit) reset() bool {
	before, now := s.run.Audit, s.now
	emptied := before.Orders.Readable() && len(before.Orders.Rows) > 0 &&
		now.Orders.Readable() && len(now.Orders.Rows) == 0
	stockAlone := now.Orders == nil && now.Stock != nil
	if s.report.Verdict != Fail || !emptied && !stockAlone { // without a failure, every order may have expired
		return false
	}
	sale := s.run.Run.Sale
	untouched := func(r history.Reading) bool { return r.Item != "" && r.Value == sale.StockOf(r.Item) }
	for _, left := range now.Stock {
		rose := left.Error == "" && slices.ContainsFunc(before.Stock, func(was history.Reading) bool {
			return was.Name() == left.Name() && was.Error == "" && (left.Value > was.Value || untouched(was))
		})
		if !rose || stockAlone && left.Value < sale.StockOf(left.Item) {
			return false
		}
	}
	return true
}

// notIn lists the orders whose id and buyer the known ones lack. A state or a quantity may change within one sale.
func notIn(known, orders []history.Order) (others []history.Order) {
	type identity struct{ id, buyer string }
	has := make(map[identity]bool, len(known))
	for _, order := range known {
		has[identity{order.ID, order.Buyer}] = true
	}
	for _, order := range orders {
		if !has[identity{order.ID, order.Buyer}] {
			others = append(others, order)
		}
	}
	return others
}

func mostlyNotIn(known, orders []history.Order) bool {
	return 2*len(notIn(known, orders)) > len(orders)
}

// rejudge judges a run with a new audit, unless the stores now hold another sale.
func rejudge(run runfolder.Evidence, now history.Audit, later []runfolder.Folder) (*Report, error) {
	if run.Audited {
		now.MarkDropped(run.Audit)
		now.RememberCancellations(run.Audit)
	}
	if !run.Clock.Start.IsZero() {
		now.At = run.Clock.Now()
	}
	again := run
	again.Audit, again.Audited = now, true
	report, err := Evidence(again)
	if err != nil {
		return nil, err
	}
	cause := laterAudit{run, now, report, later}.otherSale()
	if cause == "" {
		return report, nil
	}
	// The run's own audit is then the last that is known of its sale, and what that proved still stands.
	doubted := *run.History
	doubt := "the stores seem to hold another sale: " + cause + "; this report shows only the run's own audit; " +
		"audit the run that used the stores last, or rehearse again"
	doubted.Doubts = append([]string{doubt}, run.Doubts...)
	run.History = &doubted
	return Evidence(run)
}
