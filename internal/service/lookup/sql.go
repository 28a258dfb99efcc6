package lookup

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"

	"seckillctl/internal/platform/dburl"
	"seckillctl/internal/platform/sqltext"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
)

const (
	maxConnections  = 8    // a burst of buyers must not take the connections that the service needs
	notSupportedYet = 1235 // MySQL's number for that error
)

// variable takes the quotes along if it is a whole string, since that is how many would write it.
var variable = regexp.MustCompile(`'(\{\{[^{}]*\}\})'|(\{\{[^{}]*\}\})`)

func compileSQL(c *parse.Context, key string, spec Spec, scope *request.Scope) *Query {
	q := &Query{}
	address, ok := c.Expand(key+".db", spec.DB)
	if !ok {
		return q
	}
	dialect, connector, err := parseDatabase(c, address)
	if err != nil {
		c.Problemf(key+".db", "%s", c.Secrets.Mask(err.Error()))
		return q
	}
	text := variable.ReplaceAllStringFunc(strings.TrimRight(spec.SQL, "; \t\n"), func(written string) string {
		q.args = append(q.args, request.CompileWord(c, key+".sql", strings.Trim(written, "'"), scope))
		if dialect == sqltext.Postgres {
			return fmt.Sprint("$", len(q.args))
		}
		return "?"
	})
	text, _ = c.Expand(key+".sql", text)
	if err := check(dialect, text, len(q.args)); err != nil {
		c.Problemf(key+".sql", "%v", err)
	}
	q.open = func() store {
		db := sql.OpenDB(connector)
		db.SetMaxOpenConns(maxConnections)
		if db.SetMaxIdleConns(maxConnections); dialect == sqltext.SQLite {
			db.SetMaxIdleConns(0) // a kept connection would go on reading a file that setup has replaced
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

// parseDatabase connects to nothing. Its errors never quote the address.
func parseDatabase(c *parse.Context, address string) (sqltext.Dialect, driver.Connector, error) {
	if scheme, path, _ := strings.Cut(address, ":"); scheme == "sqlite" {
		path, err := filepath.Abs(c.Beside(strings.TrimPrefix(path, "//")))
		if err != nil {
			return "", nil, err
		}
		file := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(2000)&_pragma=query_only(1)"}
		connector, err := sqlite.NewConnector(file.String())
		return sqltext.SQLite, connector, err
	}
	parsed, err := dburl.Parse(address)
	if err != nil {
		return "", nil, err
	}
	c.NotePasswords(address)
	parsed.Trust(c.StoreCAs)
	if config := parsed.Postgres; config != nil {
		config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // no plan is kept over a setup
		return sqltext.Postgres, stdlib.GetConnector(*config), nil
	}
	parsed.MySQL.InterpolateParams = false // whatever the address asks for
	connector, err := mysql.NewConnector(parsed.MySQL)
	return sqltext.MySQL, connector, err
}

type sqlStore struct {
	*sql.DB
	text string
}

func (s sqlStore) read(ctx context.Context, args []any) (values []string, _ error) {
	tx, err := s.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == notSupportedYet {
		tx, err = s.BeginTx(ctx, nil) // TiDB has no read-only transactions; this one is rolled back all the same
	}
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
