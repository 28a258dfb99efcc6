package doctor

import (
	"context"
	"slices"

	"seckillctl/internal/platform/sqltext"
)

var isReplica = map[sqltext.Dialect]string{
	sqltext.MySQL:    "SELECT @@read_only",
	sqltext.Postgres: "SELECT pg_is_in_recovery()",
}

// checkPrimary asks in the same kind of transaction as the orders probe, since a router chooses the server by that.
func (e *exam) checkPrimary(ctx context.Context) {
	orders := e.target.Probes.OrdersQuery
	if orders == nil || isReplica[orders.Dialect] == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	query := *orders
	query.SQL = isReplica[query.Dialect]
	// If the database does not answer, checkOrders has said so.
	_ = query.Rows(ctx, func([]string) error { return nil }, func(values []string) error {
		if slices.Contains([]string{"1", "ON", "true"}, values[0]) {
			e.add("orders database",
				warn("a read-only server answers the probe, so an order that reaches it late looks lost",
					"point the probes at the primary itself, and not at a replica or a router"))
		}
		return nil
	})
}
