package judge

import (
	"seckillctl/internal/evidence/history"
)

// Route counts the people's requests to one route.
type Route struct {
	Name     string           `json:"name"`
	Count    int64            `json:"count"`
	Outcomes map[string]int64 `json:"outcomes" jsonschema:"the outcomes that occurred, including not_sent; success is ok, won, paid or cancelled"`
	Latency  Latency          `json:"latency_ms" jsonschema:"from sending to the reply"`
}

// outcomeOf keeps "won" for the requests that can win something.
func outcomeOf(action history.Action, outcome history.Outcome) string {
	if outcome == history.Won && action.IsPreliminary() {
		return "ok"
	}
	return outcome.String()
}

func (a *analysis) routes() (routes []Route) {
	acknowledged := map[history.Action]history.State{history.Pay: history.Paid, history.Cancel: history.Cancelled}
	for _, measured := range a.figures.Routes {
		if measured.Count == 0 {
			continue
		}
		r := Route{
			Name: measured.Name, Count: measured.Count, Outcomes: map[string]int64{},
			Latency: summarise(measured.Latency),
		}
		for _, outcome := range history.Outcomes() {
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
