package doctor

import (
	"slices"
	"strings"

	"seckillctl/internal/platform/sqltext"
)

type tokens = []sqltext.Token

// selection is a SELECT from one table, as far as it matters for unique keys.
type selection struct {
	table   tokens            // its name, after that of its schema if there is one
	sources map[string]string // the column behind each result, or "" for an expression; in lower case
	star    bool
	pinned  []string // the columns that WHERE limits to one value, in lower case
}

// parseSelection reports false for anything but a plain SELECT from one table.
func parseSelection(query tokens) (s selection, plain bool) {
	if len(query) == 0 || !query[0].Is("select") ||
		len(split(query, "distinct", "join", "union", "intersect", "except", "group", "having")) > 1 {
		return s, false
	}
	clauses := split(split(query[1:], "order", "limit", "fetch", ";")[0], "from")
	if len(clauses) != 2 {
		return s, false
	}
	rest := split(clauses[1], "where")
	if s.table, _ = cutAlias(rest[0]); !isPath(s.table) || len(s.table) > len("s.t") {
		return s, false
	}
	s.sources = map[string]string{}
	for _, item := range split(clauses[0], ",") {
		value, alias := cutAlias(item)
		if s.star = s.star || len(item) > 0 && item[len(item)-1].Is("*"); alias == "" {
			alias = columnOf(value)
		}
		s.sources[alias] = columnOf(value)
	}
	if len(rest) > 1 {
		s.pinned = pinnedBy(rest[1])
	}
	return s, true
}

// source is the column behind a result, or "" if that cannot be told.
func (s selection) source(result string) string {
	column, named := s.sources[result]
	if !named && s.star {
		return result
	}
	return column
}

func pinnedBy(condition tokens) (columns []string) {
	if len(split(condition, "or", "xor", "|")) > 1 {
		return nil
	}
	for _, term := range split(condition, "and") {
		sides := split(term, "=")
		for i, side := range sides {
			if len(sides) == 2 && isPath(side) && len(sides[1-i]) == 1 && sides[1-i][0].Kind == sqltext.Literal {
				columns = append(columns, columnOf(side))
			}
		}
	}
	return columns
}

// columnOf sees through a cast, which users write to keep a long id exact.
func columnOf(value tokens) string {
	if len(value) > 2 && value[0].Is("cast") && value[1].Is("(") && len(split(value[2:], ")")) == 2 &&
		value[len(value)-1].Is(")") {
		value = split(value[2:], "as")[0]
	} else if parts := split(value, ":"); len(parts) == 3 && len(parts[2]) == 1 {
		value = parts[0]
	}
	if !isPath(value) {
		return ""
	}
	return strings.ToLower(value[len(value)-1].Text)
}

// cutAlias splits "value AS alias" and "value alias". MySQL and SQLite also take a string for the alias.
func cutAlias(item tokens) (value tokens, alias string) {
	last := len(item) - 1
	switch {
	case last < 1:
		return item, ""
	case item[last-1].Is("as"):
		value = item[:last-1]
	case item[last].IsName() && (item[last-1].Kind != sqltext.Sign || item[last-1].Is(")")):
		value = item[:last]
	default:
		return item, ""
	}
	return value, strings.ToLower(strings.Trim(item[last].Text, `'"`))
}

// isPath reports whether value is names joined by dots.
func isPath(value tokens) bool {
	return !slices.ContainsFunc(split(value, "."),
		func(part tokens) bool { return len(part) != 1 || !part[0].IsName() })
}

// split cuts at the separators that stand outside parentheses and CASE.
func split(list tokens, separators ...string) (parts []tokens) {
	depth, start := 0, 0
	for i, token := range list {
		switch {
		case depth == 0 && token.Is(separators...):
			parts, start = append(parts, list[start:i]), i+1
		case token.Is("(", "case"):
			depth++
		case token.Is(")", "end") && depth > 0:
			depth--
		}
	}
	return append(parts, list[start:])
}
