package lookup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/sqltext"
	"seckillctl/internal/service/internal/database"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
)

const maxConnections = 8 // a burst of buyers must not take the connections that the service needs

// variable takes the quotes along if it is a whole string, since that is how many would write it.
var variable = regexp.MustCompile(`'(\{\{[^{}]*\}\})'|(\{\{[^{}]*\}\})`)

func compileSQL(c *parse.Context, key string, spec Spec, scope *request.Scope) *Query {
	q := &Query{}
	address, ok := c.Expand(key+".db", spec.DB)
	if !ok {
		return q
	}
	parsed, err := database.Parse(c, address)
	if err != nil {
		c.Problemf(key+".db", "%s", c.Secrets.Mask(err.Error()))
		return q
	}
	text := variable.ReplaceAllStringFunc(strings.TrimRight(spec.SQL, "; \t\n"), func(written string) string {
		q.args = append(q.args, request.CompileWord(c, key+".sql", strings.Trim(written, "'"), scope))
		if parsed.Dialect == sqltext.Postgres {
			return fmt.Sprint("$", len(q.args))
		}
		return "?"
	})
	text, _ = c.Expand(key+".sql", text)
	if err := check(parsed.Dialect, text, len(q.args)); err != nil {
		c.Problemf(key+".sql", "%v", err)
	}
	q.open = func() store {
		db := parsed.Open()
		if db.SetMaxOpenConns(maxConnections); parsed.Dialect != sqltext.SQLite {
			db.SetMaxIdleConns(maxConnections)
		}
		return sqlStore{db, text}
	}
	return q
}

// check refuses what a read-only transaction lets through, and a variable that the database would not take for one.
func check(dialect sqltext.Dialect, text string, variables int) error {
	tokens := slices.DeleteFunc(dialect.Tokens(text), func(token sqltext.Token) bool { return token.Is("(") })
	if len(tokens) == 0 || !tokens[0].Is("select", "with") ||
		slices.ContainsFunc(tokens, func(token sqltext.Token) bool { return token.Is(";", "into") }) {
		return errors.New("a capture may only read; give it one SELECT or WITH statement, without INTO")
	}
	isParameter := func(token sqltext.Token) bool { return token.Is("?") }
	if dialect == sqltext.Postgres {
		isParameter = func(token sqltext.Token) bool { return token.Kind == sqltext.Word && token.Text[0] == '$' }
	}
	if len(slices.DeleteFunc(tokens, func(token sqltext.Token) bool { return !isParameter(token) })) != variables {
		return errors.New("each variable must be a whole value, as in phone = {{phone}}, " +
			"and no part of a string, a name or a comment; join texts with CONCAT or in compute")
	}
	return nil
}

type sqlStore struct {
	*sql.DB
	text string
}

func (s sqlStore) read(ctx context.Context, args []any) (values []string, _ error) {
	tx, err := database.BeginReading(ctx, s.DB)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	rows, err := tx.QueryContext(ctx, s.text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if names, err := rows.Columns(); err == nil && len(names) != 1 {
		return nil, fmt.Errorf("the query gives %d columns; select one", len(names))
	}
	for len(values) < 2 && rows.Next() {
		var value sql.NullString
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value.String)
	}
	return values, rows.Err()
}
