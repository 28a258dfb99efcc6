package e2e

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

func TestOwnSetupAndTeardownAreToldOfTheRun(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{})
	const tell = "echo $SECKILL_STOCK $SECKILL_USERS $SECKILL_RUN_ID >> told"
	k.target(yamlKeys{"setup": "sleep 120 & echo $! > pid; " + tell, "teardown": tell})
	k.file = "elsewhere/target.yaml"
	k.write(k.file, k.read("target.yaml"))
	k.rehearse(exitPass)

	pid, err := strconv.ParseInt(strings.TrimSpace(k.read("elsewhere/pid")), 10, 32)
	k.must(err)
	background, err := process.NewProcess(int32(pid))
	k.must(err)
	if status, err := background.Status(); err != nil || slices.Contains(status, process.Zombie) {
		t.Fatalf("what setup left in the background was ended: %v %v", status, err)
	}
	k.must(background.Kill())
	if told, want := k.read("elsewhere/told"), strings.Repeat("20 40 "+k.report().Run.ID+"\n", 2); told != want {
		t.Errorf("the commands were told %q, want %q", told, want)
	}
}

func TestOwnFailingSetupStopsTheRun(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{})
	k.target(yamlKeys{"setup": "echo no such sale; exit 7", "teardown": "echo ran > torn-down"})
	k.rehearse(exitCannotRun).complains("setup", "exit status 7", "no such sale")
	if k.read("torn-down") != "ran\n" || k.read("runs/latest/logs/setup.log") != "no such sale\n" {
		t.Error("teardown did not run, or the output of setup was not kept")
	}
	k.target(yamlKeys{"setup": "sleep 600", "command_timeout": "200ms"})
	k.rehearse(exitCannotRun).complains("setup", "command_timeout")
	k.wantNoLoad()
}

func TestOwnWrongStockStopsTheRun(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 19}).target(yamlKeys{"sale": "{stock: 20}"})
	k.rehearse(exitCannotRun).complains("fresh", "cache", "19", "sale.stock", "20")
	k.wantNoLoad()
}

func TestOwnHostBeyondLoopbackIsRefused(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{})
	// The name can never resolve. Should the refusal be lost, the failing setup still ends the run before any request.
	k.target(yamlKeys{"url": "http://shop.invalid", "setup": "touch set-up; exit 1"})
	k.rehearse(exitBadInput).complains("loopback", "--allow-host shop.invalid")
	for _, name := range []string{"set-up", "runs"} {
		if _, err := os.Stat(k.path(name)); err == nil {
			t.Errorf("a refused run made %s", name)
		}
	}
}

// newChaosShopkeeper has the one-time-link example, a load that never sells out, and a fake docker
// program that controls the shop.
func newChaosShopkeeper(t *testing.T) *shopkeeper {
	k := newLinkShopkeeper(t, shop.Options{})
	const docker = "#!/bin/sh\nif [ $1 = inspect ]; then %s; else %s; fi\n"
	k.write("bin/docker", fmt.Sprintf(docker, shopCall("GET", "queue"), shopCall("POST", "writer/$1")))
	k.env = append(k.env, "PATH="+k.path("bin")+":"+os.Getenv("PATH"))
	return k.scenario(yamlKeys{"crowd": "{users: 200}", "load": "[{qps: 40, for: 2500ms}]"})
}

func shopCall(method, route string) string {
	return fmt.Sprintf(`curl -sSf -X %s --oauth2-bearer "$SHOP_ADMIN_TOKEN" "$SHOP_URL/admin/%s"`, method, route)
}

func (k *shopkeeper) chaosArgs(fault string) []string {
	return []string{"chaos", "sale.yaml", "--target", k.file, "--stock", "105", "--fault", fault}
}

func TestOwnFaultIsInjectedConfirmedAndHealed(t *testing.T) {
	t.Parallel()
	k := newChaosShopkeeper(t)
	k.run(exitBadInput, "chaos", "--target", k.file).complains("no fault", "--fault writer-pause@")
	k.run(exitBadInput, k.chaosArgs("queue-kill@1s")...).complains(`"queue-kill"`, "writer-pause")
	k.wantNoLoad()

	k.run(exitPass, k.chaosArgs("writer-pause@1500ms+500ms")...).showsProgress("inject", "heal").
		result().wantOrders(105, 105, 0).wantLanded("writer-pause")
	if k.shop.WriterPaused() {
		t.Error("the fault was not healed")
	}
}

func TestOwnFaultThatIsNotConfirmedIsInconclusive(t *testing.T) {
	t.Parallel()
	k := newChaosShopkeeper(t)
	k.write("bin/docker", "#!/bin/sh\necho false\n")
	k.run(exitInconclusive, k.chaosArgs("writer-pause@1500ms+500ms")...).
		result().wantNotLanded("faults.writer-pause.confirm", "exit status 1")
}

func TestOwnFaultIsHealedOnCtrlC(t *testing.T) {
	t.Parallel()
	k := newChaosShopkeeper(t)
	run := k.start(k.chaosArgs("writer-pause@500ms+10m")...)
	k.eventually(func() string { return "the fault:\n" + run.stderr.String() }, k.shop.WriterPaused)
	k.must(run.command.Process.Signal(syscall.SIGINT))
	run.wait(exitInconclusive).result().wantReason("interrupted")
	if k.shop.WriterPaused() {
		t.Error("the fault was not healed")
	}
}

func TestOwnTargetThatNeverReturnsIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl", "curl")
	k := newShopkeeper(t, shop.Options{Stock: 105, StoreEvery: time.Hour})
	k.target(yamlKeys{
		"audit":  "{" + shopOrders + "}",
		"faults": "{crash: {inject: '" + shopCall("POST", "crash") + "', heal: 'true'}}",
	})
	k.scenario(yamlKeys{
		"crowd": "{users: 100}", "load": "[{qps: 40, for: 1500ms}]", "settle": "{quiet: 500ms, timeout: 1s}",
	})
	r := k.run(exitFail, k.chaosArgs("crash@1s+100ms")...).result().wantLostWin().wantReason("connection refused")
	r.want(mentions(r.Run.TargetDown, "connection refused"), "a target that is down", r.Run)
	r.want(r.Orders.Stored == 0, "no stored order", r.Orders)
}

func TestOwnStuckBacklogIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 100, StoreEvery: time.Hour})
	k.scenario(yamlKeys{"settle": "{quiet: 1s, timeout: 1s}"})
	k.rehearse(exitFail).result().wantLostWin().wantOrders(60, 0, 60).wantBacklog(60).wantReason("backlog", "60")
}
