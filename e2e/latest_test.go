package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
)

func (u *user) latestFolder() string {
	u.Helper()
	name, err := os.Readlink(u.path("runs/latest"))
	u.must(err)
	return filepath.Join("runs", name)
}

func TestARunWithOutBecomesTheLatest(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).example("sync-json")
	k.rehearse(exitPass, "--stock", "20")
	older := k.latestFolder()
	// One more unit: by the stores alone, this could as well be an oversell of the older sale.
	k.rehearse(exitPass, "--stock", "21", "--out", "runs/x")
	r := k.runJSON(exitPass, "report").complains("latest", "runs/x").result()
	r.wantOrders(21, 21, 0)
	k.runJSON(exitPass, "audit", "--target", k.file).complains("latest", "runs/x").result().wantOrders(21, 21, 0)
	r = k.runJSON(exitInconclusive, "audit", older, "--target", k.file).result()
	r.wantReason("another sale", "runs/x").wantOrders(20, 20, 0)
}

func TestARunThatDiedBeforeItsReportIsStillTheLatest(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).example("sync-json")
	k.rehearse(exitPass, "--stock", "20")
	older, wins, elsewhere := k.latestFolder(), k.shop.Count("wins"), filepath.Join(t.TempDir(), "x")
	run := k.start("run", "sale.yaml", "--target", k.file, "--stock", "25",
		"--qps", "10", "--duration", "5m", "--out", elsewhere)
	run.awaitPhaseAt("load", 4*time.Second, "won 25") // the history is flushed each second
	k.must(run.command.Process.Kill())
	run.wait(-1)
	if k.shop.Count("wins") == wins {
		t.Fatal("the second run sold nothing")
	}
	k.runJSON(exitInconclusive, "report").complains(elsewhere).result().wantHistoryCutShort()
	k.runJSON(exitInconclusive, "audit", older, "--target", k.file).result().wantReason("another sale", elsewhere)
}

func TestALaterRunOnAnotherServiceHidesNoViolation(t *testing.T) {
	t.Parallel()
	k, other := newShopkeeper(t, shop.Options{}), newShopkeeper(t, shop.Options{Stock: 30})
	k.rehearse(exitPass)
	older := k.latestFolder()
	other.dir = k.dir // the same target file, with other variables
	other.rehearse(exitPass, "--stock", "30")
	_, err := k.shop.Ledger.Exec("DELETE FROM orders WHERE id = (SELECT MIN(id) FROM orders)")
	k.must(err)
	k.runJSON(exitFail, "audit", older, "--target", k.file).result().wantViolations("no-lost-order", 1)
}

func TestOutMakesNoRunsFolder(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{})
	k.rehearse(exitPass, "--out", "x")
	if _, err := os.Lstat(k.path("runs")); err == nil {
		t.Error("--out made runs/")
	}
}

func TestAnEditedVerdictIsRefusedAsARunAndAsABaseline(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Flaw: shop.PublishLost})
	k.rehearse(exitFail, "--out", "honest")
	k.must(os.CopyFS(k.path("edited"), os.DirFS(k.path("honest"))))
	k.write("edited/report.json", strings.Replace(k.read("honest/report.json"), `"fail"`, `"pass"`, 1))
	for _, command := range []string{"report edited", "report honest --baseline edited"} {
		k.run(exitBadInput, strings.Fields(command)...).complains("edited/report.json", "violated", "--recheck")
	}
	k.run(exitFail, "report", "edited", "--recheck")
}
