package reports

import (
	"fmt"

	"seckillctl/internal/judge/measure"
	"seckillctl/scenarios"
)

type crowds struct {
	People crowd  `json:"people"`
	Bots   *crowd `json:"bots,omitempty"`
}

type crowd struct {
	Accounts       int64    `json:"accounts" jsonschema:"those that sent a buy"`
	Requests       int64    `json:"requests" jsonschema:"buys"`
	Wins           int64    `json:"wins"`
	WinsPercent    float64  `json:"wins_percent" jsonschema:"of the wins of both crowds"`
	WinsPerAccount float64  `json:"wins_per_account"`
	RefusedPercent *float64 `json:"refused_percent,omitempty" jsonschema:"the people who were throttled or rejected, and never told won, sold_out or duplicate"`
}

func percentOf(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func (a *analysis) crowds() *crowds {
	hasBots := a.scenario.Crowd.Bots.Clients > 0
	if !hasBots && a.scenario.Thresholds.PeopleRefused == nil {
		return nil
	}
	people, bots := a.figures.Crowds.People, a.figures.Crowds.Bots
	describe := func(c measure.Crowd) crowd {
		return crowd{Accounts: c.Accounts, Requests: c.Requests, Wins: c.Wins, WinsPercent: percentOf(c.Wins, people.Wins+bots.Wins), WinsPerAccount: c.WinsPerAccount()}
	}
	both := &crowds{People: describe(people)}
	both.People.RefusedPercent = new(percentOf(people.Refused, people.Accounts))
	if hasBots {
		both.Bots = new(describe(bots))
	}
	return both
}

// unanswered reports a crowd whose figures say more about the errors than about the guards.
func unanswered(c measure.Crowd) bool { return c.Accounts == 0 || 2*c.Errors > c.Requests }

func (s scope) readPeopleRefused(limit scenarios.Percent) reading {
	people := s.figures.Crowds.People
	percent := percentOf(people.Refused, people.Accounts)
	found := reading{actual: fmt.Sprintf("%.3g%%", percent), within: percent <= float64(limit)}
	if found.within && unanswered(people) {
		found.lacking = "most of the people's buys got no usable answer"
	}
	return found
}

const fewestWins = 30

func (s scope) readBotWins(limit scenarios.Ratio) reading {
	people, bots := s.figures.Crowds.People, s.figures.Crowds.Bots
	switch {
	case unanswered(people) || unanswered(bots):
		return reading{lacking: "most buys of the people, or of the bots, got no usable answer"}
	case people.Wins+bots.Wins == 0:
		return reading{lacking: "neither people nor bots were told won"}
	case people.Wins+bots.Wins < fewestWins:
		return reading{lacking: fmt.Sprintf("under %d wins say more about luck than about the guards; raise the stock", fewestWins)}
	case people.Wins == 0:
		return reading{actual: "unbounded (only bots won)"}
	}
	percent := percentOf(bots.Wins*people.Accounts, people.Wins*bots.Accounts) // one division, so that a tie is exactly 100
	return reading{actual: fmt.Sprintf("%g%%", oneDecimal(percent)), within: percent <= float64(limit)}
}

func (a *analysis) doubtsAboutBots() []string {
	if bots := a.figures.Crowds.Bots.Unexcused; bots.MostFailed() {
		return []string{a.outsideFaults(bots.Errors, bots.Requests, "buys of the bots") + " got no usable answer"}
	}
	return nil
}

func (c crowd) String() string {
	line := fmt.Sprintf("%s accounts, %s requests, %s wins (%.1f%% of all, %.3g per account)",
		comma(c.Accounts), comma(c.Requests), comma(c.Wins), c.WinsPercent, c.WinsPerAccount)
	if c.RefusedPercent != nil {
		line += fmt.Sprintf(", %.3g%% throttled or rejected", *c.RefusedPercent)
	}
	return line
}

func (r *Report) crowdLines() []string {
	if r.Crowds == nil {
		return nil
	}
	lines := []string{"people: " + r.Crowds.People.String()}
	if r.Crowds.Bots != nil {
		lines = append(lines, "bots: "+r.Crowds.Bots.String())
	}
	return lines
}
