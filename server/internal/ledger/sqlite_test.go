package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func TestOpenTakesThePathLiterally(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% off #1.db")
	openAt(t, "sqlite:"+path)
	_, err := os.Stat(path)
	testbed.Must(t, err)
}

// SQLite ignores a pragma that it does not know.
func TestSQLiteSyncsEachCommit(t *testing.T) {
	const full = "2"
	l := openAt(t, testbed.LedgerURL(t))
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": full, "busy_timeout": "500"} {
		var got string
		testbed.Must(t, l.writes.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got))
		testbed.Equal(t, pragma, got, want)
	}
}

// plan is how SQLite would run a query, one step a line.
func plan(t *testing.T, l *Ledger, name string) string {
	t.Helper()
	text := l.queries[name]
	rows, err := l.reads.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+text,
		slices.Repeat([]any{"1"}, strings.Count(text, "?"))...)
	testbed.Must(t, err)
	defer rows.Close()
	var steps []string
	for rows.Next() {
		var ignored int
		var step string
		testbed.Must(t, rows.Scan(&ignored, &ignored, &ignored, &step))
		steps = append(steps, step)
	}
	testbed.Must(t, rows.Err())
	return strings.Join(steps, "\n")
}

// A search by sale_id alone says "SEARCH" too, and walks the whole sale. So each query names the key that it must use.
func TestHotQueriesUseAnIndexWithNoStatistics(t *testing.T) {
	const byID, byBuyer = "PRIMARY KEY (sale_id=? AND id=?)", "orders_live_buyer (sale_id=? AND buyer=?)"
	l := openAt(t, testbed.LedgerURL(t))
	create(t, l, sale.Sale{ID: saleID, Stock: 5000, PayWithin: moment})
	store(t, l, crowd(3000)...)
	for name, keys := range map[string][]string{
		"read_sale":            {"PRIMARY KEY (rowid=?)"},
		"lock_sale":            {"PRIMARY KEY (rowid=?)"},
		"take_stock":           {"PRIMARY KEY (rowid=?)"},
		"return_stock":         {"PRIMARY KEY (rowid=?)"},
		"read_item":            {"PRIMARY KEY (rowid=?)"},
		"seen_orders":          {byID, "(order_id=?)"},
		"buyers_with_orders":   {byBuyer},
		"order_of_buyer":       {byBuyer, "unkeyed_orders_buyer (sale_id=? AND buyer=?)"},
		"read_order":           {byID, "(order_id=?)"},
		"past_orders":          {"orders_past (buyer=?)", "(order_id=?)"},
		"non_payers":           {"orders_past (buyer=?)"},
		"pay":                  {byID},
		"orders_in_state":      {byID},
		"end_orders":           {byID},
		"end_orders_unchecked": {byID},
		"mark_restocked":       {byID},
		"overdue_orders":       {"orders_due (sale_id=? AND expires_at>? AND expires_at<?)"},
		"pending_restocks":     {"orders_restock (sale_id=?"},
		"coupon_is_free":       {"(code=?)"},
		"lock_coupon":          {"(code=?)"},
		"release_coupons":      {"(order_id=?)"},
	} {
		steps := plan(t, l, name)
		for _, key := range keys {
			if !strings.Contains(steps, key) {
				t.Errorf("%s does not use %s:\n%s", name, key, steps)
			}
		}
		for step := range strings.Lines(steps) {
			if strings.HasPrefix(step, "SCAN") && !strings.Contains(step, "json_each") ||
				strings.Contains(step, "TEMP B-TREE FOR ORDER BY") {
				t.Errorf("%s scans or sorts:\n%s", name, steps)
			}
		}
	}
}

func TestAPreloadWithoutTheIndexScansButStillAnswers(t *testing.T) {
	l := openAt(t, testbed.LedgerURL(t))
	testbed.Must(t,
		l.Initialize(t.Context(), settings.Preload{OldOrders: 3, WithoutIndex: true}, sale.Sale{ID: saleID, Item: 1}))
	if steps := plan(t, l, "past_orders"); !strings.Contains(steps, "SCAN o") {
		t.Errorf("the plan is:\n%s", steps)
	}
	testbed.Equal(t, "past orders", len(testbed.Got(l.PastOrders(t.Context(), "2"))(t)), 1)
}
