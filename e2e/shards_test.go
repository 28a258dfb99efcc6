package e2e

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

func TestShardsSetUpOnceInjectOnceAndMergeIntoAnOrdinaryRun(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl", "curl")
	const people, bots, late, scheduled = 90, 6, 20, 7 + 15 + 90
	note := func(what string) string { return "echo " + what + " $SECKILL_RUN_ID >> commands" }
	// Until setup has run, the stock is wrong and the users file is stale. The user ids come from the logins.
	k := newShopkeeper(t, shop.Options{Stock: 1}).target(yamlKeys{
		"sale":  "{stock: 100}",
		"users": "{file: accounts.csv, columns: [account]}",
		"setup": "'" + shopCall("POST", "sales/7/reset?stock=$SECKILL_STOCK") +
			" && seq 500 700 > accounts.csv && " + note("setup") + "'",
		"teardown": note("teardown"),
		"faults":   "{hiccup: {inject: " + note("inject") + ", confirm: 'true', heal: " + note("heal") + "}}",
		"login": `{request: {path: /api/login, json: {account: "{{account}}", password: "${SHOP_PASSWORD}"}}, ` +
			`capture: {token: {json: data.token}, user: {json: data.user}}}`,
	}).scenario(yamlKeys{
		"crowd": "{users: 96, bots: {clients: 2, accounts: 3, qps: 5}}",
		"load":  "[{burst: 7}, {qps: 0, to: 30, for: 1s}, {qps: 45, for: 2s}]",
	})
	k.write("accounts.csv", "1\n2\n3\n4\n5\n6\n")
	const lead = 5 * time.Second
	awaitShards(k.startShards(startIn(lead+4*time.Second),
		"chaos", "sale.yaml", "--target", k.file, "--fault", "hiccup@1200ms+200ms", "--lead", lead.String()))
	before := k.shardFiles()

	k.mergeAll(exitPass).result().wantOrders(100, 100, 0).wantLanded("hiccup").wantWholeMerge().wantLateBuyers(4, 4)
	k.wantSumOfShards(scheduled)
	k.wantInvariant("no-undersell", "held")
	want := strings.ReplaceAll("setup ID\ninject ID\nheal ID\nteardown ID\n", "ID", k.report().Run.ID)
	if got := k.read("commands"); got != want {
		t.Errorf("the commands that ran:\n%swant:\n%s", got, want)
	}
	if logins := k.shop.Count("logins"); logins != people+bots+late {
		t.Errorf("%d logins, want one for each of %d buyers", logins, people+bots+late)
	}
	k.runJSON(exitPass, "report", "--recheck").result().wantWholeMerge()
	if buyer := k.buyer(exitPass, "runs/latest", "502"); !buyer.wonOne() || fmt.Sprint(buyer.Orders) != "[{502}]" {
		t.Errorf("want the win and the order of user 502, got %+v", buyer)
	}
	k.runJSON(exitPass, "audit", "--target", k.file).result().wantOrders(100, 100, 0)

	k.run(exitInconclusive, "report", "shard-1").prints("SHARD", "1/3", "report --merge")
	k.run(exitBadInput, "audit", "shard-1", "--target", k.file).complains("1/3", "report --merge")
	k.merge(exitBadInput, "runs/latest").complains("runs/latest", "merged")
	k.mergeAll(exitInconclusive).result().wantReason("late buyers", "merge")
	if !maps.Equal(before, k.shardFiles()) {
		t.Error("a shard's folder was changed")
	}
	for path, content := range before {
		for _, secret := range k.shop.Secrets() {
			if strings.Contains(content, secret) {
				t.Fatalf("%s holds a secret", path)
			}
		}
	}
}

