package shop

import (
	"context"
	"time"
)

const (
	firstOrderID = 1<<53 + 1 // the first that a float cannot hold
	affectedWin  = 5         // the one that a flaw affects
	otherUser    = "999999"
)

// The values of orders.status.
const (
	unpaid = iota
	paid
	cancelled
)

type order struct {
	id       int64
	user     string
	deducted int
	deadline time.Time
}

type answer int

const (
	accepted answer = iota
	noStock
	repeated
	noAnswer
)

func (s *Shop) sell(user string) (answer, int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.flagged:
		return noStock, 0
	case s.holders[user] != 0:
		if s.Flaw == ClicksDrainCache {
			s.take()
		}
		return repeated, 0
	case s.Flaw == LastUnitSoldTwice && s.cache == 1 && !s.racing:
		s.racing = true
		s.await(s.lastSold)
		s.cache = 1 // what it read before the other checkout
	case s.Flaw == LastUnitSoldTwice && s.cache == 1:
		close(s.lastSold)
	}
	if !s.take() {
		if s.Flaw == StickySoldOut {
			s.flagged = true
			close(s.soldOut)
		}
		return noStock, 0
	}
	s.counts["wins"]++
	o := order{id: firstOrderID + int64(s.counts["wins"]), user: user, deducted: 1}
	s.holders[user] = o.id
	if s.PayWithin > 0 {
		o.deadline = time.Now().Add(s.PayWithin)
		s.unpaid[o.id] = o
	}
	return s.place(o), o.id
}

func (s *Shop) place(o order) answer {
	told, wins := accepted, s.counts["wins"]
	if s.HangsUpEvery > 0 && wins%s.HangsUpEvery == 0 {
		told = noAnswer
	}
	if wins == affectedWin {
		switch s.Flaw {
		case CrashBeforePublish:
			return noAnswer
		case PublishLost:
			s.lost = append(s.lost, o)
			return accepted
		case DeductedTwice:
			o.deducted = 2
		case RefusedYetStored:
			told = noStock
		case StoredForAnother:
			o.user = otherUser
		}
	}
	if s.StoreEvery > 0 {
		s.queue = append(s.queue, o)
	} else {
		s.store(o)
	}
	return told
}

// take lowers the cached stock, and reports whether there was a unit.
func (s *Shop) take() bool {
	if s.Redis != nil {
		left, err := s.Redis.HIncrBy(context.Background(), "sale:7", "stock", -1).Result()
		s.check(err)
		return left >= 0
	}
	if s.cache == 0 {
		return false
	}
	s.cache--
	return true
}

// finish pays or cancels, and reports whether the user had such an order.
func (s *Shop) finish(user string, id int64, status int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Flaw == StickySoldOut {
		s.await(s.soldOut) // so that the stock returns after the flag was set
	}
	if s.holders[user] != id || !s.stored[id] {
		return false
	}
	delete(s.unpaid, id)
	if status == paid {
		if s.counts["payments"]++; s.Flaw != PaymentNotStored || s.counts["payments"] > 1 {
			s.commit(statement("UPDATE orders SET status = ? WHERE id = ?", paid, id))
		}
		return true
	}
	if s.Flaw != CancelIgnored {
		s.release(user, id)
	}
	return true
}

func (s *Shop) release(user string, id int64) {
	units := 1
	if s.Flaw == CancelReturnsExtra {
		units = 2
	}
	delete(s.holders, user)
	s.cache += units
	s.commit(statement("UPDATE orders SET status = ? WHERE id = ?", cancelled, id),
		statement("UPDATE sales SET stock = stock + ?", units))
}

func (s *Shop) overdue() (orders []order) {
	for _, o := range s.unpaid {
		if time.Now().After(o.deadline) {
			orders = append(orders, o)
		}
	}
	return orders
}

func (s *Shop) sweep() {
	for s.PayWithin > 0 {
		select {
		case <-s.stopped:
			return
		case <-time.After(5 * time.Millisecond):
		}
		s.locked(func() {
			for _, o := range s.overdue() {
				delete(s.unpaid, o.id)
				s.release(o.user, o.id)
			}
		})
	}
}

// await lets other requests through until the event has happened.
func (s *Shop) await(event <-chan struct{}) {
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-event:
	case <-s.stopped:
	}
}

func (s *Shop) write() {
	defer close(s.writerEnd)
	for s.StoreEvery > 0 {
		select {
		case <-s.stopped:
			return
		case <-time.After(s.StoreEvery):
		}
		s.locked(func() {
			if len(s.queue) > 0 && !s.paused {
				s.store(s.queue[0])
				s.queue = s.queue[1:]
			}
		})
	}
}
