package measure

import (
	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
)

// Route is the people's requests to one route. Bots and late buyers are left out.
type Route struct {
	Name     string
	Action   history.Action
	Count    int64
	Outcomes [history.OutcomeLimit]int64
	Latency  *hdrhistogram.Histogram // from sending to the reply; nil until the first request

	OutsideFaults OutsideFaults // only for a view
}

// Routes has every route in the order of a journey: the views, and then afterViews.
type Routes []Route

var afterViews = []history.Action{history.Link, history.Buy, history.Poll, history.PayLink, history.Pay, history.Cancel}

func newRoutes(h *history.History) (routes Routes) {
	for _, name := range h.Views {
		routes = append(routes, Route{Name: name, Action: history.View})
	}
	for _, action := range afterViews {
		names := h.Steps.Of(action)
		if len(names) == 0 {
			names = []string{action.String()}
		}
		for _, name := range names {
			routes = append(routes, Route{Name: name, Action: action})
		}
	}
	return routes
}

func (routes Routes) add(r *history.Request, steps history.Steps) {
	if r.Bot || r.Late || r.EndedAtLink {
		return
	}
	position := 0
	for routes[position].Action != r.Action {
		position++
	}
	if r.Action == history.View || steps.Name(r) != "" {
		position += r.View
	}
	route := &routes[position]
	if route.Count++; route.Latency == nil {
		route.Latency = newHistogram()
	}
	if route.Outcomes[r.Outcome]++; r.Outcome != history.NotSent {
		record(route.Latency, r.Answered-r.Sent-r.Preparing)
	}
}
