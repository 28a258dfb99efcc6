-- A list travels as one JSON parameter, so that a batch of any size is one statement.

-- name: create_sale
INSERT INTO sales (id, initial_stock, stock) VALUES (?1, ?2, ?2) ON CONFLICT (id) DO NOTHING;

-- name: read_sale
SELECT stock, epoch, installed FROM sales WHERE id = ?;

-- name: raise_epoch
UPDATE sales SET epoch = epoch + 1, installed = 0 WHERE id = ? AND epoch = ? AND installed;

-- name: mark_installed
UPDATE sales SET installed = 1 WHERE id = ? AND epoch = ?;

-- name: take_stock
UPDATE sales SET stock = stock - ?2 WHERE id = ?1 AND stock >= ?2;

-- name: take_stock_blindly
UPDATE sales SET stock = stock - ?2 WHERE id = ?1;

-- name: seen_orders
SELECT id, -1 FROM orders WHERE id IN (SELECT value FROM json_each(?1))
UNION ALL
SELECT order_id, epoch FROM parked WHERE order_id IN (SELECT value FROM json_each(?1));

-- name: buyers_with_orders
SELECT buyer FROM orders WHERE sale_id = ? AND state <> 'cancelled' AND buyer IN (SELECT value FROM json_each(?));

-- name: insert_orders
INSERT INTO orders (id, sale_id, buyer, quantity, created_at)
SELECT value ->> 'id', ?1, value ->> 'buyer', value ->> 'quantity', ?2 FROM json_each(?3);

-- name: insert_unkeyed_orders
INSERT INTO unkeyed_orders (id, sale_id, buyer, quantity, created_at)
SELECT value ->> 'id', ?1, value ->> 'buyer', value ->> 'quantity', ?2 FROM json_each(?3);

-- name: order_of_buyer
SELECT id FROM orders WHERE sale_id = ?1 AND buyer = ?2 AND state <> 'cancelled'
UNION ALL
SELECT id FROM unkeyed_orders WHERE sale_id = ?1 AND buyer = ?2 AND state <> 'cancelled'
LIMIT 1;

-- name: live_orders
SELECT id, buyer, quantity FROM orders WHERE sale_id = ? AND state <> 'cancelled';

-- name: park
INSERT INTO parked (sale_id, epoch, order_id, buyer, quantity, reason) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT (order_id, epoch) DO NOTHING;

-- name: list_parked
SELECT id, epoch, order_id, buyer, quantity, reason, state FROM parked
WHERE sale_id = ?1 AND state NOT IN ('replayed', 'released') ORDER BY id LIMIT 1000;

-- name: read_parked
SELECT id, epoch, order_id, buyer, quantity, reason, state FROM parked WHERE sale_id = ? AND id = ?;

-- name: begin_repair
UPDATE parked SET state = ?3 WHERE sale_id = ?1 AND id = ?2 AND state = 'parked';

-- name: move_parked
UPDATE parked SET state = ?3 WHERE id = ?1 AND state IN (?2, ?3);
