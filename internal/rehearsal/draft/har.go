package draft

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/platform/input"
)

// maxReplyBytes is the most that a rehearsal reads of a reply.
const maxReplyBytes = 1 << 20

type harPair struct{ Name, Value string }

type harEntry struct {
	StartedDateTime string
	ResourceType    string `json:"_resourceType"` // only Chrome writes it
	Request         struct {
		Method, URL string
		Headers     []harPair
		PostData    struct {
			MimeType, Text string
			Params         []harPair
		}
	}
	Response struct {
		Status      int
		RedirectURL string
		Headers     []harPair
		Content     struct{ MimeType, Text, Encoding string }
	}

	line    int
	started time.Time
}

var (
	assetType = regexp.MustCompile(`^(image|font|stylesheet|script|media|manifest|ping|preflight|websocket|` +
		`eventsource|csp-violation-report|audio/.*|video/.*|image/.*|.*font.*|text/(css|event-stream).*|.*javascript.*|.*/wasm)$`)
	assetPath = regexp.MustCompile(`(?i)\.(m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf|eot|mp[34]|` +
		`wasm)$`)
)

func readHAR(d *draft, path string, text []byte) error {
	entries, err := harEntries(path, text)
	if err != nil {
		return err
	}
	// Firefox writes the entries in the order in which its table is sorted.
	slices.SortStableFunc(entries, func(a, b *harEntry) int { return a.started.Compare(b.started) })
	before, hasSession, hasBodies := len(d.calls), false, false
	redirects := map[string]*call{} // by where they lead
	for _, entry := range entries {
		c := entry.call(path)
		if c == nil {
			continue
		}
		address, _, _ := strings.Cut(entry.Request.URL, "#")
		c.redirectOf = redirects[address]
		delete(redirects, address)
		if base, err := url.Parse(address); err == nil && c.reply.location() != "" {
			if to, err := base.Parse(c.reply.location()); err == nil {
				to.Fragment = ""
				redirects[to.String()] = c
			}
		}
		hasSession = hasSession || c.cookies != nil || c.header("authorization")+c.reply.header.Get("Set-Cookie") != ""
		hasBodies = hasBodies || c.reply.body != ""
		if err := d.add(c); err != nil {
			return err
		}
	}
	if len(d.calls) == before {
		return input.Errorf(path, "the recording has no answered request other than for images, scripts and the like; "+
			"open the Network panel, turn on Preserve log, make a purchase and export again")
	}
	if skipped := len(entries) - (len(d.calls) - before); skipped > 0 {
		d.note(&d.LeftOut, "%s: static files, preflights and unanswered requests (%d).", path, skipped)
	}
	if d.cookies = true; !hasSession {
		d.note(&d.ToDo, "%s has no cookie and no Authorization header. Chrome removes them unless you choose "+
			"\"Export HAR (with sensitive data)\". If the service needs one, export again.", path)
	}
	if !hasBodies {
		d.note(&d.ToDo, "%s has no reply bodies, so values in them cannot be captured. Export it with content.", path)
	}
	return nil
}

// harEntries decodes one entry at a time, to know its line and to let go of large bodies.
func harEntries(path string, text []byte) (entries []*harEntry, err error) {
	decoder, line, counted := json.NewDecoder(bytes.NewReader(text)), 1, 0
	lineAt := func(offset int64) int {
		next := len(text) - len(bytes.TrimLeft(text[offset:], ", \t\r\n"))
		line, counted = line+bytes.Count(text[counted:next], []byte("\n")), next
		return line
	}
	found := enter(decoder, "log") && enter(decoder, "entries") && opens(decoder, '[')
	for found && decoder.More() && err == nil {
		entry := &harEntry{line: lineAt(decoder.InputOffset())}
		err = decoder.Decode(entry)
		if content := &entry.Response.Content; len(content.Text) > 2*maxReplyBytes || entry.isAsset() {
			content.Text = ""
		}
		entry.started, _ = time.Parse(time.RFC3339, entry.StartedDateTime)
		entries = append(entries, entry)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, input.Errorf(place(path, line),
			"%s in this entry is not what a HAR file has there; export it again",
			cmp.Or(wrong.Field, "the value"))
	}
	if _, end := decoder.Token(); found && err == nil && end == nil {
		return entries, nil
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &struct{}{})); ok {
		return nil, input.Errorf(place(path, 1+bytes.Count(text[:broken.Offset], []byte("\n"))),
			"not valid JSON: %v; export the HAR file again", broken)
	}
	return nil, input.Errorf(place(path, 1), "this JSON has no list log.entries, so it is not a HAR file; "+
		"export one from the browser's Network panel, or give the requests as curl commands")
}

