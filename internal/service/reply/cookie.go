package reply

import (
	"bytes"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/service/internal/nocopy"
)

// cookieValue is what a browser would send back under a name: the last value that the reply sets, with its quotes and
// backslashes, unless the reply then deletes it. The cookie libraries strip quotes and refuse backslashes, so they are
// given only the attributes.
func cookieValue(header *fasthttp.ResponseHeader, name string) string {
	kept, next := fasthttp.AcquireCookie(), fasthttp.AcquireCookie()
	defer fasthttp.ReleaseCookie(kept)
	defer fasthttp.ReleaseCookie(next)
	var value []byte
	for _, line := range header.Cookies() {
		pair, _, _ := bytes.Cut(line, []byte(";"))
		key, text, isPair := bytes.Cut(pair, []byte("="))
		if !isPair || nocopy.String(bytes.TrimSpace(key)) != name {
			continue
		}
		_ = next.ParseBytes(line[len(pair):]) // fails only if there are no attributes
		switch {
		case !hasExpired(next):
			value, kept, next = bytes.TrimSpace(text), next, kept
		case bytes.Equal(next.Path(), kept.Path()) && bytes.EqualFold(next.Domain(), kept.Domain()):
			value = nil
		}
	}
	return nocopy.String(value)
}

func hasExpired(cookie *fasthttp.Cookie) bool {
	if cookie.MaxAge() != 0 {
		return cookie.MaxAge() < 0
	}
	return !cookie.Expire().IsZero() && cookie.Expire().Before(time.Now())
}
