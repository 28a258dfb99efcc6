package doctor

import (
	"context"
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/target"
)

const (
	usedUp    = "this used up a unit, so reset the sale before a rehearsal"
	mayUseUp  = "it may have used up a unit"
	firstUser = 0
)

// purchase takes one buyer through the steps, and prints each one.
type purchase struct {
	*exam
	conn *transport.Conn
	vars *target.Vars
}

func (e *exam) tryPurchase(ctx context.Context) {
	if e.Unreachable || e.target.Users == nil {
		e.add("purchase", fail("not tried, because the service is not ready or there is no buyer",
			"first fix the failures of the service and the users above"))
		return
	}
	p := purchase{e, e.target.Pool.NewConn(0), e.target.NewVars(e.runID)}
	defer p.conn.Close()
	p.vars.Set(firstUser, 1, 0)
	if choices := history.SaleOf(p.scenario.Sale).Choices(); choices != nil {
		p.vars.Put(p.target.File.Choice(), choices[0])
	}
	e.printf("")
	e.printf("One purchase, by buyer %s", e.target.Users.Roster.Name(firstUser))
	finding := p.make(ctx)
	finding.Found = p.mask(finding.Found)
	e.printf("")
	e.add("purchase", finding)
	for _, sentence := range e.target.CapturesNeverFound() {
		e.add("capture", fail(sentence, "correct the capture or remove it; a run cannot pass while one is never found"))
	}
}

func (p purchase) make(ctx context.Context) Finding {
	t, timeout := p.target, p.scenario.Client.Timeout.Std()
	var last target.Exchange
	observe := func(login target.Exchange) { last = login; p.show(login) }
	if err := t.LogInOne(ctx, p.conn, p.vars, timeout, observe); err != nil {
		found := err.Error()
		if last.Step != nil && last.Outcome != history.Won { // the reply has been shown
			found = last.Step.Key + " " + last.Failure(p.conn.Reply.StatusCode())
		}
		return fail(found, "correct login in the target file, or the buyer's credentials")
	}
	if t.LoginCheck != nil {
		if err := t.ProveLoginCheck(ctx, p.conn, p.vars, timeout, p.show); err != nil {
			return fail(err.Error(), "correct keep_logins in the target file, or remove it")
		}
	}
	for _, step := range t.Prepare {
		prepared, err := step.Do(ctx, p.conn, p.vars, timeout)
		if err != nil {
			return fail(err.Error(), "look at the service's log")
		}
		if p.show(prepared); prepared.Outcome != history.Won {
			return fail(step.Key+" "+prepared.Failure(p.conn.Reply.StatusCode()),
				"check that the sale is open, or correct prepare in the target file")
		}
	}
	bought, err := t.Buy.Do(ctx, p.conn, p.vars, timeout)
	if err != nil {
		return fail(err.Error()+"; "+mayUseUp, "look at the service's log")
	}
	if p.show(bought); bought.Outcome == history.Queued && t.Poll != nil {
		if bought, err = p.poll(ctx); err != nil {
			return fail(err.Error()+"; "+mayUseUp,
				"check that the service processes its queue, or correct poll in the target file")
		}
	}
	return p.judge(bought)
}

// poll asks until the buy is resolved or a reply matches no rule.
// It shows a reply only if it reads differently from the last.
func (p purchase) poll(ctx context.Context) (target.Exchange, error) {
	step, timeout := p.target.Poll, p.scenario.Settle.Timeout.Std()
	var shown *reply.Reading
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); {
		if !wait.Sleep(ctx, step.Every) {
			return target.Exchange{}, ctx.Err()
		}
		polled, err := step.Do(ctx, p.conn, p.vars, p.scenario.Client.Timeout.Std())
		if err != nil {
			return polled, err
		}
		if shown == nil || *shown != polled.Reading {
			shown = &polled.Reading
			p.show(polled)
		}
		outcome := polled.Outcome
		if polled.Rule < 0 || outcome != history.Queued && outcome != history.Throttled && !outcome.IsError() {
			return polled, nil
		}
	}
	return target.Exchange{}, fmt.Errorf("the buy is still not resolved after %s", timeout)
}

func (p purchase) judge(last target.Exchange) Finding {
	key, order := last.Step.Key, p.vars.Order()
	switch last.Outcome {
	case history.Won:
		if order != "" {
			return ok("won order %s; %s", order, usedUp)
		}
		return ok("won; %s", usedUp)
	case history.Queued:
		return warn("the buy was queued, and its result is not known; "+mayUseUp,
			"add poll to the target file, if the service has a route for the result")
	case history.Unknown:
		if last.Rule < 0 {
			return fail("no rule matches the reply to "+key+"; "+mayUseUp,
				"add a rule for it to "+key+".outcomes, unless it is an error of the service")
		}
		return fail("the reply to "+key+" reads as unknown; "+mayUseUp, "look at the service's log")
	case history.Rejected:
		return fail("the service rejected it", "correct the request in the target file, or renew the buyers' tokens")
	}
	return warn(fmt.Sprintf("refused as %s, so the rule for a win was not tested", last.Outcome),
		"open or reset the sale, and try again")
}
