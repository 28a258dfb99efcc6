package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/reports"
)

// The soak has all the flaws, and every protocol.

func TestAHuntFindsAnEarlyAcknowledgementAndItsReplayChecksTheFix(t *testing.T) {
	t.Parallel()
	flawed := flawCases[0]
	u, h := flawed.wantFound(t)
	dir, err := filepath.EvalSymlinks(u.path("runs/latest"))
	u.must(err)
	junit, page := u.read("runs/latest/junit.xml"), u.read("runs/latest/report.html")
	if cases := strings.Count(junit, "<testcase"); cases != h.Trials.Planned || !strings.Contains(junit, "<failure") {
		t.Errorf("%d trials gave %d cases:\n%s", h.Trials.Planned, cases, junit)
	}
	if arrows := strings.Count(page, `class="arrow`); arrows != len(h.Calls) || !strings.Contains(page, `href="#finding-1"`) {
		t.Errorf("%d calls gave %d arrows, or no trial links to the finding", len(h.Calls), arrows)
	}
	u.run(exitFail, "report", dir).prints("Finding 1")
	u.run(exitFail, "report", dir+"/findings/1", "--recheck")

	replay := shortWait + " --replay " + dir + "/findings/1"
	if again := u.hunt(exitFail, replay); again.Trials.Run != 1 || again.Findings[0].Flaw != h.Findings[0].Flaw {
		t.Errorf("the replay gave %+v", again)
	}
	flawed.flaw = ""
	u.writeHuntTarget(flawed.huntShop, testenv.Python(t))
	u.hunt(exitPass, replay)
}

func TestAHuntFindsRacesAndPassesTheirRepair(t *testing.T) {
	t.Parallel()
	shop := huntShop{db: "postgres", flaw: "check-then-update", env: "CHATTY: yes, SOLD_OUT_FLAG: yes,"}
	u := shop.install(t)
	h := u.hunt(exitFail, "--only race")
	if f := h.Findings; len(f) != 1 || f[0].Flaw != "check-then-update" || h.Calls[f[0].Calls[0]-1].Command != "SELECT" {
		t.Errorf("got %+v in %+v", f, h.Calls)
	}
	shop.flaw = ""
	u.writeHuntTarget(shop, testenv.Python(t))
	if h := u.hunt(exitPass, "--only race"); len(h.Calls) != 3 || len(h.Background) == 0 {
		t.Errorf("want the purchase's 3 calls apart from the background's, got %+v and %v", h.Calls, h.Background)
	} else if !h.Partial || !strings.HasSuffix(h.Repeat, "--only race") || !strings.Contains(h.NotCovered[0], "crash") {
		t.Errorf("want the pass to say which trials it lacks, got %q and %q", h.NotCovered, h.Repeat)
	}
}

func TestAHuntFindsALockThatOnlyOneOfTwoServersSees(t *testing.T) {
	t.Parallel()
	h := huntShop{db: "postgres", env: "MUTEX: yes,", twoServers: true}.install(t).hunt(exitFail, "--only race --settle 1s")
	if f := h.Findings; len(f) != 1 || f[0].Flaw != "check-then-update" || f[0].Reproduced != 3 {
		t.Errorf("got %+v in %+v", f, h.Calls)
	}
}

// A rival for the last unit does not show this flaw, and neither does one for the same order.
func TestAHuntFindsACancellationThatOverwritesAPurchase(t *testing.T) {
	t.Parallel()
	shop := lostUpdate.huntShop
	shop.target = yamlKeys{"pay": ""}
	h := shop.install(t).hunt(exitFail, "--only race --settle 1s")
	if f := h.Findings; len(f) != 1 || f[0].Flaw != "lost-update" || h.Calls[f[0].Calls[0]-1].Command != "SELECT" {
		t.Errorf("got %+v in %+v", f, h.Calls)
	}
}

