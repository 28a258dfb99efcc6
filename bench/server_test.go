//go:build bench

package bench

import (
	"os/exec"
	"testing"

	"seckillctl/internal/platform/testenv"
)

// TestWins sells from a stock that never runs out, to buyers who never repeat. Each run must pass its audit.
func TestWins(t *testing.T) {
	testenv.Program(t, "redis-server", "redis-server")
	contenders := []contender{
		wins(t, "reference", "seckillctl"), wins(t, "lua-mq", "seckillctl", "--strategy", "lua-mq"),
	}
	if *earlier != "" {
		contenders = append(contenders, wins(t, "the earlier build", *earlier))
	}
	compare("wins per second", contenders...)
}

// TestWinsWithReplicas compares the reference, which waits for both replicas, with a design that waits for none.
func TestWinsWithReplicas(t *testing.T) {
	testenv.Program(t, "redis-server", "redis-server")
	compare("wins per second on Sentinel",
		wins(t, "reference", "seckillctl", "--redis", "sentinel"),
		wins(t, "lua-mq", "seckillctl", "--redis", "sentinel", "--strategy", "lua-mq"))
}

func wins(t *testing.T, name, program string, flags ...string) contender {
	return contender{name, func() float64 {
		out := t.TempDir()
		execute(t, exec.Command(program, append([]string{
			"run", "--qps", "max", "--duration", length.String(), "--stock", "100000000", "--users", "1000000",
			"--out", out,
		}, flags...)...), 0)
		report := readReport(t, out)
		if report.Outcomes["duplicate"] > 0 {
			t.Fatal("the buyers ran out; shorten -length")
		}
		return float64(report.Outcomes["won"]) / (float64(report.Load.Duration) / 1000)
	}}
}
