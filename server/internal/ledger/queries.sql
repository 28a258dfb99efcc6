-- What every database shares. A dialect's own file adds to these, or replaces them.
-- ?* stands for a list of strings, and {sale} for the columns of a Standing.

-- name: create_sale
INSERT INTO sales (id, item_id, price, initial_stock, stock, opens_at, closes_at, pay_within)
VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO NOTHING;

-- name: read_sale
SELECT {sale} FROM sales WHERE id = ?;

-- name: lock_sale
SELECT {sale} FROM sales WHERE id = ? FOR UPDATE;

-- name: current_sales
SELECT {sale} FROM sales WHERE id = 1 OR id > 1 AND (closes_at = 0 OR closes_at + pay_within > ?) ORDER BY id;

-- name: raise_epoch
UPDATE sales SET epoch = epoch + 1, installed = 0 WHERE id = ? AND epoch = ? AND installed = 1;

-- name: mark_installed
UPDATE sales SET installed = 1 WHERE id = ? AND epoch = ?;

-- name: switch_sale
UPDATE sales SET switches = switches + 1 WHERE id = ? AND switches % 2 <> ?;

-- name: take_stock
UPDATE sales SET stock = stock - ? WHERE id = ? AND stock >= ?;

-- name: take_stock_unchecked
UPDATE sales SET stock = stock - ? WHERE id = ?;

-- name: read_stock
SELECT stock, version FROM sales WHERE id = ?;

-- name: take_stock_at_version
UPDATE sales SET stock = stock - ?, version = version + 1 WHERE id = ? AND version = ?;

-- name: return_stock
UPDATE sales SET stock = stock + ?, returned = returned + ? WHERE id = ?;

-- name: recount_stock
UPDATE sales SET stock = initial_stock -
    (SELECT COALESCE(SUM(quantity), 0) FROM orders WHERE sale_id = sales.id AND state IN ('unpaid', 'paid'))
WHERE id = ? AND installed = 1;

-- name: seen_orders
SELECT id, -1 FROM orders WHERE sale_id = ? AND id IN (?*)
UNION ALL
SELECT order_id, epoch FROM parked WHERE order_id IN (?*);

-- name: some_parked
SELECT order_id, epoch FROM parked LIMIT ?;

-- name: buyers_with_orders
SELECT buyer FROM orders WHERE sale_id = ? AND state IN ('unpaid', 'paid') AND buyer IN (?*);

-- name: order_of_buyer
SELECT id FROM orders WHERE sale_id = ? AND buyer = ? AND state IN ('unpaid', 'paid')
UNION ALL
SELECT id FROM unkeyed_orders WHERE sale_id = ? AND buyer = ?
LIMIT 1;

-- name: live_orders
SELECT id, buyer, quantity FROM orders WHERE sale_id = ? AND state IN ('unpaid', 'paid');

-- name: read_order
SELECT o.sale_id, o.id, o.buyer, o.quantity, o.state, o.expires_at, o.payment_id, s.price,
    COALESCE(c.code, ''), COALESCE(c.discount, 0)
FROM orders o JOIN sales s ON s.id = o.sale_id LEFT JOIN coupons c ON c.order_id = o.id
WHERE o.sale_id = ? AND o.id = ?;

-- name: past_orders
SELECT o.sale_id, o.id, o.buyer, o.quantity, o.state, o.expires_at, o.payment_id,
    (SELECT price FROM sales WHERE id = o.sale_id), COALESCE(c.code, ''), COALESCE(c.discount, 0)
FROM orders o LEFT JOIN coupons c ON c.order_id = o.id
WHERE o.buyer = ? AND o.state <> 'unpaid' ORDER BY o.created_at DESC LIMIT 20;

-- name: pay
UPDATE orders SET state = 'paid', payment_id = ? WHERE sale_id = ? AND id = ? AND state = 'unpaid';

-- name: orders_in_state
SELECT id, buyer, quantity FROM orders WHERE sale_id = ? AND id IN (?*) AND state = ?;

-- name: end_orders
UPDATE orders SET state = ?, restock_pending = 1 WHERE sale_id = ? AND id IN (?*) AND state = 'unpaid';

-- name: end_orders_unchecked
UPDATE orders SET state = ? WHERE sale_id = ? AND id IN (?*);

