//go:build bench

package bench

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"seckillctl/internal/platform/testenv"
)

// TestWriter stores the orders of one sale on MariaDB, which syncs each commit. The ledger is internal to the server,
// so the loops are benchmarks of its own package.
func TestWriter(t *testing.T) {
	testenv.Program(t, "mariadbd", "mariadb-server-core mariadb-client-core")
	program := filepath.Join(t.TempDir(), "ledger.test")
	execute(t, exec.Command("go", "test", "-c", "-tags", "bench", "-o", program, "../server/internal/ledger"), 0)
	storing := func(name, benchmark string) contender {
		return contender{name, func() float64 {
			output, _ := execute(t, exec.Command(program, "-test.run=^$",
				"-test.bench="+benchmark+"$", "-test.benchtime="+length.String()), 0)
			figure := regexp.MustCompile(`([\d.]+) orders/s`).FindStringSubmatch(output)
			if figure == nil {
				t.Fatalf("no figure in:\n%s", output)
			}
			rate, _ := strconv.ParseFloat(figure[1], 64) // digits, by the pattern
			return rate
		}}
	}
	compare("orders stored per second",
		storing("the writer, 4,096 a transaction", "Batched/4096"),
		storing("the writer, 256 a transaction", "Batched/^256"),
		storing("one a transaction, 1 connection", "OneByOne/^1"),
		storing("one a transaction, 16 connections", "OneByOne/^16"),
		storing("one a transaction, 64 connections", "OneByOne/^64"),
		storing("a bare INSERT of 4,096 rows", "Bare/insert"),
		storing("a bare LOAD DATA of 4,096 rows", "Bare/load"))
}
