package scenarios

import (
	"slices"

	"seckillctl/internal/platform/input"
)

const (
	maxViews      = 100
	maxItems      = 1_000_000_000
	maxBotClients = 1_000
	maxBotQPS     = 10_000
)

// Crowd is who buys, and how.
type Crowd struct {
	Users    int      `yaml:"users"`
	Clicks   int      `yaml:"clicks"`
	Quantity Quantity `yaml:"quantity"`
	Pays     Percent  `yaml:"pays,omitempty"`
	PaysLate Percent  `yaml:"pays_late,omitempty"` // at the deadline
	Cancels  Percent  `yaml:"cancels,omitempty"`
	Views    []string `yaml:"views,omitempty"` // from the target file; requested in this order before each buy
	Items    Items    `yaml:"items"`
	Bots     Bots     `yaml:"bots,omitempty"`

	Wants map[string]Percent `yaml:"wants,omitempty"` // the share of the buyers for an item of sale.items

	Resends        Percent `yaml:"resends,omitempty"`          // of the people: each of their buys is sent twice
	PaysTwice      Percent `yaml:"pays_twice,omitempty"`       // of those who pay, late or not
	PaysAndCancels Percent `yaml:"pays_and_cancels,omitempty"` // of the winners: both at the same moment
}

// Items gives the values of {{item}} in a view: an id from 1 to Count or, with the chance Missing, one of the
// MissingIDs ids above Count.
type Items struct {
	Count      int     `yaml:"count"`
	Missing    Percent `yaml:"missing,omitempty"`
	MissingIDs int     `yaml:"missing_ids"`
}

// Bots are Clients that each send QPS buys a second. Each client uses its own Accounts in turn.
type Bots struct {
	Clients  int `yaml:"clients"`
	Accounts int `yaml:"accounts"`
	QPS      int `yaml:"qps"`
}

// AllAccounts is how many of the crowd's users are bots.
func (b Bots) AllAccounts() int { return b.Clients * b.Accounts }

// FollowsUp reports whether any winner pays or cancels.
func (c Crowd) FollowsUp() bool { return c.Pays+c.PaysLate+c.Cancels+c.PaysAndCancels > 0 }

// ValidateViews records in source each view that is not among those which the target offers.
func (c Crowd) ValidateViews(source *input.Source, target string, offered []string) {
	for i, name := range c.Views {
		switch key := input.Item("crowd.views", i); {
		case slices.Contains(offered, name) || slices.Index(c.Views, name) < i:
		case len(offered) == 0:
			source.Problemf(key, "%s has no views; add one, as in view: {%s: {request: {path: /sale/7}}}", target, name)
		default:
			source.Problemf(key, "in %s: %s", target, input.Unknown("view", name, offered))
		}
	}
}

func (s Scenario) validateCrowd(source *input.Source) {
	c := s.Crowd
	within(source, "crowd.users", c.Users, 1, MaxUsers)
	within(source, "crowd.clicks", c.Clicks, 1, maxClicks)
	within(source, "crowd.quantity", c.Quantity.Max, 1, maxQuantity)
	within(source, "crowd.items.count", c.Items.Count, 1, maxItems)
	within(source, "crowd.items.missing_ids", c.Items.MissingIDs, 1, maxItems)
	if len(c.Views) > maxViews {
		source.Problemf("crowd.views",
			"%d views before each buy are more than the limit of %d; list fewer and raise the rate",
			len(c.Views), maxViews)
	}
	switch {
	case c.Pays+c.Cancels > 100:
		source.Problemf("crowd.cancels", "pays and cancels add up to more than 100%%; lower one")
	case c.Pays+c.Cancels+c.PaysLate > 100+rounding:
		source.Problemf("crowd.pays_late", "pays, pays_late and cancels add up to more than 100%%; lower one")
	case c.Pays+c.Cancels+c.PaysLate+c.PaysAndCancels > 100+rounding:
		source.Problemf("crowd.pays_and_cancels",
			"pays, pays_late, cancels and pays_and_cancels add up to more than 100%%; lower one")
	case c.PaysTwice > 0 && c.Pays+c.PaysLate == 0:
		source.Problemf("crowd.pays_twice", "this is a share of those who pay, and nobody does; set crowd.pays")
	case s.Sale.TakesStock == AtPayment && c.Pays+c.PaysLate+c.PaysAndCancels == 0:
		source.Problemf("crowd.pays", "the sale takes its stock at payment, and nobody pays; set it above 0%%")
	}
	if s.validateWants(source); s.Sale.Seats != nil && c.Quantity.Max > 1 {
		source.Problemf("crowd.quantity", "a buy is for one seat; remove quantity")
	}
	if limit := s.Sale.UnitsPerUser; limit > 0 && c.Quantity.Min > limit {
		source.Problemf("crowd.quantity",
			"every buyer wants more than the %d units of sale.units_per_user, so nobody can win; lower it", limit)
	}
	switch {
	case c.PaysLate == 0 || s.AwaitsExpiry():
	case s.Sale.PayWithin == 0:
		source.Problemf("crowd.pays_late", "the sale has no payment deadline; set sale.pay_within, as in 3s")
	default:
		source.Problemf("crowd.pays_late",
			"sale.pay_within is %s, and the run waits only for the settle.timeout of %s; "+
				"shorten sale.pay_within or raise settle.timeout",
			s.Sale.PayWithin, s.Settle.Timeout)
	}
	if c.Bots != (Bots{}) || source.Has("crowd.bots") {
		s.validateBots(source)
	} else if s.Thresholds.BotWins != nil {
		source.Problemf("thresholds.bot_wins",
			"the crowd has no bots; add crowd.bots, as in {clients: 10, accounts: 100, qps: 100}")
	}
}

func (s Scenario) validateBots(source *input.Source) {
	bots := s.Crowd.Bots
	within(source, "crowd.bots.clients", bots.Clients, 1, maxBotClients)
	within(source, "crowd.bots.accounts", bots.Accounts, 1, MaxUsers)
	within(source, "crowd.bots.qps", bots.QPS, 1, maxBotQPS)
	if bots.AllAccounts() >= s.Crowd.Users {
		source.Problemf("crowd.bots", "the bots' %d accounts leave no people among the %d users; raise crowd.users",
			bots.AllAccounts(), s.Crowd.Users)
	}
	if s.Length() == 0 && !s.followsStock() {
		source.Problemf("crowd.bots",
			"bots buy for as long as the load lasts, and bursts take no time; add a stage such as {qps: 0, for: 5s}")
	}
}
