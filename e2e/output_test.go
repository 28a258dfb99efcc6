package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
)

// startOnPipe sends stdout and stderr into one pipe, as `2>&1 | tee log` does. A full pipe is never read.
func (u *user) startOnPipe(full bool, args ...string) (_ *invocation, reader *os.File) {
	u.Helper()
	reader, writer, err := os.Pipe()
	u.must(err)
	defer writer.Close()
	u.Cleanup(func() { _ = reader.Close() })
	if full {
		u.must(writer.SetWriteDeadline(time.Now().Add(time.Second)))
		if _, err := writer.Write(make([]byte, 4<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
			u.Fatalf("the pipe did not fill: %v", err)
		}
	}
	i := &invocation{user: u, command: exec.CommandContext(u.Context(), u.program, args...)}
	i.command.Dir, i.command.Stdout, i.command.Stderr = u.dir, writer, writer
	i.command.Env = append(append(os.Environ(), "TMPDIR="+u.tmp), u.env...)
	u.must(i.command.Start())
	return i, reader
}

func newMarkingShopkeeper(t *testing.T) *shopkeeper {
	return newShopkeeper(t, shop.Options{Stock: 105}).target(yamlKeys{
		"faults": "{mark: {inject: touch injected, heal: touch healed}}", "teardown": "touch torn-down",
	})
}

func TestCtrlCHealsAndReportsWhateverBecameOfTheOutput(t *testing.T) {
	t.Parallel()
	for name, full := range map[string]bool{"closed": false, "never read": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newMarkingShopkeeper(t).scenario(yamlKeys{"crowd": "{users: 100}", "load": "[{qps: 10, for: 5m}]"})
			run, reader := k.startOnPipe(full, k.chaosArgs("mark@500ms+10m")...)
			k.awaitFile("injected")
			if !full {
				k.must(reader.Close())
			}
			k.must(run.command.Process.Signal(syscall.SIGINT))
			for _, file := range []string{"healed", "torn-down", "runs/latest/report.json"} {
				k.awaitFile(file)
			}
			run.wait(exitInconclusive)
		})
	}
}

func TestARunWhoseReaderLeftExitsWithItsVerdict(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Flaw: shop.PublishLost})
	run, reader := k.startOnPipe(false, "run", "sale.yaml", "--target", k.file)
	k.must(reader.Close())
	run.wait(exitFail)
	k.wantInvariant("no-lost-order", "violated")
}

func TestCommandsStillDieOfSIGPIPE(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{"setup": `"sh -c 'kill -PIPE $$'; echo $? > status"`})
	k.rehearse(exitPass)
	if status := k.read("status"); status != "141\n" {
		t.Errorf("a command that got SIGPIPE ended with %q, want 141", status)
	}
}

func TestAScenarioThatLeavesTheRateToTheDefaultIsWarnedOf(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{"setup": "exit 1"}) // so the warning came before any load
	rate := []string{"10,000", "10s"}
	for _, text := range []string{"", "# to do\n", "{}"} {
		k.write("sale.yaml", text)
		run := k.rehearse(exitCannotRun).complains("sale.yaml", "nothing", "default")
		run.complains(rate...).complains("setup", "exit status 1")
	}
	k.write("sale.yaml", "crowd: {users: 5}")
	k.rehearse(exitCannotRun).complains("sale.yaml", "load").complains(rate...)
	byFlag, byFile := k.rehearse(exitCannotRun, "--qps", "5"), k.scenario(nil).rehearse(exitCannotRun)
	for _, run := range []*invocation{byFlag, byFile} {
		if said := run.stderr.String(); strings.Contains(said, "default") {
			t.Errorf("a chosen rate was warned of:\n%s", said)
		}
	}
	k.wantNoLoad()
}

func TestChaosWithoutAScenarioIsNamedAfterItsFault(t *testing.T) {
	t.Parallel()
	k := newMarkingShopkeeper(t)
	run := k.start("chaos", "--target", k.file, "--users", "40", "--qps", "20", "--duration", "2s",
		"--connections", "8", "--fault", "mark@500ms+100ms", "--fault", "mark@1s+100ms")
	_ = run.command.Wait() // the verdict is not the point
	run.printsLine("mark", "target.yaml")
	folder, err := os.Readlink(k.path("runs/latest"))
	if name := k.report().Run.Scenario; err != nil || name != "mark" || !strings.HasSuffix(folder, "-mark") {
		t.Errorf("the run is called %q, in %s: %v", name, folder, err)
	}
}
