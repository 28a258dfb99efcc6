CREATE TABLE orders (id varchar(40) PRIMARY KEY, user_id varchar(40), state varchar(10), once varchar(40) UNIQUE);
CREATE TABLE stock (units int);
CREATE TABLE heartbeats (beats int);
INSERT INTO stock VALUES (0);
INSERT INTO heartbeats VALUES (0);
CREATE TABLE returns (order_id VARCHAR(64));
