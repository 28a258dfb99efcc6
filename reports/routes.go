package reports

import (
	"maps"
	"slices"
	"strings"

	"seckillctl/internal/evidence/history"
)

type route struct {
	Name     string           `json:"name"`
	Count    int64            `json:"count"`
	Outcomes map[string]int64 `json:"outcomes" jsonschema:"those that came, not_sent too; success is ok, won, paid or cancelled"`
	Latency  latency          `json:"latency_ms" jsonschema:"from sending to the reply"`
}

// outcomeOf keeps "won" for the requests that can win something.
func outcomeOf(action history.Action, outcome history.Outcome) string {
	if outcome == history.Won && action.IsPreliminary() {
		return "ok"
	}
	return outcome.String()
}

func (a *analysis) routes() (routes []route) {
	acknowledged := map[history.Action]history.State{history.Pay: history.Paid, history.Cancel: history.Cancelled}
	for _, measured := range a.figures.Routes {
		if measured.Count == 0 {
			continue
		}
		r := route{Name: measured.Name, Count: measured.Count, Outcomes: map[string]int64{}, Latency: summarise(measured.Latency)}
		for outcome := range history.OutcomeCount {
			name := outcomeOf(measured.Action, outcome)
			if state, afterSale := acknowledged[measured.Action]; afterSale && outcome == history.Won {
				name = string(state)
			}
			if count := measured.Outcomes[outcome]; count > 0 {
				r.Outcomes[name] = count
			}
		}
		routes = append(routes, r)
	}
	return routes
}

func (a *analysis) doubtsAboutViews() (doubts []string) {
	for _, r := range a.figures.Routes {
		views := "requests of the view " + r.Name
		switch unserved := r.Unexcused.Errors + r.Unexcused.Throttled; {
		case r.Unexcused.MostFailed():
			doubts = append(doubts, a.outsideFaults(r.Unexcused.Errors, r.Unexcused.Requests, views)+" got no usable answer")
		case 10*unserved > 9*r.Unexcused.Requests:
			doubts = append(doubts, a.outsideFaults(unserved, r.Unexcused.Requests, views)+" were throttled or failed")
		}
	}
	return doubts
}

// shownRoutes is none if there is only the buy, which the other figures cover.
func (r *Report) shownRoutes() []route {
	if len(r.Routes) == 1 && r.Routes[0].Name == history.Buy.String() {
		return nil
	}
	return r.Routes
}

// Told is exported for the page's template.
func (r route) Told() string {
	names := slices.Sorted(maps.Keys(r.Outcomes))
	slices.SortStableFunc(names, func(a, b string) int { return int(r.Outcomes[b] - r.Outcomes[a]) })
	return strings.Join(each(names, func(name string) string { return comma(r.Outcomes[name]) + " " + name }), ", ")
}

func (r *Report) routeLines() []string {
	if len(r.shownRoutes()) == 0 {
		return nil
	}
	rows := [][]string{{"route", "requests", "p50", "p99", "max", "told"}}
	for _, route := range r.Routes {
		l := route.Latency
		rows = append(rows, []string{route.Name, comma(route.Count), l.P50.String(), l.P99.String(), l.Max.String(), route.Told()})
	}
	return aligned(rows)
}
