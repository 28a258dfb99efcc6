package hunt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/judge/finding"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

// mostPerUser bounds the orders that a trial places to bring a buyer to the limit.
const mostPerUser = 10

// stock is that of every trial: the first buyer's unit, and one more than a buyer may have.
func (h *Hunt) stock() int { return min(h.perUser(), mostPerUser) + 2 }

func (h *Hunt) perUser() int { return h.plan.Scenario.Sale.MostOrders(1) }

func (h *Hunt) takesStockAtPayment() bool {
	return h.plan.Scenario.Sale.TakesStock == scenarios.AtPayment
}

// noteWhatIsLeftOut keeps the pass of a few trials from reading like that of a whole hunt.
func (h *Hunt) noteWhatIsLeftOut() {
	if h.replay != nil {
		h.report.Partial = true
		h.notCovered("a replay runs one trial; run a whole hunt to see whether the fix has moved the flaw")
	} else if kinds := h.kindsLeftOut(); kinds != nil {
		h.report.Partial = true
		h.notCovered("--only left out these kinds of trial: %s", strings.Join(namesOf(kinds), ", "))
	}
}

// survey notes, once, what the service offers and what cannot be tried.
func (h *Hunt) survey(ctx context.Context, t *target.Target) {
	if h.actions != nil {
		return
	}
	h.actions, h.killable, h.isWorker = []finding.Action{finding.Purchase}, map[string]bool{}, map[string]bool{}
	if t.Pay != nil {
		h.actions = append(h.actions, finding.Payment)
	}
	if t.Cancel != nil {
		h.actions = append(h.actions, finding.Cancellation)
	}
	for _, p := range h.system.Stack().Members() {
		h.killable[p.Name] = p.HasProcess() && !p.VanishesIfKilled() && !p.IsOutOfReach(ctx)
		h.isWorker[p.Name] = p.Is == part.Worker
		switch {
		case p.Is == part.SQLite:
			h.notCovered("SQLite has no link, so its calls cannot be seen; use --db mysql or --db postgres")
		case p.Called && !p.Protocol().IsKnown():
			h.notCovered("the calls to %s cannot be read, since it is not Redis, MySQL, PostgreSQL, RabbitMQ or NATS", p.Name)
		case !p.Called && !p.InService:
			h.notCovered("the calls to %s cannot be seen: %s", p.Name, p.ProxyAdvice())
		}
	}
	if file := h.plan.File; file != nil && len(file.Sale.ItemIDs()) > 1 {
		h.notCovered("only the item %s is on sale, so a flaw that needs two items is not found", file.Sale.ItemIDs()[0])
	}
	if file := h.plan.File; file != nil && file.CanTellResends() && !h.options.Resends {
		h.notCovered("no buy is sent twice; add --resends if the service must recognise a repeat by its key or link")
	}
	if t.File.UsesQuantity() && h.plan.File != nil {
		h.notCovered("every buy is for one unit, so a flaw that needs more is not found; set crowd.quantity in a run for that")
	}
	if t.File.Cookies && t.File.Sessions == 1 {
		h.notCovered(invariant.BuysShareASession)
	}
	if t.File.Cookies && t.Pay != nil {
		h.notCovered(invariant.PaymentsShareASession)
	}
	if t.Probes.Stock == nil {
		h.notCovered("a wrong stock is found only if it changes what sells; add audit.stock to the target file")
	}
}

// unusedLinks has a sentence for each part that may go round a proxy which others use.
func (h *Hunt) unusedLinks() (sentences []string) {
	for _, store := range h.system.Stack().Members() {
		for _, caller := range store.IgnoredBy() {
			if !store.InService && store.WasReached() {
				sentences = append(sentences, fmt.Sprintf("%s never used the address of %s that it was given, "+
					"so any calls that it makes there are not seen", caller, store.Name))
			}
		}
	}
	return sentences
}

func (h *Hunt) notCovered(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(h.report.NotCovered, sentence) {
		h.report.NotCovered = append(h.report.NotCovered, sentence)
	}
}

