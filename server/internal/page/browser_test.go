package page_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"seckillctl/internal/platform/testenv"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/testbed"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(time.Minute))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	testbed.Must(t, chromedp.Do(ctx))
	return ctx
}

// phone is a tab whose clock is an hour fast. It reaches the shop under a path of its own, as through a CDN.
type phone struct {
	t   *testing.T
	ctx context.Context
	url string

	buys        atomic.Int64
	loseReplies atomic.Bool // of buys

	mu         sync.Mutex
	complaints []string
}

const wrongClock = `{
	const Right = Date, ahead = () => Right.now() + 3600e3, running = performance.now.bind(performance);
	Date = class extends Right { constructor(...args) { super(...args.length ? args : [ahead()]); } static now = ahead; };
	window.skipped = 0;
	performance.now = () => running() + skipped;
}`

// newPhone fails the test on any console message but a failed request with one of the given statuses.
func newPhone(t *testing.T, browser context.Context, shop apitest.Shop, statuses ...int) *phone {
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	p := &phone{t: t, ctx: ctx}
	front := httptest.NewServer(http.StripPrefix("/shop", p.inFrontOf(shop.API)))
	p.url = front.URL + "/shop"
	t.Cleanup(func() {
		p.mu.Lock()
		complaints := p.complaints
		p.mu.Unlock()
		closeTab()
		front.Close()
		if complaints != nil {
			t.Errorf("console: %q", complaints)
		}
	})
	testbed.Must(t, chromedp.Listen(ctx, func(event any) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch event := event.(type) {
		case *log.EventEntryAdded:
			for _, status := range statuses {
				if strings.Contains(event.Entry.Text, fmt.Sprint("status of ", status)) {
					return
				}
			}
			p.complaints = append(p.complaints, event.Entry.Text+" "+event.Entry.URL)
		case *runtime.EventExceptionThrown:
			p.complaints = append(p.complaints, fmt.Sprintf("%+v", event.ExceptionDetails.Exception))
		case *runtime.EventConsoleAPICalled:
			p.complaints = append(p.complaints, fmt.Sprintf("%+v", event))
		}
	}))
	p.do(chromedp.EmulateViewport(375, 667))
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: wrongClock})
	testbed.Must(t, err)
	return p
}

func (p *phone) inFrontOf(api *apitest.Node) http.HandlerFunc {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: api.Addr().String()})
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	return func(w http.ResponseWriter, r *http.Request) {
		isBuy := strings.HasSuffix(r.URL.Path, "/buy")
		if isBuy {
			p.buys.Add(1)
		}
		if isBuy && p.loseReplies.Load() {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			http.Error(w, "the gateway gave up", http.StatusGatewayTimeout)
			return
		}
		proxy.ServeHTTP(w, r)
	}
}

func (p *phone) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	testbed.Must(p.t, chromedp.Do(p.ctx, steps...))
}

func (p *phone) open(sale int, buyer string) {
	p.t.Helper()
	p.do(chromedp.Navigate(fmt.Sprintf("%s/sales/%d/page#token=%s", p.url, sale, url.PathEscape(apitest.Token(buyer)))))
}

// await waits until an expression is true. It outlasts a navigation.
func (p *phone) await(expression string) {
	p.t.Helper()
	defer func() {
		if p.t.Failed() {
			text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string](`document.body.innerText`))
			p.t.Logf("the page says %q", text)
		}
	}()
	testbed.Await(p.t, expression, func() bool {
		holds, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](expression))
		if !holds {
			time.Sleep(30 * time.Millisecond) // each look costs the browser more than Await allows for
		}
		return holds
	})
}

func (p *phone) sees(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.await(fmt.Sprintf(`document.body.innerText.includes(%q)`, text))
	}
}

// press clicks twice, as an eager buyer does.
func (p *phone) press(button string) {
	p.t.Helper()
	// The item's text comes last, and would move the button from under the click.
	p.await(fmt.Sprintf(`!!state.item && document.querySelector('#%s').matches(':enabled:not([hidden])')`, button))
	at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64](fmt.Sprintf(
		`(box => [box.x + box.width / 2, box.y + box.height / 2])(document.querySelector('#%s').getBoundingClientRect())`,
		button)))
	testbed.Must(p.t, err)
	p.do(chromedp.MouseClickXY(at[0], at[1]), chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
}
