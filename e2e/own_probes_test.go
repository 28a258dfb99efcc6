package e2e

import (
	"strings"
	"testing"

	"seckillctl/e2e/internal/shop"
)

func TestOwnProbeIsSampledNoMoreOftenThanItsEvery(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).scenario(yamlKeys{"load": "[{qps: 20, for: 2s}]"})
	k.target(yamlKeys{"audit": "{" + shopOrders + ", " + shopStock + ", backlog: {run: echo 0, every: 1h}}"})
	k.rehearse(exitPass)
	export := k.run(exitPass, "report", "--format", "history").stdout.String()
	var stock, backlog int
	for line := range strings.Lines(export) {
		if strings.Contains(line, `"type":"sample"`) {
			stock, backlog = stock+strings.Count(line, `"ledger"`), backlog+strings.Count(line, `"backlog":0`)
		}
	}
	if backlog != 1 || stock < 2 {
		t.Errorf("got %d samples of the backlog and %d of the stock, want one and several", backlog, stock)
	}
}
