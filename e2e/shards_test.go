package e2e

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

func TestShardsSetUpOnceStrikeOnceAndMergeIntoAnOrdinaryRun(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl", "curl")
	const people, bots, late, scheduled = 90, 6, 20, 7 + 15 + 90
	note := func(what string) string { return "echo " + what + " $SECKILL_RUN_ID >> commands" }
	// Until setup has run, the stock is wrong and the users file is stale. The user ids come from the logins.
	k := newShopkeeper(t, shop.Options{Stock: 1}).target(yamlKeys{
		"sale":     "{stock: 100}",
		"users":    "{file: accounts.csv, columns: [account]}",
		"setup":    "'" + shopCall("POST", "sales/7/reset?stock=$SECKILL_STOCK") + " && seq 500 700 > accounts.csv && " + note("setup") + "'",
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
	awaitShards(k.startShards(startIn(lead+4*time.Second), "chaos", "sale.yaml", "--target", k.file, "--fault", "hiccup@1200ms+200ms", "--lead", lead.String()))
	before := k.shardFiles()

	k.mergeAll(exitPass).prints("PASS", "100 won, 100 stored, 0 missing", "hiccup at", ": landed", "from 3 of 3 shards; clocks within", "late buyers: 4 requests, 4 won")
	k.wantSumOfShards(scheduled)
	k.wantInvariant("no-undersell", "held")
	if got, want := k.read("commands"), strings.ReplaceAll("setup ID\ninject ID\nheal ID\nteardown ID\n", "ID", k.report().Run.ID); got != want {
		t.Errorf("the commands that ran:\n%swant:\n%s", got, want)
	}
	if logins := k.shop.Count("logins"); logins != people+bots+late {
		t.Errorf("%d logins, want one for each of %d buyers", logins, people+bots+late)
	}
	k.run(exitPass, "report", "--recheck").prints("PASS", "from 3 of 3 shards")
	k.run(exitPass, "report", "--user", "502").prints("buy 1", "won", "user 502")
	k.run(exitPass, "audit", "--target", k.file).prints("PASS")

	k.run(exitInconclusive, "report", "shard-1").prints("SHARD", "shard 1/3", "report --merge")
	k.run(exitBadInput, "audit", "shard-1", "--target", k.file).complains("only shard 1/3", "report --merge")
	k.merge(exitBadInput, "runs/latest").complains("merged already")
	k.mergeAll(exitInconclusive).prints("the late buyers have orders already")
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
	k := newShopkeeper(t, shop.Options{Stock: 45}).target(yamlKeys{"teardown": "touch torn-down"}).scenario(yamlKeys{"thresholds": "{min_rate: 90%}"})
	awaitShards(k.startShards(startIn(timeToGetReady)))

	k.merge(exitInconclusive, "shard-2", "shard-1").prints("shard 0 of 3 is missing", "min_rate cannot be judged", "26 won, 40 stored").complains("Teardown was not run")
	k.wantInvariant("no-phantom-order", "unknown")
	if _, err := os.Stat(k.path("torn-down")); err == nil || k.shop.Count("buys") != 40 {
		t.Error("a merge that lacked a shard ran teardown or sent late buyers, which spoils the next")
	}

	k.merge(exitBadInput, "shard-0", "shard-1", "./shard-1/").complains("this is shard 1/3, and so is shard-1")
	k.merge(exitBadInput, "shard-0", ".").complains("not a shard's folder")
	k.merge(exitBadInput, "shard-0", "nowhere").complains("no such run folder")
	k.mergeAll(exitBadInput, "--out", "shard-1/merged").complains("in a shard's folder")
	k.mergeAll(exitBadInput, "-o", "shard-1/page.html").complains("in a shard's folder")
	k.target(yamlKeys{"audit": "{" + shopStock + "}"}).mergeAll(exitBadInput).complains("it lacks audit.orders")
	k.target(yamlKeys{"users": "{from: 7}"}).mergeAll(exitBadInput).complains("its users are not those that the shards had")
	k.must(os.Remove(k.path(k.file)))
	k.mergeAll(exitBadInput).complains("target.yaml, which is not here", "--target")
}

func TestShardsWithSkewedClocksAreInconclusive(t *testing.T) {
	t.Parallel()
	k := runWithClocks(t, "0s", "0s", "-700ms")
	k.mergeAll(exitInconclusive).prints("and 2 are between", "the tolerance is 250ms; synchronise them")
	k.wantViolated()
	if skewed := k.report().Merge.Shards[2]; *skewed.AheadLeast > 700 || *skewed.AheadMost < 700 {
		t.Errorf("a clock that is 700 ms ahead was placed from %v to %v", *skewed.AheadLeast, *skewed.AheadMost)
	}
}

func TestShardsWhoseClocksCannotBeMeasuredNeedTrust(t *testing.T) {
	t.Parallel()
	k := runWithClocks(t, "none", "none", "none")
	k.mergeAll(exitInconclusive).prints("the clock of shard 0 was not measured", "no Date header", "--trust-clocks", "clocks not measured")
	k.mergeAll(exitPass, "--trust-clocks").prints("PASS", "clocks taken on trust")
}

func TestShardsThatStartLateAreInconclusive(t *testing.T) {
	t.Parallel()
	k, start := newShopkeeper(t, shop.Options{}), startIn(timeToGetReady)
	shards := k.startShards(start)
	time.Sleep(time.Until(start.Add(-1500 * time.Millisecond))) // it is ready by then, or has given up
	k.must(shards[1].command.Process.Signal(syscall.SIGSTOP))
	time.Sleep(time.Until(start.Add(time.Second)))
	k.must(shards[1].command.Process.Signal(syscall.SIGCONT))
	awaitShards(shards)
	k.mergeAll(exitInconclusive).prints("shard 1 started", "late, and the tolerance is 500ms")
	k.wantViolated()
	k.wantSumOfShards(40)
}

func TestShardsThatCannotDoTheirPartSaySo(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{})
	args := []string{"run", "sale.yaml", "--target", k.file}
	waiting := k.startShard(1, startIn(time.Minute), args...).awaitProgress("for the start at")
	k.must(waiting.command.Process.Signal(os.Interrupt))
	waiting.wait(exitInconclusive).prints("shard 1/3 did not do all of its part", "interrupted")
	k.merge(exitBadInput, "shard-1").complains("none of these shards started")

	k.target(yamlKeys{"setup": "sleep 600", "teardown": "touch torn-down"})
	k.startShard(0, startIn(timeToGetReady), append(args, "--lead", "3s")...).wait(exitCannotRun).complains("setup failed: it was not over 3s before the start")
	k.merge(exitBadInput, "shard-0", "shard-1").complains("a shard of another run than shard-0: it started at")
	if _, err := os.Stat(k.path("torn-down")); err == nil {
		t.Error("a shard ran teardown, while others may be selling")
	}
	k.wantNoLoad()
}

func TestShardsLoadTheBundledServer(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	server := u.start("serve", "--users", "300", "--stock", "120")
	rehearseWith := regexp.MustCompile(`--target (\S+)\n`)
	u.eventually(server.stderr.String, func() bool { return rehearseWith.MatchString(server.stdout.String()) })
	u.write("sale.yaml", shopScenario.with(yamlKeys{"crowd": "{users: 300, clicks: 2, cancels: 30%}", "load": "[{qps: 600, for: 1s}]"}).String())
	awaitShards(u.startShards(startIn(timeToGetReady), "run", "sale.yaml", "--target", rehearseWith.FindStringSubmatch(server.stdout.String())[1]))
	u.start(append([]string{"report", "--merge"}, threeShards...)...).wait(exitPass).prints("PASS", "clocks within")
	u.wantSumOfShards(600)
	u.must(server.command.Process.Signal(os.Interrupt))
	server.wait(exitPass)
}

func TestStartAtAloneDelaysAWholeRun(t *testing.T) {
	t.Parallel()
	k, start := newShopkeeper(t, shop.Options{}), startIn(4*time.Second)
	k.rehearse(exitPass, "--start-at", start.Format(time.RFC3339Nano)).prints("PASS")
	if started := k.report().Run.Started; started.Before(start.Add(-10 * time.Millisecond)) {
		t.Errorf("the load started at %s, before %s", started, start)
	}
	k.merge(exitBadInput, "runs/latest").complains("this run is not a shard")
}

func TestShardFlagsAreRefusedWithTheFix(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{"setup": "exit 1"})
	in := func(wait time.Duration) string { return " --start-at " + startIn(wait).Format(time.RFC3339Nano) }
	const run = "run sale.yaml --target target.yaml"
	for _, refusal := range [][2]string{
		{"run --shard 0/3" + in(time.Minute), "add --target FILE (`seckillctl serve` writes one"},
		{"chaos --shard 0/3 --target target.yaml", "shards need a common start"},
		{run + " --shard 4/3" + in(time.Minute), "number them from 0 to 2"},
		{run + " --shard 0/257" + in(time.Minute), "use 1 to 256"},
		{run + " --shard=" + in(time.Minute), "is not I/N"},
		{run + " --shard 0/200" + in(time.Minute), "too few for 200 shards"},
		{run + " --shard 3/3" + in(9*time.Second), "leaves no time for setup"},
		{run + " --shard 1/3 --lead 1s" + in(time.Minute), "1s is out of range"},
		{run + " --lead 5s", "add --shard"},
		{run + " --start-at noon", "not a time in RFC 3339"},
		{run + in(-time.Minute), "ago by this machine's clock"},
		{run + in(8*time.Hour), "check its date and zone"},
		{"report --merge", "name the folder of each shard"},
		{"report a b", "add --merge"},
		{"report --trust-clocks", "add --merge"},
		{"report --merge a --recheck", "[merge recheck]"},
	} {
		k.run(exitBadInput, strings.Fields(refusal[0])...).complains(refusal[1])
	}
	if _, err := os.Stat(k.path("runs")); err == nil {
		t.Error("a refused command made a run folder")
	}
}

func TestALateMergeDoesNotTakeAnEarlyCancellationForAnExpiry(t *testing.T) {
	t.Parallel()
	const payWithin = 9 * time.Second // more than --settle, so that no shard waits for it
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{
		"sale":  "{stock: 20, pay_within: " + payWithin.String() + "}",
		"audit": `{orders: {db: "${SHOP_DB}", sql: "SELECT id AS order_id, user_id, 'cancelled' AS state FROM orders"}}`,
	}).scenario(yamlKeys{"settle": "{quiet: 1s, timeout: 8s}"})
	start := startIn(timeToGetReady)
	awaitShards(k.startShards(start))
	time.Sleep(time.Until(start.Add(payWithin + 2*time.Second)))
	k.mergeAll(exitFail)
	k.wantInvariant("no-lost-order", "violated")
}
