-- +goose NO TRANSACTION
-- +goose Up
-- MySQL commits each statement here by itself, so each can be run again after a migration that was cut short.
-- Ids are VARBINARY, the one type that heeds case and trailing spaces on both MySQL and MariaDB.
-- Times are Unix milliseconds, and 0 is none.
CREATE TABLE IF NOT EXISTS sales (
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
    installed     TINYINT NOT NULL DEFAULT 0 -- Redis has been loaded for this epoch
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS orders (
    sale_id         BIGINT         NOT NULL,
    id              VARBINARY(255) NOT NULL,
    buyer           VARBINARY(255) NOT NULL,
    quantity        BIGINT         NOT NULL CHECK (quantity > 0),
    state           VARCHAR(16)    NOT NULL DEFAULT 'unpaid',
    created_at      BIGINT         NOT NULL,
    expires_at      BIGINT         NOT NULL DEFAULT 0,
    payment_id      VARBINARY(255) NOT NULL DEFAULT '',
    restock_pending TINYINT        NOT NULL DEFAULT 0, -- its units have yet to return to Redis
    -- Stands in for a partial index, since a unique key lets NULL repeat.
    live_buyer      VARBINARY(255) AS (CASE WHEN state IN ('unpaid', 'paid') THEN buyer END) STORED,
    PRIMARY KEY (sale_id, id),
    UNIQUE KEY orders_live_buyer (sale_id, live_buyer),
    KEY orders_unfinished (sale_id, restock_pending, state, expires_at),
    KEY orders_past (buyer, created_at)
) ENGINE = InnoDB CHARACTER SET utf8mb4;

-- For the strategies whose design has no unique key. Some servers insist on a primary key, so the rows are numbered.
CREATE TABLE IF NOT EXISTS unkeyed_orders (
    line       BIGINT         AUTO_INCREMENT PRIMARY KEY,
    sale_id    BIGINT         NOT NULL,
    id         VARBINARY(255) NOT NULL,
    buyer      VARBINARY(255) NOT NULL,
    quantity   BIGINT         NOT NULL,
    state      VARCHAR(16)    NOT NULL DEFAULT 'unpaid',
    created_at BIGINT         NOT NULL,
    KEY unkeyed_orders_buyer (sale_id, buyer)
) ENGINE = InnoDB CHARACTER SET utf8mb4;

CREATE TABLE IF NOT EXISTS parked (
    id       BIGINT         AUTO_INCREMENT PRIMARY KEY,
    sale_id  BIGINT         NOT NULL, -- 0 for a message that names no sale
    epoch    BIGINT         NOT NULL,
    order_id VARBINARY(255) NOT NULL,
    buyer    VARBINARY(255) NOT NULL,
    quantity BIGINT         NOT NULL,
    coupon   VARBINARY(255) NOT NULL,
    reason   MEDIUMTEXT     NOT NULL,
    state    VARCHAR(16)    NOT NULL DEFAULT 'parked',
    UNIQUE KEY parked_order (order_id, epoch)
) ENGINE = InnoDB CHARACTER SET utf8mb4;

CREATE TABLE IF NOT EXISTS coupons (
    code     VARBINARY(255) NOT NULL PRIMARY KEY,
    buyer    VARBINARY(255) NOT NULL,
    discount BIGINT         NOT NULL,
    order_id VARBINARY(255), -- the live order that has locked it
    UNIQUE KEY coupons_order (order_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS items (
    id          BIGINT     PRIMARY KEY,
    title       MEDIUMTEXT NOT NULL,
    description MEDIUMTEXT NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4;

CREATE TABLE IF NOT EXISTS visits (
    id         VARBINARY(255) NOT NULL PRIMARY KEY,
    item_id    BIGINT         NOT NULL,
    visited_at BIGINT         NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS registrations (
    sale_id BIGINT         NOT NULL,
    buyer   VARBINARY(255) NOT NULL,
    PRIMARY KEY (sale_id, buyer)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS bans (
    buyer     VARBINARY(255) NOT NULL PRIMARY KEY,
    banned_at BIGINT         NOT NULL
) ENGINE = InnoDB;

-- Each rises when its table changes, so that the API instances need not read the table to find out.
CREATE TABLE IF NOT EXISTS revisions (
    id    TINYINT PRIMARY KEY,
    items BIGINT  NOT NULL,
    bans  BIGINT  NOT NULL
) ENGINE = InnoDB;

INSERT INTO revisions VALUES (1, 1, 1) ON DUPLICATE KEY UPDATE id = id;
