// Package browser does for a buyer what a browser does between requests: it keeps cookies, and follows redirects.
package browser

import (
	"bytes"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// The limits of common browsers. A larger cookie is ignored, and one more cookie replaces the oldest.
const (
	maxCookies     = 180
	maxCookieBytes = 4096
	longestLife    = 400 * 24 * time.Hour
)

// Cookie is one cookie in a Jar.
type Cookie struct {
	Name    string    `json:"name"`
	Value   string    `json:"value"` // as it was set, with any quotes
	Path    string    `json:"path"`
	Site    string    `json:"site,omitempty"`   // that set it; see place
	Domain  string    `json:"domain,omitempty"` // its attribute
	Shared  bool      `json:"shared,omitempty"` // Domain covers the host that set it, so other hosts in Domain get it too
	Secure  bool      `json:"secure,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// place is where a request goes, as far as cookies care. Like a browser, they ignore the port.
type place struct {
	site   string // "" for every address of the service, which stand behind one name in production; else the host
	host   string
	path   string
	secure bool // over TLS, or on loopback
}

// Jar is the cookies of one buyer. Its zero value is empty, and it is safe for concurrent use.
//
// The jar of net/http would not do: it drops values with backslashes, which Django and Flask set, and cannot be listed.
type Jar struct {
	mu      sync.Mutex
	cookies []Cookie // the oldest first
}

// store takes the cookies that a reply sets or deletes.
func (j *Jar) store(from place, header *fasthttp.ResponseHeader, now time.Time) {
	for _, line := range header.Cookies() {
		if cookie, ok := parseCookie(line, from, now); ok {
			j.put(cookie, now)
		}
	}
}

func (j *Jar) put(cookie Cookie, now time.Time) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if at := slices.IndexFunc(j.cookies, cookie.replaces); at >= 0 {
		j.cookies[at] = cookie
	} else {
		j.cookies = append(j.cookies, cookie)
	}
	j.cookies = slices.DeleteFunc(j.cookies, func(c Cookie) bool { return c.hasExpired(now) })
	if len(j.cookies) > maxCookies {
		j.cookies = slices.Delete(j.cookies, 0, 1)
	}
}

// appendHeader appends the cookies for a request to the value of its Cookie header, those with longer paths first.
// A cookie that the header has already is left out.
func (j *Jar) appendHeader(header []byte, to place, now time.Time) []byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	own, chosen := header, make([]*Cookie, 0, 16)
	for i := range j.cookies {
		if c := &j.cookies[i]; c.goesTo(to) && !c.hasExpired(now) && !hasCookie(own, c.Name) {
			chosen = append(chosen, c)
		}
	}
	slices.SortStableFunc(chosen, func(a, b *Cookie) int { return len(b.Path) - len(a.Path) })
	for _, c := range chosen {
		if len(header) > 0 {
			header = append(header, "; "...)
		}
		header = append(append(append(header, c.Name...), '='), c.Value...)
	}
	return header
}

func hasCookie(header []byte, name string) bool {
	for pair := range bytes.SplitSeq(header, []byte(";")) {
		if key, _, _ := bytes.Cut(pair, []byte("=")); string(bytes.TrimSpace(key)) == name {
			return true
		}
	}
	return false
}

// value is that of the newest cookie with the name, whatever its path, or "". A nil jar is empty.
func (j *Jar) value(name string) string {
	if j == nil {
		return ""
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range slices.Backward(j.cookies) {
		if c.Name == name && !c.hasExpired(time.Now()) {
			return c.Value
		}
	}
	return ""
}

// All returns a copy of the cookies. A nil jar is empty.
func (j *Jar) All() []Cookie {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.cookies)
}

// Replace makes the jar hold a copy of these cookies, and no others. A nil jar stays empty.
func (j *Jar) Replace(cookies []Cookie) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.cookies = append(j.cookies[:0], cookies...)
}

func parseCookie(line []byte, from place, now time.Time) (cookie Cookie, ok bool) {
	pair, _, _ := bytes.Cut(line, []byte(";"))
	if len(pair) > maxCookieBytes || bytes.ContainsFunc(pair, func(r rune) bool { return r < ' ' && r != '\t' }) {
		return cookie, false
	}
	name, value, isPair := strings.Cut(string(pair), "=")
	cookie = Cookie{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), Site: from.site}
	cookie.readAttributes(line[len(pair):], now)
	if cookie.Path == "" {
		cookie.Path = strings.Clone(from.path[:max(strings.LastIndexByte(from.path, '/'), 1)])
	}
	// A browser would refuse a cookie for another domain. But a service on loopback often names the one it has in
	// production, and means itself.
	cookie.Shared = cookie.Domain != "" && inDomain(from.host, cookie.Domain)
	return cookie, isPair && cookie.Name != "" && (from.secure || !cookie.Secure)
}

// dateLayouts are for the part of a date after the weekday.
var dateLayouts = []string{"2 Jan 2006 15:04:05", "2-Jan-2006 15:04:05", "2-Jan-06 15:04:05"}

// readAttributes passes over one that it cannot read, as a browser does. The libraries give up there.
func (c *Cookie) readAttributes(attributes []byte, now time.Time) {
	hasMaxAge := false
	for attribute := range strings.SplitSeq(string(attributes), ";") {
		key, value, _ := strings.Cut(attribute, "=")
		switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); {
		case strings.EqualFold(key, "path") && strings.HasPrefix(value, "/"):
			c.Path = strings.Clone(value)
		case strings.EqualFold(key, "domain"):
			c.Domain = strings.Clone(strings.ToLower(strings.TrimPrefix(value, ".")))
		case strings.EqualFold(key, "secure"):
			c.Secure = true
		case strings.EqualFold(key, "max-age"):
			if seconds, err := strconv.ParseInt(value, 10, 64); err == nil {
				seconds = min(max(seconds, 0), int64(longestLife/time.Second))
				c.Expires, hasMaxAge = now.Add(time.Duration(seconds)*time.Second), true
			}
		case strings.EqualFold(key, "expires") && !hasMaxAge:
			c.Expires = parseDate(value)
		}
	}
}

// parseDate returns the zero time if it fails. Every date is in GMT, whatever zone it names.
func parseDate(text string) time.Time {
	_, text, _ = strings.Cut(text, ", ")
	text = text[:min(strings.LastIndexByte(text, ':')+len(":05"), len(text))]
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date.Add(1) // .NET deletes with the year 1, which would read as no date
		}
	}
	return time.Time{}
}

func (c *Cookie) hasExpired(now time.Time) bool { return !c.Expires.IsZero() && !c.Expires.After(now) }

func (c *Cookie) replaces(old Cookie) bool {
	return c.Name == old.Name && c.Path == old.Path && c.Domain == old.Domain &&
		(c.Site == old.Site || c.Shared && old.Shared)
}

func (c *Cookie) goesTo(to place) bool {
	below, inPath := strings.CutPrefix(to.path, c.Path)
	return inPath && (below == "" || below[0] == '/' || strings.HasSuffix(c.Path, "/")) &&
		(c.Site == to.site || c.Shared && inDomain(to.host, c.Domain)) && (to.secure || !c.Secure)
}

func inDomain(host, domain string) bool {
	sub, found := strings.CutSuffix(host, domain)
	return found && (sub == "" || strings.HasSuffix(sub, "."))
}

// Spellings are the forms in which a service may echo or log a cookie's value.
func Spellings(value string) []string {
	if decoded, err := url.QueryUnescape(value); err == nil && decoded != value {
		return []string{value, decoded}
	}
	return []string{value}
}
