package draft

import (
	"encoding/json"
	"iter"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

// offer is a value in a reply that a later request may use.
type offer struct {
	name, value string
	capture     func() *capture // nil if no capture finds the value; valid only until the next offer
}

func (o offer) stem() string { return stem(o.name) }

// offerer walks through one reply.
type offerer struct {
	body     string
	yield    func(offer) bool
	stopped  bool
	searches int
}

var (
	ownHeader = regexp.MustCompile(`(?i)^x-|token|auth|session|csrf|^etag$`)
	addressed = regexp.MustCompile(`^(https?://[^/]+)?(/[^\s"'<>]*)$`)
	// scripted is a value in a page's script, as in csrfToken: "abc".
	scripted = regexp.MustCompile(`([\w-]{2,40})["']?\s{0,3}[:=]\s{0,3}["']([\w.+/=-]{8,})["']`)
)

// offers yields the reply's values, those that are easiest to capture first.
func (c *call) offers() iter.Seq[offer] {
	return func(yield func(offer) bool) {
		o := &offerer{body: c.reply.body, yield: yield}
		if root := gjson.Parse(o.body); json.Valid([]byte(o.body)) {
			o.json(root, c.subject(), nil)
		} else if text := strings.TrimSpace(o.body); isDistinct(text) && !strings.Contains(text, "<") {
			o.inBody(c.subject(), text, `^\s*(\S+)\s*$`)
		} else {
			o.html()
		}
		o.address(c.reply.header.Get("Location"), func(name, value, pattern string) {
			o.offer(name, value, capture{from: "header", at: "Location", matches: pattern})
		})
		for _, name := range slices.Sorted(maps.Keys(c.reply.header)) {
			if value := c.reply.header.Get(name); ownHeader.MatchString(name) && scheme.MatchString(value) {
				o.offer(name, (&field{value: value}).bare(), capture{from: "header", at: name, matches: ` (\S+)$`})
			} else if ownHeader.MatchString(name) {
				o.offer(name, value, capture{from: "header", at: name})
			}
		}
		for _, cookie := range c.reply.setCookies() {
			o.offer(cookie.name, cookie.value, capture{from: "cookie", at: cookie.name})
			if plain, err := url.PathUnescape(cookie.value); err == nil && plain != cookie.value {
				o.offer(cookie.name, plain, capture{from: "cookie", at: cookie.name, urlEncoded: true})
			}
		}
	}
}

// subject names a value that has no name of its own, such as the id in the reply to POST /carts.
func (c *call) subject() string {
	if c.answers != "" {
		return c.answers
	}
	last := c.segments[len(c.segments)-1]
	if idLike.MatchString(last.value) {
		return last.name
	}
	return last.value
}

func (o *offerer) lazily(name, value string, capture func() *capture) {
	o.stopped = o.stopped || value != "" && !o.yield(offer{name, value, capture})
}

func (o *offerer) offer(name, value string, c capture) {
	o.lazily(name, value, func() *capture { return &c })
}

// inBody offers a value under the first of the patterns that finds it, and not some other value before it.
func (o *offerer) inBody(name, value string, patterns ...string) {
	const mostSearches = 200 // each reads the whole body
	o.lazily(name, value, func() *capture {
		for _, pattern := range patterns {
			if o.searches++; o.searches > mostSearches {
				break
			}
			compiled, err := regexp.Compile(pattern)
			if err != nil {
				continue
			}
			if found := compiled.FindStringSubmatch(o.body); found != nil && unescape(found[1]) == unescape(value) {
				return &capture{from: "matches", at: pattern, urlEncoded: found[1] != value}
			}
		}
		return nil
	})
}

func (o *offerer) json(value gjson.Result, name string, path []string) {
	switch value.Type {
	case gjson.String, gjson.Number:
		o.lazily(name, scalarText(value), func() *capture {
			if path == nil {
				return &capture{from: "json", at: "$"}
			}
			return &capture{from: "json", at: strings.Join(path, ".")}
		})
		o.address(value.Str, func(name, value, pattern string) {
			o.inBody(name, value, pattern, strings.ReplaceAll(pattern, "/", `\\?/`))
		})
	case gjson.JSON:
		value.ForEach(func(key, item gjson.Result) bool {
			step := gjson.Escape(key.Str)
			if key.Type != gjson.String {
				step = strconv.Itoa(int(key.Num))
			}
			if len(path) < maxJSONDepth {
				o.json(item, childName(name, key), append(path, step))
			}
			return !o.stopped
		})
	}
}

// address finds the ids in a link, each with a pattern for it.
func (o *offerer) address(link string, found func(name, value, pattern string)) {
	const longest, part = 4096, `[^/?#&"'\\\s]+`
	if len(link) > longest || !strings.Contains(link, "/") || !addressed.MatchString(link) {
		return
	}
	c := newCall("", "", "http://host"+addressed.FindStringSubmatch(link)[2])
	before := ""
	for _, segment := range c.segments[:min(len(c.segments), 16)] {
		if !idLike.MatchString(segment.value) || apiVersion.MatchString(segment.value) {
			before += "/" + regexp.QuoteMeta(segment.value)
			continue
		}
		if strings.Trim(segment.value, "0123456789") == "" && !isDistinct(segment.value) {
			found(segment.name, segment.value, before+`/(\w+)`)
		} else {
			found(segment.name, segment.value, before+"/("+part+")")
		}
		before += "/" + part
	}
	for _, pair := range c.query {
		found(pair.name, pair.value, `[?&;]`+regexp.QuoteMeta(pair.name)+`=([^#&"'\\\s]+)`)
	}
}

var (
	apiVersion   = regexp.MustCompile(`^v\d$`)
	doubleQuoted = strings.NewReplacer(`["']`, `"`, `[^"']`, `[^"]`) // makes a pattern easier to read
)

func (o *offerer) html() {
	tokens, form := html.NewTokenizer(strings.NewReader(o.body)), ""
	for previous := ""; !o.stopped && tokens.Next() != html.ErrorToken; {
		tag := tokens.Token()
		attribute := func(key string) (position int, value string) {
			position = slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == key })
			if position >= 0 {
				value = tag.Attr[position].Val
			}
			return position, value
		}
		switch {
		case tag.Type == html.TextToken && previous == "script":
			for _, found := range scripted.FindAllStringSubmatch(tag.Data, -1) {
				o.inBody(found[1], found[2], regexp.QuoteMeta(found[1])+`["']?\s*[:=]\s*["']([^"']+)`)
			}
		case tag.Type == html.TextToken:
		case tag.Data == "form" || tag.Data == "a":
			_, link := attribute(map[string]string{"form": "action", "a": "href"}[tag.Data])
			if tag.Data == "form" {
				form = `(?s)action=["']` + regexp.QuoteMeta(link) + `["'].*?`
			}
			o.address(link, func(name, value, pattern string) {
				if tag.Data == "form" || isToken(value) { // a page links to much that is the same for everyone
					o.inBody(name, value, pattern)
				}
			})
		case tag.Data == "input" || tag.Data == "meta":
			key := map[string]string{"input": "value", "meta": "content"}[tag.Data]
			nameAt, name := attribute("name")
			valueAt, value := attribute(key)
			_, kind := attribute("type")
			if name == "" || tag.Data == "input" && !strings.EqualFold(kind, "hidden") &&
				stem(name) != stem("address") {
				break
			}
			named, valued := `name=["']`+regexp.QuoteMeta(name)+`["']`, key+`=["']([^"']*)`
			pattern := named + `[^>]*` + valued
			if valueAt < nameAt {
				pattern = valued + `[^>]*` + named
			}
			// Rails gives each form a token of its own.
			o.inBody(name, value, doubleQuoted.Replace(pattern), pattern, doubleQuoted.Replace(form+pattern),
				form+pattern)
		}
		if previous = ""; tag.Type == html.StartTagToken {
			previous = tag.Data
		}
	}
}
