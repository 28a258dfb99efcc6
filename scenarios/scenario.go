// Package scenarios holds the scenario file format and the built-in scenarios.
package scenarios

import (
	"slices"
	"time"

	"seckillctl/internal/settings"
)

// Scenario describes one rehearsal: the sale, the crowd, its load, the stack and what counts as a pass.
type Scenario struct {
	Name       string            `yaml:"name"`
	About      string            `yaml:"about,omitempty"`
	Seed       int64             `yaml:"seed"`
	Sale       Sale              `yaml:"sale"`
	Crowd      Crowd             `yaml:"crowd"`
	Load       []Stage           `yaml:"load"`
	Client     Client            `yaml:"client"`
	Stack      Stack             `yaml:"stack"`
	Server     settings.Settings `yaml:"server"`
	Faults     []Fault           `yaml:"faults,omitempty"`
	Settle     Settle            `yaml:"settle"`
	Thresholds Thresholds        `yaml:"thresholds,omitempty"`
}

// Stage is one shape of load: a constant rate, a ramp from QPS to To, or a burst.
type Stage struct {
	QPS     Rate     `yaml:"qps,omitempty"`
	To      *int     `yaml:"to,omitempty"`
	For     Duration `yaml:"for,omitempty"`
	Burst   int      `yaml:"burst,omitempty"`
	Timeout Duration `yaml:"timeout,omitempty"` // replaces the client's, for this stage
	// UntilLeft replaces For: the stage ends when this many units are left. The plan turns it into a length.
	UntilLeft *int `yaml:"until_left,omitempty"`
	// Returning gives a burst to the first buyers of the load again, in place of the next ones.
	Returning bool `yaml:"returning,omitempty"`

	Thresholds *Thresholds `yaml:"thresholds,omitempty"` // for this stage alone
}

// Client sets up the load generator.
type Client struct {
	Connections int      `yaml:"connections"`
	Timeout     Duration `yaml:"timeout"`
}

// Stack chooses the reference server's design and parts.
type Stack struct {
	Strategy string   `yaml:"strategy"`
	Redis    string   `yaml:"redis"`
	Queue    string   `yaml:"queue"`
	DB       string   `yaml:"db"`
	Runtime  string   `yaml:"runtime"`
	Gateway  string   `yaml:"gateway"`
	Servers  int      `yaml:"servers"`
	Work     Duration `yaml:"work,omitempty"`
}

// Fault breaks a part of the stack at a time counted from the start of the load.
type Fault struct {
	Kind string    `yaml:"kind"`
	Part string    `yaml:"part,omitempty"` // may be left out where only one fits
	At   Duration  `yaml:"at"`
	For  Duration  `yaml:"for,omitempty"`
	Lag  *Duration `yaml:"lag,omitempty"`
}

// Settle says how long to wait for the stores to stop changing.
type Settle struct {
	Quiet   Duration `yaml:"quiet,omitempty"`
	Timeout Duration `yaml:"timeout"`
	// AlwaysQuiet waits for Quiet even if the backlog reads zero. Load sets it for a file that gives settle.quiet.
	AlwaysQuiet bool `yaml:"-"`
}

// Thresholds fail a run that is correct but too slow. A nil threshold is not checked, except that MinRate has a
// default.
type Thresholds struct {
	P99       *Duration `yaml:"p99,omitempty"`
	ErrorRate *Percent  `yaml:"error_rate,omitempty"`
	MinRate   *Percent  `yaml:"min_rate,omitempty"`
	Recovery  *Duration `yaml:"recovery,omitempty"`
	OrderLag  *Duration `yaml:"order_lag,omitempty"`

	// ErrorRateOutsideFaults is ErrorRate for the buys outside every fault's window.
	ErrorRateOutsideFaults *Percent `yaml:"error_rate_outside_faults,omitempty"`

	PeopleRefused *Percent `yaml:"people_refused,omitempty"` // the people whom a guard refused
	BotWins       *Ratio   `yaml:"bot_wins,omitempty"`       // the bots' wins per account, as a share of the people's

	Outcomes map[string]OutcomeThresholds `yaml:"outcomes,omitempty"` // by the outcome's name
}

// OutcomeThresholds are for the buys with one outcome, so that fast refusals cannot hide slow wins.
type OutcomeThresholds struct {
	P99 *Duration `yaml:"p99,omitempty"`
}

// Default is the scenario of an empty file.
func Default() Scenario {
	return Scenario{
		Seed: 1,
		Sale: Sale{Stock: 100, PerUser: 1},
		Crowd: Crowd{
			Users: 100_000, Clicks: 1, Quantity: Quantity{Min: 1, Max: 1},
			Items: Items{Count: 1, MissingIDs: 1_000_000},
		},
		Load:   []Stage{{QPS: 10_000, For: Duration(10 * time.Second)}},
		Client: Client{Connections: 256, Timeout: Duration(5 * time.Second)},
		Stack: Stack{
			Strategy: "reference", Redis: "standalone", Queue: "nats", DB: "sqlite", Runtime: "auto", Gateway: "none",
			Servers: 1,
		},
		Server: settings.Default(),
		Settle: Settle{Quiet: Duration(5 * time.Second), Timeout: Duration(time.Minute)},
	}
}

// Length is how long the load is scheduled to last. Bursts take no time.
func (s Scenario) Length() time.Duration {
	var total time.Duration
	for _, stage := range s.Load {
		total += stage.For.Std()
	}
	return total
}

// AwaitsExpiry reports whether unpaid orders expire soon enough for the run to wait for it.
func (s Scenario) AwaitsExpiry() bool {
	return s.Sale.PayWithin > 0 && s.Sale.PayWithin <= s.Settle.Timeout
}

// EndQPS is the rate at the end of the stage.
func (s Stage) EndQPS() int {
	if s.To != nil {
		return *s.To
	}
	return int(s.QPS)
}

// Rated reports whether the stage has a target rate that the run must reach.
func (s Stage) Rated() bool {
	return s.Burst == 0 && s.QPS != MaxRate && s.Requests() > 0 || s.followsStock()
}

// followsStock reports whether the stage's length depends on the stock, and so is not known yet.
func (s Stage) followsStock() bool { return s.UntilLeft != nil }

func (s Scenario) followsStock() bool { return slices.ContainsFunc(s.Load, Stage.followsStock) }

// Requests is how many requests the stage schedules; 0 for a closed-loop stage, where the target decides.
func (s Stage) Requests() int64 {
	if s.QPS == MaxRate {
		return 0
	}
	const halfRequest = 0.5
	return int64(s.Burst) + int64(float64(int(s.QPS)+s.EndQPS())/2*s.For.Std().Seconds()+halfRequest)
}
