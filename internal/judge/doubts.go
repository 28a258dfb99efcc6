package judge

import (
	"fmt"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/judge/phrase"
)

func (a *analysis) doubtsAboutEvidence() (doubts []string) {
	switch {
	case !a.Complete:
		doubts = append(doubts, "the history is cut short")
	case a.generator.Scheduled != a.figures.Total.Scheduled():
		doubts = append(doubts, fmt.Sprintf("%d requests were scheduled and the history holds %d", a.generator.Scheduled, a.figures.Total.Scheduled()))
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
	if !a.Audit.Settled && !a.generator.Interrupted {
		doubts = append(doubts, "the stores had not stopped moving; if they drain slowly, raise --settle")
	}
	switch backlog := a.Audit.Backlog; {
	case backlog == nil:
	case backlog.Error != "":
		doubts = append(doubts, "the backlog could not be read: "+backlog.Error)
	case backlog.Value != 0 && a.Audit.Settled:
		doubts = append(doubts, fmt.Sprintf("the backlog is stuck at %d", backlog.Value))
	}
	return doubts
}

func (a *analysis) doubtsAboutLoad(r *Report) (doubts []string) {
	unmatched := a.figures.Causes[history.ReplyUnmatched]
	if 2*unmatched > r.Load.Sent {
		doubts = append(doubts, fmt.Sprintf("no rule matches %s of the %s replies; add rules for those shown", phrase.Comma(unmatched), phrase.Comma(r.Load.Sent)))
	}
	switch buys, later, limits := a.figures.Total.Unexcused, a.figures.AfterFaults, a.Scenario.Thresholds; {
	case 2*unmatched > r.Load.Sent:
	case buys.MostFailed() && limits.ErrorRateOutsideFaults == nil && (limits.ErrorRate == nil || len(a.Faults) > 0):
		doubts = append(doubts, a.outsideFaults(buys.Errors, buys.Requests, "buys")+" got no usable answer")
	case later.MostFailed():
		doubts = append(doubts, fmt.Sprintf("%s of the %s buys after the last fault was over got no usable answer",
			phrase.Comma(later.Errors), phrase.Comma(later.Requests)))
	}
	if a.Run.Polls && a.figures.StillQueued > 0 {
		doubts = append(doubts, fmt.Sprintf("%s queued buys were polled and never resolved; mend the rules of poll, or raise --settle", phrase.Comma(a.figures.StillQueued)))
	}
	// A service that only ever says "queued" has winners too, if their orders appear.
	soldToQueued := r.Outcomes[history.Queued.String()] > 0 && a.Late != nil && a.Late.Units < r.Stock.Initial
	if r.Orders.Won <= r.LateBuyers.Won && !soldToQueued {
		doubts = append(doubts, "nobody won, so the sale was never put to the test")
	}
	// A min_rate speaks for the rate, even one of 0%. Only under faults is there none by default.
	if a.Scenario.Thresholds.MinRate == nil && len(a.Scenario.Faults) > 0 && !a.generator.Interrupted && a.shardsInStep() &&
		r.Load.Bottleneck == string(measure.Generator) && a.rate.Target > 0 && a.rate.Percent() < measure.RateHeld {
		doubts = append(doubts, "the generator could not hold the rate: "+r.Load.BottleneckNote)
	}
	return doubts
}

func (a *analysis) doubtsAboutFollowUps() (doubts []string) {
	f := a.figures
	judge := func(step string, tally measure.FollowUps, mustSucceed bool) {
		switch {
		case 2*tally.Unmatched > tally.Asked:
			doubts = append(doubts, fmt.Sprintf("no rule matches most of the replies to %s; add rules for those shown", step))
		case tally.Asked > 0 && tally.Acknowledged == 0 && (mustSucceed || tally.Errors == tally.Asked):
			doubts = append(doubts, fmt.Sprintf("none of the %s requests to %s was acknowledged; `report --user ID` shows a winner's", phrase.Comma(tally.Asked), step))
		case mustSucceed && (10*tally.Refused > tally.Orders || 2*tally.Failed > tally.Orders):
			doubts = append(doubts, fmt.Sprintf("%s was asked in good time and never acknowledged for %s; `report --user ID` shows a winner's requests",
				step, a.outsideFaults(tally.Failed, tally.Orders, "orders")))
		}
	}
	judge("pay.prepare", f.PayLinks, true)
	judge("pay", f.Pays, true)
	judge("pay.prepare by late payers", f.LatePayLinks, true)
	judge("pay at the deadline", f.LatePays, false) // a sound server may refuse them all
	judge("cancel", f.Cancels, true)
	return doubts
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

func (a *analysis) doubtsAboutBots() []string {
	if bots := a.figures.Crowds.Bots.Unexcused; bots.MostFailed() {
		return []string{a.outsideFaults(bots.Errors, bots.Requests, "buys of the bots") + " got no usable answer"}
	}
	return nil
}

// doubtsAboutShards needs no word from the merge, so that none that it failed to record can make a pass.
func (a *analysis) doubtsAboutShards() []string {
	if !a.shardsInStep() && len(a.Doubts) == 0 {
		return []string{"the shards did not all send their parts in step"}
	}
	return nil
}

// outsideFaults words a share of the requests that no fault excuses.
func (a *analysis) outsideFaults(part, whole int64, what string) string {
	if len(a.Faults) > 0 {
		what += " outside the faults"
	}
	return fmt.Sprintf("%s of the %s %s", phrase.Comma(part), phrase.Comma(whole), what)
}

func (a *analysis) doubtsAboutFaults(r *Report) (doubts []string) {
	if len(r.Faults) < len(a.Scenario.Faults) {
		doubts = append(doubts, "a planned fault never struck")
	}
	for i, f := range r.Faults {
		if doubt := a.doubtAboutRecovery(i); doubt != "" {
			doubts = append(doubts, fmt.Sprintf("%s at %s: %s", f.Kind, f.At.Clock(), doubt))
		}
		if !f.Landed {
			doubts = append(doubts, fmt.Sprintf("the fault %s at %s did not land: %s", f.Kind, f.At.Clock(), f.Note))
		} else if f.Note != "" {
			doubts = append(doubts, fmt.Sprintf("%s at %s: %s", f.Kind, f.At.Clock(), f.Note))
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
		return fmt.Sprintf("buyers were still not being served %s after it was healed", ms(*downUntil-f.Healed))
	case a.figures.LateWon == 0:
		return "the load ended before the service was seen to recover; lengthen the load, or inject the fault earlier"
	}
	return ""
}
