package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/cause"
	"seckillctl/internal/judge/phrase"
)

// exitsInTimeline is how many exits of one part the timeline shows before its last.
const exitsInTimeline = 2

// Exit is a part that ended although no fault ended it. Of several exits, it describes the one that was not restarted,
// or else the first during the load.
type Exit struct {
	Part      string       `json:"part"`
	Count     int64        `json:"count" jsonschema:"how often the part ended; a run records at most 100 exits"`
	Restarted bool         `json:"restarted" jsonschema:"it was restarted every time; if not, the run fails"`
	At        Milliseconds `json:"at_ms" jsonschema:"negative before the load, and 0 if the load never started"`
	How       string       `json:"how"`
	Faults    []string     `json:"faults,omitempty" jsonschema:"the faults that were in effect then, or the one that came just before"`
	Log       []string     `json:"log,omitempty" jsonschema:"the last lines of the part's log"`
	Summary   string       `json:"summary"`
}

// exitsByPart groups the exits in the order of time.
func (a *analysis) exitsByPart() (groups [][]history.Exit) {
	byTime := func(e, f history.Exit) int { return e.At.Compare(f.At) }
	for _, e := range slices.SortedStableFunc(slices.Values(a.Exits), byTime) {
		at := slices.IndexFunc(groups, func(group []history.Exit) bool { return group[0].Part == e.Part })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], e)
	}
	return groups
}

func (a *analysis) sinceStart(e history.Exit) time.Duration {
	if a.Clock.Start.IsZero() {
		return 0
	}
	return e.At.Sub(a.Clock.Start)
}

// exits lists the parts that stayed down first.
func (a *analysis) exits() []Exit {
	var down, restarted []Exit
	for _, group := range a.exitsByPart() {
		if e := a.exit(group); e.Restarted {
			restarted = append(restarted, e)
		} else {
			down = append(down, e)
		}
	}
	return slices.Concat(down, restarted)
}

func (a *analysis) exit(group []history.Exit) Exit {
	shown := slices.IndexFunc(group, func(e history.Exit) bool { return !e.Restarted })
	if shown < 0 {
		shown = max(slices.IndexFunc(group, func(e history.Exit) bool { return a.sinceStart(e) > 0 }), 0)
	}
	e, at := group[shown], a.sinceStart(group[shown])
	faults, beside := cause.Beside(a.Faults, at, at)
	when := "before the load"
	if at > 0 {
		when = "at " + ms(at).Clock() + beside
	}
	summary := fmt.Sprintf("the part %s ended by itself (%s) %s", e.Part, cmp.Or(e.How, "no status"), when)
	if e.Restarted {
		summary += ", and was restarted"
	}
	if len(group) > 1 {
		summary += fmt.Sprintf("; it ended %d times in all", len(group))
	}
	return Exit{
		Part: e.Part, Count: int64(len(group)), Restarted: e.Restarted, At: ms(at), How: e.How,
		Faults: phrase.Each(faults, cause.Name), Log: e.Log, Summary: summary,
	}
}

// exitMoments keeps a crash loop from filling the timeline.
func (a *analysis) exitMoments() (moments []Moment) {
	for _, group := range a.exitsByPart() {
		for i, e := range group {
			if i >= exitsInTimeline && i < len(group)-1 && e.Restarted {
				continue
			}
			what := fmt.Sprintf("%s exits (%s)", e.Part, e.How)
			if i > 0 {
				what += " for the " + humanize.Ordinal(i+1) + " time"
			}
			if e.Restarted {
				what += " and is restarted"
			}
			moments = append(moments, Moment{ms(a.sinceStart(e)), what})
		}
	}
	return moments
}

// exitSummaries describes the parts that were restarted, or those that were not.
func (r *Report) exitSummaries(restarted bool) (summaries []string) {
	for _, e := range r.Exits {
		if e.Restarted == restarted {
			summaries = append(summaries, e.Summary)
		}
	}
	return summaries
}
