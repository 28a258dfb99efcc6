package measure

import (
	"time"

	"seckillctl/internal/evidence/history"
)

// Crowd is the results of the people, or of the bots, in the load.
type Crowd struct {
	Accounts int64 // that sent a buy
	Requests int64 // buys, sent or not
	Errors   int64
	Wins     int64 // distinct: by order id or, lacking one, once for each account
	Refused  int64 // accounts that were throttled or rejected, and never had an answer from the sale itself

	OutsideFaults OutsideFaults // only for the bots; the people's are in the tallies
}

// WinsPerAccount is 0 if no account asked.
func (c Crowd) WinsPerAccount() float64 { return float64(c.Wins) / float64(max(c.Accounts, 1)) }

// Crowds compares the people with the bots.
// Late buyers are in neither: nobody competes with them, so they would improve the people's results.
type Crowds struct {
	People, Bots Crowd

	accounts []account
	wins     map[win]time.Duration // when each was first asked for
}

type account struct{ asked, bot, heard, refused bool }

type win struct {
	buyer int
	order string
}

func newCrowds(buyers int) Crowds {
	return Crowds{accounts: make([]account, buyers), wins: map[win]time.Duration{}}
}

func (c *Crowds) of(bot bool) *Crowd {
	if bot {
		return &c.Bots
	}
	return &c.People
}

func (c *Crowds) add(r *history.Request) {
	if r.Action != history.Buy || r.Late || r.Buyer >= len(c.accounts) {
		return
	}
	crowd, a := c.of(r.Bot), &c.accounts[r.Buyer]
	if !r.Repeat {
		if crowd.Requests++; r.Outcome.IsError() {
			crowd.Errors++
		}
	}
	a.bot, a.asked = r.Bot, a.asked || r.Outcome != history.NotSent
	switch r.Final {
	case history.Won:
		if first, again := c.wins[win{r.Buyer, r.Order}]; !again || r.Sent < first {
			c.wins[win{r.Buyer, r.Order}] = r.Sent
		}
		a.heard = true
	case history.SoldOut, history.Duplicate:
		a.heard = true
	case history.Throttled, history.Rejected:
		a.refused = true
	}
}

func (c *Crowds) finish() {
	for _, a := range c.accounts {
		if a.asked {
			c.of(a.bot).Accounts++
		}
		if a.refused && !a.heard {
			c.of(a.bot).Refused++
		}
	}
	for w := range c.wins {
		c.of(c.accounts[w.buyer].bot).Wins++
	}
	c.accounts, c.wins = nil, nil
}
