package load

import (
	"context"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/target"
)

// sender owns one connection, and sends one request at a time on it.
type sender struct {
	*Generator
	conn  *transport.Conn
	vars  *target.Vars
	lane  *history.Lane
	meter *meterShard

	twin   *sender          // sends the second of two requests; nil if the crowd sends none
	resent *history.Request // the second of the current buy, if there is one
	// offerResend hands a script the second of the current buy, just before the first is sent.
	offerResend func(history.Request)

	wave   *wave // that the current buy has yet to join
	freeAt time.Duration
	waited int64
}

func (g *Generator) newSender(n int) *sender {
	return &sender{
		Generator: g, conn: g.target.Pool.NewConn(n), vars: g.target.NewVars(g.runID),
		lane: g.history.Lane(n), meter: g.Meter.shard(n),
	}
}

// buy makes one scheduled purchase, with a person's views before it, and records it.
func (s *sender) buy(ctx context.Context, j job) history.Outcome {
	if s.freeAt > j.due {
		s.waited++
	}
	r := history.Request{Seq: j.seq, Bot: j.bot, Stage: j.stage, Buyer: j.buyer, Quantity: s.schedule.quantity(j.buyer),
		Choice: s.schedule.choice(j.buyer, j.seq), Scheduled: j.due}
	s.takeUp(&r)
	var viewing time.Duration
	if s.views != nil && !j.bot {
		viewing = s.browse(ctx, &r, j.timeout)
	}
	r.Scheduled += viewing // the time of the views does not count as waiting for a free connection
	s.wave = j.wave
	if s.purchase(ctx, &r, j.timeout); s.wave != nil {
		s.wave.leave()
		s.wave = nil
	}
	r.Scheduled, r.Viewing, s.freeAt = j.due, viewing, r.Answered
	polls := s.botPolls
	if !j.bot {
		s.meter.add(&r)
		polls = s.polls
	}
	if s.pollOrConclude(&r, polls); s.resent != nil {
		s.concludeResend(&r)
	}
	return r.Outcome
}

// takeUp sets the variables for a buy.
func (s *sender) takeUp(r *history.Request) {
	if s.vars.Set(r.Buyer, r.Quantity, r.Seq); s.schedule.choices != nil {
		s.vars.Put(s.choice, s.schedule.choices[r.Choice])
	}
}

func (s *sender) pollOrConclude(buy *history.Request, polls *followUpQueue) {
	if buy.Outcome == history.Queued && s.target.Poll != nil {
		polls.add(newFollowUp(buy, s.vars, buy.Answered+s.target.Poll.Every))
	} else {
		s.conclude(buy, s.vars)
	}
}
