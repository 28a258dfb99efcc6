package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"seckillctl/internal/platform/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func to(address string, links ...*Link) Route {
	destination := Destination{Address: address, Links: links}
	return Route{To: func(netip.Addr) (Destination, error) { return destination, nil }}
}

func listen(t testing.TB, route Route) *Listener {
	t.Helper()
	listener, err := Listen("127.0.0.1:0", route)
	must(t, err)
	t.Cleanup(listener.Close)
	return listener
}

// peer is one end of a connection.
type peer struct {
	*net.TCPConn
	t testing.TB
}

func newPeer(t testing.TB, conn net.Conn, err error) peer {
	t.Helper()
	must(t, err)
	must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	t.Cleanup(func() { _ = conn.Close() })
	return peer{conn.(*net.TCPConn), t}
}

func dial(t testing.TB, address string) peer {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	return newPeer(t, conn, err)
}

func (p peer) say(text string) {
	p.t.Helper()
	_, err := io.WriteString(p, text)
	must(p.t, err)
}

func (p peer) hear(want string) {
	p.t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(p, got); string(got[:n]) != want {
		p.t.Fatalf("read %q, %v; want %q", got[:n], err, want)
	}
}

func (p peer) ends(want error) {
	p.t.Helper()
	if n, err := p.Read(make([]byte, 1)); !errors.Is(err, want) {
		p.t.Fatalf("read %d bytes, %v; want %v", n, err, want)
	}
}

// rig is a proxy whose server is played by the test.
type rig struct {
	*Listener
	t            testing.TB
	server       net.Listener
	node, caller *Link
}

func newRig(t testing.TB, readdress func(string) string) rig {
	t.Helper()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	r := rig{t: t, server: server, node: NewLink(), caller: NewLink()}
	route := to(server.Addr().String(), r.node, r.caller)
	route.Readdress = readdress
	r.Listener = listen(t, route)
	return r
}

func (r rig) connect() (client, server peer) {
	r.t.Helper()
	client = dial(r.t, r.Address())
	conn, err := r.server.Accept()
	return client, newPeer(r.t, conn, err)
}

func (r rig) awaitNoConnection() {
	r.t.Helper()
	testenv.Eventually(r.t, "the proxy to forget its connections", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.open) == 0
	})
}

// partition holds every chunk until heal is called. It reports each one on seen.
func partition(t testing.TB, valve *Valve) (seen chan Chunk, heal func()) {
	seen = make(chan Chunk, 1<<16)
	ctx, cancel := context.WithCancel(t.Context())
	remove := valve.Add(func(chunk Chunk) []byte {
		seen <- chunk
		<-ctx.Done()
		return chunk.Data
	})
	return seen, func() { remove(); cancel() }
}

func TestHalfCloseIsPassedOn(t *testing.T) {
	r := newRig(t, nil)
	client, server := r.connect()
	client.say("request")
	must(t, client.CloseWrite())
	server.hear("request")
	server.ends(io.EOF)
	server.say("reply")
	must(t, server.Close())
	client.hear("reply")
	client.ends(io.EOF)
	r.awaitNoConnection()
	if r.node.Connections() != 1 || r.caller.Connections() != 1 {
		t.Errorf("the links count %d and %d connections", r.node.Connections(), r.caller.Connections())
	}
}

func TestAResetIsPassedOn(t *testing.T) {
	r := newRig(t, nil)
	for side := range 2 {
		var ends [2]peer
		ends[0], ends[1] = r.connect()
		ends[0].say("x")
		ends[1].hear("x")
		must(t, errors.Join(ends[side].SetLinger(0), ends[side].Close()))
		ends[1-side].ends(syscall.ECONNRESET)
	}
	r.awaitNoConnection()
}

func TestAClientWithNowhereToGoIsReset(t *testing.T) {
	dead := newRig(t, nil)
	must(t, dead.server.Close())
	refusing := listen(t, Route{To: func(from netip.Addr) (Destination, error) {
		if from != netip.MustParseAddr("127.0.0.1") {
			t.Errorf("the client came from %s", from)
		}
		return Destination{}, errors.New("no master")
	}})
	for _, address := range []string{dead.Address(), refusing.Address()} {
		conn, err := net.Dial("tcp", address)
		if !errors.Is(err, syscall.ECONNRESET) { // the reset can come before Dial returns
			newPeer(t, conn, err).ends(syscall.ECONNRESET)
		}
	}
}

func TestCopyingAllocatesNothing(t *testing.T) {
	client, server := newRig(t, nil).connect()
	buffer := make([]byte, 100)
	exchange := func() {
		for _, pair := range [][2]peer{{client, server}, {server, client}} {
			_, written := pair[0].Write(buffer)
			if _, read := io.ReadFull(pair[1].TCPConn, buffer); written != nil || read != nil {
				t.Fatal(written, read)
			}
		}
	}
	if allocations := testing.AllocsPerRun(200, exchange); allocations != 0 {
		t.Errorf("%v allocations for each exchange", allocations)
	}
}

