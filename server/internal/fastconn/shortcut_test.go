package fastconn

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/server/internal/testbed"
)

const (
	known = "GET /known HTTP/1.1\r\nHost: a\r\n\r\n"
	long  = "GET /long HTTP/1.1\r\nHost: a\r\n\r\n"
	other = "GET /other HTTP/1.1\r\nHost: a\r\n\r\n"
)

type client struct {
	*testing.T
	conn    net.Conn
	replies *bufio.Reader
}

func reply(body []byte) []byte {
	return fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

// dial starts a server whose replies say who made them.
func dial(t *testing.T, idleTimeout time.Duration) (client, *fasthttp.Server) {
	listener := testbed.Listen(t)
	server := &fasthttp.Server{
		IdleTimeout: idleTimeout, WriteTimeout: time.Minute, ReadTimeout: time.Minute,
		Handler: func(c *fasthttp.RequestCtx) { c.SetBodyString("server") },
	}
	go func() {
		_ = Serve(server, listener, func(received []byte, _ time.Time) []byte {
			switch string(received) {
			case known:
				return reply([]byte("shortcut"))
			case long:
				return reply(large)
			}
			return nil
		})
	}()
	conn := testbed.Got(net.Dial("tcp", listener.Addr().String()))(t)
	t.Cleanup(func() { _ = conn.Close() })
	testbed.Must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	c := client{t, conn, bufio.NewReader(conn)}
	c.exchange(known, "server") // a new connection is not idle
	return c, server
}

func (c client) exchange(requests string, want ...string) {
	c.Helper()
	testbed.Got(io.WriteString(c.conn, requests))(c.T)
	c.expect(want...)
}

func (c client) expect(want ...string) {
	c.Helper()
	for _, body := range want {
		var got fasthttp.Response
		testbed.Must(c.T, got.Read(c.replies))
		if string(got.Body()) != body {
			c.Fatalf("got the reply %.20q, want %.20q", got.Body(), body)
		}
	}
}

func (c client) awaitClose() {
	c.Helper()
	testbed.Equal(c.T, "bytes before the close", string(testbed.Got(io.ReadAll(c.replies))(c.T)), "")
}

func TestTheShortcutIsTakenOnlyBetweenRequests(t *testing.T) {
	c, _ := dial(t, time.Minute)
	c.exchange(known, "shortcut")
	c.exchange(known, "shortcut")
	c.exchange(other, "server")
	c.exchange(other+known, "server", "server")
	// The interim reply shows that the server is waiting for the body.
	const head = "POST / HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
	c.exchange(fmt.Sprintf(head, len(known)))
	testbed.Got(c.replies.Discard(len("HTTP/1.1 100 Continue\r\n\r\n")))(t)
	c.exchange(known, "server")
	c.exchange(known, "shortcut")
}

func TestTheShortcutRenewsTheIdleTimeout(t *testing.T) {
	const idleTimeout = time.Second
	c, _ := dial(t, idleTimeout)
	for start := time.Now(); time.Since(start) < idleTimeout+4*slack; time.Sleep(4 * slack) {
		c.exchange(known, "shortcut")
		c.exchange(known, "shortcut") // which makes the connection busy
	}
	c.awaitClose()
}

func TestACloseThatComesWithARequestIsNoticed(t *testing.T) {
	for range 10 {
		c, _ := dial(t, time.Hour)
		c.exchange(known, "shortcut")
		c.exchange(known)
		testbed.Must(t, c.conn.(*net.TCPConn).CloseWrite())
		c.expect("shortcut")
		c.awaitClose()
	}
}

func TestALargeAnswerArrivesWhole(t *testing.T) {
	c, _ := dial(t, time.Minute)
	c.exchange(known, "shortcut")
	c.exchange(long, string(large))
	c.exchange(other, "server")
}

func TestAShutdownClosesAConnectionThatTookTheShortcut(t *testing.T) {
	c, server := dial(t, time.Hour)
	c.exchange(known, "shortcut")
	testbed.Must(t, server.Shutdown())
	c.awaitClose()
}
