package judge

import (
	"seckillctl/internal/judge/measure"
)

// Crowds compares the people with the bots.
type Crowds struct {
	People Crowd  `json:"people"`
	Bots   *Crowd `json:"bots,omitempty"`
}

// Crowd is the results of the people, or of the bots.
type Crowd struct {
	Accounts       int64    `json:"accounts" jsonschema:"the accounts that sent a buy"`
	Requests       int64    `json:"requests" jsonschema:"buys"`
	Wins           int64    `json:"wins"`
	WinsPercent    float64  `json:"wins_percent" jsonschema:"its percentage of the wins of people and bots together"`
	WinsPerAccount float64  `json:"wins_per_account"`
	RefusedPercent *float64 `json:"refused_percent,omitempty" jsonschema:"the people who were throttled or rejected, and never told won, sold_out or duplicate"`
}

func percentOf(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func (a *analysis) crowds() *Crowds {
	hasBots := a.Scenario.Crowd.Bots.Clients > 0
	if !hasBots && a.Scenario.Thresholds.PeopleRefused == nil {
		return nil
	}
	people, bots := a.figures.Crowds.People, a.figures.Crowds.Bots
	describe := func(c measure.Crowd) Crowd {
		return Crowd{
			Accounts: c.Accounts, Requests: c.Requests, Wins: c.Wins,
			WinsPercent: percentOf(c.Wins, people.Wins+bots.Wins), WinsPerAccount: c.WinsPerAccount(),
		}
	}
	both := &Crowds{People: describe(people)}
	both.People.RefusedPercent = new(percentOf(people.Refused, people.Accounts))
	if hasBots {
		both.Bots = new(describe(bots))
	}
	return both
}
