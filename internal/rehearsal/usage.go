package rehearsal

import (
	"context"
	"math"
	"os"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"seckillctl/internal/evidence/history"
)

const usageEvery = 500 * time.Millisecond

// watchUsage records the CPU and memory of the generator, and of each node that is running.
func (r *rehearsal) watchUsage(ctx context.Context) {
	cpuSeconds, looked := map[int]float64{}, time.Now()
	for rest := time.Duration(0); pause(ctx, rest); rest = usageEvery {
		pids := map[string]int{"generator": os.Getpid()}
		if r.stack != nil {
			for _, node := range r.stack.Nodes() {
				pids[node.Name] = node.PID()
			}
		}
		usage, over := history.Usage{At: r.clock.Now(), Nodes: map[string]history.NodeUsage{}}, time.Since(looked).Seconds()
		looked = time.Now()
		for name, pid := range pids {
			p := process.Process{Pid: int32(pid)}
			times, timesErr := p.Times()
			memory, memoryErr := p.MemoryInfo()
			if pid == 0 || timesErr != nil || memoryErr != nil {
				continue // a gap, while it is dead
			}
			if before, seen := cpuSeconds[pid]; seen {
				usage.Nodes[name] = history.NodeUsage{Cores: math.Round((times.User+times.System-before)/over*100) / 100, Memory: memory.RSS}
			}
			cpuSeconds[pid] = times.User + times.System
		}
		r.history.Note(history.Event{Usage: &usage})
	}
}
