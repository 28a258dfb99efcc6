package load

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
	"seckillctl/scenarios"
)

// Only four requests are in flight during the stall. Timed from their sending, the rest would hide it.
func TestAStalledSecondShowsInThePercentiles(t *testing.T) {
	var seen atomic.Int64
	var stall sync.RWMutex
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) == 100 {
			stall.Lock()
			time.AfterFunc(time.Second, stall.Unlock)
		}
		stall.RLock()
		defer stall.RUnlock()
		soldOut(w, r)
	})
	scenario := constant(500, 2*time.Second)
	res := newRig(t, scenario, url).run(t.Context())

	// Half the requests were scheduled during the stall, and waited for what was left of it.
	for percentile, least := range map[float64]time.Duration{75: 450 * time.Millisecond, 99: 950 * time.Millisecond} {
		if got := time.Duration(res.Total.AllLatency().ValueAtPercentile(percentile)) * time.Microsecond; got < least {
			t.Errorf("p%v is %s, want at least %s", percentile, got, least)
		}
	}
	if res.Total.Outcomes[history.SoldOut] != 1000 {
		t.Errorf("outcomes %v, want 1000 sold out", res.Total.Outcomes)
	}
	if res.Generator.Waited < 400 {
		t.Errorf("%d requests waited for a connection, want the stall's 500 or so", res.Generator.Waited)
	}
}

func TestATargetThatHangsUpSeesEachRequestOnce(t *testing.T) {
	var mu sync.Mutex
	seen := map[string]int{}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		// Every other one is answered, so that the hang-ups come on reused connections, where clients resend.
		if seen[r.URL.Query().Get("id")]++; len(seen)%2 == 0 {
			panic(http.ErrAbortHandler)
		}
		soldOut(w, r)
	})
	res := newRig(t, constant(400, 250*time.Millisecond), url).run(t.Context())

	mu.Lock()
	defer mu.Unlock()
	for id, times := range seen {
		if times != 1 {
			t.Errorf("request %s arrived %d times", id, times)
		}
	}
	if len(seen) != 100 || res.Total.Outcomes[history.Unknown] != 50 || res.Causes[history.ConnectionBroken] != 50 {
		t.Errorf("the target saw %d requests; outcomes %v, causes %v", len(seen), res.Total.Outcomes, res.Causes)
	}
}

func TestAConnectionClosedWhileIdleIsNoError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(soldOut))
	defer server.Close()
	r := newRig(t, constant(100, 200*time.Millisecond), server.URL)
	r.clock = history.Clock{Start: time.Now()}
	for _, s := range r.senders { // a reply shows that the server has taken the connection
		s.purchase(t.Context(), &history.Request{Scheduled: r.clock.Now()}, time.Minute)
	}
	server.CloseClientConnections()
	time.Sleep(50 * time.Millisecond) // the idleness itself

	if res := r.run(t.Context()); res.Total.Outcomes[history.SoldOut] != 20 {
		t.Errorf("outcomes %v, causes %v; want 20 sold out", res.Total.Outcomes, res.Causes)
	}
}

