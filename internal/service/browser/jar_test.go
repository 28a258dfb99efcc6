package browser

import (
	"bufio"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/valyala/fasthttp"
)

var noon = time.Date(2030, time.June, 1, 12, 0, 0, 0, time.UTC)

func setting(t *testing.T, lines ...string) *fasthttp.ResponseHeader {
	t.Helper()
	var header fasthttp.ResponseHeader
	raw := "HTTP/1.1 200 OK\r\nSet-Cookie: " + strings.Join(lines, "\r\nSet-Cookie: ") + "\r\n\r\n"
	if err := header.Read(bufio.NewReaderSize(strings.NewReader(raw), 16<<10)); err != nil {
		t.Fatal(err)
	}
	return &header
}

func onService(path string) place { return place{host: "127.0.0.1", path: path, secure: true} }

func TestCookiesAreSentBackAsABrowserWould(t *testing.T) {
	for _, c := range []struct{ set, path, want string }{
		{"a=1|b=2", "/shop/cart", "a=1; b=2"},
		{"a=1", "/", ""}, // by default, the folder of the request
		{"a=1; Path=nonsense", "/shop", "a=1"},
		{"a=1; Path=/shop", "/shopping", ""},
		{"a=1; path=/shop/", "/shop/x", "a=1"},
		{"a=1; Path=/|a=2; Path=/shop", "/shop", "a=2; a=1"},
		{"a=1|b=2|a=3", "/shop", "a=3; b=2"},
		{`a="x\054y z"; Secure; HttpOnly; SameSite=Lax`, "/shop", `a="x\054y z"`},
		{"a=1; Domain=.shop.example", "/shop", "a=1"},
		{"a=1|a=; Domain=.shop.example; Max-Age=0", "/shop", "a=1"},
		{"a=1|a=; Path=/; Max-Age=0", "/shop", "a=1"},
		{"a=1|a=x; Max-Age=0", "/shop", ""},
		{"a=1|a=x; Max-Age=-1", "/shop", ""},
		{"a=1|a=x; expires=Thu, 01 Jan 1970 00:00:00 GMT", "/shop", ""},
		{"a=1|a=x; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "/shop", ""},
		{"a=1|a=x; Expires=Thursday, 01-Jan-70 00:00:01 GMT", "/shop", ""},
		{"a=1|a=x; Expires=Mon, 01 Jan 0001 00:00:00 GMT", "/shop", ""},
		{"a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "/shop", "a=1"},
		{"a=1; Max-Age=5|b=2; Max-Age=9223372036854775807", "/shop", "b=2"},
		{"a=1; Expires=soon; Max-Age=x; Path=/", "/", "a=1"},
		{"nameless|=1|big=" + strings.Repeat("x", maxCookieBytes), "/shop", ""},
	} {
		var jar Jar
		jar.store(onService("/shop/login"), setting(t, strings.Split(c.set, "|")...), noon)
		if got := string(jar.appendHeader(nil, onService(c.path), noon.Add(10*time.Second))); got != c.want {
			t.Errorf("after %.80s, %s got %q, want %q", c.set, c.path, got, c.want)
		}
	}
}

func TestCookiesStayWithTheirHostAndTheirScheme(t *testing.T) {
	var jar Jar
	jar.store(place{host: "www.shop.test", path: "/", secure: true},
		setting(t, "own=1", "wide=2; Domain=shop.test", "foreign=3; Domain=other.test", "safe=4; Secure"), noon)
	jar.store(place{host: "www.shop.test", path: "/"}, setting(t, "safe=overwritten; Secure"), noon)
	for to, want := range map[place]string{
		{host: "second.instance", secure: true}:        "own=1; wide=2; foreign=3; safe=4",
		{host: "www.shop.test"}:                        "own=1; wide=2; foreign=3",
		{site: "pay.shop.test", host: "pay.shop.test"}: "wide=2",
		{site: "myshop.test", host: "myshop.test"}:     "",
		{site: "other.test", host: "other.test"}:       "",
	} {
		to.path = "/"
		if got := string(jar.appendHeader(nil, to, noon)); got != want {
			t.Errorf("%+v got %q, want %q", to, got, want)
		}
	}
}

func TestARequestsOwnCookieWins(t *testing.T) {
	var jar Jar
	jar.store(onService("/"), setting(t, "a=1", "b=2"), noon)
	if got := string(jar.appendHeader([]byte("x=0; b=own"), onService("/"), noon)); got != "x=0; b=own; a=1" {
		t.Error(got)
	}
}

func TestAJarStaysSmallWhileManyClicksFillIt(t *testing.T) {
	var jar Jar
	var clicks sync.WaitGroup
	for click := range 4 {
		var lines []string
		for i := range maxCookies / 2 {
			lines = append(lines, fmt.Sprintf("c%d_%d=1", click, i))
		}
		headers := []*fasthttp.ResponseHeader{setting(t, lines...), setting(t, lines...)}
		clicks.Go(func() {
			for _, header := range headers {
				jar.store(onService("/"), header, noon)
				jar.appendHeader(nil, onService("/"), noon)
			}
		})
	}
	if clicks.Wait(); len(jar.All()) != maxCookies {
		t.Errorf("the jar has %d cookies", len(jar.All()))
	}
}
