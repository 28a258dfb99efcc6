package secrets

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"seckillctl/internal/load/transport"
)

var (
	// plainLine matches the start of a reply, and the headers that say how to read it. These hold no secret.
	plainLine = regexp.MustCompile(
		`(?i)^(HTTP/\S{1,3} |(content-(length|type|encoding)|transfer-encoding|connection)\b.*)`)
	headerLine = regexp.MustCompile(`^([^:]*:)[^\r\n]*`)
)

// WhatCame quotes the start of a reply that could not be read, and is empty if nothing came. No capture has seen such a
// reply, so besides the known secrets it hides the values of most headers, and words that look like tokens.
func (s *Set) WhatCame(err error, oneTime OneTime) string {
	bad, ok := errors.AsType[*transport.BadReply](err)
	if !ok {
		return ""
	}
	text := oneTime.Mask(string(bad.Came))
	const enough = 10 * excerptLength // hiding shortens the text
	text = secretField.ReplaceAllString(s.maskUpTo(text, enough), "${1}"+mask)
	var shown strings.Builder
	inHeaders := false
	for line := range strings.Lines(text) {
		plain := plainLine.FindString(line)
		if inHeaders && plain == "" {
			line = headerLine.ReplaceAllString(line, "${1} "+mask)
		}
		shown.WriteString(plain + HideTokens(line[len(plain):]))
		inHeaders = strings.HasPrefix(line, "HTTP/") || inHeaders && strings.TrimSpace(line) != ""
	}
	return strconv.Quote(shown.String()[:min(shown.Len(), excerptLength)])
}

// Explain says why an exchange failed.
func (s *Set) Explain(err error, oneTime OneTime) string {
	if came := s.WhatCame(err, oneTime); came != "" {
		return err.Error() + ": " + came
	}
	return s.Mask(err.Error())
}

var tokenLike = regexp.MustCompile(`[A-Za-z0-9_+/=.%-]*[0-9][A-Za-z0-9_+/=.%-]*|[A-Za-z_+/=-]{16,}`)

// HideTokens is for the reply to a login, which may hold a token that no capture has made known.
func HideTokens(text string) string {
	return tokenLike.ReplaceAllStringFunc(text, func(word string) string {
		if len(word) < ShortestToken {
			return word
		}
		return mask
	})
}

// escapeSequence is what a terminal obeys: a colour or a move, a string such as a title, or a short sequence.
var escapeSequence = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\a\x1b\n]*\a?|[ -/]*[0-~])`)

// Printable is a program's output without secrets, and without anything that a terminal would obey instead of show.
// It masks again at the end, since a colour may have stood in the middle of a secret.
func (s *Set) Printable(output string) string {
	return s.Mask(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, escapeSequence.ReplaceAllString(s.Mask(output), "")))
}
