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
	u.run(exitFail, "chaos", "light.yaml", "--strategy", "lua-mq", "--duration", "3s", "--stock", "900", "--fault", "queue-kill@1s+1s", "--out", "lost")
	folder := func() (all string) {
		for _, name := range []string{"report.json", "report.html", "junit.xml", "latency.hlog", "scenario.yaml", "history.bin.zst", "audit.json.zst"} {
			all += u.read("lost/" + name)
		}
		return all
	}
	before := folder()

	t.Run("a recheck gives the same report", func(t *testing.T) {
		for format, file := range map[string]string{"json": "report.json", "html": "report.html", "junit": "junit.xml"} {
			for _, flags := range [][]string{nil, {"--recheck"}} {
				if again := u.run(exitFail, append([]string{"report", "lost", "--format", format}, flags...)...); again.stdout.String() != u.read("lost/"+file) {
					t.Errorf("%s %v differs from the stored %s", format, flags, file)
				}
			}
		}
	})
	t.Run("the page in a browser", func(t *testing.T) { browse(t, u.path("lost/report.html")) })

	u.run(exitFail, "report", "lost", "-o", "summary.md")
	wantInOrder(t, u.read("summary.md"), []string{"## ✗ FAIL", "no-lost-order", "To repeat it"})
	_, rest, _ := strings.Cut(u.run(exitFail, "report", "lost").stdout.String(), "no-lost-order\n")
	buyer := strings.TrimSuffix(strings.Fields(rest)[1], ",")
	u.run(exitFail, "report", "lost", "--user", buyer).prints("Buyer      "+buyer, "buy 1", "won", "none in the ledger", "queue-kill")
	u.run(exitFail, "report", "lost", "--user", buyer, "--format", "history").prints(`"type":"request"`, `"outcome":"won"`)

	for command, want := range map[string]string{
		"--user nobody --format text -o summary.md": "none of this run's", "--format htm": `the nearest is "html"`, "--user 1 --format html": "text, json or history",
		"--recheck -o lost/report.json": "never changed", "--tolerance 5%": "add --baseline", "--baseline gone": "no such run folder",
		"--baseline lost --tolerance 5": "not a percentage", "-o nowhere/page.html": "--output",
	} {
		u.run(exitBadInput, strings.Fields("report lost "+command)...).complains(want)
	}
	if folder() != before || !strings.HasPrefix(u.read("summary.md"), "## ") {
		t.Error("report changed the stored run, or a file that it had nothing to write to")
	}
}

func TestASlowerRunFailsAgainstItsBaseline(t *testing.T) {
	u := userWithRedis(t)
	u.write("few.yaml", "sale: {stock: 8}\nload: [{burst: 8}]\nclient: {timeout: 1m}")
	u.run(exitPass, "run", "few.yaml", "--out", "before")
	u.run(exitPass, "run", "few.yaml", "--work", "3s")
	u.run(exitFail, "report", "--baseline", "before").prints("FAIL", "p99 went from", "Baseline", "not comparable", "3s of work", "worse")
	u.run(exitPass, "report", "--baseline", "runs/latest").prints("+0%")
}

func browse(t *testing.T, path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium", "chromium")),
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
		tilesEnd: document.querySelector('#books dl').getBoundingClientRect().bottom,
		overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
		charts: [...document.querySelectorAll('figure > div > svg')].filter(svg => svg.getBoundingClientRect().height > 100 && svg.querySelector('path'))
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
		if err := chromedp.Do(ctx, chromedp.EmulateViewport(screen[0], screen[1]), chromedp.Navigate("file://"+path)); err != nil {
			t.Fatal(err)
		}
		page, err := chromedp.Run(ctx, chromedp.Evaluate[sight](look))
		if err != nil {
			t.Fatal(err)
		}
		charts := []string{"rate", "latency", "stock", "orders", "cpu", "memory", "distribution"}
		if page.Verdict != "✗ FAIL" || !strings.Contains(page.Reason, "were told they had won") || !slices.Equal(page.Charts, charts) ||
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
