package ledger

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// effort is a count that rises with the rows and pages that a transaction reads.
var effort = map[string]string{
	"mysql": "SELECT CAST(SUM(variable_value) AS SIGNED) FROM information_schema.session_status " +
		"WHERE variable_name IN " +
		"('HANDLER_READ_KEY', 'HANDLER_READ_NEXT', 'HANDLER_READ_PREV', 'HANDLER_READ_RND_NEXT', " +
		"'HANDLER_ICP_ATTEMPTS')",
	"postgres": "SELECT SUM(pg_stat_get_xact_tuples_returned(oid) + pg_stat_get_xact_blocks_fetched(oid))::bigint " +
		"FROM pg_class WHERE relnamespace = 'public'::regnamespace",
}

// The statistics are taken once, or never, before the sale: a flash sale is over before the server takes new ones.
func (db serverContract) TestHotQueriesDoNotSlowAsTheSaleGrows(t *testing.T) {
	for name, oldOrders := range map[string]int{
		"no statistics": -1, "of an empty table": 0, "of an earlier sale": 500,
	} {
		t.Run(name, func(t *testing.T) {
			l, entries := openAt(t, db.newDatabase(t)), crowd(12_000)
			testbed.Must(t, l.Initialize(t.Context(), settings.Preload{OldOrders: max(oldOrders, 0)},
				sale.Sale{ID: saleID, Stock: 1e6, PayWithin: time.Hour}))
			testbed.Got(l.writes.Exec(map[string]string{
				"mysql":    "ALTER TABLE orders STATS_AUTO_RECALC = 0",
				"postgres": "ALTER TABLE orders SET (autovacuum_enabled = off)",
			}[l.name]))(t)
			if oldOrders >= 0 {
				testbed.Got(l.writes.Exec(map[string]string{
					"mysql": "ANALYZE TABLE orders", "postgres": "ANALYZE orders",
				}[l.name]))(t)
			}
			store(t, l, entries[:2000]...)
			early := efforts(t, l, entries[:1100])
			for batch := range slices.Chunk(entries[2000:], 4096) {
				store(t, l, batch...)
			}
			for query, late := range efforts(t, l, entries[2000:3100]) {
				if late > 2*early[query]+30 {
					t.Errorf("%s took %d reads among 2,000 orders, and %d among 12,000", query, early[query], late)
				}
			}
		})
	}
}

// efforts runs each hot query on three of the orders, and on as many new ones as there are entries, and rolls it back.
func efforts(t *testing.T, l *Ledger, entries []Entry) map[string]int64 {
	found, undo := map[string]int64{}, errors.New("undo")
	for suffix, some := range map[string][]Entry{"": entries[:3], "-new": entries} {
		var ids, buyers list
		for _, e := range some {
			ids, buyers = append(ids, e.ID+suffix), append(buyers, e.Buyer+suffix)
		}
		for name, args := range map[string][]any{
			"seen_orders": {
				saleID, ids, ids,
			}, "buyers_with_orders": {saleID, buyers}, "order_of_buyer": {saleID, "none", saleID, "none"},
			"read_order": {saleID, ids[0]}, "pay": {"p", saleID, ids[0]}, "past_orders": {buyers[0]},
			"non_payers":      {buyers[:3], 1},
			"orders_in_state": {saleID, ids, "unpaid"}, "end_orders": {"expired", saleID, ids},
			"mark_restocked": {saleID, ids},
			"overdue_orders": {saleID, time.Now().UnixMilli()}, "pending_restocks": {saleID},
		} {
			wantError(t, l.transact(t.Context(), func(tx session) error {
				var before, after int64
				testbed.Must(t, tx.tx.QueryRow(effort[l.name]).Scan(&before))
				testbed.Must(t, tx.do(t.Context(), name, args...))
				testbed.Must(t, tx.tx.QueryRow(effort[l.name]).Scan(&after))
				found[fmt.Sprint(name, " of ", len(some))] = after - before
				return undo
			}), undo)
		}
	}
	return found
}
