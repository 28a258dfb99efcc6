package load

import (
	"runtime"
	"syscall"
	"time"

	"seckillctl/internal/evidence/history"
)

const (
	heartbeat  = 10 * time.Millisecond
	stallAfter = 20 * time.Millisecond // a heartbeat this late is no longer timer noise
)

// watchSelf measures the delays of the generator's own process: the time it is kept from running, and how near it
// comes to using all its cores. Busy connections cannot tell that, as a starved generator keeps them busy too.
func watchSelf() (stop func() history.Generator) {
	done, result := make(chan struct{}), make(chan history.Generator)
	go func() {
		var report history.Generator
		beat := time.NewTicker(heartbeat)
		defer beat.Stop()
		last, firstCPU := time.Now(), cpuTime()
		second, secondCPU := last, firstCPU
		for running := true; running; {
			select {
			case <-beat.C:
			case <-done:
				running = false
			}
			now := time.Now()
			if late := now.Sub(last) - heartbeat; late > stallAfter {
				report.Stalled, report.LongestStall = report.Stalled+late, max(report.LongestStall, late)
			}
			if last = now; now.Sub(second) >= time.Second {
				used := cpuTime()
				share := float64(used-secondCPU) / float64(now.Sub(second)) / float64(runtime.GOMAXPROCS(0))
				report.PeakCPU, second, secondCPU = max(report.PeakCPU, share), now, used
			}
		}
		report.CPU = cpuTime() - firstCPU
		result <- report
	}()
	return func() history.Generator {
		close(done)
		return <-result
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