func opens(decoder *json.Decoder, with json.Delim) bool {
	token, _ := decoder.Token()
	return token == with
}

// enter moves to the value of a key of the object that comes next.
func enter(decoder *json.Decoder, key string) bool {
	for ok := opens(decoder, '{'); ok && decoder.More(); ok = decoder.Decode(new(json.RawMessage)) == nil {
		if token, _ := decoder.Token(); token == key {
			return true
		}
	}
	return false
}

func (e *harEntry) isAsset() bool {
	if e.ResourceType == "xhr" || e.ResourceType == "fetch" || e.Request.Method != http.MethodGet {
		return e.ResourceType == "ping"
	}
	return assetType.MatchString(e.ResourceType) || assetType.MatchString(e.Response.Content.MimeType)
}

// call returns nil for an entry that is no step of any purchase.
func (e *harEntry) call(path string) *call {
	sent, got := e.Request, e.Response
	c := newCall(place(path, e.line), sent.Method, sent.URL)
	if c == nil || !slices.Contains(methods, c.method) || got.Status < http.StatusOK && !c.writes() || e.isAsset() ||
		!c.writes() && assetPath.MatchString(c.route) {
		return nil
	}
	c.optional = !c.writes()
	for _, header := range sent.Headers {
		c.addHeader(header.Name, header.Value)
	}
	posted := sent.PostData
	if c.header("content-type") == "" && posted.MimeType != "" {
		c.addHeader("content-type", posted.MimeType)
	}
	if c.setBody(posted.Text); posted.Text == "" && len(posted.Params) > 0 {
		c.body.kind = formBody
		decode := unescape
		if strings.HasPrefix(posted.MimeType, "multipart/") {
			c.body.kind, decode = multipartBody, strings.Clone
		}
		for _, param := range posted.Params {
			c.body.fields = append(c.body.fields, &field{name: decode(param.Name), value: decode(param.Value)})
		}
	}
	c.reply = &reply{status: got.Status, header: http.Header{}, body: got.Content.Text}
	if got.Content.Encoding == "base64" {
		decoded, _ := base64.StdEncoding.DecodeString(got.Content.Text)
		c.reply.body = string(decoded)
	}
	for _, header := range got.Headers {
		for value := range strings.SplitSeq(header.Value, "\n") { // Firefox joins several Set-Cookie so
			c.reply.header.Add(header.Name, value)
		}
	}
	if c.reply.header.Get("Location") == "" && got.RedirectURL != "" {
		c.reply.header.Set("Location", got.RedirectURL)
	}
	if c.reply.location() != "" || len(c.reply.body) > maxReplyBytes {
		c.reply.body = "" // Firefox gives a redirect the body of the page that it leads to
	}
	return c
}

// location is where the reply redirects to, or "".
func (r *reply) location() string {
	if r == nil || r.status/100 != 3 {
		return ""
	}
	return r.header.Get("Location")
}

// setCookies lists the cookies that the reply sets.
func (r *reply) setCookies() (cookies []field) {
	if r == nil {
		return nil
	}
	for _, line := range r.header.Values("Set-Cookie") {
		pair, _, _ := strings.Cut(line, ";")
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			cookies = append(cookies, field{name: strings.TrimSpace(name), value: strings.TrimSpace(value)})
		}
	}
	return cookies
}
