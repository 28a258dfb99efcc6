package target

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/platform/testenv"
)

func loadWith(t *testing.T, keys string) *Target {
	t.Helper()
	target, err := loadSample(t, sampleHead+sampleBuy("{path: /}")+keys, "")
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func backlogFrom(t *testing.T, script string) *Target {
	t.Helper()
	return loadWith(t, fmt.Sprintf("audit: {backlog: {run: %q}}", script))
}

func TestACommandsOutputCannotDriveTheTerminal(t *testing.T) {
	t.Setenv("SHOP_PASSWORD", "hunter2-hunter2")
	const script = `printf '\033[2J\033]0;title\007\033[1;31m库存\033[0m\r\b\302\233 hunter2\033[m-hunter2\033c'`
	target := loadWith(t, fmt.Sprintf("setup: %q\naudit: {orders: {run: %q}}", script+"; exit 1", script))
	if got := target.SetUp(t.Context()).Error(); got != "setup failed: exit status 1: 库存 ***" {
		t.Errorf("got %q", got)
	}
	if got := target.Probes.ListOrders(t.Context()).Error; !strings.Contains(got, "and has 库存 ***;") {
		t.Errorf("got %q", got)
	}
}

func TestAProbeThatPrintsTooMuchIsStoppedAtItsLimit(t *testing.T) {
	for _, script := range []string{"head -c 1048577 /dev/zero", "head -c 20000000 /dev/zero; sleep 3600"} {
		target := loadWith(t, fmt.Sprintf("command_timeout: 1h\naudit: {backlog: {run: %q}}", script))
		_, err := target.Probes.Backlog.Read(t.Context())
		wantRefusal(t, err, "audit.backlog failed: its output is larger than the limit of 1.0 MiB")
	}
}

func TestAProbesOutputIsReadWhole(t *testing.T) {
	const script = "head -c 3000000 /dev/zero >&2; echo order_id,user_id; seq 200000 | sed s/$/,1/"
	orders := loadWith(t, fmt.Sprintf("audit: {orders: {run: %q}}", script)).Probes.ListOrders(t.Context())
	if len(orders.Rows) != 200_000 {
		t.Errorf("got %d orders, %s", len(orders.Rows), orders.Error)
	}
}

func TestWhatAProbeLeavesInTheBackgroundIsNeitherAwaitedNorBroken(t *testing.T) {
	target := backlogFrom(t, "mkfifo go; (read line < go; echo late && echo late >&2 && touch lived) & echo 3")
	if value, err := target.Probes.Backlog.Read(t.Context()); value != 3 || err != nil {
		t.Fatalf("got %d, %v", value, err)
	}
	dir := filepath.Dir(target.Path)
	if err := os.WriteFile(filepath.Join(dir, "go"), []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the process to go on", func() bool {
		_, err := os.Stat(filepath.Join(dir, "lived"))
		return err == nil
	})
}

func TestTheFileForACommandsLogIsCutBack(t *testing.T) {
	output, err := newFileOutput(4)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"0123456789", "more"} {
		fmt.Fprint(output.file, text)
		testenv.Eventually(t, "the cut", func() bool {
			info, err := output.file.Stat()
			return err == nil && info.Size() == 4
		})
	}
	if got := string(output.collect()); got != "0123" {
		t.Errorf("got %q", got)
	}
}

func TestEachProbeHasItsOwnInterval(t *testing.T) {
	const audit = "audit: {orders: {run: a, every: 1m}, stock: {s: {run: b}}, backlog: {run: c, every: 5s}}"
	probes := loadWith(t, audit).Probes
	if probes.Orders.Every != time.Minute || probes.Stock[0].Every != sampleEvery ||
		probes.Backlog.Every != 5*time.Second {
		t.Errorf("got %s, %s and %s", probes.Orders.Every, probes.Stock[0].Every, probes.Backlog.Every)
	}
	_, err := loadSample(t, sampleHead+"audit: {backlog: {run: c, every: 0s}}\n"+sampleBuy("{path: /}"), "")
	wantRefusal(t, err, "shop.yaml:3: audit.backlog.every", "at most every 200ms")
}
