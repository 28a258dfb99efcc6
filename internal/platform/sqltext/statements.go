package sqltext

import (
	"regexp"
	"strings"
)

// Statement is one statement of a script, and the line on which it starts.
type Statement struct {
	Line int
	Text string
}

var (
	delimiterLine = regexp.MustCompile(`^(?i)delimiter[ \t]+(\S+)[^\n]*`)
	dollarQuote   = regexp.MustCompile(`^\$(?:[\pL_][\pL\pN_]*)?\$`)
	// pieces match a comment or white space, which is group 1, or a quoted text.
	pieces = map[Dialect]*regexp.Regexp{
		MySQL: regexp.MustCompile(`^(?s:/\*M?!.*?\*/|(\s+|` + blockComment + `|(?:#|--[ \t\r])[^\n]*|--(?:\n|$))|` +
			backQuoted + `|` + escapedString + `|"(?:[^"\\]|""|\\.)*")`),
		Postgres: regexp.MustCompile(`^(?s:(\s+|` + blockComment + `|--[^\n]*)|` +
			doubleQuoted + `|` + plainString + `|[eE]` + escapedString + `|[\pL_][\pL\pN_$]*)`),
	}
)

// Statements splits a MySQL or PostgreSQL script as the database's own client does, which for MySQL includes the
// DELIMITER lines around a stored procedure.
func (d Dialect) Statements(script string) (statements []Statement) {
	delimiter, line, start, startLine := ";", 1, -1, 0
	end := func(at int) {
		if start >= 0 {
			statements = append(statements, Statement{startLine, script[start:at]})
		}
		start = -1
	}
	for at := 0; at < len(script); {
		rest := script[at:]
		length, isCode := d.nextPiece(rest)
		switch {
		case start < 0 && d == MySQL && delimiterLine.MatchString(rest):
			change := delimiterLine.FindStringSubmatch(rest)
			delimiter, length = change[1], len(change[0])
		case strings.HasPrefix(rest, delimiter):
			end(at)
			length = len(delimiter)
		case isCode && start < 0:
			start, startLine = at, line
		}
		at, line = at+length, line+strings.Count(rest[:length], "\n")
	}
	end(len(script))
	return statements
}

func (d Dialect) nextPiece(text string) (length int, isCode bool) {
	if d == Postgres && text[0] == '$' {
		if tag := dollarQuote.FindString(text); tag != "" {
			body, _, closed := strings.Cut(text[len(tag):], tag)
			if !closed {
				return len(text), true
			}
			return len(body) + 2*len(tag), true
		}
	}
	if found := pieces[d].FindStringSubmatchIndex(text); found != nil {
		return found[1], found[2] < 0
	}
	return 1, true
}
