package load

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

func TestAWaveIsTheFirstBuysOfABurst(t *testing.T) {
	g := &Generator{senders: make([]*sender, 3), clock: history.Clock{Start: time.Now().Add(-time.Hour)}}
	second := scenarios.Duration(time.Second)
	g.schedule = scheduleOf(100, 1, []scenarios.Stage{
		{Burst: 2}, {Burst: 2}, {QPS: 2, For: second}, {Burst: 2}, {For: second}, {Burst: 1},
	}...)
	waves, got := []*wave{nil}, ""
	for j := range g.inWaves(t.Context(), g.schedule.jobs()) {
		if !slices.Contains(waves, j.wave) {
			waves = append(waves, j.wave)
		}
		got += fmt.Sprintf("%d:%d ", j.seq, slices.Index(waves, j.wave))
	}
	if want := "0:1 1:1 2:1 3:0 4:0 5:0 6:2 7:2 8:3 "; got != want {
		t.Errorf("the wave of each job: %s\nwant: %s", got, want)
	}
}

func TestAWaveWaitsForEveryLinkButNotForEver(t *testing.T) {
	bought := make(chan struct{}, 4)
	res := newRig(t, burstOf(4, 4), serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/buy":
			bought <- struct{}{}
			soldOut(w, r)
		case r.FormValue("user") == "1": // this link comes only once another buyer has stopped waiting for it
			<-bought
		case r.FormValue("user") == "2":
			w.WriteHeader(http.StatusInternalServerError)
		}
	}), `prepare: {request: {path: "/link?user={{user}}"}}`).run(t.Context())

	for _, buy := range res.of(history.Buy) {
		if left := buy.Sent + buy.Preparing; buy.Outcome == history.SoldOut && left < waveWait-time.Millisecond {
			t.Errorf("a buy left at %s, without waiting for the slow link", left)
		}
	}
	if res.Total.Outcomes[history.SoldOut] != 3 || res.Causes[history.PrepareFailed] != 1 {
		t.Errorf("outcomes %v, causes %v", res.Total.Outcomes, res.Causes)
	}
}

func TestABurstAfterUntilLeftMeetsTheLastUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, left := scenarios.Default(), rapid.IntRange(0, 20).Draw(t, "left")
		s.Sale.Stock, s.Sale.PerUser = rapid.IntRange(1, 3000).Draw(t, "stock"),
			rapid.IntRange(1, 3).Draw(t, "per user")
		s.Sale.Opens = scenarios.Duration(rapid.IntRange(0, 1).Draw(t, "opens") * int(time.Second))
		s.Crowd.Clicks, s.Crowd.Quantity.Max = rapid.IntRange(1, 4).Draw(t, "clicks"),
			rapid.IntRange(1, 5).Draw(t, "most")
		s.Load = []scenarios.Stage{{QPS: scenarios.Rate(rapid.IntRange(1, 9999).Draw(t, "qps")), UntilLeft: &left},
			{Burst: 240}}
		source := input.NewSource("sale.yaml")
		s.Crowd.Users = FitToStock(&s, source)
		if s.Sale.Opens == 0 && s.Sale.Stock >= s.Crowd.Quantity.Min {
			s.Validate(source)
		}
		if source.Err() != nil {
			t.Fatal(source.Err())
		}

		fitted, stock, orders := newSchedule(s, s.Crowd.Users, history.Whole), s.Sale.Stock, map[int]int{}
		for j := range fitted.jobs() {
			if orders[j.buyer]++; orders[j.buyer] > s.Crowd.Clicks || j.stage == 1 && j.due < s.Sale.Opens.Std() {
				t.Fatalf("a buyer came round again, or the burst came before the opening: %+v", j)
			}
			if j.stage == 0 && j.due >= s.Sale.Opens.Std() && orders[j.buyer] <= s.Sale.PerUser {
				stock -= fitted.quantity(j.buyer)
			}
		}
		if stock < min(left, s.Sale.Stock) || stock >= left+s.Sale.PerUser*s.Crowd.Quantity.Max {
			t.Fatalf("the burst meets %d units, want %d", stock, left)
		}
	})
}

func TestAStockThatCannotBeSoldInTimeIsRefused(t *testing.T) {
	s, source := scenarios.Default(), input.NewSource("sale.yaml")
	s.Sale.Stock, s.Load = 100_000, []scenarios.Stage{{QPS: 1, UntilLeft: new(10)}}
	if FitToStock(&s, source); !strings.Contains(fmt.Sprint(source.Err()), "load[0].until_left: selling 100000 units") {
		t.Errorf("got %v", source.Err())
	}
}
