package ledger

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

var onConflict = regexp.MustCompile(`ON CONFLICT \((\w+)[^)]*\) DO NOTHING`)

var mysqlDialect = dialect{
	name: "mysql", migrations: goose.DialectMySQL, bind: expandLists,
	isDuplicate: func(err error) bool {
		const duplicateEntry = 1062
		return errors.Is(err, &mysql.MySQLError{Number: duplicateEntry})
	},
	// INSERT IGNORE would swallow bad values too.
	translate: func(query string) string {
		return onConflict.ReplaceAllString(query, "ON DUPLICATE KEY UPDATE $1 = $1")
	},
}

// expandLists writes a list out, which makes it a set of ranges in an index. A join might be planned as a scan.
func expandLists(query string, args []any) (string, []any) {
	flat := make([]any, 0, len(args))
	for _, arg := range args {
		values, isList := arg.(list)
		if !isList {
			flat = append(flat, arg)
			continue
		}
		query = strings.Replace(query, "?*",
			cmp.Or(strings.TrimSuffix(strings.Repeat("?,", len(values)), ","), "NULL"), 1)
		for _, value := range values {
			flat = append(flat, value)
		}
	}
	return query, flat
}

// mysqlSession runs on each new connection. Only MariaDB reads /*M! */; without that setting it would turn a long list
// into a join.
var mysqlSession = []string{
	"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", // the variable has another name in each of the two
	fmt.Sprintf("SET NAMES utf8mb4, autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', "+
		"innodb_lock_wait_timeout = %[1]d, lock_wait_timeout = %[1]d "+
		"/*M! , idle_transaction_timeout = %[2]d, in_predicate_conversion_threshold = 0 */",
		int(lockTimeout.Seconds()), int(idleTimeout.Seconds())),
}

type mysqlConnector struct{ driver.Connector }

func connectMySQL(config *mysql.Config) (driver.Connector, error) {
	if config.DBName == "" {
		return nil, errors.New("name the database, as in mysql://USER:PASSWORD@HOST:PORT/DB")
	}
	config.InterpolateParams = true // one round trip for a statement, and not three
	config.ClientFoundRows = false  // or a duplicate would count as inserted
	config.Timeout = cmp.Or(config.Timeout, dialTimeout)
	// The driver ignores the context in COMMIT and ROLLBACK.
	config.ReadTimeout = cmp.Or(config.ReadTimeout, statementTimeout)
	config.WriteTimeout = cmp.Or(config.WriteTimeout, statementTimeout)
	connector, err := mysql.NewConnector(config)
	return mysqlConnector{connector}, err
}

func (c mysqlConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range mysqlSession {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

func isMissingTable(err error) bool {
	const noSuchTable = 1146
	return errors.Is(err, &mysql.MySQLError{Number: noSuchTable})
}
