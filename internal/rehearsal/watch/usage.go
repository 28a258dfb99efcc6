package watch

import (
	"maps"
	"math"
	"os"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
)

const usageEvery = 500 * time.Millisecond

// Usage records the CPU and memory of the generator, and of the processes whose ids the function returns by name.
func (w *Watch) Usage(clock history.Clock, processes func() map[string]int) {
	w.running.Go(func() { w.followUsage(clock, processes) })
}

func (w *Watch) followUsage(clock history.Clock, processes func() map[string]int) {
	cpuSeconds, looked := map[int]float64{}, time.Now()
	for rest := time.Duration(0); wait.Sleep(w.watching, rest); rest = usageEvery {
		pids := map[string]int{"generator": os.Getpid()}
		maps.Copy(pids, processes())
		usage := history.Usage{At: clock.Now(), Nodes: map[string]history.NodeUsage{}}
		over := time.Since(looked).Seconds()
		looked = time.Now()
		for name, pid := range pids {
			p := process.Process{Pid: int32(pid)}
			times, timesErr := p.Times()
			memory, memoryErr := p.MemoryInfo()
			if pid == 0 || timesErr != nil || memoryErr != nil {
				continue // a gap, while it is dead
			}
			if before, seen := cpuSeconds[pid]; seen {
				cores := math.Round((times.User+times.System-before)/over*100) / 100
				usage.Nodes[name] = history.NodeUsage{Cores: cores, Memory: memory.RSS}
			}
			cpuSeconds[pid] = times.User + times.System
		}
		w.history.Note(history.Event{Usage: &usage})
	}
}
