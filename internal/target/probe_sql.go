package target

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Query is a user's SQL on one database.
type Query struct {
	Dialect Dialect
	DB      *sql.DB
	SQL     string
}

// A read-only transaction does not stop every statement: MySQL ends it before one that changes the schema.
var selects = regexp.MustCompile(`(?is)^(\s|\(|--[^\n]*\n|/\*[^!].*?\*/)*(select|with|values|table)\b`)

func (c *compiler) compileQuery(key string, spec probeSpec) Query {
	if spec.DB == "" || spec.SQL == "" {
		c.source.Problemf(key, "give both db and sql, as in {db: \"${SHOP_DB}\", sql: SELECT ...}")
		return Query{}
	}
	statement, _ := c.expand(key+".sql", spec.SQL)
	q := Query{SQL: strings.TrimRight(statement, "; \t\n")}
	if !selects.MatchString(q.SQL) {
		c.source.Problemf(key+".sql", "a probe may only read; start it with SELECT or WITH")
	}
	if address, ok := c.expand(key+".db", spec.DB); ok {
		var err error
		if q.Dialect, q.DB, err = c.openDatabase(address); err != nil {
			c.source.Problemf(key+".db", "%s", c.Secrets.Mask(err.Error()))
			return q
		}
		c.Probes.closers = append(c.Probes.closers, q.DB)
	}
	return q
}

// Rows is a rowSource. The read-only transaction is what keeps a mistaken query from writing.
func (q Query) Rows(ctx context.Context, header func([]string) error, row func([]string) error) error {
	tx, err := q.DB.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	rows, err := tx.QueryContext(ctx, q.SQL)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	if err := header(names); err != nil {
		return err
	}
	cells, targets, values := make([]sql.NullString, len(names)), make([]any, len(names)), make([]string, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, cell := range cells {
			values[i] = cell.String
		}
		if err := row(values); err != nil {
			return err
		}
	}
	return rows.Err()
}

// value is a textProbe.
func (q Query) value(ctx context.Context) (string, error) {
	var found []string
	err := q.Rows(ctx, func(names []string) error {
		if len(names) != 1 {
			return fmt.Errorf("the query gives %d columns; select one number", len(names))
		}
		return nil
	}, func(values []string) error {
		if found = append(found, values[0]); len(found) > 1 {
			return errors.New("the query gives more than one row; narrow it with WHERE, or use SUM")
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if found == nil {
		return "", errors.New("the query gives no row; is the sale there?")
	}
	return found[0], nil
}

// count is a textProbe for the number of rows. The line break ends a trailing comment.
func (q Query) count(ctx context.Context) (string, error) {
	return Query{q.Dialect, q.DB, "SELECT COUNT(*) FROM (" + q.SQL + "\n) AS counted"}.value(ctx)
}
