package history

import (
	"fmt"
	"strings"
	"time"
)

// History is everything that a run recorded before its final audit.
type History struct {
	Run       Run
	Roster    Roster
	Views     []string // the names of those that people made
	Steps     Steps
	Clock     Clock
	Samples   []Sample
	Usage     []Usage
	Faults    []Fault
	Exits     []Exit
	Generator *Generator // nil if the load never ended
	Late      *LateSale  // nil if the run never came to the late buyers
	Shard     *Shard     // nil unless this is one shard of several
	Merge     *Merge     // nil unless it was joined from shards
	Diagnosis []Metric
	Doubts    []string
	Complete  bool // false if the file was cut short

	LeftOfItems map[string]int64 // Late.Units by item, if the sale has items

	// Requests visits every request, in no particular order. The pointer is valid during the call only.
	Requests func(visit func(*Request)) error
}

// Event is an entry of the history other than a request. Exactly one field is set.
type Event struct {
	Run       *Run       `json:"run,omitempty"`
	Roster    *Roster    `json:"roster,omitempty"`
	Views     []string   `json:"views,omitempty"`
	Steps     Steps      `json:"steps,omitzero"`
	Clock     *Clock     `json:"clock,omitempty"`
	Sample    *Sample    `json:"sample,omitempty"`
	Usage     *Usage     `json:"usage,omitempty"`
	Fault     *Fault     `json:"fault,omitempty"`
	Exit      *Exit      `json:"exit,omitempty"`
	Generator *Generator `json:"generator,omitempty"`
	Late      *LateSale  `json:"late,omitempty"`
	Shard     *Shard     `json:"shard,omitempty"`
	Merge     *Merge     `json:"merge,omitempty"`
	Diagnosis []Metric   `json:"diagnosis,omitempty"`
	Doubt     string     `json:"doubt,omitempty"` // a reason why the run cannot pass, such as an interrupt
	End       *End       `json:"end,omitempty"`

	LeftOfItems map[string]int64 `json:"left_of_items,omitempty"`
}

// Run says what was rehearsed.
type Run struct {
	ID       string            `json:"id"`
	Version  string            `json:"version"`
	Machine  string            `json:"machine,omitempty"`
	Repeat   string            `json:"repeat"`           // the command that repeats the run
	Target   string            `json:"target,omitempty"` // the user's target file; empty for the reference stack
	Parts    map[string]string `json:"parts,omitempty"`  // program and version, by part
	Polls    bool              `json:"polls,omitempty"`  // a queued buy is polled until it resolves
	Cookies  bool              `json:"cookies,omitempty"`
	Sessions int               `json:"sessions,omitempty"` // of each buyer; a buy uses that of its number
	Emulated bool              `json:"emulated,omitempty"`
	Sale     Sale              `json:"sale"`
}

// Clock ties the history's times to the wall clock and to the sale's window.
type Clock struct {
	Start  time.Time      `json:"start"`
	Opens  *time.Duration `json:"opens,omitempty"`
	Closes *time.Duration `json:"closes,omitempty"`
}

// Sample is one look at the stores. A probe that failed leaves a gap.
type Sample struct {
	At      time.Duration    `json:"at"`
	Stock   map[string]int64 `json:"stock,omitempty"`
	Orders  *int64           `json:"orders,omitempty"`
	Backlog *int64           `json:"backlog,omitempty"`
}

// Usage is one look at the processes that are running, by name.
type Usage struct {
	At    time.Duration        `json:"at"`
	Nodes map[string]NodeUsage `json:"nodes"`
}

// NodeUsage is what one process takes of the machine.
type NodeUsage struct {
	Cores  float64 `json:"cores"`  // since the last look
	Memory uint64  `json:"memory"` // resident bytes
}

// Fault is one fault, from its first step until the target was ready again.
type Fault struct {
	Kind      string         `json:"kind"`
	Node      string         `json:"node,omitempty"`
	Start     time.Duration  `json:"start"`
	Struck    time.Duration  `json:"struck"` // when its last step took effect
	Promoted  *time.Duration `json:"promoted,omitempty"`
	Healed    time.Duration  `json:"healed"`
	Ready     time.Duration  `json:"ready"`
	Confirmed bool           `json:"confirmed"`
	Problem   string         `json:"problem,omitempty"` // why it was not confirmed or not healed
	// Unchecked is a user's fault with no confirm command, for which Confirmed only says that inject succeeded.
	Unchecked bool `json:"unchecked,omitempty"`
}

