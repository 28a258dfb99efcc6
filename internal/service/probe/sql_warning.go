package probe

import (
	"slices"

	"seckillctl/internal/platform/sqltext"
)

// Warning is about something that is allowed, and may make a run prove less than it seems to.
type Warning struct{ Found, Advice string }

// warning is nil unless an orders query may merge or drop rows. Such a query can be right, so it is not refused.
func (q Query) warning() *Warning {
	clause := hidingClause(q.Dialect.Tokens(q.SQL))
	if clause == "" {
		return nil
	}
	return &Warning{
		Found:  clause + " can hide the very rows that are wrong",
		Advice: "select every order of the sale, as it is stored",
	}
}

// hidingClause passes over a subquery that gives one value, such as the id of the latest sale.
func hidingClause(tokens []sqltext.Token) string {
	givesRows := []bool{true} // for the query, and each parenthesis that is open
	tokens = slices.Concat([]sqltext.Token{{Kind: sqltext.Sign, Text: "("}}, tokens, []sqltext.Token{{}})
	for i := 1; i < len(tokens)-1; i++ {
		before, token, after, inRows := tokens[i-1], tokens[i], tokens[i+1], givesRows[len(givesRows)-1]
		switch {
		case token.Is("("):
			opensRows := before.Is("(", "from", "join", "lateral", "as", "materialized", "all", "in")
			givesRows = append(givesRows, inRows && opensRows)
		case token.Is(")") && len(givesRows) > 1:
			givesRows = givesRows[:len(givesRows)-1]
		case !inRows || before.Is("."):
		case token.Is("distinct", "distinctrow") && !after.Is("from"):
			return "DISTINCT"
		case token.Is("group") && after.Is("by"):
			return "GROUP BY"
		case token.Is("union") && !after.Is("all"):
			return "UNION without ALL"
		case token.Is("limit", "fetch"):
			return "a limit"
		}
	}
	return ""
}
