package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// rehearse runs a built-in scenario with some settings changed, and judges no speed.
func (u *user) rehearse(scenario string, settings ...string) *runReport {
	u.Helper()
	args := []string{"run", u.untimed(scenario)}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	return u.run(exitPass, args...).result()
}

func TestSoakEachCacheDefenceCutsDatabaseReadsTenfold(t *testing.T) {
	t.Parallel()
	for scenario, c := range map[string]struct{ off, defences []string }{
		"cache-penetration": {
			[]string{"items.bloom=false", "items.misses_last=0s"},
			[]string{"items.bloom=true", "items.misses_last=10s"},
		},
		"cache-breakdown": {
			[]string{"items.refresh=every-reader"}, []string{"items.refresh=one-loader", "items.refresh=stale"},
		},
		"cache-avalanche": {
			[]string{"items.jitter=0s", "items.local_lasts=0s"}, []string{"items.jitter=2m", "items.local_lasts=30s"},
		},
	} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			const loads = "seckill_item_loads_total"
			undefended := u.rehearse(scenario, c.off...).wantMetric(loads).metric(loads)
			for _, defence := range c.defences {
				r := u.rehearse(scenario, append(slices.Clone(c.off), defence)...)
				if reads := r.metric(loads); 10*reads > undefended || r.told("item", "ok") == 0 {
					t.Errorf("%s leaves %v of %v reads", defence, reads, undefended)
				}
			}
		})
	}
}

func TestGuardsTakeTheBotsAdvantage(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.rehearse("bots").wantMetric("seckill_guard_refusals_total", "rule=accounts-per-device")
	if c := u.report().Crowds; c.Bots.WinsPerAccount > c.People.WinsPerAccount || *c.People.RefusedPercent >= 1 {
		t.Errorf("with guards: bots %+v, people %+v", c.Bots, c.People)
	}
	u.run(exitFail, "run", "bots", "--set", "guards.enabled=false").result().wantThreshold("bot_wins", "missed")
}

func TestSoakUnpaidOrdersReturnOnceAndSellAgain(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{
		"--redis sentinel --fault redis-master-kill@2500ms+1s", "--fault worker-kill@2500ms+1s",
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			u.run(exitPass, strings.Fields("chaos "+u.untimed("unpaid-orders")+" "+flags)...).result().
				wantMetric("seckill_orders_ended_total", "state=cancelled").
				wantMetric("seckill_orders_ended_total", "state=expired")
			for _, id := range []string{"payment-final", "counts-reconcile", "no-undersell"} {
				u.wantInvariant(id, "held")
			}
			if r := u.report(); r.Orders.Won <= r.Stock.Initial {
				t.Errorf("no returned unit sold again: %+v", r.Orders)
			}
		})
	}
}

// The server's deadline is not the one that its target file states.
func TestExpiryThatIsEarlyOrNeverComes(t *testing.T) {
	t.Parallel()
	for deadline, c := range map[string]struct {
		stated string
		exit   int
		facts  func(*runReport)
	}{
		"200ms": {"4s", exitFail, func(r *runReport) {
			r.wantCase("no-lost-order", "cancelled")
			r.want(r.Orders.Stored > r.Orders.Live, "cancelled orders", r.Orders)
		}},
		"0s": {"500ms", exitInconclusive, func(r *runReport) { r.wantReason("expire", "20", "unpaid", "--settle") }},
	} {
		t.Run(deadline, func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			serve := u.start("serve", "--stock", "20", "--users", "20", "--pay-within", deadline,
				"--set", "orders.sweep_every=100ms")
			target := serve.awaitTargetFile()
			text, err := os.ReadFile(target)
			u.must(err)
			stated := "per_user: 1, pay_within: " + c.stated + "}"
			text = regexp.MustCompile(`per_user: 1.*`).ReplaceAll(text, []byte(stated))
			u.must(os.WriteFile(target, text, 0o600))
			u.write("few.yaml", "crowd: {users: 20}\nload: [{burst: 20}]\n"+
				"client: {connections: 4}\nsettle: {timeout: 5s}\n")
			c.facts(u.start("run", "few.yaml", "--target", target).wait(c.exit).result())
			u.start("report", "--recheck").wait(c.exit)
			u.must(serve.command.Process.Signal(os.Interrupt))
			serve.wait(exitPass)
		})
	}
}