func TestShardsThatAreMissingAccuseNobody(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 45}).target(yamlKeys{"teardown": "touch torn-down"})
	k.scenario(yamlKeys{"thresholds": "{min_rate: 90%}"})
	awaitShards(k.startShards(startIn(timeToGetReady)))

	r := k.merge(exitInconclusive, "shard-2", "shard-1").complains("Teardown").result()
	r.wantShards("missing", "whole", "whole").wantReason("shard 0", "missing").wantOrders(26, 40, 0)
	r.wantThreshold("min_rate", "unknown")
	k.wantInvariant("no-phantom-order", "unknown")
	if _, err := os.Stat(k.path("torn-down")); err == nil || k.shop.Count("buys") != 40 {
		t.Error("a merge that lacked a shard ran teardown or sent late buyers, which spoils the next")
	}

	k.merge(exitBadInput, "shard-0", "shard-1", "./shard-1/").complains("./shard-1/", "1/3")
	k.merge(exitBadInput, "shard-0", ".").complains(".:", "shard's folder")
	k.merge(exitBadInput, "shard-0", "nowhere").complains("nowhere", "no such")
	k.mergeAll(exitBadInput, "--out", "shard-1/merged").complains("shard-1/merged", "shard's folder")
	k.mergeAll(exitBadInput, "-o", "shard-1/page.html").complains("shard-1/page.html", "shard's folder")
	k.target(yamlKeys{"audit": "{" + shopStock + "}"}).mergeAll(exitBadInput).complains("target.yaml", "audit.orders")
	k.target(yamlKeys{"users": "{from: 7}"}).mergeAll(exitBadInput).complains("target.yaml", "users")
	k.must(os.Remove(k.path(k.file)))
	k.mergeAll(exitBadInput).complains("target.yaml", "--target")
}

func TestShardsWithSkewedClocksAreInconclusive(t *testing.T) {
	t.Parallel()
	k := runWithClocks(t, "0s", "0s", "-700ms")
	k.mergeAll(exitInconclusive).result().wantReason("clocks", "2", "250ms")
	k.wantViolated()
	if skewed := k.report().Merge.Shards[2]; *skewed.AheadLeast > 700 || *skewed.AheadMost < 700 {
		t.Errorf("a clock that is 700 ms ahead was placed from %v to %v", *skewed.AheadLeast, *skewed.AheadMost)
	}
}

func TestShardsWhoseClocksCannotBeMeasuredNeedTrust(t *testing.T) {
	t.Parallel()
	k := runWithClocks(t, "none", "none", "none")
	r := k.mergeAll(exitInconclusive).result().wantReason("shard 0", "Date", "--trust-clocks")
	r.want(r.Merge.ClockSkew == nil && !r.Merge.ClocksTrusted, "clocks that were not measured", r.Merge)
	r = k.mergeAll(exitPass, "--trust-clocks").result()
	r.want(r.Merge.ClocksTrusted, "trusted clocks", r.Merge)
}

func TestShardsThatStartLateAreInconclusive(t *testing.T) {
	t.Parallel()
	k, start := newShopkeeper(t, shop.Options{}), startIn(timeToGetReady)
	shards := k.startShards(start)
	shards[1].awaitStartOf(start)
	k.must(shards[1].command.Process.Signal(syscall.SIGSTOP))
	awaitClock(start.Add(time.Second))
	k.must(shards[1].command.Process.Signal(syscall.SIGCONT))
	awaitShards(shards)
	r := k.mergeAll(exitInconclusive).result().wantReason("shard 1", "late", "500ms")
	r.want(r.Merge.Shards[1].StartedLate > 500, "shard 1 to start late", r.Merge)
	k.wantViolated()
	k.wantSumOfShards(40)
}

func TestShardsThatCannotDoTheirPartSaySo(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{})
	args := []string{"run", "sale.yaml", "--target", k.file}
	start := startIn(time.Minute)
	waiting := k.startShard(1, start, args...).awaitStartOf(start)
	k.must(waiting.command.Process.Signal(os.Interrupt))
	waiting.wait(exitInconclusive).prints("SHARD", "1/3")
	r := k.reportIn("shard-1").wantReason("interrupted")
	r.want(r.Shard.Index == 1 && !r.Shard.Done, "shard 1 not to be done", r.Shard)
	k.merge(exitBadInput, "shard-1").complains("shards", "started")

	k.target(yamlKeys{"setup": "sleep 600", "teardown": "touch torn-down"})
	k.startShard(0, startIn(timeToGetReady), append(args, "--lead", "3s")...).
		wait(exitCannotRun).complains("setup", "3s", "start")
	k.merge(exitBadInput, "shard-0", "shard-1").complains("shard-1", "shard-0", "another run", "started")
	if _, err := os.Stat(k.path("torn-down")); err == nil {
		t.Error("a shard ran teardown, while others may be selling")
	}
	k.wantNoLoad()
}

