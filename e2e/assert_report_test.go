package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seckillctl/reports"
)

// runReport is report.json, with assertions on its fields. Sentences are for people, and may be reworded at any time.
type runReport struct {
	reports.Report
	t *testing.T
}

// report reads runs/latest.
func (u *user) report() *runReport {
	u.Helper()
	return u.reportIn("runs/latest")
}

func (u *user) reportIn(dir string) *runReport {
	u.Helper()
	return u.decodeReport(u.read(filepath.Join(dir, "report.json")))
}

func (u *user) decodeReport(text string) *runReport {
	u.Helper()
	r := &runReport{t: u.T}
	u.must(json.Unmarshal([]byte(text), &r.Report))
	return r
}

var exitFor = map[reports.Verdict]int{
	reports.Pass: exitPass, reports.Fail: exitFail, reports.Inconclusive: exitInconclusive,
}

// result is the report that a command printed as JSON or, if it printed text, the one in runs/latest.
// The report, the exit code and the first word of the text must give the same verdict.
func (i *invocation) result() (r *runReport) {
	i.Helper()
	if printed := i.stdout.String(); strings.HasPrefix(printed, "{") {
		r = i.decodeReport(printed)
	} else if r = i.report(); !strings.HasPrefix(printed, strings.ToUpper(string(r.Verdict))+" ") {
		i.Errorf("the verdict is %s, and the text is:\n%s", r.Verdict, printed)
	}
	if exit, known := exitFor[r.Verdict]; !known || exit != i.command.ProcessState.ExitCode() {
		i.Errorf("the verdict is %q, and the exit code %d", r.Verdict, i.command.ProcessState.ExitCode())
	}
	return r
}

// runJSON is for report and audit, which print a report and store none.
func (u *user) runJSON(exit int, args ...string) *invocation {
	u.Helper()
	return u.run(exit, append(args, "--format", "json")...)
}

func (u *user) wantInvariant(id, status string) {
	u.Helper()
	u.report().wantInvariant(id, status)
}

// want fails the test unless the condition holds, and then shows the part of the report that it is about.
func (r *runReport) want(holds bool, what, part any) *runReport {
	r.t.Helper()
	if !holds {
		got, _ := json.Marshal(part) // it was read from JSON
		r.t.Errorf("want %v, got %s\nthe verdict is %s: %q", what, got, r.Verdict, r.Reasons)
	}
	return r
}

// invariant gives the place of an invariant in the report.
func (r *runReport) invariant(id string) int {
	r.t.Helper()
	for i, invariant := range r.Invariants {
		if invariant.ID == id {
			return i
		}
	}
	r.t.Fatalf("the report has no invariant %s", id)
	return 0
}

// wantInvariant also expects the tokens in the invariant's note, for a cause or a figure that has no field.
func (r *runReport) wantInvariant(id, status string, tokens ...string) *runReport {
	r.t.Helper()
	got := r.Invariants[r.invariant(id)]
	return r.want(got.Status == status && mentions(got.Note, tokens...), []any{id, status, tokens}, got)
}

// wantViolations expects so many violations of an invariant, and the tokens in its note.
func (r *runReport) wantViolations(id string, count int64, tokens ...string) *runReport {
	r.t.Helper()
	got := r.Invariants[r.invariant(id)]
	return r.wantInvariant(id, "violated", tokens...).want(got.Count == count, []any{id, "to count", count}, got)
}

// wantCase expects a violation whose first example has the tokens in its detail.
func (r *runReport) wantCase(id string, tokens ...string) *runReport {
	r.t.Helper()
	got := r.Invariants[r.invariant(id)]
	if got.Status != "violated" || len(got.Examples) == 0 {
		r.t.Fatalf("want a case of %s, got %+v", id, got)
	}
	return r.want(mentions(got.Examples[0].Detail, tokens...), tokens, got.Examples[0])
}

// wantLostWin expects a buyer who was told won, and whose order is missing.
func (r *runReport) wantLostWin() *runReport {
	r.t.Helper()
	lost := r.wantCase("no-lost-order").Invariants[r.invariant("no-lost-order")].Examples[0]
	told := len(lost.Requests) > 0 && lost.Requests[0].Outcome == "won"
	r.want(told && lost.Buyer != "" && lost.Order != "", "a buyer, their win and its order id", lost)
	return r.want(r.Orders.Missing > 0, "missing orders", r.Orders)
}

// wantReason expects one reason with all the tokens. It is for a cause that report.json has no field for.
func (r *runReport) wantReason(tokens ...string) *runReport {
	r.t.Helper()
	found := slices.ContainsFunc(r.Reasons, func(reason string) bool { return mentions(reason, tokens...) })
	return r.want(found, []any{"a reason with", tokens}, r.Reasons)
}

func (r *runReport) wantOrders(won, stored, missing int64) *runReport {
	r.t.Helper()
	o := r.Orders
	holds := o.Read && o.Won == won && o.Stored == stored && o.Missing == missing
	return r.want(holds, []any{"won", won, "stored", stored, "missing", missing}, o)
}

func (r *runReport) wantNoneMissing() *runReport {
	r.t.Helper()
	return r.want(r.Orders.Read && r.Orders.Missing == 0, "an order for every win", r.Orders)
}

func (r *runReport) wantBacklog(backlog int64) *runReport {
	r.t.Helper()
	return r.want(r.Orders.Backlog != nil && *r.Orders.Backlog == backlog, []any{"backlog", backlog}, r.Orders)
}

