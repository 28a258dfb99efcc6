package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// runExample runs a command of the Python shop's README as it is written there, but with the target's full path.
func runExample(t *testing.T, exit int, command string) *runReport {
	u := userWithPython(t, shopStores{rabbitMQ: true, mySQL: true})
	readme, err := os.ReadFile(examplePath(t, "python-shop", "README.md"))
	u.must(err)
	_, rest, found := strings.Cut(string(readme), "\nseckillctl "+command+" --target examples/python-shop/target.yaml")
	if !found {
		t.Fatalf("the README has no %s command", command)
	}
	written, _, _ := strings.Cut(rest, "#")
	args := []string{command, "--target", examplePath(t, "python-shop", "target.yaml")}
	return u.run(exit, append(args, strings.Fields(written)...)...).result()
}

func oversellInExample(t *testing.T) {
	r := runExample(t, exitFail, "chaos").wantLanded("redis-master-kill").wantInvariant("no-oversell", "violated")
	r.want(r.Orders.LiveUnits > r.Stock.Initial, "more orders than stock", r.Orders)
	// Whether the readings show a rise depends on how many buyers won between the two around the failover.
	explained := len(r.Causes) > 0 && slices.Contains([]string{"stock_rose", "stock_missed_wins"}, r.Causes[0].Kind) &&
		r.Causes[0].Subject == "cache" && slices.Equal(r.Causes[0].Faults, []string{r.Faults[0].Name()})
	r.want(explained, "the failover as the cause", r.Causes)
}

func TestPartsExampleOversellsInAFailover(t *testing.T) {
	t.Parallel()
	oversellInExample(t)
}

func TestPartsExamplePassesWithoutAFault(t *testing.T) {
	t.Parallel()
	runExample(t, exitPass, "run").wantSound().wantStock("cache", 0, 1000)
}