func TestSoakLinksAndRegistrationKeepToTheWindow(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	r := u.rehearse("early-bird").wantInvariant("sale-window", "held")
	r.want(r.told("link", "closed") > 0 && r.told("link", "ok") > 0, "links that were refused and given", r.Routes)
	r = u.rehearse("early-bird", "guards.links=false").wantInvariant("sale-window", "held")
	window := r.Invariants[r.invariant("sale-window")]
	r.want(*window.Exercised, "both ends of the window to be tried", window)
	u.write("club.yaml", "sale: {stock: 20, opens: 1s}\ncrowd: {users: 100}\nload: [{qps: 50, for: 2s}]\n"+
		"server: {guards: {registration: 1s}}\nthresholds: {min_rate: 0%}\n")
	u.run(exitPass, "run", "club.yaml").showsProgress("log in").result().wantOrders(20, 20, 0)
}

func TestAJourneyIsTimedByRoute(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.rehearse("mixed-traffic").
		wantRoutes("page", "stock", "item", "orders", "buy", "poll", "pay link", "pay", "cancel")
	u.wantInvariant("payment-final", "held")
}

func TestASlowWriterMakesTheServerTooBusy(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	r := u.rehearse("backlog").wantMetric("seckill_buys_total", "outcome=too_busy")
	if backlog := r.metric("seckill_unstored_units"); backlog == 0 || backlog > 1000 || r.Outcomes["throttled"] == 0 {
		t.Errorf("the backlog peaked at %v, with %v", backlog, r.Outcomes)
	}
}

func TestInvalidSettingsAreRefused(t *testing.T) {
	u := newUser(t)
	u.write("server.yaml", "guards:\n  per_buyer: {algorithm: tokn-bucket}\n  trusted_proxies: [10.0.0.0/40]\n")
	u.write("views.yaml", "crowd: {views: [itme]}\n")
	u.wantRefused("run", refusals{
		"--set guards.enabld=false":        {"--set guards.enabld", `"enabld"`, `"enabled"`},
		"--set guards.enabled":             {"KEY=VALUE"},
		"--set items.lasts=5":              {"--set items.lasts", `"5"`, "time"},
		"--set overload.redis_pool.size=0": {"--set overload.redis_pool.size", "0", "range"},
		"views.yaml":                       {`"item"`},

		"--set overload.waiting_room.size=5 --strategy lua-mq":        {"waiting room", "reference"},
		"unpaid-orders --strategy redis-get-decr":                     {"redis-get-decr", "payments"},
		"unpaid-orders --set orders.payment_url=http://127.0.0.1/pay": {"orders.payment_url", "provider"},
	})
	u.wantRefused("serve", refusals{
		"--config server.yaml": {"server.yaml:3", "guards.trusted_proxies[0]"},
		"--config none.yaml":   {"none.yaml"},
		"--pay-within -1s":     {"--pay-within", "-1s", "negative"},
	})
}

func TestTheExampleConfigLacksOnlyItsSecrets(t *testing.T) {
	u := newUser(t)
	example, err := filepath.Abs("../examples/server.yaml")
	u.must(err)
	describe := []string{"serve", "--role", "describe", "--config", example, "--users", "5"}
	u.env = []string{"SECKILL_TOKEN_SECRET=aaaaaaaaaaaaaaaa", "SECKILL_ADMIN_TOKEN=bbbbbbbbbbbbbbbb"}
	u.run(exitBadInput, describe...).complains("SECKILL_PAYMENT_SECRET")
	u.env = append(u.env, "SECKILL_PAYMENT_SECRET=cccccccccccccccc")
	u.run(exitPass, describe...)
	wantInOrder(t, u.read("target.yaml"), []string{"/sales/1/link", "x-forwarded-for", "sqlite:ledger.db"})
}
