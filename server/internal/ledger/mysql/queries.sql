-- For MySQL 8 and MariaDB 10.6 or later. Rows travel as one JSON parameter, so that a batch is one statement.

-- name: insert_orders
INSERT INTO orders (sale_id, created_at, expires_at, id, buyer, quantity)
SELECT ?, ?, ?, id, buyer, quantity FROM JSON_TABLE(?, '$[*]' COLUMNS (
    id VARCHAR(256) CHARACTER SET utf8mb4 PATH '$.id',
    buyer VARCHAR(256) CHARACTER SET utf8mb4 PATH '$.buyer', quantity BIGINT PATH '$.quantity'
)) AS batch;

-- name: insert_unkeyed_orders
INSERT INTO unkeyed_orders (sale_id, created_at, id, buyer, quantity)
SELECT ?, ?, id, buyer, quantity FROM JSON_TABLE(?, '$[*]' COLUMNS (
    id VARCHAR(256) CHARACTER SET utf8mb4 PATH '$.id',
    buyer VARCHAR(256) CHARACTER SET utf8mb4 PATH '$.buyer', quantity BIGINT PATH '$.quantity'
)) AS batch;

-- name: insert_visits
INSERT INTO visits (id, item_id, visited_at)
SELECT visit, item, moment FROM JSON_TABLE(?, '$[*]' COLUMNS (
    visit VARCHAR(256) CHARACTER SET utf8mb4 PATH '$.id', item BIGINT PATH '$.item', moment BIGINT PATH '$.at'
)) AS batch
ON DUPLICATE KEY UPDATE id = id;

-- name: lock_migrations
SELECT GET_LOCK(LEFT(CONCAT('seckillctl ', DATABASE()), 64), @@lock_wait_timeout);

-- name: repair_versions
-- A worker that died just after goose made its table left it without the first row, which goose cannot do without.
INSERT INTO goose_db_version (version_id, is_applied) SELECT 0, 1 FROM DUAL
WHERE NOT EXISTS (SELECT 1 FROM goose_db_version);

-- name: drop_past_index
-- This commits the transaction, so it must come last in it.
DROP INDEX orders_past ON orders;

-- A sale fills its table faster than the statistics follow, so each query names its index.

-- name: seen_orders
SELECT id, -1 FROM orders FORCE INDEX (PRIMARY) WHERE sale_id = ? AND id IN (?*)
UNION ALL
SELECT order_id, epoch FROM parked FORCE INDEX (parked_order) WHERE order_id IN (?*);

-- name: buyers_with_orders
SELECT live_buyer FROM orders FORCE INDEX (orders_live_buyer) WHERE sale_id = ? AND live_buyer IN (?*);

-- name: order_of_buyer
SELECT id FROM orders FORCE INDEX (orders_live_buyer) WHERE sale_id = ? AND live_buyer = ?
UNION ALL
SELECT id FROM unkeyed_orders FORCE INDEX (unkeyed_orders_buyer) WHERE sale_id = ? AND buyer = ?
LIMIT 1;

-- name: orders_in_state
SELECT id, buyer, quantity FROM orders FORCE INDEX (PRIMARY) WHERE sale_id = ? AND id IN (?*) AND state = ?;

-- name: pay
UPDATE orders FORCE INDEX (PRIMARY) SET state = 'paid', payment_id = ?
WHERE sale_id = ? AND id = ? AND state = 'unpaid';

-- name: end_orders
UPDATE orders FORCE INDEX (PRIMARY) SET state = ?, restock_pending = 1
WHERE sale_id = ? AND id IN (?*) AND state = 'unpaid';

-- name: end_orders_unchecked
UPDATE orders FORCE INDEX (PRIMARY) SET state = ? WHERE sale_id = ? AND id IN (?*);

-- name: mark_restocked
UPDATE orders FORCE INDEX (PRIMARY) SET restock_pending = 0 WHERE sale_id = ? AND id IN (?*);

-- name: overdue_orders
SELECT id, buyer, quantity FROM orders FORCE INDEX (orders_unfinished)
WHERE sale_id = ? AND restock_pending = 0 AND state = 'unpaid' AND expires_at > 0 AND expires_at < ?
ORDER BY expires_at LIMIT 1000;

-- name: pending_restocks
SELECT id, buyer, quantity FROM orders FORCE INDEX (orders_unfinished)
WHERE sale_id = ? AND restock_pending = 1 LIMIT 1000;

-- name: release_coupons
UPDATE coupons FORCE INDEX (coupons_order) SET order_id = NULL WHERE order_id IN (?*);
