-- +goose Up
-- Times are Unix milliseconds, and 0 is none.
CREATE TABLE sales (
    id            INTEGER PRIMARY KEY,
    item_id       INTEGER NOT NULL,
    price         INTEGER NOT NULL,
    initial_stock INTEGER NOT NULL,
    opens_at      INTEGER NOT NULL,
    closes_at     INTEGER NOT NULL,
    pay_within    INTEGER NOT NULL,
    stock         INTEGER NOT NULL,
    returned      INTEGER NOT NULL DEFAULT 0, -- units that cancelled and expired orders gave back
    switches      INTEGER NOT NULL DEFAULT 0, -- stops and resumptions, so odd while stopped
    version       INTEGER NOT NULL DEFAULT 0, -- for the strategy that locks by it
    epoch         INTEGER NOT NULL DEFAULT 1,
    installed     INTEGER NOT NULL DEFAULT 0  -- Redis has been loaded for this epoch
);

CREATE TABLE orders (
    sale_id         INTEGER NOT NULL,
    id              TEXT    NOT NULL,
    buyer           TEXT    NOT NULL,
    quantity        INTEGER NOT NULL CHECK (quantity > 0),
    state           TEXT    NOT NULL DEFAULT 'unpaid',
    created_at      INTEGER NOT NULL,
    expires_at      INTEGER NOT NULL DEFAULT 0,
    payment_id      TEXT    NOT NULL DEFAULT '',
    restock_pending INTEGER NOT NULL DEFAULT 0, -- its units have yet to return to Redis
    PRIMARY KEY (sale_id, id)
) WITHOUT ROWID;

CREATE UNIQUE INDEX orders_live_buyer ON orders (sale_id, buyer) WHERE state IN ('unpaid', 'paid');
CREATE INDEX orders_due ON orders (sale_id, expires_at) WHERE state = 'unpaid' AND expires_at > 0;
CREATE INDEX orders_restock ON orders (sale_id, restock_pending) WHERE restock_pending = 1;
CREATE INDEX orders_past ON orders (buyer, created_at) WHERE state <> 'unpaid';

-- For the strategies whose design has no unique key.
CREATE TABLE unkeyed_orders (
    sale_id    INTEGER NOT NULL,
    id         TEXT    NOT NULL,
    buyer      TEXT    NOT NULL,
    quantity   INTEGER NOT NULL,
    state      TEXT    NOT NULL DEFAULT 'unpaid',
    created_at INTEGER NOT NULL
);

CREATE INDEX unkeyed_orders_buyer ON unkeyed_orders (sale_id, buyer);

CREATE TABLE parked (
    id       INTEGER PRIMARY KEY,
    sale_id  INTEGER NOT NULL, -- 0 for a message that names no sale
    epoch    INTEGER NOT NULL,
    order_id TEXT    NOT NULL,
    buyer    TEXT    NOT NULL,
    quantity INTEGER NOT NULL,
    coupon   TEXT    NOT NULL,
    reason   TEXT    NOT NULL,
    state    TEXT    NOT NULL DEFAULT 'parked',
    UNIQUE (order_id, epoch)
);

CREATE TABLE coupons (
    code     TEXT    NOT NULL PRIMARY KEY,
    buyer    TEXT    NOT NULL,
    discount INTEGER NOT NULL,
    order_id TEXT    UNIQUE -- the live order that has locked it
);

CREATE TABLE items (
    id          INTEGER PRIMARY KEY,
    title       TEXT NOT NULL,
    description TEXT NOT NULL
);

CREATE TABLE visits (
    id         TEXT    NOT NULL PRIMARY KEY,
    item_id    INTEGER NOT NULL,
    visited_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE registrations (
    sale_id INTEGER NOT NULL,
    buyer   TEXT    NOT NULL,
    PRIMARY KEY (sale_id, buyer)
) WITHOUT ROWID;

CREATE TABLE bans (
    buyer     TEXT    NOT NULL PRIMARY KEY,
    banned_at INTEGER NOT NULL
);

-- Each rises when its table changes, so that the API instances need not read the table to find out.
CREATE TABLE revisions (
    items INTEGER NOT NULL,
    bans  INTEGER NOT NULL
);

INSERT INTO revisions VALUES (1, 1);