// wantStock expects the units that are left in a store, and those in live orders.
func (r *runReport) wantStock(store string, left, sold int64) *runReport {
	r.t.Helper()
	got, read := r.Stock.Remaining[store]
	holds := read && got == left && r.Orders.Read && r.Orders.LiveUnits == sold
	return r.want(holds, []any{store, "left", left, "sold", sold}, []any{r.Stock, r.Orders})
}

func (r *runReport) wantOutcome(outcome string, count int64) *runReport {
	r.t.Helper()
	return r.want(r.Outcomes[outcome] == count, []any{count, outcome}, r.Outcomes)
}

func (r *runReport) wantLateBuyers(requests, won int64) {
	r.t.Helper()
	late := r.LateBuyers
	r.want(late.Requests == requests && late.Won == won, []any{"late requests", requests, "won", won}, late)
}

// wantThreshold returns the figure that was measured.
func (r *runReport) wantThreshold(id, status string) (actual string) {
	r.t.Helper()
	for _, threshold := range r.Thresholds {
		if threshold.ID == id && threshold.Status == status {
			return threshold.Actual
		}
	}
	r.want(false, []any{id, status}, r.Thresholds)
	return ""
}

// wantLanded expects at least one fault, and all to have landed. If kinds are given, the faults are exactly those.
func (r *runReport) wantLanded(kinds ...string) *runReport {
	r.t.Helper()
	var got []string
	for _, fault := range r.Faults {
		r.want(fault.Landed, "the fault to land", fault)
		got = append(got, fault.Kind)
	}
	return r.want(got != nil && (kinds == nil || slices.Equal(got, kinds)), []any{"the faults", kinds}, r.Faults)
}

// wantNotLanded expects one fault, which did not land, and the tokens in its note.
func (r *runReport) wantNotLanded(tokens ...string) *runReport {
	r.t.Helper()
	if len(r.Faults) != 1 {
		r.t.Fatalf("want one fault, got %+v", r.Faults)
	}
	fault := r.Faults[0]
	r.want(!fault.Landed && mentions(fault.Note, tokens...), []any{"a fault that did not land", tokens}, fault)
	return r.wantReason(append(tokens, fault.Kind)...)
}

// wantTimeline expects moments with these words, in this order.
func (r *runReport) wantTimeline(words ...string) {
	r.t.Helper()
	rest := words
	for _, moment := range r.Timeline {
		if len(rest) > 0 && mentions(moment.What, rest[0]) {
			rest = rest[1:]
		}
	}
	r.want(len(rest) == 0, words, r.Timeline)
}

// errorGroup describes an entry of the report's errors. An empty cause or reply and a zero status match any.
type errorGroup struct {
	count                  int64
	action, outcome, cause string
	status                 int
	reply                  string // a part of it
}

func (r *runReport) wantErrors(want errorGroup) *runReport {
	r.t.Helper()
	for _, got := range r.Errors {
		if got.Count == want.count && got.Action == want.action && got.Outcome == want.outcome &&
			(want.cause == "" || got.Cause == want.cause) && (want.status == 0 || got.Status == want.status) &&
			strings.Contains(got.Reply, want.reply) {
			return r
		}
	}
	return r.want(false, want, r.Errors)
}

// wantRoutes expects requests to these routes, in this order. There may be others between them.
func (r *runReport) wantRoutes(names ...string) *runReport {
	r.t.Helper()
	rest := names
	for _, route := range r.Routes {
		if len(rest) > 0 && route.Name == rest[0] && route.Count > 0 {
			rest = rest[1:]
		}
	}
	return r.want(len(rest) == 0, names, r.Routes)
}

// told counts the replies of a route that had this outcome.
func (r *runReport) told(route, outcome string) int64 {
	for _, got := range r.Routes {
		if got.Name == route {
			return got.Outcomes[outcome]
		}
	}
	return 0
}

// metric adds up the series of one of the server's metrics. A label, as NAME=VALUE, selects among them.
func (r *runReport) metric(name string, label ...string) (total float64) {
	for _, series := range r.Diagnosis {
		lacks := func(pair string) bool {
			key, value, _ := strings.Cut(pair, "=")
			return series.Labels[key] != value
		}
		if series.Metric == name && !slices.ContainsFunc(label, lacks) {
			total += series.Value
		}
	}
	return total
}

// wantMetric expects a metric of the server to be above zero.
func (r *runReport) wantMetric(name string, label ...string) *runReport {
	r.t.Helper()
	return r.want(r.metric(name, label...) > 0, []any{name, label}, r.Diagnosis)
}

// buyerReport is what `report --user` prints as JSON.
type buyerReport struct {
	Buyer    string
	Requests []struct {
		Action, View, Outcome string
		Quantity              int
	}
	OrdersRead bool `json:"orders_read"`
	Orders     []struct {
		User string `json:"user_id"`
	}
}

func (u *user) buyer(exit int, dir, id string) (buyer buyerReport) {
	u.Helper()
	u.must(json.Unmarshal([]byte(u.runJSON(exit, "report", dir, "--user", id).stdout.String()), &buyer))
	if buyer.Buyer != id || !buyer.OrdersRead {
		u.Errorf("want buyer %s and their orders, got %+v", id, buyer)
	}
	return buyer
}

// wonOne reports whether the buyer asked for one unit and was told won.
func (b buyerReport) wonOne() bool {
	for _, request := range b.Requests {
		if request.Action == "buy" && request.Quantity == 1 && request.Outcome == "won" {
			return true
		}
	}
	return false
}

// wantHistoryCutShort expects the report of a run that was killed before its audit.
func (r *runReport) wantHistoryCutShort() *runReport {
	r.t.Helper()
	return r.want(!r.Run.Audited, "no audit", r.Run).wantReason("history", "incomplete")
}
