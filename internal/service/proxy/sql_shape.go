package proxy

import (
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/sqltext"
)

var (
	sqlValue      = sqltext.Token{Kind: sqltext.Literal, Text: "?"}
	sqlNumberLike = regexp.MustCompile(`^\$?[0-9]`) // such as 0xff, 1e9 and $1
	stringPrefix  = regexp.MustCompile(`^(?i:[xbn]|_binary|_utf8\w*|_latin1)$`)
	shardNumber   = regexp.MustCompile(`(\pL_)[0-9]+$`) // the same statement goes to orders_3 for another buyer
)

// withoutValues replaces each value. It stops at a string or a comment that does not end, as in a statement that was
// too long to read whole, since what follows is a user's text.
func withoutValues(tokens []sqltext.Token) (out []sqltext.Token, whole bool) {
	for _, token := range tokens {
		word := token.Kind == sqltext.Word
		switch last := back(out, 1); {
		case token.Is("'", `"`, "`"), token.Is("*") && last.Is("/"):
			return append(out, sqlValue), false
		case token.Kind == sqltext.Literal, token.Is("?"), word && sqlNumberLike.MatchString(token.Text),
			token.Is("NULL", "TRUE", "FALSE") && !last.Is("IS", "NOT"):
			out = appendValue(out)
		case word && token.Text[0] == '$': // a string in dollar quotes, which the tokenizer takes for words
			return append(out, sqlValue), true
		case token.IsName():
			token.Text = shardNumber.ReplaceAllString(token.Text, "$1?")
			fallthrough
		default:
			out = append(out, token)
		}
	}
	return out, true
}

// appendValue also takes in the tokens that belong to the value: a prefix, a sign, or the digits before a point.
func appendValue(out []sqltext.Token) []sqltext.Token {
	for {
		last, before := back(out, 1), back(out, 2)
		isSign := last.Is("-", "+") &&
			(before.Kind == sqltext.Sign && !before.Is(")", "]") || before.Is("THEN", "ELSE", "BETWEEN", "AND"))
		if !isSign && last != sqlValue && !last.Is(".") &&
			(last.Kind != sqltext.Word || !stringPrefix.MatchString(last.Text)) {
			return append(out, sqlValue)
		}
		out = out[:len(out)-1]
	}
}

// back returns the nth token from the end, or an empty word.
func back(tokens []sqltext.Token, n int) sqltext.Token {
	if n > len(tokens) {
		return sqltext.Token{}
	}
	return tokens[len(tokens)-n]
}

// withoutRepeats leaves one value of each IN list, and one of the rows that are alike.
func withoutRepeats(tokens []sqltext.Token) (out []sqltext.Token) {
	var opened []int
	for _, token := range tokens {
		out = append(out, token)
		if token.Is("(", "[") {
			opened = append(opened, len(out)-1)
		}
		if !token.Is(")", "]") || len(opened) == 0 {
			continue
		}
		start := opened[len(opened)-1]
		opened = opened[:len(opened)-1]
		before, group := out[:start], out[start:]
		if previous := start - 1 - len(group); back(before, 1).Is("IN", "ARRAY") && group[1] == sqlValue {
			out = append(out[:start+2], token)
		} else if back(before, 1).Is(",") && previous >= 0 && slices.Equal(before[previous:start-1], group) {
			out = out[:start-1]
		}
	}
	return out
}

// sqlShape spaces the tokens in the usual way, so that the client's own spacing does not matter.
func sqlShape(tokens []sqltext.Token) string {
	tokens = withoutRepeats(tokens)
	var text strings.Builder
	for i, token := range tokens {
		if text.Len() > maxShape {
			break
		}
		if i > 0 && isSpaced(tokens[:i], token) {
			text.WriteByte(' ')
		}
		text.WriteString(token.Text)
	}
	return clip(text.String())
}

func isSpaced(before []sqltext.Token, token sqltext.Token) bool {
	last := back(before, 1)
	if last.Is("(", "[", ".", "@", ":") || token.Is(",", ")", "[", "]", ".", ":") {
		return false
	}
	if token.Is("(") && last.IsName() { // no space after the name of a function
		return back(before, 2).Is("INTO", ".") || last.Is("VALUES", "VALUE", "IN", "AND", "OR", "NOT", "ON", "AS",
			"WHERE", "FROM", "JOIN", "SELECT", "SET", "EXISTS", "CONFLICT", "USING")
	}
	return !last.Is("<", ">", "!", "|", "&") || !token.Is("=", "<", ">", "|", "&")
}