// Exit is a part of the service that ended although no fault ended it.
type Exit struct {
	Part string `json:"part"`
	// At is by the wall clock, since a part can end before Clock.Start, during the setup or the warm-up.
	At        time.Time `json:"at"`
	How       string    `json:"how"`                 // such as "exit status 1"
	Log       []string  `json:"log,omitempty"`       // its last lines, with secrets masked
	Restarted bool      `json:"restarted,omitempty"` // a supervisor starts it again
}

// Generator is what the load generator measured about itself.
type Generator struct {
	Scheduled    int64         `json:"scheduled"`
	Ended        time.Duration `json:"ended"`
	Interrupted  bool          `json:"interrupted,omitempty"`
	Connections  int           `json:"connections"`
	Waited       int64         `json:"waited"`        // requests that were scheduled while every connection was busy
	Stalled      time.Duration `json:"stalled"`       // how long the process was kept from running, in all
	LongestStall time.Duration `json:"longest_stall"` // and at a stretch
	CPU          time.Duration `json:"cpu"`
	PeakCPU      float64       `json:"peak_cpu"` // share of its cores in the busiest second
}

// LateSale is the setting in which the late buyers came.
type LateSale struct {
	At    time.Duration `json:"at"`
	Units int64         `json:"units"` // that no order held, before they came
	Cap   int           `json:"cap"`   // how many were set aside
}

// Metric is the server's own account of one series of its metrics. It is never evidence.
type Metric struct {
	Name          string            `json:"name"` // as the target file words it
	Metric        string            `json:"metric"`
	Labels        map[string]string `json:"labels"`
	Value         float64           `json:"value"`           // a counter's rise, or a gauge's peak
	PeakPerSecond *float64          `json:"peak_per_second"` // nil for a gauge
}

// End closes a history, with a count that shows whether every request reached the disk.
type End struct {
	Requests int64 `json:"requests"`
}

func (h *History) apply(event Event) {
	switch {
	case event.Run != nil:
		h.Run = *event.Run
	case event.Roster != nil:
		h.Roster = *event.Roster
	case event.Views != nil:
		h.Views = event.Views
	case !event.Steps.IsZero():
		h.Steps = event.Steps
	case event.Diagnosis != nil:
		h.Diagnosis = event.Diagnosis
	case event.Clock != nil:
		h.Clock = *event.Clock
	case event.Sample != nil:
		h.Samples = append(h.Samples, *event.Sample)
	case event.Usage != nil:
		h.Usage = append(h.Usage, *event.Usage)
	case event.Fault != nil:
		h.Faults = append(h.Faults, *event.Fault)
	case event.Exit != nil:
		h.Exits = append(h.Exits, *event.Exit)
	case event.Generator != nil:
		h.Generator = event.Generator
	case event.Late != nil:
		h.Late = event.Late
	case event.LeftOfItems != nil:
		h.LeftOfItems = event.LeftOfItems
	case event.Shard != nil:
		h.Shard = event.Shard
	case event.Merge != nil:
		h.Merge = event.Merge
	case event.Doubt != "":
		h.Doubts = append(h.Doubts, event.Doubt)
	}
}

// ViewName is the name of a request that is a view, and "" for any other.
func (h *History) ViewName(r *Request) string {
	if r.Action != View {
		return ""
	}
	return h.Views[r.View]
}

// InMemory serves requests from a slice, as History.Requests. It refuses the same outcomes as a file does.
func InMemory(requests []Request) func(visit func(*Request)) error {
	return func(visit func(*Request)) error {
		for i := range requests {
			if !requests[i].isValid() {
				return fmt.Errorf("request %d has no valid outcome, action or cause", i)
			}
			visit(&requests[i])
		}
		return nil
	}
}

// Now is the time since the start of the load.
func (c Clock) Now() time.Duration { return time.Since(c.Start) }

// NotReady starts the Problem of a fault after which the target was never found ready.
const NotReady = "the target was not ready after it: "

// WasReady reports whether Ready is when the target was found ready, and not when the waiting was given up.
func (f *Fault) WasReady() bool { return !strings.Contains(f.Problem, NotReady) }
