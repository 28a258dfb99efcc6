// Package sqltext splits SQL into tokens, so that a word in a string or a comment is not taken for a keyword.
package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

// Dialect is a kind of SQL database.
type Dialect string

// The dialects. MySQL stands for MariaDB too.
const (
	MySQL    Dialect = "mysql"
	Postgres Dialect = "postgres"
	SQLite   Dialect = "sqlite"
)

// Kind is what a token is.
type Kind int

// The kinds.
const (
	Word    Kind = iota // a keyword or a bare name
	Quoted              // a name, given without its quotes
	Literal             // a string or a number
	Sign                // any other single character
)

// Token is one piece of a statement.
type Token struct {
	Kind Kind
	Text string
}

// Is reports whether the token is one of these keywords or signs.
func (t Token) Is(texts ...string) bool {
	return (t.Kind == Word || t.Kind == Sign) &&
		slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, t.Text) })
}

// IsName reports whether the token could name a table or a column.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == Quoted }

const (
	plainString   = `'(?:[^']|'')*'`
	escapedString = `'(?:[^'\\]|''|\\.)*'`
	doubleQuoted  = `"(?:[^"]|"")*"`
	backQuoted    = "`(?:[^`]|``)*`"
	blockComment  = `/\*.*?\*/`
)

// MySQL runs what stands in /*! */ and MariaDB what stands in /*M! */, so only the marks are skipped.
var lexers = map[Dialect]*regexp.Regexp{
	MySQL: lexer(`/\*M?![0-9]*|`+blockComment+`|(?:#|--[ \t\r])[^\n]*|--(?:\n|$)`,
		backQuoted, escapedString+`|"(?:[^"\\]|""|\\.)*"`),
	Postgres: lexer(blockComment+`|--[^\n]*`, doubleQuoted, plainString+`|[eE]`+escapedString+`|\$\$.*?\$\$`),
	SQLite:   lexer(blockComment+`|--[^\n]*`, doubleQuoted+`|`+backQuoted+`|\[[^\]]*\]`, plainString),
}

// lexer has one group for each Kind in groupKinds, and none for what is skipped.
func lexer(comment, quoted, text string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)\s+|` + comment + `|(` + quoted + `)|(` + text + `|[0-9]+\b)|([\pL\pN_$]+)|(.)`)
}

var groupKinds = []Kind{Quoted, Literal, Word, Sign}

// Tokens splits a statement, and leaves out its comments.
func (d Dialect) Tokens(statement string) []Token {
	var tokens []Token
	for _, groups := range lexers[d].FindAllStringSubmatch(statement, -1) {
		at := slices.IndexFunc(groups[1:], func(group string) bool { return group != "" })
		if at < 0 {
			continue
		}
		token := Token{groupKinds[at], groups[0]}
		if text := token.Text; token.Kind == Quoted {
			quote := text[len(text)-1:]
			token.Text = strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
		}
		tokens = append(tokens, token)
	}
	return tokens
}
