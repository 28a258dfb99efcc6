package judge

import (
	"time"
)

// Report is the content of report.json. Times in milliseconds count from the start of the load.
type Report struct {
	FormatVersion int      `json:"format_version"`
	Verdict       Verdict  `json:"verdict" jsonschema:"pass, fail or inconclusive"`
	Reasons       []string `json:"reasons" jsonschema:"the reasons for the verdict, failures first"`
	Causes        []Cause  `json:"causes,omitempty" jsonschema:"events that help to explain the verdict and never change it, the most telling first"`

	Run              RunInfo            `json:"run"`
	Shard            *ShardInfo         `json:"shard,omitempty" jsonschema:"only for one shard of several, whose verdict is always inconclusive"`
	Merge            *MergeInfo         `json:"merge,omitempty" jsonschema:"only for a run that was joined from shards"`
	Load             LoadFigures        `json:"load" jsonschema:"the people's scheduled buys"`
	Outcomes         map[string]int64   `json:"outcomes" jsonschema:"the scheduled buys that were sent, by their first reply"`
	Latency          Latency            `json:"latency_ms" jsonschema:"from the scheduled time to the first reply"`
	LatencyByOutcome map[string]Latency `json:"latency_by_outcome_ms"`
	ServiceTime      Latency            `json:"service_time_ms" jsonschema:"from sending to the first reply"`
	SendLag          Latency            `json:"send_lag_ms" jsonschema:"from the scheduled time to sending"`
	Stages           []StageFigures     `json:"stages"`
	Routes           []Route            `json:"routes,omitempty" jsonschema:"the people's requests to each route that had any, in the order in which a buyer sends them"`
	Crowds           *Crowds            `json:"crowds,omitempty" jsonschema:"the results of people and of bots in the load; only with bots or people_refused"`
	Diagnosis        []Metric           `json:"diagnosis,omitempty" jsonschema:"the server's own metrics, which no check relies on"`
	Stock            StockFigures       `json:"stock" jsonschema:"the units on sale, and what each store held at the audit"`
	Orders           OrderFigures       `json:"orders" jsonschema:"the wins and the ledger, late buyers included"`
	LateBuyers       LateFigures        `json:"late_buyers" jsonschema:"the buys that were sent after the load, for the remaining units"`
	Invariants       []Invariant        `json:"invariants"`
	Thresholds       []Threshold        `json:"thresholds"`
	Faults           []Fault            `json:"faults"`
	Exits            []Exit             `json:"exits,omitempty" jsonschema:"each part of the service that ended although no fault ended it"`
	Timeline         []Moment           `json:"timeline" jsonschema:"what happened when"`
	Errors           []ErrorGroup       `json:"errors" jsonschema:"unknown and not_sent requests, grouped, most frequent first"`
	Baseline         *Baseline          `json:"baseline,omitempty" jsonschema:"only with --baseline"`
	Series           Series             `json:"series" jsonschema:"curves over time: value i is for the step that starts at i times step_ms, and null where nothing was measured"`

	source source
}

// RunInfo says what was rehearsed, and how to repeat it.
type RunInfo struct {
	ID         string            `json:"id"`
	Scenario   string            `json:"scenario"`
	About      string            `json:"about,omitempty"`
	Strategy   string            `json:"strategy,omitempty"`
	Work       Milliseconds      `json:"work_ms,omitempty"`
	Target     string            `json:"target,omitempty"`
	Started    time.Time         `json:"started,omitzero"`
	Version    string            `json:"seckillctl"`
	Parts      map[string]string `json:"parts,omitempty"`
	Emulated   bool              `json:"emulated"`
	Audited    bool              `json:"audited"`
	TargetDown string            `json:"target_down,omitempty"`
	Machine    string            `json:"machine,omitempty"`
	Settings   map[string]string `json:"settings"`
	Checksum   string            `json:"evidence_checksum"`
	Repeat     string            `json:"repeat"`
}

// LoadFigures counts the people's scheduled buys.
type LoadFigures struct {
	Scheduled      int64        `json:"scheduled"`
	Sent           int64        `json:"sent"`
	NotSent        int64        `json:"not_sent"`
	TargetQPS      float64      `json:"target_qps"`
	AchievedQPS    float64      `json:"achieved_qps"`
	Buyers         int          `json:"buyers"`
	Connections    int          `json:"connections"`
	Duration       Milliseconds `json:"duration_ms"`
	GeneratorCPU   Milliseconds `json:"generator_cpu_ms"`
	Bottleneck     string       `json:"bottleneck"`
	BottleneckNote string       `json:"bottleneck_note,omitempty"`
}

// Latency sums up a set of durations.
type Latency struct {
	Count int64        `json:"count"`
	Mean  Milliseconds `json:"mean"`
	P50   Milliseconds `json:"p50"`
	P90   Milliseconds `json:"p90"`
	P99   Milliseconds `json:"p99"`
	P999  Milliseconds `json:"p999"`
	Max   Milliseconds `json:"max"`
}

// StageFigures are the figures of one stage of the load.
type StageFigures struct {
	Shape            string             `json:"shape"`
	Scheduled        int64              `json:"scheduled"`
	NotSent          int64              `json:"not_sent"`
	TargetQPS        float64            `json:"target_qps"`
	AchievedQPS      float64            `json:"achieved_qps"`
	Outcomes         map[string]int64   `json:"outcomes"`
	Latency          Latency            `json:"latency_ms"`
	LatencyByOutcome map[string]Latency `json:"latency_by_outcome_ms"`
}

