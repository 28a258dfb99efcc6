package browser

import (
	"bytes"
	"slices"
	"strings"

	"seckillctl/internal/service/internal/nocopy"
)

// message is a request as HTTP/1.1 text, taken apart. It shares the text's memory.
type message struct {
	method, target string
	headers        string // whole lines, without Host and Cookie
	host, cookies  string
	body           string
}

// parseMessage is only for the text that a template renders. It reuses the buffer headers.
func parseMessage(text []byte, headers *[]byte) (m message) {
	head, body, _ := bytes.Cut(text, []byte("\r\n\r\n"))
	first, lines, _ := strings.Cut(nocopy.String(text[:len(head)+len("\r\n")]), "\r\n")
	m.method, first, _ = strings.Cut(first, " ")
	m.target, _, _ = strings.Cut(first, " ")
	*headers = (*headers)[:0]
	for line := range strings.Lines(lines) {
		switch name, value, _ := strings.Cut(line, ":"); {
		case strings.EqualFold(name, "host"):
			m.host = strings.TrimSpace(value)
		case strings.EqualFold(name, "cookie"):
			m.cookies = strings.TrimSpace(value)
		default:
			*headers = append(*headers, line...)
		}
	}
	m.headers, m.body = nocopy.String(*headers), nocopy.String(body)
	return m
}

func (m *message) path() string {
	path, _, _ := strings.Cut(m.target, "?")
	return path
}

// repeats leaves out the cookies and the other headers.
func (m *message) repeats(first *message) bool {
	return m.method == first.method && strings.EqualFold(m.host, first.host) && m.target == first.target &&
		m.body == first.body
}

// appendTo writes the request with cookies in place of its own.
func (m *message) appendTo(text, cookies []byte) []byte {
	for _, part := range [...]string{m.method, " ", m.target, " HTTP/1.1\r\n", m.headers, "Host: ", m.host, "\r\n"} {
		text = append(text, part...)
	}
	if len(cookies) > 0 {
		text = append(append(append(text, "Cookie: "...), cookies...), "\r\n"...)
	}
	return append(append(text, "\r\n"...), m.body...)
}

// becomeGet drops the body, and the headers that describe it.
func (m *message) becomeGet() {
	m.method, m.body = "GET", ""
	m.keepHeaders(func(name string) bool { return !strings.HasPrefix(name, "content-") })
}

var harmlessHeaders = []string{
	"accept", "accept-encoding", "accept-language", "user-agent", "content-type", "content-length", "content-encoding",
}

// leaveService drops every header that may hold a credential. Its name would not tell.
func (m *message) leaveService() {
	m.cookies = ""
	m.keepHeaders(func(name string) bool { return slices.Contains(harmlessHeaders, name) })
}

func (m *message) keepHeaders(keeps func(name string) bool) {
	var kept strings.Builder
	for line := range strings.Lines(m.headers) {
		if name, _, _ := strings.Cut(line, ":"); keeps(strings.ToLower(name)) {
			kept.WriteString(line)
		}
	}
	m.headers = kept.String()
}
