// Package settings describes the reference server's defences. They are the keys of its config file, and of a scenario's
// `server` section.
package settings

import (
	"time"

	"seckillctl/internal/platform/unit"
)

// Settings are the same for every sale and every process of one server.
type Settings struct {
	Orders   Orders   `yaml:"orders"`
	Guards   Guards   `yaml:"guards"`
	Overload Overload `yaml:"overload"`
	Items    Items    `yaml:"items"`
	Preload  Preload  `yaml:"preload"`
	Traces   Traces   `yaml:"traces"`
	Segments int      `yaml:"segments"` // for the strategies that split the stock
}

// Orders configures the payment and expiry of orders.
type Orders struct {
	SweepEvery    unit.Duration `yaml:"sweep_every"`
	Notifications bool          `yaml:"notifications"`         // sweep as soon as Redis says that a deadline has passed
	PaymentURL    string        `yaml:"payment_url,omitempty"` // the provider's page
	Sandbox       bool          `yaml:"sandbox"`               // a fake provider, at which every payment succeeds
}

// Guards refuse a request before it reaches the stock.
type Guards struct {
	Enabled        bool          `yaml:"enabled"` // false turns off the limits, the risk rules and the bans
	Links          bool          `yaml:"links"`
	LinkLasts      unit.Duration `yaml:"link_lasts"`
	Registration   unit.Duration `yaml:"registration"` // buyers must have registered this long before the opening
	TrustedProxies []string      `yaml:"trusted_proxies,omitempty"`

	PerBuyer   Limit `yaml:"per_buyer"`
	PerAddress Limit `yaml:"per_address"`
	Overall    Limit `yaml:"overall"`
	Remember   int   `yaml:"remember"` // how many buyers, addresses or devices each rule keeps in memory

	DenyAddresses     []string `yaml:"deny_addresses,omitempty"`
	DenyAgents        []string `yaml:"deny_agents,omitempty"`
	AccountsPerDevice int      `yaml:"accounts_per_device"`
	BanAfter          int      `yaml:"ban_after"` // expired orders, with none ever paid
}

// The algorithms of a Limit.
const (
	FixedWindow   = "fixed-window"
	SlidingWindow = "sliding-window"
	TokenBucket   = "token-bucket"
	LeakyBucket   = "leaky-bucket"
)

// Limit allows Rate buys in each Per. A Rate of 0 is no limit.
type Limit struct {
	Algorithm string        `yaml:"algorithm"`
	Rate      int           `yaml:"rate"`
	Per       unit.Duration `yaml:"per"`
	Burst     int           `yaml:"burst"`  // the size of a bucket; 0 for the rate
	Shared    bool          `yaml:"shared"` // counted in Redis, over all instances
}

// Overload keeps the server answering when orders arrive faster than it can store them. A 0 turns a defence off.
type Overload struct {
	MaxBacklog    int           `yaml:"max_backlog"` // units won and not yet stored
	WriterRate    int           `yaml:"writer_rate"` // rows a second, for each worker
	OrdersFirst   bool          `yaml:"orders_first"`
	SharedQueue   bool          `yaml:"shared_queue"` // visits go through the queue of orders
	WaitingRoom   WaitingRoom   `yaml:"waiting_room"`
	RedisPool     Pool          `yaml:"redis_pool"`
	LedgerPool    Pool          `yaml:"ledger_pool"`
	ShedBelow     unit.Percent  `yaml:"shed_below"` // of the stock
	ShedAbove     int           `yaml:"shed_above"` // requests under way at one instance
	ClientTimeout unit.Duration `yaml:"client_timeout"`
}

// WaitingRoom holds up to Size buyers, and lets in Rate a second.
type WaitingRoom struct {
	Size int `yaml:"size"`
	Rate int `yaml:"rate"`
}

// Pool lets Size requests of one instance use a store at once. Any other request waits for at most Wait.
type Pool struct {
	Size int           `yaml:"size"`
	Wait unit.Duration `yaml:"wait"`
}

// The ways to refresh an expired item.
const (
	EveryReader = "every-reader"
	OneLoader   = "one-loader"
	Stale       = "stale"
)

// Items is the cache in front of the ledger's items. A 0 turns a defence off.
type Items struct {
	Lasts        unit.Duration `yaml:"lasts"`  // in Redis
	Jitter       unit.Duration `yaml:"jitter"` // up to this much longer, at random
	Refresh      string        `yaml:"refresh"`
	Bloom        bool          `yaml:"bloom"`
	MissesLast   unit.Duration `yaml:"misses_last"`
	LocalLasts   unit.Duration `yaml:"local_lasts"`
	LocalEntries int           `yaml:"local_entries"`
	Warm         int           `yaml:"warm"` // items cached when an instance starts
	RecordVisits bool          `yaml:"record_visits"`
}

// Preload fills a new ledger with made-up rows, so that a rehearsal meets tables of a real size.
type Preload struct {
	Items        int  `yaml:"items"`
	OldOrders    int  `yaml:"old_orders"`
	WithoutIndex bool `yaml:"without_index"` // drops the index on a buyer's past orders
}

// Traces go to an OpenTelemetry collector, if there is an endpoint.
type Traces struct {
	Endpoint string       `yaml:"endpoint,omitempty"`
	Sample   unit.Percent `yaml:"sample"`
}

// Default is the settings of an empty file.
func Default() Settings {
	const second, poolWait = unit.Duration(time.Second), unit.Duration(200 * time.Millisecond)
	return Settings{
		Orders: Orders{SweepEvery: 30 * second, Notifications: true},
		Guards: Guards{
			Enabled: true, LinkLasts: 60 * second, Remember: 100_000, AccountsPerDevice: 5, BanAfter: 3,
			PerBuyer:   Limit{Algorithm: TokenBucket, Rate: 3, Per: second, Burst: 5},
			PerAddress: Limit{Algorithm: SlidingWindow, Per: second},
			Overall:    Limit{Algorithm: TokenBucket, Per: second},
		},
		Overload: Overload{
			MaxBacklog: 1_000_000, OrdersFirst: true, WaitingRoom: WaitingRoom{Rate: 1000},
			RedisPool: Pool{100, poolWait}, LedgerPool: Pool{16, poolWait}, ShedBelow: 5,
			ShedAbove: 2000, ClientTimeout: 10 * second,
		},
		Items: Items{
			Lasts: 60 * second, Jitter: 30 * second, Refresh: OneLoader, Bloom: true, MissesLast: 10 * second,
			LocalLasts: second, LocalEntries: 10_000,
		},
		Traces:   Traces{Sample: 1},
		Segments: 4,
	}
}
