package e2e

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestAFailoverOfLuaMQIsExplainedByTheStockInRedis(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	run := u.run(exitFail, "chaos", "light.yaml", "--strategy", "lua-mq", "--redis", "sentinel",
		"--fault", "redis-master-kill@1s+3s")
	r := run.result()
	if len(r.Causes) == 0 {
		t.Fatalf("no cause was found for %q", r.Reasons)
	}
	// Whether the readings show a rise depends on how many buyers won between the two around the failover.
	cause, fault := r.Causes[0], r.Faults[0]
	r.want(slices.Contains([]string{"stock_rose", "stock_missed_wins"}, cause.Kind) && cause.Subject == "redis",
		"a loss in Redis", r.Causes)
	r.want(cause.Until > fault.At && slices.Equal(cause.Faults, []string{fault.Name()}), "the failover", cause)
	lost := r.Stock.Remaining["redis"] + r.Orders.Won - r.Stock.Initial
	r.want(cause.Figures["at_audit"] == lost && cause.Figures["unexplained"] > 0, []any{lost, "units"}, cause)

	if second := strings.Split(run.stdout.String(), "\n")[1]; strings.TrimSpace(second) != cause.Sentence {
		t.Errorf("the text does not start with the cause, but with %q", second)
	}
	rechecked := u.runJSON(exitFail, "report", "--recheck").result()
	r.want(reflect.DeepEqual(rechecked.Causes, r.Causes), r.Causes, rechecked.Causes)
}
