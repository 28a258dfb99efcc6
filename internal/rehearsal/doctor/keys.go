package doctor

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/platform/sqltext"
	"seckillctl/internal/service/probe"
)

// Each query takes a schema, which may be empty, and a table. It gives one row of the kind "table" unless that is a
// view or absent, and one of the kind "key" or "partial" for each column of each unique key.
//
//go:embed keys/*.sql
var keyQueries embed.FS

type uniqueKey struct {
	name    string
	columns []string // in lower case; "" for an expression
	partial bool
}

func (k uniqueKey) String() string {
	names := make([]string, len(k.columns))
	for i, column := range k.columns {
		names[i] = cmp.Or(column, "an expression")
	}
	return fmt.Sprintf("%s (%s)", k.name, strings.Join(names, ", "))
}

const keysByHand = "check by hand that the orders table has a unique key on the order id, " +
	"and one on the sale and the buyer"

func (e *exam) checkKeys(ctx context.Context) {
	const subject = "unique keys"
	query := e.target.Probes.OrdersQuery
	if query == nil {
		if e.target.Probes.Orders != nil {
			e.add(subject, notReadable("the orders are not read by SQL", keysByHand))
		}
		return
	}
	if warning := e.File.OrdersWarning(); warning != nil {
		e.add("orders query", warn(warning.Found, warning.Advice))
	}
	s, plain := parseSelection(query.Dialect.Tokens(query.SQL))
	if !plain {
		e.add(subject, notReadable("the orders query is too complex to tell which table holds the orders", keysByHand))
		return
	}
	keys, err := readKeys(ctx, query, s.table)
	if err != nil {
		e.add(subject, notReadable(err.Error(), keysByHand))
		return
	}
	e.add("unique order id", s.judge(keys, "order_id", Fail, "a message that is delivered twice is stored twice"))
	// Such a key is impossible if a buyer may have several orders. Where it is missing there is only a warning,
	// since many services keep it in another table.
	if e.File.Sale.PerUser == 1 {
		e.add("unique buyer", s.judge(keys, "user_id", Warn, "two clicks at once can both be stored"))
	}
}

// judge looks for a key that makes a result unique among the selected rows: its other columns must all be pinned.
func (s selection) judge(keys []uniqueKey, result string, lacking Status, danger string) Finding {
	column, table := s.source(result), s.table[len(s.table)-1].Text
	if column == "" {
		return notReadable("the orders query is too complex to tell which column gives "+result, keysByHand)
	}
	found := fmt.Sprintf("%s has no unique key on %s", table, column)
	var partial *uniqueKey
	varies := func(part string) bool { return part != column && !slices.Contains(s.pinned, part) }
	for _, key := range keys {
		switch {
		case !slices.Contains(key.columns, column):
		case slices.ContainsFunc(key.columns, varies):
			found = fmt.Sprintf("the key %s of %s lets %s repeat among the rows that the query selects", key, table,
				column)
		case key.partial:
			partial = &key
		default:
			return ok("%s has the key %s", table, key)
		}
	}
	if partial != nil {
		return ok("%s has the key %s, for the rows that meet its condition", table, partial)
	}
	advice := fmt.Sprintf("add a unique key on %s, by itself or with the column that names the sale; "+
		"without one, %s", column, danger)
	return Finding{Status: lacking, Found: found, Advice: advice}
}

func readKeys(ctx context.Context, query *probe.Query, path tokens) ([]uniqueKey, error) {
	statement, err := keyQueries.ReadFile("keys/" + string(query.Dialect) + ".sql")
	if err != nil {
		return nil, err
	}
	name := func(token sqltext.Token) string {
		if query.Dialect == sqltext.Postgres && token.Kind == sqltext.Word {
			return strings.ToLower(token.Text)
		}
		return token.Text
	}
	table := name(path[len(path)-1])
	args := []any{"", table}
	if len(path) > 1 {
		args[0] = name(path[0])
	}
	if query.Dialect == sqltext.MySQL { // which cannot use a parameter twice
		args = slices.Repeat(args, 2)
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	rows, err := query.DB.QueryContext(ctx, string(statement), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var keys []uniqueKey
	isTable := false
	for rows.Next() {
		var kind, key, column string
		if err := rows.Scan(&kind, &key, &column, new(int)); err != nil {
			return nil, err
		}
		if kind == "table" {
			isTable = true
			continue
		}
		if len(keys) == 0 || keys[len(keys)-1].name != key {
			keys = append(keys, uniqueKey{name: key, partial: kind == "partial"})
		}
		last := &keys[len(keys)-1]
		last.columns = append(last.columns, strings.ToLower(column))
	}
	if rows.Err() == nil && !isTable {
		return nil, fmt.Errorf("%s is a view, or is not a table that this user can see", table)
	}
	return keys, rows.Err()
}
