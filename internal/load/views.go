package load

import (
	"context"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
)

// view is one page that a person asks for before a buy.
type view struct {
	step *target.Step
	name int // position in the history's list
}

// planViews also records the names by which requests refer to their views and prepare steps.
func (g *Generator) planViews() {
	var names []string
	for _, name := range g.schedule.Crowd.Views {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		g.views = append(g.views, view{g.target.Views[name], slices.Index(names, name)})
	}
	if names != nil {
		g.history.Note(history.Event{Views: names})
	}
	if steps := g.target.File.Routes(); !steps.IsZero() {
		g.history.Note(history.Event{Steps: steps})
	}
}

// browse makes a person's views, whatever their answers, and returns how long they took.
// A person who waited too long for a connection has left, and makes none.
func (s *sender) browse(ctx context.Context, buy *history.Request, timeout time.Duration) time.Duration {
	began, drawsItems := s.clock.Now(), s.target.DrawsItems()
	if began-buy.Scheduled > timeout {
		return 0
	}
	for i := 0; i < len(s.views) && ctx.Err() == nil; i++ {
		if drawsItems {
			s.vars.SetItem(s.schedule.item(buy.Seq*int64(len(s.views)) + int64(i)))
		}
		r := s.related(buy, history.View)
		r.View = s.views[i].name
		s.send(ctx, s.views[i].step, s.vars, &r, timeout)
		s.lane.Add(&r)
	}
	return s.clock.Now() - began
}
