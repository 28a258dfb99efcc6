package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"seckillctl/internal/platform/testenv"
)

func TestOneRunInEveryForm(t *testing.T) {
	t.Parallel()
	u := userWithRedis(t)
	u.write("light.yaml", light)
	u.run(exitFail, "chaos", "light.yaml", "--strategy", "lua-mq", "--duration", "3s", "--stock", "900",
		"--fault", "queue-kill@1s+1s", "--out", "lost")
	folder := func() (all string) {
		for _, name := range []string{
			"report.json", "report.html", "junit.xml", "latency.hlog", "scenario.yaml",
			"history.bin.zst", "audit.json.zst",
		} {
			all += u.read("lost/" + name)
		}
		return all
	}
	before, r := folder(), u.reportIn("lost").wantLostWin()

	t.Run("a recheck gives the same report", func(t *testing.T) {
		files := map[string]string{"json": "report.json", "html": "report.html", "junit": "junit.xml"}
		for format, file := range files {
			for _, flags := range [][]string{nil, {"--recheck"}} {
				again := u.run(exitFail, append([]string{"report", "lost", "--format", format}, flags...)...)
				if again.stdout.String() != u.read("lost/"+file) {
					t.Errorf("%s %v differs from the stored %s", format, flags, file)
				}
			}
		}
	})
	t.Run("the page in a browser", func(t *testing.T) { browse(t, u.path("lost/report.html"), r.Orders.Missing) })

	u.run(exitFail, "report", "lost", "-o", "summary.md")
	wantInOrder(t, u.read("summary.md"), []string{"## ✗ FAIL", "no-lost-order", r.Run.Repeat})
	buyer := r.Invariants[r.invariant("no-lost-order")].Examples[0].Buyer
	u.run(exitFail, "report", "lost").prints("no-lost-order", buyer)
	if got := u.buyer(exitFail, "lost", buyer); !got.wonOne() || len(got.Orders) > 0 {
		t.Errorf("want a win and no order, got %+v", got)
	}
	u.run(exitFail, "report", "lost", "--user", buyer).prints(buyer, "buy", "won", "none", "queue-kill")
	u.run(exitFail, "report", "lost", "--user", buyer, "--format", "history").
		prints(`"type":"request"`, `"outcome":"won"`)

	u.wantRefused("report lost", refusals{
		"--user nobody --format text -o summary.md": {"--user", `"nobody"`},

		"--format htm":                  {"--format", `"html"`},
		"--user 1 --format html":        {"--user", "text", "json", "history"},
		"--recheck -o lost/report.json": {"--output", "lost/report.json"},
		"--tolerance 5%":                {"--tolerance", "--baseline"},
		"--baseline gone":               {"gone", "no such"},
		"--baseline lost --tolerance 5": {"--tolerance", "percentage"},
		"-o nowhere/page.html":          {"--output"},
	})
	if folder() != before || !strings.HasPrefix(u.read("summary.md"), "## ") {
		t.Error("report changed the stored run, or a file that it had nothing to write to")
	}
}

func TestASlowerRunFailsAgainstItsBaseline(t *testing.T) {
	u := userWithRedis(t)
	u.write("few.yaml", "sale: {stock: 8}\nload: [{burst: 8}]\nclient: {timeout: 1m}")
	u.run(exitPass, "run", "few.yaml", "--out", "before")
	u.run(exitPass, "run", "few.yaml", "--work", "3s")
	r := u.runJSON(exitFail, "report", "--baseline", "before").result().wantReason("p99", "baseline")
	regressed := false
	for _, difference := range r.Baseline.Differences {
		regressed = regressed || difference.Figure == "p99" && difference.Regressed
	}
	warned := slices.ContainsFunc(r.Baseline.Warnings, func(warning string) bool {
		return mentions(warning, "3s", "work")
	})
	r.want(regressed && warned, "a worse p99, and a warning about the work", r.Baseline)
	u.run(exitFail, "report", "--baseline", "before").prints("FAIL", r.Baseline.ID, r.Baseline.Warnings[0], "p99")
	u.run(exitPass, "report", "--baseline", "runs/latest").prints("+0%")
}

// browse expects the page of a run that lost so many orders.
func browse(t *testing.T, path string, lost int64) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	defer closeBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()

	var mu sync.Mutex
	var requests, complaints []string
	err := chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			requests = append(requests, event.Request.URL)
		case *log.EventEntryAdded:
			complaints = append(complaints, event.Entry.Text)
		case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled:
			complaints = append(complaints, fmt.Sprintf("%+v", event))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	const look = `({
		verdict: document.querySelector('#verdict').textContent,
		reason: document.querySelector('#reason').textContent,
		tilesEnd: document.querySelector('#totals dl').getBoundingClientRect().bottom,
		overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
		charts: [...document.querySelectorAll('figure > div > svg')]
			.filter(svg => svg.getBoundingClientRect().height > 100 && svg.querySelector('path'))
			.map(svg => svg.closest('figure').id),
	})`
	type sight struct {
		Verdict  string   `json:"verdict"`
		Reason   string   `json:"reason"`
		TilesEnd float64  `json:"tilesEnd"`
		Overflow float64  `json:"overflow"`
		Charts   []string `json:"charts"`
	}
	for _, screen := range [][2]int64{{1280, 720}, {375, 667}} {
		viewport := chromedp.EmulateViewport(screen[0], screen[1])
		if err := chromedp.Do(ctx, viewport, chromedp.Navigate("file://"+path)); err != nil {
			t.Fatal(err)
		}
		page, err := chromedp.Run(ctx, chromedp.Evaluate[sight](look))
		if err != nil {
			t.Fatal(err)
		}
		charts := []string{"rate", "latency", "stock", "orders", "cpu", "memory", "distribution"}
		if page.Verdict != "✗ FAIL" || !mentions(page.Reason, "won", fmt.Sprint(lost)) ||
			!slices.Equal(page.Charts, charts) ||
			page.TilesEnd > float64(screen[1]) || page.Overflow > 0 {
			t.Errorf("on a screen of %v: %+v", screen, page)
		}
	}
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(slices.Compact(requests), []string{"file://" + path}) || complaints != nil {
		t.Errorf("requests %q, console %q", requests, complaints)
	}
}