// StockFigures are the units on sale, and what each store held at the audit.
type StockFigures struct {
	Initial   int64            `json:"initial"`
	Remaining map[string]int64 `json:"remaining"`

	Paid  *int64                 `json:"paid,omitempty" jsonschema:"the units in paid orders, if only those hold stock"`
	Items map[string]ItemFigures `json:"items,omitempty" jsonschema:"the same figures by item, if the sale has items"`
}

// ItemFigures are the StockFigures of one item.
type ItemFigures struct {
	Initial   int64            `json:"initial"`
	Sold      int64            `json:"sold"`
	Remaining map[string]int64 `json:"remaining"`
}

// OrderFigures compare the wins with the stored orders.
type OrderFigures struct {
	Read      bool          `json:"read"` // without it, only won is known
	Won       int64         `json:"won"`  // distinct wins, the late buyers' too
	Stored    int64         `json:"stored"`
	Missing   int64         `json:"missing"`
	Live      int64         `json:"live"`
	LiveUnits int64         `json:"live_units"`
	Recovered int64         `json:"recovered"`
	Backlog   *int64        `json:"backlog,omitempty"`
	Lag       *Milliseconds `json:"lag_ms,omitempty"` // absent if a win is missing
}

// LateFigures count the buys of the late buyers.
type LateFigures struct {
	Cap      int   `json:"cap"`
	Requests int64 `json:"requests"`
	Won      int64 `json:"won"`
	Unknown  int64 `json:"unknown"`
	NotSent  int64 `json:"not_sent"`
}

// Invariant is the result of checking one invariant.
type Invariant struct {
	ID       string    `json:"id"`
	Status   string    `json:"status"`
	Count    int64     `json:"count"`
	Note     string    `json:"note,omitempty"`
	Examples []Example `json:"examples"`

	Exercised  *bool  `json:"exercised,omitempty" jsonschema:"whether the run gave the service a chance to violate it; absent in older reports"`
	ToExercise string `json:"to_exercise,omitempty" jsonschema:"why it was not tested, and the setting that would test it"`
}

// Example is one case of a violation.
type Example struct {
	Buyer       string       `json:"buyer,omitempty"`
	Order       string       `json:"order,omitempty"`
	At          Milliseconds `json:"at_ms"`
	Detail      string       `json:"detail"`
	FaultActive string       `json:"fault_active,omitempty"`
	FaultBefore string       `json:"fault_before,omitempty"`
	FaultAfter  string       `json:"fault_after,omitempty"`
	Requests    []Request    `json:"requests,omitempty"`
}

// Request is one request and its answer.
type Request struct {
	Seq        int64        `json:"seq"`
	Buyer      string       `json:"buyer"`
	Action     string       `json:"action"`
	View       string       `json:"view,omitempty"`
	Step       string       `json:"step,omitempty"` // the route of a prepare step that has a name, or is one of several
	Late       bool         `json:"late,omitempty"`
	Bot        bool         `json:"bot,omitempty"`
	AtDeadline bool         `json:"at_deadline,omitempty"`
	Quantity   int          `json:"quantity"`
	Scheduled  Milliseconds `json:"scheduled_ms"`
	Sent       Milliseconds `json:"sent_ms"`
	Answered   Milliseconds `json:"answered_ms"`
	Viewing    Milliseconds `json:"viewing_ms,omitempty"` // between scheduled and sent, and no part of the latency
	Outcome    string       `json:"outcome"`
	Final      string       `json:"final,omitempty"` // after polling, if it differs
	Cause      string       `json:"cause,omitempty"`
	Status     int          `json:"status,omitempty"`
	Order      string       `json:"order,omitempty"`
	Reply      string       `json:"reply,omitempty"`
}

// Threshold is the result of checking one limit of the scenario.
type Threshold struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Limit  string `json:"limit"`
	Actual string `json:"actual,omitempty"`
	Note   string `json:"note,omitempty"`
}

// Fault is one injected fault, and what buyers saw of it.
type Fault struct {
	Kind        string        `json:"kind"`
	Node        string        `json:"node,omitempty" jsonschema:"the part or node that it hit"`
	Landed      bool          `json:"landed"`
	Unconfirmed bool          `json:"unconfirmed,omitempty" jsonschema:"it has no confirm command, so only its effects show that it hit the sale"`
	Note        string        `json:"note,omitempty"`
	At          Milliseconds  `json:"at_ms"`
	Healed      Milliseconds  `json:"healed_ms"`
	Recovery    *Milliseconds `json:"recovery_ms"` // from its start; null if the last outage was not seen to end
	Promoted    *Milliseconds `json:"promoted_ms,omitempty"`
	Resumed     *Milliseconds `json:"resumed_after_promotion_ms,omitempty"`
	Errors      int64         `json:"errors"`
}

// Moment is one entry of the timeline.
type Moment struct {
	At   Milliseconds `json:"at_ms"`
	What string       `json:"what"`
}

// ErrorGroup counts the requests that failed in the same way.
type ErrorGroup struct {
	Count   int64  `json:"count"`
	Action  string `json:"action"`
	Outcome string `json:"outcome"`
	Cause   string `json:"cause"`
	Status  int    `json:"status,omitempty"`
	Reply   string `json:"reply,omitempty"`
}
