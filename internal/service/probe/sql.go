package probe

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/platform/sqltext"
	"seckillctl/internal/service/internal/database"
)

// SQLKind reads the result of a query on MySQL, PostgreSQL or SQLite.
type SQLKind struct {
	DB  string `yaml:"db"`
	SQL string `yaml:"sql"`
}

// Query is a user's SQL on one database.
type Query struct {
	Dialect sqltext.Dialect
	DB      *sql.DB
	SQL     string
}

func (k SQLKind) describe() description {
	return description{forms: []string{k.ordersForm()}, chosen: k != SQLKind{}}
}

func (k SQLKind) compile(c compiler) opener {
	query, db := k.compileQuery(c)
	return func(run *Probes) reader { return query.on(db, run, c.key).value }
}

func (SQLKind) ordersForm() string { return "{db, sql}" }

func (k SQLKind) compileOrders(c compiler) ordersOpener {
	query, db := k.compileQuery(c)
	if db.Dialect != "" {
		c.plan.OrdersWarning = query.warning()
	}
	return func(run *Probes) (rowSource, reader) {
		run.OrdersQuery = new(query.on(db, run, c.key))
		return run.OrdersQuery.Rows, run.OrdersQuery.count
	}
}

// compileQuery returns a query that has no DB yet.
func (k SQLKind) compileQuery(c compiler) (q Query, db database.Address) {
	if k.DB == "" || k.SQL == "" {
		c.Problemf(c.key, `give both db and sql, as in {db: "${SHOP_DB}", sql: SELECT ...}`)
		return q, db
	}
	statement, _ := c.Expand(c.key+".sql", k.SQL)
	if c.item != "" {
		statement = c.sqlWithItem(statement)
	}
	if address, ok := c.Expand(c.key+".db", k.DB); ok {
		var err error
		if db, err = database.Parse(c.Context, address); err != nil {
			c.Problemf(c.key+".db", "%s", c.Secrets.Mask(err.Error()))
			return q, database.Address{}
		}
	}
	q = Query{Dialect: db.Dialect, SQL: strings.TrimRight(statement, "; \t\n")}
	if err := q.onlyReads(); err != nil {
		c.Problemf(c.key+".sql", "a probe may only read; %v", err)
	}
	return q, db
}

// on gives the query the connections of its probe, for one run.
func (q Query) on(db database.Address, run *Probes, key string) Query {
	q.DB = connectionOf(run, key, db.Open)
	return q
}

// onlyReads refuses what a read-only transaction lets through: MySQL ends it before a statement that changes the schema
// and writes files with INTO, and SQLite runs every statement that it is given.
func (q Query) onlyReads() error {
	tokens := cmp.Or(q.Dialect, sqltext.MySQL).Tokens(q.SQL) // there is no dialect where the address is wrong
	tokens = slices.DeleteFunc(tokens, func(token sqltext.Token) bool { return token.Is("(") })
	if len(tokens) == 0 || !tokens[0].Is("select", "with", "values", "table") {
		return errors.New("start it with SELECT or WITH")
	}
	for i, token := range tokens {
		switch {
		case token.Is(";") && i < len(tokens)-1:
			return errors.New("give it one statement")
		case token.Is("into"):
			return errors.New("remove INTO")
		}
	}
	return nil
}

// Rows calls header once, and then row for each row.
func (q Query) Rows(ctx context.Context, header func([]string) error, row func([]string) error) error {
	tx, err := database.BeginReading(ctx, q.DB)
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
	cells, targets, values := make([]any, len(names)), make([]any, len(names)), make([]string, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, cell := range cells {
			values[i] = plainText(cell)
		}
		if err := row(values); err != nil {
			return err
		}
	}
	return rows.Err()
}

// value reads a result of one column and one row.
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
		return "", probeError{"the query gives no row; is the sale there?", true}
	}
	return found[0], nil
}

// count reads the number of rows. The line break ends a trailing comment.
func (q Query) count(ctx context.Context) (string, error) {
	return Query{q.Dialect, q.DB, "SELECT COUNT(*) FROM (" + q.SQL + "\n) AS counted"}.value(ctx)
}
