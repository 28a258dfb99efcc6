package transport

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestAReplyIsNeverReadWithTheHeadOfAnother(t *testing.T) {
	const ok, chunked = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
	const interim = "HTTP/1.1 100 Continue\r\n\r\n"
	long := strings.Repeat("x", 2*firstRead)
	replies := []struct{ text, want string }{
		{ok + "won", "200  won"},
		{ok + "out", "200  out"},
		{"HTTP/1.1 409 OK\r\nContent-Length: 3\r\n\r\nout", "409  out"},
		{"HTTP/1.1 200 OK\r\nContent-Length: 3\r\nX-Order: 7\r\n\r\nwon", "200 7 won"},
		{"HTTP/1.1 201 OK\nContent-Length: 3\n\nwon", "201  won"},
		{interim + ok + "won", "200  won"},
		{interim + "HTTP/1.1 409 OK\r\nContent-Length: 3\r\n\r\nout", "409  out"},
		{chunked + "5\r\nfirst\r\n0\r\n\r\n", "200  first"},
		{chunked + "0\r\n\r\n", "200  "}, // as long as the body before
		{fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(long), long), "200  " + long},
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for requests := bufio.NewReader(conn); ; {
			request, err := http.ReadRequest(requests)
			if err != nil {
				return
			}
			text, _ := io.ReadAll(request.Body)
			for piece := range strings.SplitSeq(string(text), "|") {
				_, _ = io.WriteString(conn, piece)
			}
		}
	}()
	address := listener.Addr().String()
	conn, random := open(t, NewPool([]Endpoint{NewEndpoint(address, address)})), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		reply := replies[random.IntN(len(replies))]
		cut := min(random.IntN(2*len(reply.text)), len(reply.text))
		_, err := conn.Exchange(post("/", reply.text[:cut]+"|"+reply.text[cut:]), inAMinute())
		must(t, err)
		got := fmt.Sprintf("%d %s %s", conn.Reply.StatusCode(), conn.Reply.Header.Peek("X-Order"), conn.Reply.Body())
		if got != reply.want {
			t.Fatalf("%.80q gave %.80q", reply.text, got)
		}
	}
}
