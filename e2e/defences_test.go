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
func (u *user) rehearse(scenario string, settings ...string) *invocation {
	u.Helper()
	args := []string{"run", u.unhurried(scenario)}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	return u.run(exitPass, args...)
}

// metric adds up what the latest run's diagnosis says of a metric.
func (u *user) metric(name string) (total float64) {
	for _, line := range u.report().Diagnosis {
		if line.Metric == name {
			total += line.Value
		}
	}
	return total
}

func (u *user) told(route, outcome string) int64 {
	for _, r := range u.report().Routes {
		if r.Name == route {
			return r.Outcomes[outcome]
		}
	}
	return 0
}

func TestEachCacheDefenceCutsDatabaseReadsTenfold(t *testing.T) {
	t.Parallel()
	for scenario, c := range map[string]struct{ off, defences []string }{
		"cache-penetration": {[]string{"items.bloom=false", "items.misses_last=0s"}, []string{"items.bloom=true", "items.misses_last=10s"}},
		"cache-breakdown":   {[]string{"items.refresh=every-reader"}, []string{"items.refresh=one-loader", "items.refresh=stale"}},
		"cache-avalanche":   {[]string{"items.jitter=0s", "items.local_lasts=0s"}, []string{"items.jitter=2m", "items.local_lasts=30s"}},
	} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			u.rehearse(scenario, c.off...).prints("database reads for items")
			undefended := u.metric("seckill_item_loads_total")
			for _, defence := range c.defences {
				u.rehearse(scenario, append(slices.Clone(c.off), defence)...)
				if reads := u.metric("seckill_item_loads_total"); 10*reads > undefended || u.told("item", "ok") == 0 {
					t.Errorf("%s leaves %v of %v reads", defence, reads, undefended)
				}
			}
		})
	}
}

func TestGuardsTakeTheBotsAdvantage(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.rehearse("bots").prints("Crowds", "refused by a guard (accounts-per-device)")
	if c := u.report().Crowds; c.Bots.WinsPerAccount > c.People.WinsPerAccount || *c.People.RefusedPercent >= 1 {
		t.Errorf("with guards: bots %+v, people %+v", c.Bots, c.People)
	}
	u.run(exitFail, "run", "bots", "--set", "guards.enabled=false").prints("bot_wins is")
}

func TestUnpaidOrdersReturnOnceAndSellAgain(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"--redis sentinel --fault redis-master-kill@2500ms+1s", "--fault worker-kill@2500ms+1s"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			u.run(exitPass, strings.Fields("chaos "+u.unhurried("unpaid-orders")+" "+flags)...).prints("(cancelled)", "(expired)")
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
		stated, says string
		exit         int
	}{"200ms": {"4s", "cancelled unasked before its time", exitFail}, "0s": {"500ms", "were not seen to expire: 20 were still unpaid", exitInconclusive}} {
		t.Run(deadline, func(t *testing.T) {
			t.Parallel()
			u := userWithRedis(t)
			serve := u.start("serve", "--stock", "20", "--users", "20", "--pay-within", deadline, "--set", "orders.sweep_every=100ms")
			u.eventually(serve.stderr.String, func() bool { return strings.HasSuffix(serve.stdout.String(), "target.yaml\n") })
			words := strings.Fields(serve.stdout.String())
			target := words[len(words)-1]
			text, err := os.ReadFile(target)
			u.must(err)
			u.must(os.WriteFile(target, regexp.MustCompile(`per_user: 1.*`).ReplaceAll(text, []byte("per_user: 1, pay_within: "+c.stated+"}")), 0o600))
			u.write("few.yaml", "crowd: {users: 20}\nload: [{burst: 20}]\nclient: {connections: 4}\nsettle: {timeout: 5s}\n")
			u.start("run", "few.yaml", "--target", target).wait(c.exit).prints(c.says)
			u.start("report", "--recheck").wait(c.exit)
			u.must(serve.command.Process.Signal(os.Interrupt))
			serve.wait(exitPass)
		})
	}
}

func TestLinksAndRegistrationKeepToTheWindow(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.rehearse("early-bird")
	if u.wantInvariant("sale-window", "held"); u.told("link", "closed") == 0 || u.told("link", "ok") == 0 {
		t.Errorf("%+v", u.report().Routes)
	}
	u.rehearse("early-bird", "guards.links=false")
	if u.wantInvariant("sale-window", "held"); strings.Contains(u.read("runs/latest/report.json"), "may be untested") {
		t.Errorf("an end of the window was not tried: %+v", u.report().Invariants)
	}
	u.write("club.yaml", "sale: {stock: 20, opens: 1s}\ncrowd: {users: 100}\nload: [{qps: 50, for: 2s}]\n"+
		"server: {guards: {registration: 1s}}\nthresholds: {min_rate: 0%}\n")
	u.run(exitPass, "run", "club.yaml").complains("log in").prints("20 won, 20 stored")
}

func TestAJourneyIsTimedByRoute(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.rehearse("mixed-traffic").prints("Routes", "page", "stock", "item", "orders", "buy", "poll", "pay link", "pay", "cancel")
	u.wantInvariant("payment-final", "held")
}

func TestASlowWriterMakesTheServerTooBusy(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.rehearse("backlog").prints("buys answered (too_busy)")
	if backlog := u.metric("seckill_unstored_units"); backlog == 0 || backlog > 1000 || u.report().Outcomes["throttled"] == 0 {
		t.Errorf("the backlog peaked at %v, with %v", backlog, u.report().Outcomes)
	}
}

func TestSettingsThatCannotBe(t *testing.T) {
	u := newUser(t)
	u.write("server.yaml", "guards:\n  per_buyer: {algorithm: tokn-bucket}\n  trusted_proxies: [10.0.0.0/40]\n")
	u.write("views.yaml", "crowd: {views: [itme]}\n")
	for command, want := range map[string]string{
		"run --set guards.enabld=false":                                   `--set guards.enabld: guards: unknown key "enabld"; the nearest is "enabled"`,
		"run --set guards.enabled":                                        "is not KEY=VALUE",
		"run --set items.lasts=5":                                         `--set items.lasts: "5" is not a time`,
		"run --set overload.redis_pool.size=0":                            "--set overload.redis_pool.size: 0 is out of range",
		"run --set overload.waiting_room.size=5 --strategy lua-mq":        "has no waiting room; use reference",
		"run unpaid-orders --strategy redis-get-decr":                     "takes no payments",
		"run unpaid-orders --set orders.payment_url=http://127.0.0.1/pay": "never at a provider",
		"run views.yaml":                                                  `"item"`,
		"serve --config server.yaml":                                      "server.yaml:3: guards.trusted_proxies[0]",
		"serve --config none.yaml":                                        "none.yaml",
		"serve --pay-within -1s":                                          "is negative",
	} {
		u.run(exitBadInput, strings.Fields(command)...).complains(want)
	}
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
