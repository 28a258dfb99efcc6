package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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
	k.run(exitPass, "report").prints("21 won").complains("latest run", "runs/x")
	k.run(exitPass, "audit", "--target", k.file).prints("21 won, 21 stored").complains("latest run", "runs/x")
	k.run(exitInconclusive, "audit", older, "--target", k.file).prints("another sale", "runs/x", "20 won, 20 stored")
}

func TestARunThatDiedBeforeItsReportIsStillTheLatest(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).example("sync-json")
	k.rehearse(exitPass, "--stock", "20")
	older, wins, elsewhere := k.latestFolder(), k.shop.Count("wins"), filepath.Join(t.TempDir(), "x")
	run := k.start("run", "sale.yaml", "--target", k.file, "--stock", "25",
		"--qps", "10", "--duration", "5m", "--out", elsewhere)
	run.awaitProgress("won 25").awaitProgress("load          4.")
	k.must(run.command.Process.Kill())
	run.wait(-1)
	if k.shop.Count("wins") == wins {
		t.Fatal("the second run sold nothing")
	}
	k.run(exitInconclusive, "report").prints("the history is cut short").complains(elsewhere)
	k.run(exitInconclusive, "audit", older, "--target", k.file).prints("another sale", elsewhere)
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
	k.run(exitFail, "audit", older, "--target", k.file).prints("no-lost-order is violated")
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
		k.run(exitBadInput, strings.Fields(command)...).complains("edited/report.json", "is violated", "--recheck")
	}
	k.run(exitFail, "report", "edited", "--recheck")
}
