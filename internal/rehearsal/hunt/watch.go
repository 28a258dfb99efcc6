package hunt

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/proxy"
	"seckillctl/internal/service/secrets"
)

// sighting is a call that the service has made.
type sighting struct {
	finding.Signature
	call  proxy.Call
	began time.Time // or, for one that was awaited, when it brought something
	ended time.Time
}

// habit is what a call does while there is no buyer.
type habit int

const (
	polls  habit = iota + 1 // it finds nothing, so it belongs to a buyer when it does
	always                  // it never belongs to a buyer
)

// watch sees every call through the proxies, tells the buyers' calls from the others, and springs the trap of a trial.
type watch struct {
	mu       sync.Mutex
	learning map[finding.Signature]habit // while not nil, it is filled and nothing else is noted
	idle     map[finding.Signature]habit
	probes   map[finding.Signature]habit // the calls that the service makes to answer probes
	probing  bool
	polling  bool // the calls that answer a poll are not known, since they depend on the state of the buy

	since    time.Time
	begun    map[*proxy.Call]time.Time
	seen     []sighting
	lastCall time.Time
	// received holds the calls that have brought a message since the last acknowledgement on their link.
	received map[finding.Signature]bool
	trap     *trap

	unreadable map[string]bool // sentences
	secrets    atomic.Pointer[secrets.Set]
}

func newWatch() *watch {
	w := &watch{unreadable: map[string]bool{}}
	w.secrets.Store(new(secrets.Set))
	w.newSale()
	return w
}

func (w *watch) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *watch) newSale() {
	w.locked(func() { w.received = map[finding.Signature]bool{} })
	w.mark(nil)
}

// mark forgets the calls so far, and sets a trap, which may be nil, for those that follow.
func (w *watch) mark(next *trap) {
	w.locked(func() {
		w.since, w.begun, w.seen, w.trap = time.Now(), map[*proxy.Call]time.Time{}, nil, next
		w.lastCall = w.since
	})
}

// learn returns the habits of the calls that are made during a function.
func (w *watch) learn(during func()) map[finding.Signature]habit {
	habits := map[finding.Signature]habit{}
	w.locked(func() { w.learning = habits })
	during()
	w.locked(func() { w.learning = nil })
	return habits
}

// probe runs a function that may make the service read its stores.
func (w *watch) probe(ask func()) {
	w.locked(func() { w.probing = true })
	ask()
	w.locked(func() { w.probing = false })
}

// poll runs a function that asks the service for the result of a buy.
func (w *watch) poll(ask func()) {
	w.locked(func() { w.polling = true })
	ask()
	w.locked(func() { w.polling = false })
}

func (w *watch) calls() (seen []sighting) {
	w.locked(func() { seen = slices.Clone(w.seen) })
	slices.SortStableFunc(seen, func(a, b sighting) int { return a.began.Compare(b.began) })
	return seen
}

// quietFor is how long ago the last call of a buyer began or ended.
func (w *watch) quietFor() (quiet time.Duration) {
	w.locked(func() { quiet = time.Since(w.lastCall) })
	return quiet
}

func (w *watch) unacknowledged() (calls []finding.Signature) {
	w.locked(func() { calls = slices.Collect(maps.Keys(w.received)) })
	return calls
}

// link is the observer of a connection from one part to another.
type link struct {
	*watch
	from, to string
	isServer bool
	holding  *atomic.Pointer[trap] // set while a reply on this connection may be held
}

// sharedCaller is the caller on a fixed proxy, where several parts may be behind a connection.
const sharedCaller = "the service"

func (w *watch) observerOf(from, to *stack.Part) proxy.Observer {
	if !to.Protocol().IsKnown() {
		return nil
	}
	service := slices.DeleteFunc(slices.Clone(to.Stack().Members()), func(p *stack.Part) bool { return !p.InService })
	if from == nil && len(service) == 1 {
		from = service[0]
	}
	if from == nil {
		return link{w, sharedCaller, to.Name, true, new(atomic.Pointer[trap])}
	}
	return link{w, from.Name, to.Name, from.Is == part.Server, new(atomic.Pointer[trap])}
}

