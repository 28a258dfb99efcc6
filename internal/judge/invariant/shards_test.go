package invariant

import (
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

// merged makes the story so far that of two shards: Ann and Cat are on shard 0, and Bob on shard 1.
func (s *sale) merged(second history.Presence, skew time.Duration) {
	s.Merge = &history.Merge{
		Split:  history.Split{Shards: 2, People: firstLate, Crowd: firstLate},
		Shards: []history.Joined{{Presence: history.Present}, {Presence: second}},
		Ended:  s.now, Skew: skew, AuditSkew: 3 * time.Second,
	}
}

func TestPhantomsAcrossShards(t *testing.T) {
	unexplained := func(buyer int, second history.Presence) func(*sale) {
		return func(s *sale) {
			s.store(buyer, "x", history.Unpaid)
			s.merged(second, 0)
		}
	}
	judgeStories(t, "no-phantom-order", []story{
		{"every shard is there", Violated, unexplained(bob, history.Present)},
		{"the buyer's shard is missing", Unknown, unexplained(bob, history.Missing)},
		{"the buyer's shard is cut short", Unknown, unexplained(bob, history.CutShort)},
		{"another shard is missing", Violated, unexplained(ann, history.Missing)},
		{"a late buyer whom an earlier merge may have sent", Unknown, unexplained(firstLate, history.Present)},
		{"a late buyer whom this merge saw refused", Violated, func(s *sale) {
			s.merged(history.Present, 0)
			s.store(s.askLate(history.SoldOut, "").Buyer, "x", history.Unpaid)
		}},
	})
}

func TestOversellAcrossShards(t *testing.T) {
	resold := func(seemsEarlyBy, skew time.Duration) func(*sale) {
		return func(s *sale) {
			s.Run.Sale.Stock = 1
			first := s.sell(ann, "a", history.Cancelled)
			s.wait(time.Second)
			s.sell(bob, "b", history.Unpaid)
			s.wait(seemsEarlyBy)
			s.cancel(first)
			s.merged(history.Present, skew)
		}
	}
	threeOrders := func(s *sale) {
		s.sell(ann, "a", history.Unpaid)
		s.sell(cat, "c", history.Unpaid)
		s.store(bob, "b", history.Unpaid)
		s.merged(history.Missing, 0)
	}
	judgeStories(t, "no-oversell", []story{
		{"a resale that seems early by less than the skew", Held, resold(20*time.Millisecond, 30*time.Millisecond)},
		{"a resale that is early by more", Violated, resold(40*time.Millisecond, 30*time.Millisecond)},
		{"the ledger proves it with a shard missing", Violated, threeOrders},
		{"but not if that shard may have cancelled unseen", Unknown, func(s *sale) {
			threeOrders(s)
			s.stateless, s.Merge.Cancels = true, true
		}},
		{"nor if setup may have reset the sale", Unknown, func(s *sale) {
			threeOrders(s)
			s.Merge.SetupRaced = true
		}},
		{"clocks that are unknown hide no surplus of live orders", Violated, func(s *sale) {
			threeOrders(s)
			s.Run.Sale.PayWithin, s.Merge.Skew, s.Merge.AuditSkew = time.Hour, history.UnknownSkew, history.UnknownSkew
		}},
	})
}

func TestExpiryAcrossClocks(t *testing.T) {
	auditedEarlyBy := func(early time.Duration) func(*sale) {
		return func(s *sale) {
			s.Run.Sale.PayWithin = payWithin
			s.sell(bob, "b", history.Cancelled)
			s.merged(history.Present, 0)
			s.wait(payWithin - early)
		}
	}
	judgeStories(t, "no-lost-order", []story{
		{"the merge's clock may be behind", Held, auditedEarlyBy(2 * time.Second)},
		{"but not by so much", Violated, auditedEarlyBy(4 * time.Second)},
	})
}

func TestTheWindowAcrossClocks(t *testing.T) {
	early := func(skew time.Duration) func(*sale) {
		return func(s *sale) {
			s.window(replyTime+ClockTolerance+50*time.Millisecond, time.Minute)
			s.sell(bob, "b", history.Unpaid)
			s.merged(history.Present, skew)
		}
	}
	judgeStories(t, "sale-window", []story{
		{"early by more than tolerance and skew", Violated, early(40 * time.Millisecond)},
		{"early by less", Held, early(60 * time.Millisecond)},
		{"by clocks that are unknown", Unknown, early(history.UnknownSkew)},
	})
}

func TestUndersellAfterALateMerge(t *testing.T) {
	closed := func(afterTheShards time.Duration) func(*sale) {
		return func(s *sale) {
			s.wait(time.Minute)
			s.merged(history.Present, 0)
			s.Clock.Closes = new(s.now + afterTheShards)
			s.wait(time.Hour)
			s.Late = &history.LateSale{At: s.now, Units: 1}
		}
	}
	judgeStories(t, "no-undersell", []story{
		{"the sale closed under the load", Skipped, closed(-30 * time.Second)},
		{"it closed while the merge was awaited", Unknown, closed(30 * time.Second)},
	})
}
