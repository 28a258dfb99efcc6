-- Rows travel as one JSON parameter, so that a batch of any size is one statement.

-- name: insert_orders
INSERT INTO orders (sale_id, created_at, expires_at, id, buyer, quantity)
SELECT ?::bigint, ?::bigint, ?::bigint, id, buyer, quantity
FROM json_to_recordset(?::json) AS batch (id text, buyer text, quantity bigint);

-- name: insert_unkeyed_orders
INSERT INTO unkeyed_orders (sale_id, created_at, id, buyer, quantity)
SELECT ?::bigint, ?::bigint, id, buyer, quantity
FROM json_to_recordset(?::json) AS batch (id text, buyer text, quantity bigint);

-- name: insert_visits
INSERT INTO visits (id, item_id, visited_at)
SELECT id, item, at FROM json_to_recordset(?::json) AS batch (id text, item bigint, at bigint)
ON CONFLICT (id) DO NOTHING;

-- name: lock_migrations
-- The number is "seckill" in ASCII.
SELECT 1 FROM pg_advisory_lock(x'7365636b696c6c'::bigint);

-- With old statistics, the planner would rather walk the whole of an index that it takes for small.
-- || '' and + 0 hide a column from it, so that only the right index is left.

-- name: buyers_with_orders
SELECT buyer FROM orders WHERE sale_id + 0 = ? AND state IN ('unpaid', 'paid') AND buyer IN (?*);

-- name: pay
UPDATE orders SET state = 'paid', payment_id = ? WHERE sale_id = ? AND id = ? AND state || '' = 'unpaid';

-- name: orders_in_state
SELECT id, buyer, quantity FROM orders WHERE sale_id = ? AND id IN (?*) AND state || '' = ?;

-- name: end_orders
UPDATE orders SET state = ?, restock_pending = 1 WHERE sale_id = ? AND id IN (?*) AND state || '' = 'unpaid';