// signature masks the secrets, since one that looks like a word stays in the shape of a key.
func (l link) signature(call *proxy.Call) finding.Signature {
	mask := l.secrets.Load().Mask
	return finding.Signature{From: l.from, To: l.to, Statement: mask(call.Shape), Within: mask(call.Within)}
}

// habitOf must be called with the lock held.
func (l link) habitOf(call *proxy.Call) habit {
	signature := l.signature(call)
	switch {
	case l.isServer && l.probing && l.probes[signature] != 0,
		l.isServer && call.Effect == proxy.Reads && (l.polling || l.probing && l.probes == nil):
		return always
	case call.Effect == proxy.Receives:
		return max(l.idle[signature], polls)
	}
	return l.idle[signature]
}

// Before implements proxy.Observer.
func (l link) Before(call *proxy.Call) bool {
	var t *trap
	var counts bool
	l.locked(func() {
		if t, counts = l.trap, l.learning == nil && l.habitOf(call) == 0; counts {
			l.lastCall = time.Now()
			l.begun[call] = l.lastCall
		}
	})
	held := l.holding.Load()
	if counts && held != nil && held.sprung.Load() && l.signature(call) != held.call.Signature {
		held.holdsRival.Store(true) // its reply is behind the held one
	}
	return t.pass(l.signature(call), false, counts)
}

// After implements proxy.Observer.
func (l link) After(call *proxy.Call, result proxy.Result) bool {
	var t *trap
	var counts bool
	l.locked(func() { t, counts = l.trap, l.note(call, result) })
	if t != nil && t.call.Signature == l.signature(call) && !t.sprung.Load() {
		l.holding.Store(t)
		defer l.holding.Store(nil)
	}
	return t.pass(l.signature(call), true, counts)
}

// note reports whether the call belongs to a buyer.
func (l link) note(call *proxy.Call, result proxy.Result) bool {
	signature, now := l.signature(call), time.Now()
	began, wasBegun := l.begun[call]
	delete(l.begun, call)
	foundNothing := result.Empty || result.Failed
	if l.learning != nil {
		if l.learning[signature] = max(l.learning[signature], polls); !foundNothing {
			l.learning[signature] = always
		}
		return false
	}
	if usual := l.habitOf(call); result.NotRun || !wasBegun && (usual == always || usual == polls && foundNothing) {
		return false
	}
	if !wasBegun {
		began = now
	}
	l.seen, l.lastCall = append(l.seen, sighting{signature, *call, began, now}), now
	switch call.Effect {
	case proxy.Receives:
		if slices.Contains(acknowledgeable, call.Command) {
			l.received[signature] = true
		}
	case proxy.Acknowledges, proxy.Rejects:
		l.acknowledge()
	}
	return true
}

// acknowledgeable are the calls that bring a message which a broker may send again.
var acknowledgeable = []string{"XREADGROUP", "XCLAIM", "XAUTOCLAIM", "basic.deliver", "basic.get", "MSG"}

// acknowledge also forgets what other parts got from the same queues, since this one may have taken over their work.
func (l link) acknowledge() {
	queueOf := func(s finding.Signature) string {
		_, names, _ := strings.Cut(s.Statement, " ")
		return s.To + " " + names
	}
	queues := map[string]bool{}
	for s := range l.received {
		if s.From == l.from && s.To == l.to {
			queues[queueOf(s)] = true
		}
	}
	maps.DeleteFunc(l.received, func(s finding.Signature, _ bool) bool { return queues[queueOf(s)] })
}

// Unreadable implements proxy.Observer.
func (l link) Unreadable(why, fix string) {
	sentence := fmt.Sprintf("the calls from %s to %s cannot be read: %s", l.from, l.to, why)
	if fix != "" {
		sentence += "; " + fix
	}
	l.locked(func() { l.unreadable[sentence] = true })
}
