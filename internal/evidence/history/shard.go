package history

import (
	"fmt"
	"time"
)

// Part is one of the shards that send a load between them. Index counts from 0.
type Part struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// MaxShards is the most that a load can be split into.
const MaxShards = 256

// Whole is the part of a generator that sends all of a load.
var Whole = Part{Index: 0, Count: 1}

func (p Part) String() string { return fmt.Sprintf("%d/%d", p.Index, p.Count) }

// Split divides the buyers between the shards: the people in turn, and then the bot clients in turn, each with all its
// accounts.
type Split struct {
	Shards      int `json:"shards"`
	People      int `json:"people"`
	Crowd       int `json:"crowd"`                  // the people and the bots; the late buyers follow
	BotAccounts int `json:"bot_accounts,omitempty"` // of one client
}

// NoShard owns the late buyers, whom the merge sends.
const NoShard = -1

// Owner is the index of the shard that sends a buyer's requests.
func (s Split) Owner(buyer int) int {
	switch {
	case buyer < s.People:
		return buyer % s.Shards
	case buyer < s.Crowd:
		return (buyer - s.People) / s.BotAccounts % s.Shards
	}
	return NoShard
}

// isValid reports whether Owner can be asked about every buyer.
func (s Split) isValid() bool {
	return s.Shards > 0 && s.People >= 0 && (s.Crowd == s.People || s.Crowd > s.People && s.BotAccounts > 0)
}

// Shard is what one generator of several records about its part. Each record replaces the one before.
type Shard struct {
	Part
	StartAt      time.Time     `json:"start_at"`       // from which every shard counts its times, by its own clock
	Lead         time.Duration `json:"lead,omitempty"` // how long before that setup had to end; 0 if there is none
	MergeCommand string        `json:"merge_command"`

	// Known once it is ready to send.
	Split       Split         `json:"split,omitzero"`
	Users       string        `json:"users,omitempty"`  // a fingerprint of the list of buyers
	Probes      []string      `json:"probes,omitempty"` // their keys in the target file
	Ticks       []Tick        `json:"ticks,omitempty"`
	WhyNoTicks  string        `json:"why_no_ticks,omitempty"`
	Started     bool          `json:"started,omitempty"`
	StartedLate time.Duration `json:"started_late,omitempty"`

	// Known at its end.
	Done        bool          `json:"done,omitempty"`
	Ended       time.Duration `json:"ended,omitempty"`
	CancelledBy Sightings     `json:"cancelled_by,omitempty"`
}

// Tick is the target's Date header turning to a new second, between two moments on a shard's clock.
type Tick struct {
	Second int64         `json:"second"` // Unix time
	After  time.Duration `json:"after"`
	By     time.Duration `json:"by"`
}

// UnknownSkew stands for clocks that nothing ties together. It is longer than any run.
const UnknownSkew = 365 * 24 * time.Hour

// Merge describes a history that was joined from those of shards.
type Merge struct {
	Split   Split         `json:"split"`
	Shards  []Joined      `json:"shards"`            // by index
	Ended   time.Duration `json:"ended"`             // the last shard's end; later times are by the clock of the merge
	Cancels bool          `json:"cancels,omitempty"` // some winners were to cancel

	Skew      time.Duration `json:"skew"`                  // the most by which two shards' clocks can differ
	AuditSkew time.Duration `json:"audit_skew"`            // and the merge's from theirs
	Trusted   bool          `json:"trusted,omitempty"`     // Skew was assumed at the user's request, and not measured
	OutOfStep bool          `json:"out_of_step,omitempty"` // clocks or starts lie beyond their tolerance
	// SetupRaced: the clocks differ by so much that setup may have reset the sale under another shard's load.
	SetupRaced bool `json:"setup_raced,omitempty"`
}

// Presence is how much of a shard's history a merge has.
type Presence string

// The presences.
const (
	Present  Presence = "whole"
	CutShort Presence = "cut_short"
	NeverRan Presence = "never_started"
	Missing  Presence = "missing"
)

// Joined is one shard, as the merge found it.
type Joined struct {
	Presence    Presence      `json:"presence"`
	Machine     string        `json:"machine,omitempty"`
	Scheduled   int64         `json:"scheduled"`
	StartedLate time.Duration `json:"started_late"`
	Ahead       *Bounds       `json:"ahead,omitempty"` // its clock, of that of the first shard that has ticks
}

// Bounds enclose a length of time that is not known exactly.
type Bounds struct {
	Least time.Duration `json:"least"`
	Most  time.Duration `json:"most"`
}

// Lacks reports whether requests of the shard with this index may be missing.
func (m *Merge) Lacks(index int) bool {
	return m.Shards[index].Presence != Present
}

// LacksAny reports whether requests of any shard may be missing. Without a merge, none are.
func (m *Merge) LacksAny() bool {
	for i := 0; m != nil && i < len(m.Shards); i++ {
		if m.Lacks(i) {
			return true
		}
	}
	return false
}

func (h *History) hasValidShards() bool {
	if s := h.Shard; s != nil {
		validPart := 0 <= s.Index && s.Index < s.Count && s.Count <= MaxShards
		if !validPart || s.Started && (!s.Split.isValid() || s.Split.Shards != s.Count) {
			return false
		}
	}
	return h.Merge == nil || h.Merge.Split.isValid() && h.Merge.Split.Shards == len(h.Merge.Shards)
}