func TestEveryFailureHasItsCause(t *testing.T) {
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		cause   history.Cause
	}{
		"silence": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, history.TimedOut},
		"no rule": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>oops</h1>") },
			history.ReplyUnmatched},
		"redirect": {func(w http.ResponseWriter,
			r *http.Request) {
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		}, history.ReplyUnmatched},
		"half JSON": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"won":true,"order":`) },
			history.ReplyUnmatched},
		"huge header": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Big", strings.Repeat("x", 64<<10))
		}, history.ReplyTooLarge},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for chunk, err := make([]byte, 64<<10), error(nil); err == nil; {
				_, err = w.Write(chunk)
			}
		}, history.ReplyTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			scenario := constant(0, 0)
			scenario.Load = []scenarios.Stage{{Burst: 2}}
			if c.cause == history.TimedOut {
				scenario.Client.Timeout = scenarios.Duration(time.Second)
			}
			res := newRig(t, scenario, serve(t, c.handler)).run(t.Context())
			if res.Total.Outcomes[history.Unknown] != 2 || res.Causes[c.cause] != 2 {
				t.Errorf("outcomes %v, causes %v; want 2 unknown by %q", res.Total.Outcomes, res.Causes, c.cause)
			}
		})
	}
}

func TestRequestsThatFindNoConnectionAreNotSent(t *testing.T) {
	var seen atomic.Int64
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		seen.Add(1)
		<-r.Context().Done()
	})
	scenario := constant(0, 0)
	scenario.Load = []scenarios.Stage{{Burst: 50, Timeout: scenarios.Duration(time.Second)}}
	res := newRig(t, scenario, url).run(t.Context())
	if seen.Load() != 4 || res.Total.Sent() != 4 || res.Causes[history.NoFreeConnection] != 46 {
		t.Errorf("the target saw %d; outcomes %v, causes %v", seen.Load(), res.Total.Outcomes, res.Causes)
	}
}

func TestADeadAddressLendsItsShareToTheOthers(t *testing.T) {
	dying := httptest.NewServer(http.HandlerFunc(soldOut))
	r := newRig(t, constant(100, 200*time.Millisecond), fmt.Sprintf("[%q, %q]", dying.URL, serve(t, soldOut)))
	r.Close()
	dying.Close()
	if res := r.run(t.Context()); res.Total.Outcomes[history.SoldOut] != 20 {
		t.Errorf("outcomes %v, causes %v; want 20 sold out", res.Total.Outcomes, res.Causes)
	}
}

func TestRefusedConnectionsAreTheTargetsFault(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(soldOut))
	scenario := constant(100, 200*time.Millisecond)
	r := newRig(t, scenario, server.URL)
	r.Close()
	server.Close()
	res := r.run(t.Context())
	rate, _ := res.Rates(scenario.Load, res.Generator.Ended)
	side, _ := res.Bottleneck(history.Generator{Scheduled: 20, Ended: time.Second}, rate)
	if res.Causes[history.ConnectionRefused] != 20 || side != measure.Target {
		t.Errorf("causes %v, bottleneck %s", res.Causes, side)
	}
}

func TestAnInterruptKeepsTheAccount(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var seen atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) == 20 {
			interrupt()
			<-r.Context().Done()
		}
		soldOut(w, r)
	})
	scenario := constant(1000, time.Hour)
	scenario.Client.Timeout = scenarios.Duration(time.Hour)
	res := newRig(t, scenario, url).run(ctx)
	if !res.Generator.Interrupted || res.Total.Outcomes[history.Unknown] != 1 || res.Total.Sent() != seen.Load() {
		t.Errorf("interrupted %v, outcomes %v, the target saw %d", res.Generator.Interrupted, res.Total.Outcomes,
			seen.Load())
	}
}

func TestAClosedLoopSendsEachNumberOnce(t *testing.T) {
	scenario := constant(int(scenarios.MaxRate), 500*time.Millisecond)
	res := newRig(t, scenario, serve(t, soldOut)).run(t.Context())
	numbers := map[int64]bool{}
	for _, r := range res.requests {
		numbers[r.Seq] = r.Seq < int64(len(res.requests))
	}
	for seq := range int64(max(len(res.requests), 1)) {
		if !numbers[seq] {
			t.Fatalf("request %d of %d is missing", seq, len(res.requests))
		}
	}
}

func TestLateBuyersStopWhenTheUnitsAreGoneOrTheRefusalLasts(t *testing.T) {
	var units atomic.Int64
	units.Store(5)
	r := newRig(t, constant(1, time.Second), serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[bool]string{true: `{"won":true}`, false: "gone"}[units.Add(-1) >= 0])
	}))
	r.clock = history.Clock{Start: time.Now()}
	if !r.LateBuyers(t.Context(), map[string]int64{"": 3}, nil, time.Hour) || r.LateBuyers(t.Context(), map[string]int64{"": 4}, nil, 300*time.Millisecond) {
		t.Error("want three units gone, and then two of four left")
	}
	res := r.finish()
	refused := slices.DeleteFunc(slices.Clone(res.requests),
		func(r history.Request) bool { return r.Outcome == history.Won })
	slices.SortFunc(refused, func(a, b history.Request) int { return cmp.Compare(a.Sent, b.Sent) })
	if res.LateWon != 5 || refused[len(refused)-1].Sent-refused[0].Sent < 299*time.Millisecond ||
		res.Total.Scheduled() != 0 {
		t.Errorf("late requests: %+v", res.requests)
	}
	asked := map[int]bool{}
	for _, r := range res.requests {
		if r.Buyer < 100_000 || asked[r.Buyer] {
			t.Errorf("want a fresh buyer from beyond the crowd each time: %+v", r)
		}
		asked[r.Buyer] = true
	}
}

func TestTheHotPathAllocatesNothing(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() { // a server that allocates nothing itself, since the count covers the whole process
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		reply := []byte("HTTP/1.1 200 OK\r\nContent-Length: 37\r\n\r\n" + `{"won":true,"order":9007199254740993}`)
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if len(lines.Bytes()) == 0 {
				_, _ = conn.Write(reply)
			}
		}
	}()
	scenario := constant(1, time.Second)
	scenario.Client.Connections, scenario.Crowd.Quantity.Max = 1, 5
	r := newRig(t, scenario, "http://"+listener.Addr().String())
	r.clock = history.Clock{Start: time.Now()}
	ctx := t.Context()
	allocations := testing.AllocsPerRun(1000,
		func() { r.senders[0].buy(ctx, job{buyer: 7, due: r.clock.Now(), timeout: time.Minute}) })
	if last := r.finish().requests[1000]; allocations != 0 || last.Outcome != history.Won ||
		last.Order != "9007199254740993" {
		t.Errorf("%v allocations per request, the last being %+v", allocations, last)
	}
}
