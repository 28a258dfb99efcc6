package load

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const goneReply = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ngone"

// serveRaw has answer write the bytes for the n-th request of each connection, counting from 1.
func serveRaw(t *testing.T, answer func(conn *net.TCPConn, n int, request *http.Request)) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.AcceptTCP(); err == nil; conn, err = listener.AcceptTCP() {
			serving.Go(func() {
				defer conn.Close()
				for reader, n := bufio.NewReader(conn), 1; ; n++ {
					request, err := http.ReadRequest(reader)
					if err != nil {
						return
					}
					answer(conn, n, request)
				}
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return "http://" + listener.Addr().String()
}

func burstOf(requests, connections int) scenarios.Scenario {
	s := scenarios.Default()
	s.Load, s.Client.Connections = []scenarios.Stage{{Burst: requests}}, connections
	return s
}

func TestRepliesThatBrowsersReadAreRead(t *testing.T) {
	for name, pieces := range map[string][]string{
		"bare LF":           {"HTTP/1.1 200 OK\nContent-Length: 6\n\ngone\n\n"},
		"only the last":     {"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\ngone"},
		"only a header":     {"HTTP/1.1 200 OK\r\nContent-Length: 4\n\r\ngone"},
		"CRLF in the body":  {"HTTP/1.1 200 OK\nContent-Length: 8\n\n\r\n\r\ngone"},
		"chunked":           {"HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n4\r\ngone\r\n0\r\n\r\n"},
		"after an interim":  {"HTTP/1.1 103 Early Hints\nLink: </a>\n\nHTTP/1.1 200 OK\nContent-Length: 4\n\ngone"},
		"after blank lines": {"\r\n", "\n" + goneReply},
		"byte by byte":      strings.Split("HTTP/1.1 200 OK\nContent-Length: 4\r\n\ngone", ""),
		"a long body":       {"HTTP/1.1 200 OK\nContent-Length: 40004\n\n" + strings.Repeat("\n", 40000) + "gone"},
	} {
		t.Run(name, func(t *testing.T) {
			var last atomic.Int64
			res := newRig(t, burstOf(3, 1), serveRaw(t, func(conn *net.TCPConn, n int, _ *http.Request) {
				last.Store(int64(n))
				for _, piece := range pieces {
					_, _ = io.WriteString(conn, piece)
				}
			})).run(t.Context())
			if res.Total.Outcomes[history.SoldOut] != 3 || last.Load() != 3 {
				t.Errorf("want 3 sold out on one connection, which carried %d: %+v", last.Load(), res.requests)
			}
		})
	}
}

func TestAReplyThatCannotBeReadIsShown(t *testing.T) {
	const malformed = "the reply is not valid HTTP"
	for name, c := range map[string]struct {
		reply, cause, shown string
		closes              bool
	}{
		"another protocol": {reply: "-ERR unknown command\r\n", cause: malformed, shown: `"-ERR unknown command\r\n"`},
		"no line at all":   {reply: "gone", closes: true, cause: malformed, shown: `"gone"`},
		"control bytes":    {reply: "\x15\x03\x1b[2J\xff", cause: malformed, shown: `"\x15\x03\x1b[2J\xff"`},
		"endless": {reply: strings.Repeat("no ", 9000), cause: malformed,
			shown: `"` + strings.Repeat("no ", 66) + `no"`},
		"a bad length": {
			reply: "HTTP/1.1 200 OK\r\nSet-Cookie: s=abc\r\nContent-Length: four\r\n\r\n" +
				`open sesame {"token":"xy"} a1b2c3d4e5`,
			cause: malformed,
			shown: `"HTTP/1.1 200 OK\r\nSet-Cookie: ***\r\nContent-Length: four\r\n\r\n*** {\"token\":\"***\"} ***"`,
		},
		"a bad chunk": {
			reply: "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\ngone",
			cause: malformed, shown: `"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\ngone"`,
		},
		"cut short": {
			reply: "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ngone", closes: true,
			cause: "connection broken", shown: `"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ngone"`,
		},
		"never ended": {reply: "HTTP/1.1 200 OK\r\n", cause: "timed out", shown: `"HTTP/1.1 200 OK\r\n"`},
	} {
		t.Run(name, func(t *testing.T) {
			scenario := burstOf(1, 1)
			if c.cause == "timed out" {
				scenario.Client.Timeout = scenarios.Duration(time.Second)
			}
			r := newRig(t, scenario, serveRaw(t, func(conn *net.TCPConn, _ int, _ *http.Request) {
				if _, _ = io.WriteString(conn, c.reply); c.closes {
					conn.Close()
				}
			}))
			r.target.Secrets.Add("open sesame")
			got := r.run(t.Context()).requests[0]
			if got.Outcome != history.Unknown || got.Cause.String() != c.cause || got.Reply != c.shown {
				t.Errorf("%s, %s: %s\nwant %s: %s", got.Outcome, got.Cause, got.Reply, c.cause, c.shown)
			}
		})
	}
}

func TestAServerThatClosesAfterEachReplyLosesNoRequest(t *testing.T) {
	for name, end := range map[string]func(*net.TCPConn) error{
		"half": (*net.TCPConn).CloseWrite, "whole": (*net.TCPConn).Close,
	} {
		t.Run(name, func(t *testing.T) {
			var seen atomic.Int64
			res := newRig(t, burstOf(50, 4), serveRaw(t, func(conn *net.TCPConn, _ int, _ *http.Request) {
				seen.Add(1)
				_, _ = io.WriteString(conn, goneReply)
				_ = end(conn)
			})).run(t.Context())
			if res.Total.Outcomes[history.SoldOut] != 50 || seen.Load() != 50 {
				t.Errorf("the server saw %d; outcomes %v, causes %v", seen.Load(), res.Total.Outcomes, res.Causes)
			}
		})
	}
}

func TestARequestThatAsksToCloseIsTheLastOnItsConnection(t *testing.T) {
	for header, want := range map[string]int64{
		"connection: close": 1, `Connection: "TE, Close"`: 1, "connection: keep-alive": 5, "x-connection: close": 5,
	} {
		var last atomic.Int64
		url := serveRaw(t, func(conn *net.TCPConn, n int, _ *http.Request) {
			last.Store(int64(n))
			_, _ = io.WriteString(conn, goneReply)
		})
		scenario := burstOf(1, 1)
		scenario.Crowd.Views = []string{"page", "page", "page", "page"}
		res := newRig(t, scenario, url, fmt.Sprintf("view: {page: {request: {path: /, headers: {%s}}}}", header)).
			run(t.Context())
		if last.Load() != want || res.Total.Outcomes[history.SoldOut] != 1 {
			t.Errorf("%s: the buy was request %d of its connection, want %d", header, last.Load(), want)
		}
	}
}

func TestARequestWhoseVariableHasNoValueIsNotSent(t *testing.T) {
	for action, c := range map[history.Action]struct{ reply, step string }{
		history.Pay: {`{"won": true}`,
			`pay: {request: {path: "/next?o={{order}}"}, outcomes: {is: paid, status: 200}}`},
		history.Poll: {"",
			`poll: {every: 10ms, request: {path: "/next?o={{order}}"}, outcomes: {is: won, status: 200}}`},
	} {
		scenario := burstOf(2, 2)
		scenario.Crowd.Pays = map[history.Action]scenarios.Percent{history.Pay: 100}[action]
		res := newRig(t, scenario, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/buy" {
				t.Errorf("%s was sent", r.URL)
			}
			fmt.Fprint(w, cmp.Or(c.reply, "wait"))
		}), "    - {is: queued, contains: wait}", c.step).run(t.Context())
		held := res.of(action)
		for _, r := range held {
			if r.Outcome != history.NotSent || r.Cause.String() != "a variable has no value" || r.Reply != "{{order}}" {
				t.Errorf("%+v", r)
			}
		}
		if len(held) != 2 || len(res.of(history.Buy)) != 2 {
			t.Errorf("want one %s for each of two buys: %+v", action, res.requests)
		}
	}
}
