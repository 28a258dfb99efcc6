package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/scenarios"
)

// small is a quick sale. Like every scenario that these tests write, it judges no speed.
const small = `sale: {stock: 50}
crowd: {users: 400}
load: [{qps: 400, for: 1s}]
client: {connections: 16, timeout: 30s}
thresholds: {min_rate: 0%}
`

// untimed writes a built-in scenario as it is, except that it judges no speed, and returns the file's name.
func (u *user) untimed(name string) string {
	scenario, _, err := scenarios.Load(name)
	u.must(err)
	scenario.Thresholds = scenarios.Thresholds{MinRate: new(scenarios.Percent(0))}
	text, err := scenario.YAML()
	u.must(err)
	u.write(name+".yaml", string(text))
	return name + ".yaml"
}

func TestTheDefaultSale(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	run := u.run(exitPass, "run", u.untimed("flash-sale"), "--timeout", "1m").
		showsProgress("start", "load", "won 100", "stock 0", "p99", "settle")
	r := run.result().wantOrders(100, 100, 0).wantBacklog(0).wantStock("ledger", 0, 100)
	r.wantOutcome("won", 100).wantOutcome("sold_out", 99_900)
	run.printsLine("100", "won", "stored").printsLine("ledger", "0", "100").printsLine(r.Run.Repeat)
	if r.Load.Scheduled != 100_000 || r.Load.Sent != 100_000 || r.Load.Buyers != 100_000 ||
		r.Orders.Live != 100 || r.Run.Emulated {
		t.Errorf("%+v, %+v, %+v", r.Load, r.Orders, r.Run)
	}
	if again := u.run(exitPass, "report"); again.stdout.String() != run.stdout.String() {
		t.Errorf("report shows:\n%s\nbut the run showed:\n%s", &again.stdout, &run.stdout)
	}
	if asJSON := u.runJSON(exitPass, "report"); asJSON.stdout.String() != u.read("runs/latest/report.json") {
		t.Errorf("report --format json differs from the stored report:\n%s", &asJSON.stdout)
	}
}

func TestSoakSoundStrategiesPassThePlainScenarios(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"reference", "reference-segments", "lua-mq"} {
		for scenario, units := range map[string]int64{"double-click": 1000, "bulk-buy": 1003} {
			t.Run(strategy+"/"+scenario, func(t *testing.T) {
				t.Parallel()
				u := userWithRedis(t)
				u.run(exitPass, "run", u.untimed(scenario), "--strategy", strategy)
				if sold := u.report().Orders.LiveUnits; sold != units {
					t.Errorf("sold %d units, want %d", sold, units)
				}
			})
		}
	}
}

func TestTheRepeatCommandRepeatsTheRun(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("small.yaml", small)
	u.run(exitPass, "run", "small.yaml", "--stock", "7", "--servers", "3", "--qps", "max", "--duration", "300ms")
	first, resolved := u.report(), u.read("runs/latest/scenario.yaml")
	u.run(exitPass, strings.Fields(first.Run.Repeat)[1:]...)
	second := u.report()
	if u.read("runs/latest/scenario.yaml") != resolved || second.Run.ID == first.Run.ID || second.Orders.Live != 7 {
		t.Errorf("first %+v\nsecond %+v", first, second)
	}
	u.read("runs/latest/logs/server-3.log")
}

func TestLateBuyersTakeWhatTheLoadLeft(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("small.yaml", small)
	u.run(exitPass, "run", "small.yaml", "--stock", "430").result().wantOrders(430, 430, 0).wantLateBuyers(30, 30)
	if r := u.report(); r.Outcomes["won"] != 400 || r.Load.Scheduled != 400 {
		t.Errorf("the late buyers are counted with the load: %+v", r)
	}
}

func TestTheSaleOpensAndCloses(t *testing.T) {
	u := userWithRedis(t)
	u.write("window.yaml", "sale: {stock: 5000, opens: 2s, closes: 3500ms}\n"+
		"load: [{qps: 200, for: 4s}]\nthresholds: {min_rate: 0%}")
	u.run(exitPass, "run", "window.yaml", "--users", "800")
	u.wantInvariant("sale-window", "held")
	u.wantInvariant("no-undersell", "skipped")
	if r := u.report(); r.Outcomes["closed"] == 0 || r.Outcomes["won"] == 0 {
		t.Errorf("outcomes: %v", r.Outcomes)
	}
}

func TestAMissedThresholdFails(t *testing.T) {
	u := userWithRedis(t)
	u.write("slow.yaml", "sale: {stock: 8}\nload: [{burst: 8}]\nstack: {work: 3s}\nthresholds: {p99: 100ms}")
	r := u.run(exitFail, "run", "slow.yaml").result().wantReason("p99", "100 ms")
	r.wantThreshold("p99", "missed")
	r.want(r.Latency.P99 >= 3000 && r.Latency.P99 < 4000, "a p99 just over the 3 s of work", r.Latency)
}

func TestWithoutRedisItIsEmulatedAndSaysSo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = []string{"PATH=" + t.TempDir()}
	u.write("small.yaml", small)
	for _, strategy := range []string{"reference", "lua-mq"} {
		run := u.run(exitPass, "run", "small.yaml", "--strategy", strategy).complains("emulated").printsLine("emulated")
		r := run.result().wantOrders(50, 50, 0)
		r.want(r.Run.Emulated, "an emulated Redis", r.Run)
	}
}

func TestServeIsATargetLikeAnyOther(t *testing.T) {
	t.Parallel()
	operator := userWithRedis(t)
	serving := operator.start("serve", "--stock", "20", "--users", "400", "--servers", "2")
	target := serving.awaitTargetFile()

	u := newUser(t)
	u.write("small.yaml", small)
	u.run(exitPass, "run", "small.yaml", "--target", target).result().wantOrders(20, 20, 0)
	u.run(exitCannotRun, "run", "small.yaml", "--target", target).complains("fresh", "20 orders", "ledger", "0 units")

	u.must(serving.command.Process.Signal(syscall.SIGINT))
	if serving.wait(exitPass); operator.leftovers() != nil {
		t.Errorf("left behind: %v", operator.leftovers())
	}
}

// racyUser runs every process of the stack under the race detector.
func racyUser(t *testing.T) *user {
	if _, err := exec.LookPath("gcc"); err != nil {
		testenv.Missing(t, "gcc", "gcc libc6-dev")
	}
	u := userWithRedis(t)
	var err error
	u.program, err = buildWithRaceDetector()
	u.must(err)
	races := t.TempDir()
	u.env = []string{"GORACE=log_path=" + filepath.Join(races, "race")}
	t.Cleanup(func() {
		found, _ := filepath.Glob(filepath.Join(races, "race*"))
		for _, path := range found {
			text, _ := os.ReadFile(path)
			t.Errorf("%s", text)
		}
	})
	return u
}

func TestNoProcessHasADataRace(t *testing.T) {
	t.Parallel()
	u := racyUser(t)
	u.write("small.yaml", small)
	for _, strategy := range []string{"reference", "lua-mq"} {
		u.run(exitPass, "run", "small.yaml", "--strategy", strategy,
			"--servers", "2", "--clicks", "2", "--stock", "210")
	}
}
