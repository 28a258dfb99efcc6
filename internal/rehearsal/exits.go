package rehearsal

import (
	"sync/atomic"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service"
)

// mostExits bounds what a part that crashes again and again adds to the history.
const mostExits = 100

// exits is what a run knows of the user's parts that ended by themselves.
type exits struct {
	loadBegan atomic.Bool
	count     atomic.Int64
	forGood   atomic.Bool // one of them will not come back
}

// noteExit records an exit. Before the load, one that is final means that the service cannot be rehearsed.
func (r *Recorder) noteExit(exit history.Exit) {
	if !exit.Restarted && !r.exits.loadBegan.Load() {
		r.abort(service.EndedEarly(exit))
		return
	}
	if r.exits.count.Add(1) > mostExits && exit.Restarted {
		return
	}
	r.History.Note(history.Event{Exit: &exit})
	if !exit.Restarted {
		r.exits.forGood.Store(true)
		r.Display.Say("%s ended by itself (%s)", exit.Part, exit.How)
	}
}
