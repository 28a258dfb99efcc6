package judge

import (
	"fmt"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/judge/phrase"
)

// sentences are reasons for a verdict, as the user reads them.
type sentences []string

func (s *sentences) addf(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

const addRules = "in the target file, add rules for the replies that are listed under Errors"

// doubts are the reasons why the run proves too little for a pass, even if no check has failed.
func (a *analysis) doubts(r *Report) sentences {
	return slices.Concat(
		sentences(a.Doubts), a.doubtsAboutShards(), a.doubtsAboutEvidence(), a.doubtsAboutLoad(r),
		a.doubtsAboutViews(), a.doubtsAboutBots(), a.doubtsAboutFollowUps(), a.doubtsAboutFaults(r),
	)
}

func (a *analysis) doubtsAboutEvidence() (doubts sentences) {
	switch {
	case !a.Complete:
		doubts = append(doubts, "the history is incomplete")
	case a.generator.Scheduled != a.figures.Total.Scheduled():
		doubts.addf("%d requests were scheduled, but the history holds %d",
			a.generator.Scheduled, a.figures.Total.Scheduled())
	}
	if a.generator.Interrupted && len(a.Doubts) == 0 && a.Complete {
		doubts = append(doubts, "the load did not run to its end")
	}
	if !a.Audited {
		return append(doubts, "the stores were never audited")
	}
	if a.Audit.Down != "" {
		doubts = append(doubts, "the target is not alive: "+a.Audit.Down)
	}
	switch limits := a.Scenario.Settle; {
	case a.Audit.Settled || a.generator.Interrupted:
	case limits.Timeout < limits.Quiet:
		doubts.addf("the data in the stores may have been still changing, since the run waited at most %s, and "+
			"settle.quiet asks for %s with no change; raise --settle, or lower settle.quiet", limits.Timeout, limits.Quiet)
	default:
		doubts = append(doubts, "the data in the stores was still changing; "+
			"if the service needs more time to store its orders, raise --settle")
	}
	switch backlog := a.Audit.Backlog; {
	case backlog == nil:
	case backlog.Error != "":
		doubts = append(doubts, "the backlog could not be read: "+backlog.Error)
	case backlog.Value != 0 && a.Audit.Settled:
		doubts.addf("the backlog is stuck at %d", backlog.Value)
	}
	return doubts
}

func (a *analysis) doubtsAboutLoad(r *Report) (doubts sentences) {
	unmatched := a.figures.Causes[history.ReplyUnmatched]
	if 2*unmatched > r.Load.Sent {
		doubts.addf("no rule matches %s of the %s replies; "+addRules+
			", such as {is: unknown, status: 500} for an error during a fault", phrase.Comma(unmatched),
			phrase.Comma(r.Load.Sent))
	}
	switch buys, later, limits := a.figures.Total.OutsideFaults, a.figures.AfterFaults, a.Scenario.Thresholds; {
	case 2*unmatched > r.Load.Sent:
	case buys.MostFailed() && limits.ErrorRateOutsideFaults == nil && (limits.ErrorRate == nil || len(a.Faults) > 0):
		doubts = append(doubts, a.outsideFaults(buys.Errors, buys.Requests, "buys")+" got no usable answer")
	case later.MostFailed():
		doubts.addf("%s of the %s buys after the last fault had ended got no usable answer",
			phrase.Comma(later.Errors), phrase.Comma(later.Requests))
	}
	if a.Run.Polls && a.figures.StillQueued > 0 {
		doubts.addf("%s queued buys were polled but never got a final outcome; "+
			"if the service was up, fix poll.outcomes in the target file, or raise --settle", phrase.Comma(a.figures.StillQueued))
	}
	// A service that only ever says "queued" has winners too, if their orders appear.
	soldToQueued := r.Outcomes[history.Queued.String()] > 0 && a.Late != nil && a.Late.Units < r.Stock.Initial
	if f := a.figures; r.Orders.Won <= r.LateBuyers.Won && !soldToQueued {
		doubts = append(doubts, "nobody won, so the sale was not tested")
	} else if a.Run.Sale.AtPayment && a.Scenario.Crowd.FollowsUp() &&
		f.Pays.Asked+f.LatePays.Asked+f.PaysAndCancels.Asked == 0 {
		doubts = append(doubts, "nobody paid, and the stock is taken at payment, so the sale was not tested")
	}
	// If there is a min_rate, even of 0%, that threshold judges the rate. Only a run with faults has none by default.
	noMinRate := a.Scenario.Thresholds.MinRate == nil && len(a.Scenario.Faults) > 0
	if noMinRate && !a.generator.Interrupted && a.shardsInStep() &&
		r.Load.Bottleneck == string(measure.Generator) && a.rate.Target > 0 && a.rate.Percent() < measure.RateHeld {
		doubts = append(doubts, "the generator could not send at the planned rate: "+r.Load.BottleneckNote)
	}
	return doubts
}

func (a *analysis) doubtsAboutFollowUps() (doubts sentences) {
	f := a.figures
	judge := func(step string, tally measure.FollowUps, mustSucceed bool) {
		switch {
		case 2*tally.Unmatched > tally.Asked:
			doubts.addf("no rule matches most of the replies to %s; "+addRules, step)
		case tally.Asked > 0 && tally.Acknowledged == 0 && (mustSucceed || tally.Errors == tally.Asked):
			doubts.addf("none of the %s requests to %s was accepted; "+
				"`seckillctl report --user ID` shows the requests of one winner", phrase.Comma(tally.Asked), step)
		case mustSucceed && (10*tally.Refused > tally.Orders || 2*tally.Failed > tally.Orders):
			doubts.addf("requests to %s were sent before the payment deadline, but were never accepted for %s; "+
				"`seckillctl report --user ID` shows the requests of one winner",
				step, a.outsideFaults(tally.Failed, tally.Orders, "orders"))
		}
	}
	judge("pay.prepare", f.PayLinks, true)
	judge("pay", f.Pays, true)
	judge("pay.prepare by late payers", f.LatePayLinks, true)
	judge("pay at the deadline", f.LatePays, false) // a correct server may refuse them all
	judge("cancel", f.Cancels, true)
	judge("pay and cancel at the same moment", f.PaysAndCancels, true)
	return doubts
}

func (a *analysis) doubtsAboutViews() (doubts sentences) {
	for _, r := range a.figures.Routes {
		views := "requests of the view " + r.Name
		switch unserved := r.OutsideFaults.Errors + r.OutsideFaults.Throttled; {
		case r.OutsideFaults.MostFailed():
			doubts = append(doubts,
				a.outsideFaults(r.OutsideFaults.Errors, r.OutsideFaults.Requests, views)+" got no usable answer")
		case 10*unserved > 9*r.OutsideFaults.Requests:
			doubts = append(doubts,
				a.outsideFaults(unserved, r.OutsideFaults.Requests, views)+" were throttled or failed")
		}
	}
	return doubts
}

func (a *analysis) doubtsAboutBots() sentences {
	if bots := a.figures.Crowds.Bots.OutsideFaults; bots.MostFailed() {
		return sentences{a.outsideFaults(bots.Errors, bots.Requests, "buys of the bots") + " got no usable answer"}
	}
	return nil
}

// doubtsAboutShards also covers a merge that failed to record a doubt of its own.
func (a *analysis) doubtsAboutShards() sentences {
	if !a.shardsInStep() && len(a.Doubts) == 0 {
		return sentences{"the shards did not all send their part of the load at the same time"}
	}
	return nil
}

// outsideFaults describes a share of the requests that no fault can explain.
func (a *analysis) outsideFaults(part, whole int64, what string) string {
	if len(a.Faults) > 0 {
		what += " outside the faults"
	}
	return fmt.Sprintf("%s of the %s %s", phrase.Comma(part), phrase.Comma(whole), what)
}

func (a *analysis) doubtsAboutFaults(r *Report) (doubts sentences) {
	if len(r.Faults) < len(a.Scenario.Faults) {
		doubts = append(doubts, "a planned fault was never injected")
	}
	for i, f := range r.Faults {
		if doubt := a.doubtAboutRecovery(i); doubt != "" {
			doubts.addf("%s: %s", f.Name(), doubt)
		}
		if !f.Landed {
			doubts.addf("the fault %s did not hit the sale: %s", f.Name(), f.Note)
		} else if f.Note != "" {
			doubts.addf("%s: %s", f.Name(), f.Note)
		}
	}
	return doubts
}

// doubtAboutRecovery keeps a service from passing that was last seen in an outage.
func (a *analysis) doubtAboutRecovery(fault int) string {
	f, downUntil := &a.Faults[fault], a.effects[fault].DownUntil
	switch {
	case downUntil == nil || a.Audit.Down != "" || !f.WasReady() || a.generator.Interrupted:
		return ""
	case *downUntil > f.Ready+measure.Grace:
		return fmt.Sprintf("buyers were still not being served %s after the fault was healed", ms(*downUntil-f.Healed))
	case a.figures.LateWon == 0:
		return "the load ended before the service recovered; make the load longer, or inject the fault earlier"
	}
	return ""
}
