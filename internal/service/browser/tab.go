package browser

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/load/transport"
)

// Tab sends the requests of one purchase, one at a time. The tabs of one buyer share a Jar.
// A sender reuses it, with its buffers.
type Tab struct {
	Jar *Jar // nil if buyers keep no cookies

	// Of the last request.
	Sent  []byte // with its cookies
	Hops  []Hop  // the redirects that were followed
	trail *Jar   // the cookies that were set on the way, if there were redirects

	first, later, headers, cookies []byte
}

// Start forgets the last purchase, and takes the jar of the next one's buyer.
func (t *Tab) Start(jar *Jar) {
	t.Jar, t.Sent, t.cookies = jar, nil, t.cookies[:0]
	t.forgetHops()
}

func (t *Tab) forgetHops() { t.Hops, t.trail = t.Hops[:0], nil }

// Show makes a request the last one, although the caller sends it. That is quicker if it needs no cookies or redirects.
func (t *Tab) Show(request []byte) {
	t.forgetHops()
	t.Sent = request
}

// Send sends a request on the open connection, once, and leaves the reply in conn. Any redirects are followed before
// the one deadline. After any error, the request may have had its effect.
func (t *Tab) Send(
	ctx context.Context, conn *transport.Conn, request []byte, how Following, deadline time.Time,
) (ended time.Time, err error) {
	t.forgetHops()
	m := parseMessage(request, &t.headers)
	at := place{host: hostname(m.host), path: m.path(), secure: conn.Endpoint().IsSecure()}
	t.first = t.render(t.first[:0], &m, at)
	t.Sent = t.first
	if ended, err = conn.Exchange(t.Sent, deadline); err != nil {
		return ended, err
	}
	t.storeCookies(t.Jar, at, conn, ended)
	if how.Within == nil || !isRedirect(&conn.Reply) {
		return ended, nil
	}
	return t.follow(ctx, conn, m, at, how, deadline)
}

func (t *Tab) render(text []byte, m *message, to place) []byte {
	t.cookies = append(t.cookies[:0], m.cookies...)
	if jar := cmp.Or(t.Jar, t.trail); jar != nil {
		t.cookies = jar.appendHeader(t.cookies, to, time.Now())
	}
	return m.appendTo(text, t.cookies)
}

func (t *Tab) storeCookies(jar *Jar, from place, conn *transport.Conn, now time.Time) {
	if jar != nil {
		jar.store(from, &conn.Reply.Header, now)
	}
}

// SetOnTheWay is the value of a cookie that was set while the last request was redirected, or "".
func (t *Tab) SetOnTheWay(name string) string { return t.trail.value(name) }

// Kept is the value of a cookie in the buyer's jar, or "".
func (t *Tab) Kept(name string) string { return t.Jar.value(name) }

// Secrets lists the values of the buyer's cookies, and of those that the last reply has replaced.
func (t *Tab) Secrets() (values []string) {
	for _, cookie := range slices.Concat(t.Jar.All(), t.trail.All()) {
		values = append(values, Spellings(cookie.Value)...)
	}
	for pair := range bytes.SplitSeq(t.cookies, []byte(";")) {
		if _, value, isPair := bytes.Cut(pair, []byte("=")); isPair {
			values = append(values, Spellings(string(value))...)
		}
	}
	return values
}

func hostname(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }
