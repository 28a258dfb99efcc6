package rehearsal_test

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/service"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

// shortSale has 30 buyers ask for 10 units at once.
func shortSale() scenarios.Scenario {
	scenario := scenarios.Default()
	scenario.Name, scenario.Sale.Stock, scenario.Crowd.Users = "short", 10, 30
	scenario.Load, scenario.Client.Connections = []scenarios.Stage{{Burst: 30}}, 4
	scenario.Settle.Quiet = scenarios.Duration(250 * time.Millisecond)
	return scenario
}

// rehearse also checks what holds for every run: its folder has the report, whatever became of it.
func rehearse(ctx context.Context, t *testing.T, shop *memoryShop, scenario scenarios.Scenario) (*reports.Report, error) {
	t.Helper()
	folder := runfolder.Folder{Dir: t.TempDir()}
	report, failure := rehearsal.Run(ctx, shop,
		rehearsal.Plan{Scenario: scenario, Folder: folder, Progress: io.Discard})
	if report == nil {
		t.Fatal(failure)
	}
	if _, err := os.Stat(folder.Path(runfolder.Report)); err != nil {
		t.Fatal(err)
	}
	if stored, err := reports.Open(folder.Dir); err != nil || stored.Verdict != report.Verdict {
		t.Fatalf("the stored report is not the one returned: %v", err)
	}
	return report, failure
}

func expect(t *testing.T, shop *memoryShop, report *reports.Report, verdict reports.Verdict, calls string) {
	t.Helper()
	if report.Verdict != verdict {
		t.Errorf("got %s %q, want %s", report.Verdict, report.Reasons, verdict)
	}
	if got := strings.Join(shop.calls, " "); got != calls {
		t.Errorf("the system was told %q, want %q", got, calls)
	}
}

func TestOneSystemServesManyRehearsals(t *testing.T) {
	t.Parallel()
	shop, ids := newMemoryShop(t), map[string]bool{}
	for stock := 5; stock < 10; stock++ {
		scenario := shortSale()
		scenario.Sale.Stock, shop.calls, shop.extraUnits = stock, nil, stock%2
		report, err := rehearse(t.Context(), t, shop, scenario)
		if err != nil || report.Orders.Won != int64(stock+shop.extraUnits) || ids[report.Run.ID] {
			t.Fatalf("a stock of %d: run %s had %d wins: %v", stock, report.Run.ID, report.Orders.Won, err)
		}
		ids[report.Run.ID] = true
		expect(t, shop, report, []reports.Verdict{reports.Pass, reports.Fail}[shop.extraUnits], "start check stop")
	}
}

func TestLateBuyersAskForWhatIsLeft(t *testing.T) {
	t.Parallel()
	shop, scenario := newMemoryShop(t), shortSale()
	scenario.Sale.Stock = 35
	report, err := rehearse(t.Context(), t, shop, scenario)
	if err != nil || report.Outcomes["won"] != 30 || report.Orders.Won != 35 {
		t.Errorf("got %v and %d wins in all: %v", report.Outcomes, report.Orders.Won, err)
	}
	expect(t, shop, report, reports.Pass, "start check stop")
}

func withFault(length time.Duration) scenarios.Scenario {
	scenario := shortSale()
	scenario.Load = []scenarios.Stage{{QPS: 100, For: scenarios.Duration(300 * time.Millisecond)}}
	scenario.Faults = []scenarios.Fault{{Kind: "hiccup", At: 1, For: scenarios.Duration(length)}}
	return scenario
}

func TestAFaultThatOutlastsTheLoadIsHealedBeforeTheAudit(t *testing.T) {
	t.Parallel()
	shop := newMemoryShop(t)
	report, err := rehearse(t.Context(), t, shop, withFault(time.Second))
	if got := strings.Join(shop.calls, " "); err != nil || len(report.Faults) != 1 ||
		got != "start inject heal check stop" {
		t.Errorf("got the calls %q and the faults %+v: %v", got, report.Faults, err)
	}
}

func TestAnInterruptHealsAndStops(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	shop, scenario := newMemoryShop(t), withFault(time.Hour)
	scenario.Load[0].For = scenarios.Duration(time.Minute)
	shop.onBuy = func(service.Run) {
		if slices.Contains(shop.calls, "inject") {
			interrupt()
		}
	}
	report, err := rehearse(ctx, t, shop, scenario)
	if err != nil {
		t.Error(err)
	}
	expect(t, shop, report, reports.Inconclusive, "start inject heal check stop")
}

func TestTroubleOutsideTheSaleNeverPasses(t *testing.T) {
	trouble := errors.New("the machine is on fire")
	for name, c := range map[string]struct {
		cause func(*memoryShop)
		err   error
		calls string
	}{
		"at the start": {func(m *memoryShop) { m.startErr = trouble }, trouble, "start stop"},
		"in the load": {
			func(m *memoryShop) { m.onBuy = func(run service.Run) { run.Abort(trouble) } }, trouble, "start check stop",
		},
		"at the end": {func(m *memoryShop) { m.checkErr = trouble }, trouble, "start check stop"},
		"as a doubt": {func(m *memoryShop) { m.doubt = trouble.Error() }, nil, "start check stop"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shop := newMemoryShop(t)
			c.cause(shop)
			report, err := rehearse(t.Context(), t, shop, shortSale())
			if !errors.Is(err, c.err) || !strings.Contains(strings.Join(report.Reasons, "\n"), trouble.Error()) {
				t.Errorf("got the error %v and the reasons %q", err, report.Reasons)
			}
			expect(t, shop, report, reports.Inconclusive, c.calls)
		})
	}
}

func TestASaleThatIsNotFreshGetsNoLoad(t *testing.T) {
	t.Parallel()
	shop := newMemoryShop(t)
	shop.keepsOrders, shop.orders = true, []order{{1, "1"}}
	shop.onBuy = func(service.Run) { t.Error("a buy was sent") }
	report, err := rehearse(t.Context(), t, shop, shortSale())
	if err == nil || report.Verdict == reports.Pass || !slices.Equal(shop.calls, []string{"start", "stop"}) {
		t.Errorf("got %s after %q: %v", report.Verdict, shop.calls, err)
	}
}
