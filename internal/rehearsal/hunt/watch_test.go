package hunt

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"seckillctl/internal/judge/finding"
	"seckillctl/internal/service/proxy"
)

func linkToCache(w *watch, from string) link {
	return link{watch: w, from: from, to: "cache", isServer: true, holding: new(atomic.Pointer[trap])}
}

func newCall(effect proxy.Effect, shape string) *proxy.Call {
	return &proxy.Call{Command: strings.Fields(shape)[0], Shape: shape, Form: proxy.Asked, Effect: effect}
}

// ask shows a whole call that finds something.
func (l link) ask(effect proxy.Effect, shape string) {
	call := newCall(effect, shape)
	l.Before(call)
	l.After(call, proxy.Result{})
}

func TestAMessageIsUnacknowledgedUntilAReaderOfItsQueueAcknowledges(t *testing.T) {
	w := newWatch()
	writer, mailer, reaper := linkToCache(w, "writer"), linkToCache(w, "mailer"), linkToCache(w, "reaper")
	want := func(statements ...string) {
		t.Helper()
		var got []string
		for _, s := range w.unacknowledged() {
			got = append(got, s.Statement)
		}
		if !slices.Equal(got, statements) {
			t.Errorf("got %q, want %q", got, statements)
		}
	}
	writer.ask(proxy.Receives, "XREADGROUP orders writers")
	writer.ask(proxy.Receives, "MESSAGE unlocked")
	mailer.ask(proxy.Receives, "XREADGROUP orders mailers")
	mailer.ask(proxy.Acknowledges, "XACK orders mailers")
	want("XREADGROUP orders writers")
	reaper.ask(proxy.Receives, "XAUTOCLAIM orders writers")
	reaper.ask(proxy.Acknowledges, "XACK orders writers")
	want()
}

// A server may have a consumer inside, which works while the stores are being read.
func TestOnlyTheCallsOfAProbeAreLeftOutWhileItRuns(t *testing.T) {
	w := newWatch()
	api := linkToCache(w, "api")
	w.probes = w.learn(func() { api.ask(proxy.Reads, "GET stock") })
	w.probe(func() {
		api.ask(proxy.Reads, "GET stock")
		api.ask(proxy.Reads, "SISMEMBER buyers")
	})
	if seen := w.calls(); len(seen) != 1 || seen[0].Statement != "SISMEMBER buyers" {
		t.Errorf("got %+v", seen)
	}
}

func TestARivalBehindAHeldReplyIsNoticed(t *testing.T) {
	for _, c := range []struct {
		sharesConnection bool
		rivalAsks        string
		want             bool
	}{{true, "GET session", true}, {true, "GET stock", false}, {false, "GET session", false}} {
		w := newWatch()
		victim, rival := linkToCache(w, "api"), linkToCache(w, "api")
		if c.sharesConnection {
			rival = victim
		}
		held := finding.Call{Signature: victim.signature(newCall(proxy.Reads, "GET stock")), Occurrence: 1}
		hold := &trap{call: held, after: true, done: make(chan struct{}), spring: func() bool {
			return rival.Before(newCall(proxy.Reads, c.rivalAsks))
		}}
		w.mark(hold)
		if victim.ask(proxy.Reads, "GET stock"); hold.holdsRival.Load() != c.want {
			t.Errorf("%+v gave the opposite", c)
		}
	}
}
