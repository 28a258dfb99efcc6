package api

import (
	"bytes"
	"io"
	"log"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/server/internal/testbed"
)

const buyLine, hostLine = "POST /sales/1/buy HTTP/1.1\r\n", "Host: shop\r\n"

var plainBuys = []string{
	buyLine + hostLine + "\r\n",
	"POST /sales/1/buy?quantity=1&link=a%2F://b HTTP/1.1\r\nhost: 127.0.0.1:80\r\nAuthorization: Bearer a.b\r\n\r\n",
	buyLine + hostLine + "content-length: 0\r\nConnection: Keep-Alive\r\nUser-Agent: a/1 (b; c)\r\n\r\n",
}

var otherRequests = []string{
	"GET /sales/1/buy HTTP/1.1\r\n" + hostLine + "\r\n",
	"POST /sales/2/buy HTTP/1.1\r\n" + hostLine + "\r\n",
	"POST /sales/1/buyer HTTP/1.1\r\n" + hostLine + "\r\n",
	"POST /sales/1/buy HTTP/1.0\r\n" + hostLine + "\r\n",
	buyLine + "\r\n",
	buyLine + "Host: a:b\r\n\r\n",
	buyLine + hostLine + hostLine + "\r\n",
	buyLine + hostLine + "\r\nP",
	buyLine + hostLine + "\r\n" + buyLine + hostLine + "\r\n",
	buyLine + hostLine + "CONTENT-LENGTH: 5\r\n\r\n",
	buyLine + hostLine + "Content-Length : 5\r\n\r\n",
	buyLine + hostLine + "Content-Length: 0\r\nContent-Length: 0\r\n\r\n",
	buyLine + hostLine + "A: b\nContent-Length: 5\r\n\r\n",
	buyLine + hostLine + "A: b\r\n c\r\n\r\n",
	buyLine + hostLine + "Transfer-Encoding: chunked\r\n\r\n",
	buyLine + hostLine + "Connection: close\r\n\r\n",
	buyLine + hostLine + "Expect: 100-continue\r\n\r\n",
}

func TestOnlyAPlainBuyOfASoldOutSaleIsAnsweredEarly(t *testing.T) {
	s := (&fixedSeller{soldOut: true}).open(t)
	answer := func(request string) string { return string(s.instance.AnswerSoldOut([]byte(request), time.Now())) }
	for _, request := range plainBuys {
		testbed.Equal(t, request, undated(answer(request)), undated(served(s.instance.Handle, request)))
		for length := range request {
			testbed.Equal(t, request[:length], answer(request[:length]), "")
		}
	}
	for _, request := range otherRequests {
		testbed.Equal(t, request, answer(request), "")
	}
	s.soldOut = false
	testbed.Equal(t, "with stock", answer(plainBuys[0]), "")
}

func TestTheSoldOutReplyHasTheCurrentDate(t *testing.T) {
	for second, want := range []string{"Thu, 01 Jan 1970 00:00:00 GMT", "Thu, 01 Jan 1970 00:00:01 GMT"} {
		testbed.Equal(t, want, bytes.Contains(soldOutReplyAt(time.Unix(int64(second), 0)), []byte(want)), true)
	}
}

// The server must take a plain request for one whole request, and then go on to the next.
func FuzzPlainRequest(f *testing.F) {
	const start = "POST /sales/1/buy"
	for _, request := range append(plainBuys, otherRequests...) {
		f.Add(strings.TrimPrefix(request, start))
	}
	f.Fuzz(func(t *testing.T, rest string) {
		if len(rest) > 2000 || !isPlainAfterPath([]byte(rest)) {
			return
		}
		handle := func(c *fasthttp.RequestCtx) { c.SetBody(c.Method()) }
		testbed.Equal(t, "replies",
			undated(served(handle, start+rest+plainBuys[0])), undated(served(handle, plainBuys[0]+plainBuys[0])))
	})
}

var dateLine = regexp.MustCompile(`Date: .*`)

func undated(replies string) string { return dateLine.ReplaceAllString(replies, "Date:") }

type scriptedConn struct {
	net.TCPConn
	requests io.Reader
	replies  strings.Builder
}

func (c *scriptedConn) Read(into []byte) (int, error)  { return c.requests.Read(into) }
func (c *scriptedConn) Write(data []byte) (int, error) { return c.replies.Write(data) }

// served returns what the HTTP server sends in reply to the requests.
func served(handle fasthttp.RequestHandler, requests string) string {
	c := &scriptedConn{requests: strings.NewReader(requests)}
	server := fasthttp.Server{Handler: handle, NoDefaultServerHeader: true, Logger: log.New(io.Discard, "", 0)}
	_ = server.ServeConn(c) // the replies show a failure
	return c.replies.String()
}