func TestShardsLoadTheBundledServer(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	server := u.start("serve", "--users", "300", "--stock", "120")
	target := server.awaitTargetFile()
	u.write("sale.yaml", shopScenario.with(yamlKeys{
		"crowd": "{users: 300, clicks: 2, cancels: 30%}", "load": "[{qps: 600, for: 1s}]",
	}).String())
	awaitShards(u.startShards(startIn(timeToGetReady), "run", "sale.yaml", "--target", target))
	u.start(append([]string{"report", "--merge"}, threeShards...)...).wait(exitPass).result().wantWholeMerge()
	u.wantSumOfShards(600)
	u.must(server.command.Process.Signal(os.Interrupt))
	server.wait(exitPass)
}

func TestStartAtAloneDelaysAWholeRun(t *testing.T) {
	t.Parallel()
	k, start := newShopkeeper(t, shop.Options{}), startIn(4*time.Second)
	k.rehearse(exitPass, "--start-at", start.Format(time.RFC3339Nano)).result()
	if started := k.report().Run.Started; started.Before(start.Add(-10 * time.Millisecond)) {
		t.Errorf("the load started at %s, before %s", started, start)
	}
	k.merge(exitBadInput, "runs/latest").complains("runs/latest", "not a shard")
}

func TestShardFlagsAreRefusedWithTheFix(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{"setup": "exit 1"})
	in := func(wait time.Duration) string { return " --start-at " + startIn(wait).Format(time.RFC3339Nano) }
	const run = "run sale.yaml --target target.yaml"
	// The nearest start comes first, before it has passed.
	for _, refusal := range [][]string{
		{run + " --shard 3/3" + in(9*time.Second), "--start-at", "setup"},
		{"run --shard 0/3" + in(time.Minute), "--target FILE", "seckillctl serve"},
		{"chaos --shard 0/3 --target target.yaml", "--start-at"},
		{run + " --shard 4/3" + in(time.Minute), "--shard", "0", "2"},
		{run + " --shard 0/257" + in(time.Minute), "--shard", "1", "256"},
		{run + " --shard=" + in(time.Minute), "--shard", "I/N"},
		{run + " --shard 0/200" + in(time.Minute), "too few", "200 shards"},
		{run + " --shard 1/3 --lead 1s" + in(time.Minute), "--lead", "1s", "range"},
		{run + " --lead 5s", "--lead", "--shard"},
		{run + " --start-at noon", "--start-at", "RFC 3339"},
		{run + in(-time.Minute), "--start-at", "ago", "clock"},
		{run + in(8*time.Hour), "--start-at", "date", "zone"},
		{"report --merge", "folder", "shard"},
		{"report a b", "--merge"},
		{"report --trust-clocks", "--trust-clocks", "--merge"},
		{"report --merge a --recheck", "merge", "recheck"},
	} {
		k.run(exitBadInput, strings.Fields(refusal[0])...).complains(refusal[1:]...)
	}
	if _, err := os.Stat(k.path("runs")); err == nil {
		t.Error("a refused command made a run folder")
	}
}

func TestALateMergeDoesNotTakeAnEarlyCancellationForAnExpiry(t *testing.T) {
	t.Parallel()
	const payWithin = 9 * time.Second // more than --settle, so that no shard waits for it
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{
		"sale": "{stock: 20, pay_within: " + payWithin.String() + "}",
		"audit": `{orders: {db: "${SHOP_DB}", ` +
			`sql: "SELECT id AS order_id, user_id, 'cancelled' AS state FROM orders"}}`,
	}).scenario(yamlKeys{"settle": "{quiet: 1s, timeout: 8s}"})
	start := startIn(timeToGetReady)
	awaitShards(k.startShards(start))
	awaitClock(start.Add(payWithin + 2*time.Second)) // every order is now past its payment deadline
	k.mergeAll(exitFail)
	k.wantInvariant("no-lost-order", "violated")
}
