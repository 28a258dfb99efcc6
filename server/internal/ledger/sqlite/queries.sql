-- Rows travel as one JSON parameter, so that a batch of any size is one statement.

-- name: insert_orders
INSERT INTO orders (sale_id, created_at, expires_at, id, buyer, quantity)
SELECT ?, ?, ?, value ->> 'id', value ->> 'buyer', value ->> 'quantity' FROM json_each(?);

-- name: insert_unkeyed_orders
INSERT INTO unkeyed_orders (sale_id, created_at, id, buyer, quantity)
SELECT ?, ?, value ->> 'id', value ->> 'buyer', value ->> 'quantity' FROM json_each(?);

-- name: insert_visits
INSERT OR IGNORE INTO visits (id, item_id, visited_at)
SELECT value ->> 'id', value ->> 'item', value ->> 'at' FROM json_each(?);

-- name: lock_sale
-- A transaction holds the whole file already.
SELECT {sale} FROM sales WHERE id = ?;

-- With no statistics, SQLite would rather walk all of a sale's orders by the primary key.

-- name: buyers_with_orders
SELECT buyer FROM orders INDEXED BY orders_live_buyer
WHERE sale_id = ? AND state IN ('unpaid', 'paid') AND buyer IN (?*);

-- name: overdue_orders
SELECT id, buyer, quantity FROM orders INDEXED BY orders_due
WHERE sale_id = ? AND state = 'unpaid' AND expires_at > 0 AND expires_at < ? ORDER BY expires_at LIMIT 1000;

-- name: pending_restocks
SELECT id, buyer, quantity FROM orders INDEXED BY orders_restock WHERE sale_id = ? AND restock_pending = 1 LIMIT 1000;
