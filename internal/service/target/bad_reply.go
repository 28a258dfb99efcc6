package target

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"seckillctl/internal/load/transport"
)

var (
	// plainLine matches the start of a reply, and the headers that say how to read it. None of them holds a secret.
	plainLine  = regexp.MustCompile(`(?i)^(HTTP/\S{1,3} |(content-(length|type|encoding)|transfer-encoding|connection)\b.*)`)
	headerLine = regexp.MustCompile(`^([^:]*:)[^\r\n]*`)
)

// WhatCame quotes the start of a reply that could not be read, and is empty if nothing came. No capture has seen such a
// reply, so besides the known secrets it hides the values of most headers, and words that look like tokens.
func (s *Secrets) WhatCame(err error, vars *Vars) string {
	bad, ok := errors.AsType[*transport.BadReply](err)
	if !ok {
		return ""
	}
	text := string(bad.Came)
	if vars != nil {
		text = vars.maskFleeting(text)
	}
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

// explain says why an exchange failed.
func (s *Secrets) explain(err error, vars *Vars) string {
	if came := s.WhatCame(err, vars); came != "" {
		return err.Error() + ": " + came
	}
	return s.Mask(err.Error())
}