// planTrials lists every trial of the chosen kinds, the likeliest to fail first.
func (h *Hunt) planTrials() (trials []finding.Trial) {
	for _, c := range h.report.Calls {
		addEach := func(t finding.Trial, variants ...finding.Variant) {
			t.Call, t.Status = c.ID, finding.NotRun
			for _, variant := range variants {
				if t.Variant = variant; slices.Contains(h.options.Only, t.Kind) {
					trials = append(trials, t)
				}
			}
		}
		add := func(kind finding.Kind, variants ...finding.Variant) { addEach(finding.Trial{Kind: kind}, variants...) }
		sequels := []finding.Variant{""} // what the buyer does after the broken call
		if h.options.Resends && c.Action == finding.Purchase && !c.Background && !c.NoReply {
			sequels = append(sequels, finding.Resend)
		}
		switch {
		case h.killable[c.From] && h.isOwnMoment(c):
			add(finding.Crash, append(sequels, finding.Before)...)
		case h.killable[c.From]:
			add(finding.Crash, sequels...)
		case c.From == sharedCaller:
			h.notCovered("there are no crash trials on %s, since a fixed proxy cannot tell which part calls it", c.To)
		default:
			h.notCovered("%s has no crash trials, since it cannot be killed; give it run, container or service", c.From)
		}
		if !c.Awaited {
			add(finding.RequestLost, sequels...)
		}
		if !c.NoReply {
			add(finding.ReplyLost, sequels...)
			add(finding.Race, h.rivalsOf(c.Action)...)
		}
		if h.mayFollowUnlock(c) {
			addEach(finding.Trial{Kind: finding.Race, HoldsCall: true}, h.rivalsOf(c.Action)...)
		}
	}
	slices.SortStableFunc(trials, func(a, b finding.Trial) int { return h.rank(a) - h.rank(b) })
	return trials
}

// isOwnMoment reports whether a crash just before a call can differ from one just after the caller's previous call.
// It can if the caller does something in between that waits for no reply: a call without one, or an answer to the buyer.
func (h *Hunt) isOwnMoment(c finding.Call) bool {
	if c.Awaited {
		return false
	}
	for _, previous := range slices.Backward(h.report.Calls[:c.ID-1]) {
		if previous.From == c.From && previous.Action == c.Action {
			return previous.NoReply || c.NoReply || c.Effect == finding.Publishes || c.Background && !previous.Background
		}
	}
	return true
}

// mayFollowUnlock reports a call that makes a change visible, after other calls of its action. A lock in the caller's
// process may end just before it, and no held reply falls between the two.
func (h *Hunt) mayFollowUnlock(c finding.Call) bool {
	isFirst := c.ID == 1 || h.report.Call(c.ID-1).Action != c.Action
	return !isFirst && !c.Awaited && (c.Effect == finding.Commits || c.Effect == finding.Publishes)
}

func (h *Hunt) rivalsOf(action finding.Action) (rivals []finding.Variant) {
	if action == finding.Purchase {
		if !h.takesStockAtPayment() {
			rivals = append(rivals, finding.LastUnit)
		}
		if rivals = append(rivals, finding.OtherBuyer); h.options.Resends {
			rivals = append(rivals, finding.Resend)
		}
		if h.perUser() > mostPerUser {
			h.notCovered("there is no race of a buyer's two requests, since a buyer may have over %d orders", mostPerUser)
			return rivals
		}
		return append(rivals, finding.SameBuyer)
	}
	if action == finding.Payment && h.takesStockAtPayment() {
		rivals = append(rivals, finding.LastUnit, finding.OtherBuyer)
	}
	if action == finding.Cancellation && !h.takesStockAtPayment() {
		rivals = append(rivals, finding.OtherBuyer)
	}
	// A second payment shows only in the stock or in the charges.
	if action == finding.Payment && (h.takesStockAtPayment() || h.seesCharges) ||
		action == finding.Cancellation && slices.Contains(h.actions, finding.Payment) {
		rivals = append(rivals, finding.RivalPays)
	}
	if slices.Contains(h.actions, finding.Cancellation) {
		rivals = append(rivals, finding.RivalCancels)
	}
	return rivals
}

// rank is low for the moments at which services are most often wrong.
func (h *Hunt) rank(t finding.Trial) int {
	c := h.report.Call(t.Call)
	takesEffect := slices.Contains([]finding.Effect{finding.Commits, finding.Publishes, finding.Acknowledges}, c.Effect)
	switch {
	case t.Variant == finding.Resend: // last, so that a flaw which needs no resend is explained without one
		return 4
	case t.Kind == finding.Race && c.Effect == finding.Reads, t.Variant == finding.Before:
		return 0
	case t.Kind == finding.Crash && takesEffect && !c.NoReply:
		return 0
	case t.Kind == finding.ReplyLost && takesEffect:
		return 1
	case takesEffect || c.Effect == finding.Receives && t.Kind != finding.Race:
		return 2
	}
	return 3
}
