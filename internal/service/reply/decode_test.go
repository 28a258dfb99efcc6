package reply_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/valyala/fasthttp"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/target"
)

func compressed(t *testing.T, coding, text string) string {
	t.Helper()
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "br":
		return string(fasthttp.AppendBrotliBytes(nil, []byte(text)))
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "zstd":
		w, _ = zstd.NewWriter(&out) // fails only for a bad option
	}
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress as", coding, err)
	}
	return out.String()
}

type encodedReply struct{ codings, contentType, body string }

// serve starts a server that gives this reply whatever it is asked for, and loads a target file for it.
func (e encodedReply) serve(t *testing.T) (*target.Target, *target.Vars, *transport.Conn) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked := r.Header.Get("Accept-Encoding"); asked != "identity" {
			t.Errorf("%s accepts the encoding %q", r.URL, asked)
		}
		w.Header().Set("Content-Type", e.contentType)
		if e.codings != "" {
			w.Header().Set("Content-Encoding", e.codings)
		}
		fmt.Fprint(w, e.body)
	}))
	t.Cleanup(server.Close)
	shop, vars := sample.FirstPurchase(t, "url: "+server.URL+`
sale: {stock: 5}
login: {request: {path: /login}, capture: {token: {json: 库}}}
buy:
  request: {path: /buy}
  capture: {order: {json: 库}}
  outcomes: [{is: won, contains: 库, json: {库: 7}}, {is: rejected, status: 200}]
audit: {backlog: {http: /backlog, json: 库}}`, "")
	conn := shop.Pool.NewConn(0)
	t.Cleanup(conn.Close)
	return shop, vars, conn
}

func TestRepliesAreDecodedAsTheyDeclare(t *testing.T) {
	const (
		json, plain, bom = "application/json", `{"库":7}`, "\xef\xbb\xbf"
		gbk              = "{\"\xbf\xe2\":7}"
		little, big      = "{\x00\"\x00\x93\x5e\"\x00:\x007\x00}\x00", "\x00{\x00\"\x5e\x93\x00\"\x00:\x007\x00}"
	)
	for name, reply := range map[string]encodedReply{
		"gzip":               {"gzip", json, compressed(t, "gzip", plain)},
		"x-gzip":             {"X-GZIP", json, compressed(t, "gzip", plain)},
		"deflate":            {"deflate", json, compressed(t, "deflate", plain)},
		"br":                 {"br", json, compressed(t, "br", plain)},
		"zstd":               {"zstd", json, compressed(t, "zstd", plain)},
		"two codings":        {"gzip, br", json, compressed(t, "br", compressed(t, "gzip", plain))},
		"identity":           {"identity", json, plain},
		"unknown names":      {"UTF-8", json + ";charset=utf8mb4", plain},
		"GBK":                {"", json + ";charset=GBK", gbk},
		"GB2312 in quotes":   {"", `text/html; v=1; Charset="gb2312"`, gbk},
		"GBK in gzip":        {"gzip", json + "; charset=gb18030", compressed(t, "gzip", gbk)},
		"UTF-16":             {"", json + "; charset=utf-16le", little},
		"BOM":                {"", json + "; charset=utf-8", bom + plain},
		"BOM in gzip":        {"gzip", json, compressed(t, "gzip", bom+plain)},
		"BOM over a charset": {"", json + "; charset=GBK", bom + plain},
		"BOM of UTF-16LE":    {"", json, "\xff\xfe" + little},
		"BOM of UTF-16BE":    {"", json, "\xfe\xff" + big},
	} {
		shop, vars, conn := reply.serve(t)
		if err := shop.LogInOne(t.Context(), conn, vars, time.Minute, func(target.Exchange) {}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		bought, err := shop.Buy.Do(t.Context(), conn, vars, time.Minute)
		if shown := string(conn.Reply.Body()); bought.Outcome != history.Won || vars.Order() != "7" || shown != plain {
			t.Errorf("%s: %s with order %q, shown as %q (%v)", name, bought.Outcome, vars.Order(), shown, err)
		}
		if backlog, err := shop.Probes.Backlog.Read(t.Context()); backlog != 7 {
			t.Errorf("%s: the probe read %d (%v)", name, backlog, err)
		}
	}
}

func TestABodyThatCannotBeDecodedIsUnknownWhateverItsStatus(t *testing.T) {
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		whole := compressed(t, coding, strings.Repeat(" ", transport.MaxBody))
		for body, want := range map[string]history.Outcome{
			"": history.Rejected, whole: history.Rejected, whole[:len(whole)-2]: history.Unknown,
		} {
			shop, vars, conn := encodedReply{coding, "text/plain", body}.serve(t)
			bought, err := shop.Buy.Do(t.Context(), conn, vars, time.Minute)
			explained := strings.HasPrefix(string(conn.Reply.Body()), "the body cannot be decoded as "+coding)
			if err != nil || bought.Outcome != want || explained != (want == history.Unknown) {
				t.Errorf("%d bytes of %s: %+v, %.80q, %v", len(body), coding, bought.Reading, conn.Reply.Body(), err)
			}
		}
		tooLarge := compressed(t, coding, strings.Repeat(" ", transport.MaxBody+1))
		shop, vars, conn := encodedReply{coding, "text/plain", tooLarge}.serve(t)
		bought, err := shop.Buy.Do(t.Context(), conn, vars, time.Minute)
		if bought.Outcome != history.Unknown || bought.Cause != history.ReplyTooLarge {
			t.Errorf("%s beyond the limit: %+v, %v", coding, bought.Reading, err)
		}
	}
	shop, _, _ := encodedReply{"gzip", "text/plain", "not compressed"}.serve(t)
	_, err := shop.Probes.Backlog.Read(t.Context())
	sample.WantRefusal(t, err, "the body cannot be decoded as gzip")
}