func TestTampersOfEveryLinkReachAnOpenConnection(t *testing.T) {
	r := newRig(t, nil)
	client, server := r.connect()
	client.say("early")
	server.hear("early")
	replies := make(chan Chunk, 1)
	remove := r.node.Replies.Add(func(chunk Chunk) []byte { replies <- chunk; return chunk.Data })
	reply := func(first bool, asked string) {
		t.Helper()
		server.say("ok")
		client.hear("ok")
		if chunk := <-replies; chunk.First != first || string(chunk.Asked) != asked {
			t.Errorf("First is %v and Asked is %q, want %v and %q", chunk.First, chunk.Asked, first, asked)
		}
	}
	reply(true, "")
	r.caller.Requests.Set(func(chunk Chunk) []byte { return bytes.ToUpper(chunk.Data) })
	client.say(strings.Repeat("a", 1000))
	server.hear(strings.Repeat("A", 1000))
	reply(false, strings.Repeat("A", askedBytes))

	remove()
	r.caller.Requests.Set(nil)
	client.say("between")
	server.hear("between")
	r.node.Replies.Add(func(chunk Chunk) []byte { replies <- chunk; return chunk.Data })
	reply(false, "") // and not the request from the earlier fault
}

func TestHeldChunksKeepTheirOrderAndTheirTimesAndComeBeforeTheClose(t *testing.T) {
	r := newRig(t, nil)
	client, server := r.connect()
	seen, heal := partition(t, r.node.Replies)
	var latest atomic.Pointer[time.Time]
	r.caller.Replies.Add(func(chunk Chunk) []byte { latest.Store(&chunk.Arrived); return chunk.Data })
	server.say("first,")
	<-seen
	server.say("second")
	must(t, server.Close())
	testenv.Eventually(t, "the second chunk to be queued", func() bool { return r.heldReplies() > 0 })
	healed := time.Now()
	heal()
	client.hear("first,second")
	client.ends(io.EOF)
	if latest.Load().After(healed) {
		t.Error("the second chunk's time of arrival includes the first one's delay")
	}
}

func (r rig) heldReplies() (held int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.open {
		c.replies.mu.Lock()
		held += c.replies.held
		c.replies.mu.Unlock()
	}
	return held
}

func TestAPartitionHoldsABoundedAmountAndLosesNothing(t *testing.T) {
	r := newRig(t, nil)
	client, server := r.connect()
	_, heal := partition(t, r.node.Replies)
	var sent []byte
	for i := 0; len(sent) < 4*heldBytes; i++ {
		sent = strconv.AppendInt(sent, int64(i), 10)
	}
	go func() { _, _ = server.Write(sent); _ = server.Close() }()
	testenv.Eventually(t, "the queue to fill", func() bool { return r.heldReplies() > heldBytes })
	for range 20 {
		if held := r.heldReplies(); held > heldBytes+chunkBytes+chunkOverhead {
			t.Fatalf("it holds %d bytes", held)
		}
		time.Sleep(time.Millisecond)
	}
	heal()
	if got, err := io.ReadAll(client); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("%d of %d bytes came, or not in order: %v", len(got), len(sent), err)
	}
}

func TestAConnectionThatLostAChunkIsResetAtTheHeal(t *testing.T) {
	r := newRig(t, nil)
	client, server := r.connect()
	bystander, itsServer := r.connect()
	seen := make(chan string)
	remove := r.node.Replies.Add(func(chunk Chunk) []byte {
		if seen <- string(chunk.Data); string(chunk.Data) == "lost" {
			return nil
		}
		return chunk.Data
	})
	for _, reply := range []string{"lost", "after", "later"} {
		server.say(reply)
		<-seen
	}
	client.say("still open")
	server.hear("still open")
	remove()
	remove()
	client.ends(syscall.ECONNRESET) // with no byte before it
	server.ends(syscall.ECONNRESET)
	itsServer.say("fine")
	bystander.hear("fine")
}

func TestDisconnectAndCloseDoNotWaitForATamper(t *testing.T) {
	r := newRig(t, nil)
	seen, _ := partition(t, r.node.Requests)
	for _, end := range []func(){r.Disconnect, r.Close} {
		client, server := r.connect()
		client.say("held")
		<-seen
		end()
		client.ends(syscall.ECONNRESET)
		server.ends(syscall.ECONNRESET)
		r.awaitNoConnection()
	}
}

func TestTheListenerSurvivesALackOfDescriptors(t *testing.T) {
	r := newRig(t, nil)
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	must(t, err)
	file := os.NewFile(uintptr(socket), "client")
	defer file.Close()
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	port := int(netip.MustParseAddrPort(r.Address()).Port())
	err = syscall.Connect(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port})
	time.Sleep(3 * acceptPause) // a failed accept cannot be seen from outside
	accepted := r.node.Connections()
	must(t, errors.Join(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit), err))
	if accepted != 0 {
		t.Fatal("the descriptors did not run out")
	}
	_, err = file.WriteString("waited")
	must(t, err)
	conn, err := r.server.Accept()
	newPeer(t, conn, err).hear("waited")
}
