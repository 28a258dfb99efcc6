package target

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// query is a user's SQL on one database.
type query struct {
	db  *sql.DB
	sql string
}

func (c *compiler) compileQuery(key string, spec probeSpec) query {
	if spec.DB == "" || spec.SQL == "" {
		c.source.Problemf(key, "give both db and sql, as in {db: \"${SHOP_DB}\", sql: SELECT ...}")
		return query{}
	}
	statement, _ := c.expand(key+".sql", spec.SQL)
	q := query{sql: strings.TrimRight(statement, "; \t\n")}
	if address, ok := c.expand(key+".db", spec.DB); ok {
		var err error
		if q.db, err = c.openDatabase(address); err != nil {
			c.source.Problemf(key+".db", "%s", c.Secrets.Mask(err.Error()))
			return q
		}
		c.Probes.closers = append(c.Probes.closers, q.db)
	}
	return q
}

// rows is a rowSource. The read-only transaction is what keeps a mistaken query from writing.
func (q query) rows(ctx context.Context, header func([]string) error, row func([]string) error) error {
	tx, err := q.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	rows, err := tx.QueryContext(ctx, q.sql)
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
func (q query) value(ctx context.Context) (string, error) {
	var found []string
	err := q.rows(ctx, func(names []string) error {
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
func (q query) count(ctx context.Context) (string, error) {
	return query{q.db, "SELECT COUNT(*) FROM (" + q.sql + "\n) AS counted"}.value(ctx)
}