-- name: overdue_orders
SELECT id, buyer, quantity FROM orders
WHERE sale_id = ? AND state = 'unpaid' AND expires_at > 0 AND expires_at < ? ORDER BY expires_at LIMIT 1000;

-- name: pending_restocks
SELECT id, buyer, quantity FROM orders WHERE sale_id = ? AND restock_pending = 1 LIMIT 1000;

-- name: mark_restocked
UPDATE orders SET restock_pending = 0 WHERE sale_id = ? AND id IN (?*);

-- name: issue_coupon
INSERT INTO coupons (code, buyer, discount) VALUES (?, ?, ?) ON CONFLICT (code) DO NOTHING;

-- name: coupon_is_free
SELECT 1 FROM coupons WHERE code = ? AND buyer = ? AND order_id IS NULL;

-- name: lock_coupon
UPDATE coupons SET order_id = ? WHERE code = ? AND buyer = ? AND order_id IS NULL;

-- name: release_coupons
UPDATE coupons SET order_id = NULL WHERE order_id IN (?*);

-- name: park
INSERT INTO parked (sale_id, epoch, order_id, buyer, quantity, coupon, reason) VALUES (?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (order_id, epoch) DO NOTHING;

-- name: list_parked
SELECT id, sale_id, epoch, order_id, buyer, quantity, coupon, reason, state FROM parked
WHERE state NOT IN ('replayed', 'released') ORDER BY id LIMIT 1000;

-- name: read_parked
SELECT id, sale_id, epoch, order_id, buyer, quantity, coupon, reason, state FROM parked WHERE id = ?;

-- name: move_parked
UPDATE parked SET state = ? WHERE id = ? AND state = ?;

-- name: read_item
SELECT title, description FROM items WHERE id = ?;

-- name: item_ids
SELECT id FROM items ORDER BY id;

-- name: delete_item
DELETE FROM items WHERE id = ?;

-- name: insert_item
INSERT INTO items (id, title, description) VALUES (?, ?, ?);

-- name: make_up_item
INSERT INTO items (id, title, description) VALUES (?, ?, 'A made-up item.') ON CONFLICT (id) DO NOTHING;

-- name: register
INSERT INTO registrations (sale_id, buyer) VALUES (?, ?) ON CONFLICT (sale_id, buyer) DO NOTHING;

-- name: registered_buyers
SELECT buyer FROM registrations WHERE sale_id = ?;

-- name: non_payers
SELECT buyer FROM orders WHERE state <> 'unpaid' AND buyer IN (?*) GROUP BY buyer
HAVING COUNT(CASE WHEN state = 'expired' THEN 1 END) >= ? AND COUNT(CASE WHEN state = 'paid' THEN 1 END) = 0;

-- name: ban
INSERT INTO bans (buyer, banned_at) VALUES (?, ?) ON CONFLICT (buyer) DO NOTHING;

-- name: unban
DELETE FROM bans WHERE buyer = ?;

-- name: banned_buyers
SELECT buyer FROM bans ORDER BY banned_at DESC LIMIT 1000000;

-- name: read_revisions
SELECT items, bans FROM revisions;

-- name: revise_items
UPDATE revisions SET items = items + 1;

-- name: revise_bans
UPDATE revisions SET bans = bans + 1;

-- name: preload_items
-- The numbers from the first parameter up to the second, at most 10,000. MySQL stops a recursion at 1,000.
INSERT INTO items (id, title, description)
WITH RECURSIVE digits (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM digits WHERE i < 999),
    numbers (n) AS (SELECT ? + a.i * 1000 + b.i FROM digits a CROSS JOIN digits b WHERE a.i < 10)
SELECT n, CONCAT('Item ', n), 'A made-up item.' FROM numbers WHERE n <= ?;

-- name: preload_orders
INSERT INTO orders (sale_id, id, buyer, quantity, state, created_at)
WITH RECURSIVE digits (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM digits WHERE i < 999),
    numbers (n) AS (SELECT ? + a.i * 1000 + b.i FROM digits a CROSS JOIN digits b WHERE a.i < 10)
SELECT -1, CONCAT('old-', 100000000 + n), CONCAT('', n), 1, 'paid', n FROM numbers WHERE n <= ?;

-- name: drop_past_index
DROP INDEX orders_past;
