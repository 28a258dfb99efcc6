-- +goose Up
-- Times are Unix milliseconds, and 0 is none.
CREATE TABLE sales (
    id            BIGINT PRIMARY KEY,
    item_id       BIGINT NOT NULL,
    price         BIGINT NOT NULL,
    initial_stock BIGINT NOT NULL,
    opens_at      BIGINT NOT NULL,
    closes_at     BIGINT NOT NULL,
    pay_within    BIGINT NOT NULL,
    stock         BIGINT NOT NULL,
    returned      BIGINT NOT NULL DEFAULT 0, -- units that cancelled and expired orders gave back
    switches      BIGINT NOT NULL DEFAULT 0, -- stops and resumptions, so odd while stopped
    version       BIGINT NOT NULL DEFAULT 0, -- for the strategy that locks by it
    epoch         BIGINT NOT NULL DEFAULT 1,
    installed     BIGINT NOT NULL DEFAULT 0  -- Redis has been loaded for this epoch
);

-- The keys end with the sale. If they began with it, the planner would walk a whole sale that its statistics call empty.
CREATE TABLE orders (
    sale_id         BIGINT NOT NULL,
    id              TEXT   NOT NULL,
    buyer           TEXT   NOT NULL,
    quantity        BIGINT NOT NULL CHECK (quantity > 0),
    state           TEXT   NOT NULL DEFAULT 'unpaid',
    created_at      BIGINT NOT NULL,
    expires_at      BIGINT NOT NULL DEFAULT 0,
    payment_id      TEXT   NOT NULL DEFAULT '',
    restock_pending BIGINT NOT NULL DEFAULT 0, -- its units have yet to return to Redis
    PRIMARY KEY (id, sale_id)
);

CREATE UNIQUE INDEX orders_live_buyer ON orders (buyer, sale_id) WHERE state IN ('unpaid', 'paid');
CREATE INDEX orders_due ON orders (sale_id, expires_at) WHERE state = 'unpaid' AND expires_at > 0;
CREATE INDEX orders_restock ON orders (sale_id, restock_pending) WHERE restock_pending = 1;
CREATE INDEX orders_past ON orders (buyer, created_at) WHERE state <> 'unpaid';

-- For the strategies whose design has no unique key.
CREATE TABLE unkeyed_orders (
    sale_id    BIGINT NOT NULL,
    id         TEXT   NOT NULL,
    buyer      TEXT   NOT NULL,
    quantity   BIGINT NOT NULL,
    state      TEXT   NOT NULL DEFAULT 'unpaid',
    created_at BIGINT NOT NULL
);

CREATE INDEX unkeyed_orders_buyer ON unkeyed_orders (buyer, sale_id);

CREATE TABLE parked (
    id       BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sale_id  BIGINT NOT NULL, -- 0 for a message that names no sale
    epoch    BIGINT NOT NULL,
    order_id TEXT   NOT NULL,
    buyer    TEXT   NOT NULL,
    quantity BIGINT NOT NULL,
    coupon   TEXT   NOT NULL,
    reason   TEXT   NOT NULL,
    state    TEXT   NOT NULL DEFAULT 'parked',
    UNIQUE (order_id, epoch)
);

CREATE TABLE coupons (
    code     TEXT   NOT NULL PRIMARY KEY,
    buyer    TEXT   NOT NULL,
    discount BIGINT NOT NULL,
    order_id TEXT -- the live order that has locked it
);

CREATE UNIQUE INDEX coupons_order ON coupons (order_id) WHERE order_id IS NOT NULL;

CREATE TABLE items (
    id          BIGINT PRIMARY KEY,
    title       TEXT NOT NULL,
    description TEXT NOT NULL
);

CREATE TABLE visits (
    id         TEXT   NOT NULL PRIMARY KEY,
    item_id    BIGINT NOT NULL,
    visited_at BIGINT NOT NULL
);

CREATE TABLE registrations (
    sale_id BIGINT NOT NULL,
    buyer   TEXT   NOT NULL,
    PRIMARY KEY (sale_id, buyer)
);

CREATE TABLE bans (
    buyer     TEXT   NOT NULL PRIMARY KEY,
    banned_at BIGINT NOT NULL
);

-- Each rises when its table changes, so that the API instances need not read the table to find out.
CREATE TABLE revisions (
    items BIGINT NOT NULL,
    bans  BIGINT NOT NULL
);

INSERT INTO revisions VALUES (1, 1);
