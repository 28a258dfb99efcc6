-- +goose Up
CREATE TABLE sales (
    id            INTEGER PRIMARY KEY,
    initial_stock INTEGER NOT NULL,
    stock         INTEGER NOT NULL,
    epoch         INTEGER NOT NULL DEFAULT 1,
    installed     INTEGER NOT NULL DEFAULT 0 -- Redis has been loaded for this epoch
);

CREATE TABLE orders (
    id         TEXT    NOT NULL PRIMARY KEY,
    sale_id    INTEGER NOT NULL REFERENCES sales (id),
    buyer      TEXT    NOT NULL,
    quantity   INTEGER NOT NULL CHECK (quantity > 0),
    state      TEXT    NOT NULL DEFAULT 'unpaid',
    created_at INTEGER NOT NULL -- Unix milliseconds
) WITHOUT ROWID;

CREATE UNIQUE INDEX orders_live_buyer ON orders (sale_id, buyer) WHERE state <> 'cancelled';

-- For the strategies whose design has no unique key.
CREATE TABLE unkeyed_orders (
    id         TEXT    NOT NULL,
    sale_id    INTEGER NOT NULL REFERENCES sales (id),
    buyer      TEXT    NOT NULL,
    quantity   INTEGER NOT NULL,
    state      TEXT    NOT NULL DEFAULT 'unpaid',
    created_at INTEGER NOT NULL
);

CREATE INDEX unkeyed_orders_buyer ON unkeyed_orders (sale_id, buyer);

CREATE TABLE parked (
    id       INTEGER PRIMARY KEY,
    sale_id  INTEGER NOT NULL,
    epoch    INTEGER NOT NULL,
    order_id TEXT    NOT NULL,
    buyer    TEXT    NOT NULL,
    quantity INTEGER NOT NULL,
    reason   TEXT    NOT NULL,
    state    TEXT    NOT NULL DEFAULT 'parked',
    UNIQUE (order_id, epoch)
);
