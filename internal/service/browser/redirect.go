package browser

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/internal/escape"
)

const maxRedirects = 10

// Hop is a redirect that was followed.
type Hop struct {
	Status int
	To     *url.URL
}

// AsksAnew reports that the request after the redirect is a GET of another page, and not the same request again.
func (h Hop) AsksAnew() bool {
	return h.Status != http.StatusTemporaryRedirect && h.Status != http.StatusPermanentRedirect
}

// BadRedirect is a redirect that can never be followed, so that the target file or the service must change.
// Its text may hold a path that the service gave, but never a query.
type BadRedirect string

func (b BadRedirect) Error() string { return string(b) }

// Hosts is where redirects may lead: to loopback, and to the hosts that the user allowed. Runs may share it.
type Hosts struct {
	Service []transport.Endpoint
	Allowed []string
	TLS     *tls.Config // for an address other than the service's
}

// Following says how a request follows redirects. The zero value follows none.
type Following struct {
	Within *Hosts
	// MayRepeat lets a redirect lead back to the first request with other cookies, as a single sign-on does.
	// For a buy, that might make a second order.
	MayRepeat bool
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// origin tells one server from another.
type origin struct{ scheme, address string }

func originOf(u *url.URL) origin {
	return origin{u.Scheme, net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))}
}

func urlOf(e *transport.Endpoint, host string) *url.URL {
	if e.TLS != nil {
		return &url.URL{Scheme: "https", Host: host}
	}
	return &url.URL{Scheme: "http", Host: host}
}

// endpoint says how to reach an address, and whether it is one of the service's.
func (h *Hosts) endpoint(to *url.URL) (_ transport.Endpoint, isService bool, _ error) {
	for _, e := range h.Service {
		if originOf(urlOf(&e, e.Host)) == originOf(to) {
			return e, true, nil
		}
	}
	host, e := to.Hostname(), transport.NewEndpoint(to.Host, originOf(to).address)
	e.AnyAddress = slices.ContainsFunc(h.Allowed, func(name string) bool { return strings.EqualFold(name, host) })
	if !e.AnyAddress && !transport.IsLoopback(host) {
		return e, false, BadRedirect(fmt.Sprintf("the redirect leads to %s, which is not a loopback address; "+
			"if it is yours to load, add --allow-host %[1]s, or else remove follow and match the Location header", host))
	}
	if to.Scheme == "https" {
		e.TLS = h.TLS.Clone()
		e.TLS.ServerName = host
	}
	return e, false, nil
}

// siteOf is "" for a host of the service, on any port.
func (h *Hosts) siteOf(host, asked string) string {
	if host == asked || slices.ContainsFunc(h.Service, func(e transport.Endpoint) bool { return hostname(e.Host) == host }) {
		return ""
	}
	return host
}

// RedirectPath is where a reply redirects to, without the query, which may hold a secret. It is "" for other replies.
func RedirectPath(reply *fasthttp.Response) string {
	if !isRedirect(reply) {
		return ""
	}
	path, _, _ := strings.Cut(string(reply.Header.Peek("Location")), "?")
	return path
}

func isRedirect(reply *fasthttp.Response) bool {
	return fasthttp.StatusCodeIsRedirect(reply.StatusCode()) && len(reply.Header.Peek("Location")) > 0
}

// follow goes on from a reply that is a redirect, until it gets one that is not.
func (t *Tab) follow(
	ctx context.Context, conn *transport.Conn, m message, at place, how Following, deadline time.Time,
) (ended time.Time, err error) {
	ended, t.trail = time.Now(), &Jar{}
	t.storeCookies(t.trail, at, conn, ended)
	first := m
	asked := urlOf(conn.Endpoint(), m.host) // the request may have a Host header of its own
	from := *asked
	from.RawPath, from.RawQuery, _ = strings.Cut(m.target, "?")
	from.Path, _ = url.PathUnescape(from.RawPath) // if it fails, only a relative redirect is affected
	for isRedirect(&conn.Reply) {
		hop, err := t.nextHop(&from, &conn.Reply)
		if err != nil {
			return ended, err
		}
		endpoint, isService := *conn.Endpoint(), true
		if originOf(hop.To) != originOf(asked) {
			if endpoint, isService, err = how.Within.endpoint(hop.To); err != nil {
				return ended, err
			}
		}
		if !isService {
			m.leaveService()
		}
		if hop.AsksAnew() {
			m.becomeGet()
		}
		m.host, m.target = hop.To.Host, string(escape.InURL(nil, []byte(hop.To.RequestURI())))
		at = place{host: hostname(m.host), path: m.path(), secure: endpoint.IsSecure()}
		at.site = how.Within.siteOf(at.host, hostname(asked.Host))
		t.later = t.render(t.later[:0], &m, at)
		if bytes.Equal(t.later, t.first) || !how.MayRepeat && m.repeats(&first) {
			return ended, loop(hop)
		}
		t.Hops, from = append(t.Hops, hop), *hop.To
		if ended, err = conn.ExchangeAt(ctx, endpoint, t.later, deadline); err != nil {
			return ended, fmt.Errorf("after a redirect: %w", err)
		}
		t.storeCookies(t.Jar, at, conn, ended)
		t.storeCookies(t.trail, at, conn, ended)
	}
	return ended, nil
}

func (t *Tab) nextHop(from *url.URL, reply *fasthttp.Response) (Hop, error) {
	to, err := from.Parse(string(reply.Header.Peek("Location")))
	if err != nil || defaultPorts[to.Scheme] == "" || to.Hostname() == "" {
		return Hop{}, BadRedirect("the redirect does not lead to an http or https address; " +
			"remove follow, and match the Location header")
	}
	hop := Hop{reply.StatusCode(), to}
	if len(t.Hops) == maxRedirects {
		return hop, loop(hop)
	}
	return hop, nil
}

func loop(last Hop) error {
	path, _, _ := strings.Cut(last.To.EscapedPath(), ";") // a servlet may put the session's id there
	return BadRedirect(fmt.Sprintf("the redirects form a loop at %s, or there are more than %d; "+
		"check that the buyer is logged in and that cookies is true, or remove follow", cmp.Or(path, "/"), maxRedirects))
}
