package proxy

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"seckillctl/internal/platform/testenv"
)

// recorder writes a line for each call that ends.
type recorder struct {
	t      testing.TB
	mu     sync.Mutex
	lines  []string
	before map[*Call]bool
	hook   func(when string, call *Call) (proceed bool) // optional
}

func newRecorder(t testing.TB) *recorder { return &recorder{t: t, before: map[*Call]bool{}} }

func (r *recorder) Before(call *Call) bool {
	r.mu.Lock()
	r.before[call] = true
	hook := r.hook
	r.mu.Unlock()
	return hook == nil || hook("before", call)
}

func (r *recorder) After(call *Call, result Result) bool {
	line := []string{"", "asked", "told", "delivered"}[call.Form] + " " + []string{
		"", "reads", "writes", "commits", "rollsback", "publishes", "receives", "acknowledges", "rejects", "confirms",
	}[call.Effect] + " " + call.Shape
	if call.Within != "" {
		line += " < " + call.Within
	}
	for i, set := range []bool{result.Empty, result.Failed, result.NotRun} {
		if set {
			line += []string{" =empty", " =failed", " =notrun"}[i]
		}
	}
	r.mu.Lock()
	if r.before[call] == (call.Form == Delivered) || call.Form == 0 || call.Effect == 0 || call.Command == "" ||
		len(call.Shape) > maxShape || strings.ContainsAny(call.Shape, "\r\n") {
		r.t.Errorf("%+v is invalid, or Before saw it: %v", call, r.before[call])
	}
	delete(r.before, call)
	r.lines = append(r.lines, line)
	hook := r.hook
	r.mu.Unlock()
	return hook == nil || hook("after", call)
}

func (r *recorder) Unreadable(why, fix string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lines = append(r.lines, "unreadable: "+why); fix == "" {
		r.t.Error("no fix is given for:", why)
	}
}

func (r *recorder) setHook(hook func(when string, call *Call) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hook = hook
}

// saw waits for as many lines as are wanted, and compares all that came since the last time.
func (r *recorder) saw(want ...string) {
	r.t.Helper()
	if got := r.take(len(want)); !slices.Equal(got, want) {
		r.t.Errorf("the calls were\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (r *recorder) take(count int) (got []string) {
	r.t.Helper()
	defer func() {
		if len(got) < count {
			r.t.Logf("only these came: %q", got)
		}
	}()
	testenv.Eventually(r.t, fmt.Sprint(count, " calls"), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		got, r.lines = append(got, r.lines...), nil
		return len(got) >= count
	})
	return got
}

// observed returns a store's URL with the address of a proxy.
func observed(t testing.TB, protocol Protocol, direct string) (*url.URL, *recorder) {
	address, err := url.Parse(direct)
	must(t, err)
	seen := newRecorder(t)
	destination := Destination{Address: address.Host, Protocol: protocol, Observer: seen}
	address.Host = listen(t, Route{To: func(netip.Addr) (Destination, error) { return destination, nil }}).Address()
	return address, seen
}

// observedRig also has valves, and replaces addresses if the protocol is Redis.
func observedRig(t *testing.T, protocol Protocol) (rig, *recorder) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	r, seen := rig{t: t, server: server, node: NewLink()}, newRecorder(t)
	route := Route{To: func(netip.Addr) (Destination, error) {
		return Destination{server.Addr().String(), []*Link{r.node}, seen, protocol}, nil
	}}
	if protocol == Redis {
		route.Readdress = toProxy
	}
	r.Listener = listen(t, route)
	return r, seen
}

// stopAt blocks one hook until its answer is sent.
func (r *recorder) stopAt(when, command string) (reached chan struct{}, answer chan bool) {
	reached, answer = make(chan struct{}), make(chan bool, 1)
	r.t.Cleanup(func() { close(answer) })
	r.setHook(func(now string, call *Call) bool {
		if now != when || call.Command != command {
			return true
		}
		close(reached)
		return <-answer
	})
	return reached, answer
}

func TestACutBeforeACallLetsTheEarlierOnesRun(t *testing.T) {
	r, seen := observedRig(t, Redis)
	reached, answer := seen.stopAt("before", "DECR")
	client, server := r.connect()
	client.say(commands("GET a", "DECR b", "GET c"))
	<-reached
	server.hear(commands("GET a"))
	server.say(resp(1))
	client.hear(resp(1)) // the other direction is not held
	answer <- false
	client.ends(syscall.ECONNRESET)
	server.say(resp(2))
	server.ends(io.EOF)
	must(t, server.Close())
	r.awaitNoConnection()
	seen.saw("asked reads GET a")
}

func TestACutAfterACallKeepsItsReplyFromTheClient(t *testing.T) {
	r, seen := observedRig(t, Redis)
	r.node.Replies.Set(func(chunk Chunk) []byte { return chunk.Data })
	reached, answer := seen.stopAt("after", "DECR")
	client, server := r.connect()
	client.say(commands("GET a", "DECR b", "GET c"))
	server.hear(commands("GET a", "DECR b", "GET c"))
	server.say(resp("'-MOVED 1 node:1", 2, 3))
	<-reached
	client.hear(resp("'-MOVED 1 proxy:7"))
	answer <- false
	client.ends(syscall.ECONNRESET)
	server.ends(io.EOF)
	seen.saw("asked reads GET a =failed =notrun", "asked commits DECR b")
}

func TestACallWithNoReplyIsSentBeforeItsHookAndTheNextIsNot(t *testing.T) {
	r, seen := observedRig(t, NATS)
	reached, answer := seen.stopAt("after", "PUB")
	client, server := r.connect()
	long := fmt.Sprintf("PUB a %d\r\n%s\r\n", 2*maxHeld, strings.Repeat("x", 2*maxHeld))
	go func() { _, _ = io.WriteString(client, long+"PING\r\n") }()
	server.hear(long)
	<-reached
	answer <- false
	server.ends(io.EOF)
}

func TestCloseDoesNotWaitForAHook(t *testing.T) {
	r, seen := observedRig(t, Redis)
	reached, _ := seen.stopAt("before", "GET")
	client, _ := r.connect()
	client.say(commands("GET a"))
	<-reached
	r.Close()
	client.ends(syscall.ECONNRESET)
}

func TestTheStartOfAMessageIsNotHeldForEver(t *testing.T) {
	r, seen := observedRig(t, Redis)
	client, server := r.connect()
	client.say("GET")
	server.hear("GET")
	client.say(" a\r\n")
	server.hear(" a\r\n")
	server.say(resp(0))
	seen.saw("asked reads GET a =empty")
}

func TestTLSPassesAndIsReportedOnce(t *testing.T) {
	for protocol := range readers {
		r, seen := observedRig(t, protocol)
		client, server := r.connect()
		for range 2 {
			client.say("\x16\x03\x01")
			server.hear("\x16\x03\x01")
			server.say("\x16\x03\x03")
			client.hear("\x16\x03\x03")
		}
		if got := seen.take(1); len(got) != 1 || !strings.HasPrefix(got[0], "unreadable") {
			t.Errorf("%s: %q", protocol, got)
		}
	}
}
