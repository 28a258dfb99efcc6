package judge

import (
	"cmp"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/judge/phrase"
)

func (a *analysis) faults() []Fault {
	list := make([]Fault, len(a.Faults))
	since := func(from time.Duration, to *time.Duration) *Milliseconds {
		if to == nil {
			return nil
		}
		return new(ms(*to - from))
	}
	for i, f := range a.Faults {
		effect, live := a.effects[i], a.wasLive(f.Start)
		list[i] = Fault{
			Kind: f.Kind, Node: f.Node, Note: f.Problem, At: ms(f.Start), Healed: ms(f.Healed), Errors: effect.Errors,
			Landed: f.Confirmed && live && (!f.Unchecked || effect.Trace), Unconfirmed: f.Unchecked,
			Recovery: since(0, effect.Recovery), Promoted: since(0, f.Promoted),
		}
		if f.Promoted != nil {
			list[i].Resumed = since(*f.Promoted, effect.Resumed)
		}
		switch {
		case !f.Confirmed || list[i].Landed:
		case !live:
			list[i].Note = "at that time no buyer was winning and no order was waiting to be stored; " +
				"inject the fault earlier, or add stock"
		default:
			list[i].Note = "it has no confirm command, and neither the replies nor the stores show any effect; " +
				"add faults." + f.Kind + ".confirm to the target file: " +
				"a command that succeeds only while the fault is in effect"
		}
	}
	return list
}

func (a *analysis) timeline() []Moment {
	moments := []Moment{}
	add := func(at *time.Duration, what string) {
		if at != nil {
			moments = append(moments, Moment{ms(*at), what})
		}
	}
	add(a.Clock.Opens, "sale opens")
	for i, f := range a.Faults {
		add(&f.Start, "inject "+phrase.Fault(f.Kind, f.Node))
		add(f.Promoted, "replica promoted")
		add(&f.Healed, "heal "+phrase.Fault(f.Kind, f.Node))
		if f.WasReady() && !a.stayedDown(i) {
			add(&f.Ready, "ready")
		}
	}
	moments = append(moments, a.exitMoments()...)
	add(a.findings.SoldOut, "sold out")
	add(a.flow.LastOrder, "last order seen")
	if a.Generator != nil {
		add(&a.Generator.Ended, "load ends")
	}
	if a.figures.LateRequests > 0 && a.Late != nil {
		add(&a.Late.At, "late buyers")
	}
	if a.Clock.Closes != nil && *a.Clock.Closes < a.Audit.At {
		add(a.Clock.Closes, "sale closes")
	}
	slices.SortStableFunc(moments, func(m, n Moment) int { return cmp.Compare(m.At, n.At) })
	return moments
}

// stayedDown reports that buyers who asked after a fault was over were not served, or that the target ended dead.
func (a *analysis) stayedDown(fault int) bool {
	effect := a.effects[fault]
	return effect.Recovery == nil &&
		(a.Audit.Down != "" || effect.DownUntil != nil && *effect.DownUntil > a.Faults[fault].Ready)
}

// wasLive also counts a sale that was live until a fault, which is still in effect, stopped it.
func (a *analysis) wasLive(at time.Duration) bool {
	return measure.WasLive(at, a.findings, a.Samples) || at < a.findings.StockLastsUntil &&
		slices.ContainsFunc(a.Faults, func(f history.Fault) bool {
			return f.Start < at && at <= f.Ready && measure.WasLive(f.Start, a.findings, a.Samples)
		})
}
