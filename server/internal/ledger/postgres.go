package ledger

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

var postgresDialect = dialect{
	name: "postgres", migrations: goose.DialectPostgres, translate: numberParameters, bind: listsAsArrays,
	isDuplicate: func(err error) bool {
		const uniqueViolation = "23505"
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		return ok && refusal.Code == uniqueViolation
	},
}

func numberParameters(query string) string {
	query = strings.ReplaceAll(query, "IN (?*)", "= ANY (?)")
	for n := 1; strings.Contains(query, "?"); n++ {
		query = strings.Replace(query, "?", fmt.Sprint("$", n), 1)
	}
	return query
}

func listsAsArrays(query string, args []any) (string, []any) {
	args = slices.Clone(args)
	for i, arg := range args {
		if values, isList := arg.(list); isList {
			args[i] = []string(values)
		}
	}
	return query, args
}

var postgresSession = map[string]string{
	"default_transaction_isolation":       "read committed",
	"lock_timeout":                        fmt.Sprint(lockTimeout.Milliseconds()),
	"idle_in_transaction_session_timeout": fmt.Sprint(idleTimeout.Milliseconds()),
	// A sale fills its table faster than the statistics follow, and a plan for an empty table is a scan.
	"plan_cache_mode": "force_custom_plan",
	"enable_seqscan":  "off",
	"jit":             "off", // the high cost of an unavoidable scan would now trigger the JIT
}

func connectPostgres(config *pgx.ConnConfig) driver.Connector {
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, dialTimeout)
	maps.Copy(config.RuntimeParams, postgresSession)
	return stdlib.GetConnector(*config)
}
