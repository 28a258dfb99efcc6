package judge

import (
	"cmp"
	"regexp"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/cause"
	"seckillctl/internal/judge/invariant"
)

func (a *analysis) invariants() []Invariant {
	list := make([]Invariant, len(a.findings.Results))
	for i, result := range a.findings.Results {
		list[i] = Invariant{
			ID: result.ID, Status: string(result.Status), Count: result.Count, Note: result.Note, Examples: []Example{},
			Exercised: &result.Exercised, ToExercise: result.ToExercise,
		}
		for _, c := range result.Cases {
			list[i].Examples = append(list[i].Examples, a.example(c))
		}
	}
	return list
}

var namesItsPart = regexp.MustCompile(`^(redis|queue|db|server|worker)-`)

func (a *analysis) example(c invariant.Case) Example {
	e := Example{Buyer: c.Buyer, Order: c.Order, At: ms(c.At), Detail: c.Detail}
	for _, f := range a.Faults {
		if a.Run.Target == "" && namesItsPart.MatchString(f.Kind) {
			f.Node = "" // these values are released
		}
		switch name := cause.Name(f); {
		case f.Start > c.At:
			e.FaultAfter = cmp.Or(e.FaultAfter, name)
		case c.At <= f.Ready:
			e.FaultActive = name
		default:
			e.FaultBefore = name
		}
	}
	for i := range c.Requests {
		e.Requests = append(e.Requests, DescribeRequest(&c.Requests[i], a.History))
	}
	return e
}

// DescribeRequest puts a request of the history into the words and units of a report.
func DescribeRequest(r *history.Request, h *history.History) Request {
	described := Request{
		Seq: r.Seq, Buyer: h.Roster.Name(r.Buyer), Action: r.Action.String(), View: h.ViewName(r), Quantity: r.Quantity,
		Step: h.Steps.Name(r), Late: r.Late, Bot: r.Bot, AtDeadline: r.AtDeadline,
		Scheduled: ms(r.Scheduled), Sent: ms(r.Sent), Answered: ms(r.Answered), Viewing: ms(r.Viewing),
		Outcome: outcomeOf(r.Action, r.Outcome), Cause: r.Cause.String(), Status: r.Status, Order: r.Order,
		Reply: r.Reply,
	}
	if r.Final != r.Outcome {
		described.Final = r.Final.String()
	}
	return described
}