// No held reply shows this race: the lock is still held at the last statement's, and the commit is done at its own.
func TestAHuntFindsALockThatEndsBeforeTheCommit(t *testing.T) {
	t.Parallel()
	shop := earlyUnlock.huntShop
	u := shop.install(t)
	h := u.hunt(exitFail, "--only race")
	if f := h.Findings; len(f) != 1 || f[0].Flaw != "early-unlock" || h.Calls[f[0].Calls[0]-1].Command != "COMMIT" {
		t.Fatalf("got %+v in %+v", f, h.Calls)
	}
	dir, err := filepath.EvalSymlinks(u.path("runs/latest"))
	u.must(err)
	u.hunt(exitFail, "--replay "+dir+"/findings/1")
	shop.flaw = ""
	u.writeHuntTarget(shop, testenv.Python(t))
	u.hunt(exitPass, "--replay "+dir+"/findings/1")
}

// The writer takes longer to come back than a hunt waits for a failure that it has seen before.
func TestAHuntWaitsForAServiceThatRecoversSlowly(t *testing.T) {
	t.Parallel()
	huntShop{db: "postgres", queue: "stream", env: "BACK_OFF: 3,"}.install(t).hunt(exitPass, "--only request-lost")
}

func TestAHuntThatIsCutShortDoesNotPass(t *testing.T) {
	t.Parallel()
	u := huntShop{db: "postgres", flaw: "check-then-insert", env: "MORE_READS: 20,"}.install(t)
	if h := u.hunt(exitInconclusive, "--budget 1s"); h.Trials.Run > 0 {
		t.Errorf("%d trials ran in 1 s", h.Trials.Run)
	}
	run := u.start("hunt", "--target", "target.yaml", "--only", "race")
	u.eventually(run.stderr.String, func() bool { return strings.Contains(run.stderr.String(), " fail ") })
	u.must(run.command.Process.Signal(os.Interrupt))
	run.wait(exitFail)
	h, err := reports.OpenHunt(u.path("runs/latest"))
	if err != nil || len(h.Findings) != 1 || h.Trials.Run == h.Trials.Planned || u.leftovers() != nil {
		t.Errorf("want the finding so far, and nothing left; got %+v (%v), and %v", h.Findings, err, u.leftovers())
	}
}

func TestAHuntThatCannotSeeOrTrustTheServiceIsInconclusive(t *testing.T) {
	t.Parallel()
	direct := fmt.Sprintf(`{is: server, run: ./tinyshop, env: {%s, SHOP_REDIS: "%s"}}`,
		tinyListen, startShopRedis(t).Options().Addr)
	ordersOnly := yamlKeys{"audit": "{orders: {http: /orders}}"}
	for reason, u := range map[string]*user{
		"no call": newTinyShop(t, yamlKeys{"api": direct}, ordersOnly),
		"$SECKILL_STOCK": newTinyShop(t, nil,
			ordersOnly.with(yamlKeys{"setup": strings.Replace(tinyTarget["setup"], "$SECKILL_STOCK", "100", 1)})),
		"404": newTinyShop(t, nil, yamlKeys{"buy": strings.Replace(tinyTarget["buy"], "/buy", "/bye", 1)}),
	} {
		if h := u.hunt(exitInconclusive, shortWait); !strings.Contains(h.Reasons[0], reason) || h.Trials.Run > 0 {
			t.Errorf("want a reason with %q, got %q", reason, h.Reasons)
		}
	}
}

func TestAHuntSaysWhatItsInputLacks(t *testing.T) {
	t.Parallel()
	u := newTinyShop(t, nil, yamlKeys{"parts": "", "url": "http://127.0.0.1:9", "setup": "", "audit": ""})
	u.wantRefused("hunt", refusals{
		"--target target.yaml":               {"parts", "audit.orders", "setup", "reset"},
		"--target target.yaml --resends":     {"{{request_id}}", "--resends"},
		"":                                   {"--target", "--strategy"},
		"--strategy lua-mq --only crsh":      {"--only", "crash"},
		"--strategy lua-mq --replay nowhere": {"--replay", "findings/1"},
		"--strategy lua-mq --budget 0s":      {"--budget"},
	})
}
