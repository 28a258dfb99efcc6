package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/platform/input"
)

// buyerStory is everything that a run holds about one buyer.
type buyerStory struct {
	Buyer      string          `json:"buyer"`
	Requests   []judge.Request `json:"requests"`
	OrdersRead bool            `json:"orders_read"`
	Orders     []history.Order `json:"orders"`
}

// BuyerFormats lists what RenderBuyer can write.
var BuyerFormats = []string{"text", "json", "history"}

// RenderBuyer writes one buyer's requests and orders. An anonymous buyer is named by the number of their row.
func (r *Report) RenderBuyer(w io.Writer, name, format string) error {
	story, err := r.follow(name)
	if err != nil {
		return err
	}
	switch format {
	case "json":
		return writeIndented(story, w)
	case "history":
		out := newLineWriter(w)
		for i := range story.Requests {
			out.write(line{Type: "request", Request: &story.Requests[i]})
		}
		for i := range story.Orders {
			out.write(line{Type: "order", Order: &story.Orders[i]})
		}
		return out.err
	}
	return story.writeText(w, r.Faults)
}

func (r *Report) follow(name string) (buyerStory, error) {
	e, err := r.judged().Evidence()
	if err != nil {
		return buyerStory{}, err
	}
	buyer, known := e.Roster.Find(name)
	story := buyerStory{
		Buyer: name, Requests: []judge.Request{}, OrdersRead: e.Audit.Orders.Readable(), Orders: []history.Order{},
	}
	told := map[string]bool{}
	err = e.Requests(func(request *history.Request) {
		if known && request.Buyer == buyer {
			story.Requests = append(story.Requests, judge.DescribeRequest(request, e.History))
			told[request.Order] = request.Order != ""
		}
	})
	slices.SortStableFunc(story.Requests, func(a, b judge.Request) int { return cmp.Compare(a.Sent, b.Sent) })
	if story.OrdersRead {
		for _, order := range e.Audit.Orders.Rows {
			if told[order.ID] || !e.Roster.Anonymous && order.Buyer == name {
				story.Orders = append(story.Orders, order)
			}
		}
	}
	if err == nil && !known && len(story.Orders) == 0 {
		err = input.Errorf("--user", "%q is not one of this run's %d buyers%s",
			name, e.Roster.Count, firstBuyer(e.Roster))
	}
	return story, err
}

func firstBuyer(roster history.Roster) string {
	if roster.Count == 0 {
		return ""
	}
	return fmt.Sprintf("; the first buyer is %q", roster.Name(0))
}

func (s buyerStory) writeText(w io.Writer, faults []judge.Fault) error {
	var p page
	p.section("Buyer", s.Buyer)
	rows := [][]string{{"sent", "answered", "request", "outcome", "order or reply"}}
	for _, r := range s.Requests {
		rows = append(rows, []string{r.Sent.Precise(), r.Answered.Precise(), r.Asked(), r.Told(), r.Order + r.Reply})
	}
	requests := aligned(rows)
	if len(s.Requests) == 0 {
		requests = []string{"none"}
	}
	p.section("Requests", requests...)
	orders := phrase.Each(s.Orders, func(o history.Order) string {
		state := cmp.Or(o.State, "state not read")
		return fmt.Sprintf("%s: user %s, quantity %d, %s", o.ID, o.Buyer, o.Quantity, state)
	})
	if len(orders) == 0 {
		orders = []string{map[bool]string{true: "none in the ledger", false: "not read"}[s.OrdersRead]}
	}
	p.section("Orders", orders...)
	p.section("Faults", phrase.Each(faults, func(f judge.Fault) string {
		return fmt.Sprintf("%s from %s to %s", f.Kind, f.At.Precise(), f.Healed.Precise())
	})...)
	_, err := p.WriteTo(w)
	return err
}
