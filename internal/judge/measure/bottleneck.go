package measure

import (
	"fmt"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
)

// Side is the side that limited the load.
type Side string

// The sides.
const (
	Neither   Side = "none"
	Target    Side = "target"
	Generator Side = "generator"
)

// RateHeld is the percentage of the planned rate from which the rate counts as held.
const RateHeld = 95

const (
	cpuBound      = 0.9  // of the generator's cores
	stalledShare  = 0.05 // of the load's length
	waitedShare   = 0.01 // of the requests
	heldExactly   = 99.5 // percent
	noticeableCPU = 0.25
)

// Bottleneck says which side limited the load, and why. If the generator could be the cause, it is named first.
func (f *Figures) Bottleneck(g history.Generator, rate Rate) (Side, string) {
	behind := rate.Target > 0 && rate.Percent() < heldExactly
	saturated := float64(g.Waited) > waitedShare*float64(g.Scheduled)
	switch {
	case f.Causes[history.OutOfDescriptors] > 0:
		return Generator, "the generator ran out of open files or ports; " +
			"raise `ulimit -n`, or make the target keep connections open"
	case rate.Target > 0 && !behind && !saturated:
		return Neither, ""
	case g.PeakCPU >= cpuBound:
		return Generator, fmt.Sprintf("the generator used %.0f%% of its CPU cores; "+
			"give it more cores, or lower the rate", 100*g.PeakCPU)
	case float64(g.Stalled) >= stalledShare*float64(g.Ended) ||
		behind && rate.Overrun > 0 && g.LongestStall >= rate.Overrun/2:
		return Generator, fmt.Sprintf("the generator got no CPU time for %s; the machine is too busy",
			g.Stalled.Round(time.Millisecond))
	case behind && f.Causes[history.ConnectionRefused]+f.Causes[history.PrepareFailed] > 0:
		return Target, f.notSentNote()
	case saturated || rate.Target == 0:
		return Target, targetNote(g, rate)
	case rate.Percent() >= RateHeld:
		return Neither, ""
	}
	return Generator, "the generator sent late although connections were free"
}

// notSentNote says how the target kept requests from being sent.
func (f *Figures) notSentNote() string {
	var causes []string
	if f.Causes[history.ConnectionRefused] > 0 {
		causes = append(causes, "some connections to it could not be opened")
	}
	if f.Causes[history.PrepareFailed] > 0 {
		causes = append(causes, "the prepare step failed for some requests")
	}
	var failed, outsideFaults int64
	for i := range f.Stages {
		failed, outsideFaults = failed+f.Stages[i].Errors(), outsideFaults+f.Stages[i].OutsideFaults.Errors
	}
	note := strings.Join(causes, ", and ")
	if failed > 0 && outsideFaults == 0 {
		note += "; the load had errors only during a fault or its recovery"
	}
	return note
}

func targetNote(g history.Generator, rate Rate) string {
	note := fmt.Sprintf("all %d connections were waiting for replies", g.Connections)
	if rate.Target > 0 {
		note += fmt.Sprintf(" when %.0f%% of the requests were scheduled to be sent",
			100*float64(g.Waited)/float64(g.Scheduled))
	}
	if g.PeakCPU >= noticeableCPU {
		note += fmt.Sprintf("; the generator itself used up to %.0f%% of this machine's cores", 100*g.PeakCPU)
	}
	return note
}
