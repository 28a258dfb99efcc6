package command_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/target"
)

func backlogFrom(t *testing.T, script string) *target.Target {
	t.Helper()
	return sample.LoadWith(t, fmt.Sprintf("audit: {backlog: {run: %q}}", script))
}

func TestACommandsOutputCannotDriveTheTerminal(t *testing.T) {
	t.Setenv("SHOP_PASSWORD", "hunter2-hunter2")
	const script = `printf '\033[2J\033]0;title\007\033[1;31m库存\033[0m\r\b\302\233 hunter2\033[m-hunter2\033c'`
	shop := sample.LoadWith(t, fmt.Sprintf("setup: %q\naudit: {orders: {run: %q}}", script+"; exit 1", script))
	if got := shop.SetUp(t.Context()).Error(); got != "setup failed: exit status 1: 库存 ***" {
		t.Errorf("got %q", got)
	}
	if got := shop.Probes.ListOrders(t.Context()).Error; !strings.Contains(got, "and has 库存 ***;") {
		t.Errorf("got %q", got)
	}
}

func TestAProbeThatPrintsTooMuchIsStoppedAtItsLimit(t *testing.T) {
	for _, script := range []string{"head -c 1048577 /dev/zero", "head -c 20000000 /dev/zero; sleep 3600"} {
		shop := sample.LoadWith(t, fmt.Sprintf("command_timeout: 1h\naudit: {backlog: {run: %q}}", script))
		_, err := shop.Probes.Backlog.Read(t.Context())
		sample.WantRefusal(t, err, "audit.backlog failed: its output is larger than the limit of 1.0 MiB")
	}
}

func TestAProbesOutputIsReadWhole(t *testing.T) {
	const script = "head -c 3000000 /dev/zero >&2; echo order_id,user_id; seq 200000 | sed s/$/,1/"
	orders := sample.LoadWith(t, fmt.Sprintf("audit: {orders: {run: %q}}", script)).Probes.ListOrders(t.Context())
	if len(orders.Rows) != 200_000 {
		t.Errorf("got %d orders, %s", len(orders.Rows), orders.Error)
	}
}

func TestWhatAProbeLeavesInTheBackgroundIsNeitherAwaitedNorBroken(t *testing.T) {
	shop := backlogFrom(t, "mkfifo go; (read line < go; echo late && echo late >&2 && touch lived) & echo 3")
	if value, err := shop.Probes.Backlog.Read(t.Context()); value != 3 || err != nil {
		t.Fatalf("got %d, %v", value, err)
	}
	dir := filepath.Dir(shop.Path)
	if err := os.WriteFile(filepath.Join(dir, "go"), []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the process to go on", func() bool {
		_, err := os.Stat(filepath.Join(dir, "lived"))
		return err == nil
	})
}
