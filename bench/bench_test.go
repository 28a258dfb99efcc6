//go:build bench

// Package bench measures seckillctl against its peers in alternating runs on one machine. Run it with `make bench`.
// It prints ratios and fails only if a run does: speed on a shared machine varies too much to pass or fail on.
package bench

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"seckillctl/reports"
)

var (
	rounds  = flag.Int("rounds", 5, "alternating rounds")
	length  = flag.Duration("length", 4*time.Second, "length of each run")
	earlier = flag.String("earlier", "", "an earlier build of seckillctl, to compare the generator and the server with")
)

type contender struct {
	name    string
	measure func() float64
}

// compare runs the contenders in turn, and prints how the first compares with each other one in the same round.
func compare(unit string, contenders ...contender) {
	scores := make([][]float64, len(contenders))
	for range *rounds {
		for i, c := range contenders {
			scores[i] = append(scores[i], c.measure())
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\tmedian\trange\t%s is\n", unit, contenders[0].name)
	whole := func(n float64) string { return humanize.Comma(int64(n)) }
	for i, c := range contenders {
		fmt.Fprintf(table, "%s\t%s\t%s to %s\t",
			c.name, whole(median(scores[i])), whole(slices.Min(scores[i])), whole(slices.Max(scores[i])))
		if i > 0 {
			ratios := make([]float64, *rounds)
			for round := range ratios {
				ratios[round] = scores[0][round] / scores[i][round]
			}
			fmt.Fprintf(table, "%.2f times (%.2f to %.2f)", median(ratios), slices.Min(ratios), slices.Max(ratios))
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table)
	_ = table.Flush()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// execute returns a command's output, and the CPU seconds that it used.
func execute(t *testing.T, command *exec.Cmd, goodExit int) (string, float64) {
	t.Helper()
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() != goodExit {
		t.Fatalf("%s: %v\n%s%s", command, err, output, exit.Stderr)
	} else if !ok && err != nil {
		t.Fatal(err)
	}
	return string(output), (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
}

func peakBytes(ended *os.ProcessState) int64 {
	peak := ended.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	return peak
}

func readReport(t *testing.T, dir string) (report reports.Report) {
	t.Helper()
	stored, err := os.ReadFile(filepath.Join(dir, "report.json"))
	if err == nil {
		err = json.Unmarshal(stored, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// onCore pins a program to one core, where the machine can.
func onCore(core string, words ...string) *exec.Cmd {
	if _, err := exec.LookPath("taskset"); err == nil {
		words = append([]string{"taskset", "-c", core}, words...)
	}
	return exec.Command(words[0], words[1:]...)
}
