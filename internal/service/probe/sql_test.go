package probe_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/probe"
	"seckillctl/internal/service/target"
)

const probeUUID = "0b7e1c9a-52f4-4d0e-9a3b-6c1d2e3f4a5b"

type probeDatabase struct {
	*testing.T
	address string
	db      *sql.DB
}

func probeSQLite(t testing.TB) (string, *sql.DB) {
	path := filepath.Join(t.TempDir(), "the shop?.db")
	db, err := sql.Open("sqlite", "file:"+strings.ReplaceAll(path, "?", "%3F"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return "sqlite:" + path, db
}

func (d probeDatabase) exec(statements string) {
	d.Helper()
	_, err := d.db.ExecContext(d.Context(), statements)
	must(d.T, err)
}

func (d probeDatabase) stock(query string) string {
	d.Helper()
	return readStock(d.T, noService, fmt.Sprintf("db: %q, sql: %q", d.address, query))
}

func (d probeDatabase) orders(query string) *probe.Probes {
	d.Helper()
	return open(d.T, fmt.Sprintf("{orders: {db: %q, sql: %q}}", d.address, query))
}

// probeSQL makes the checks that hold for every database. The types are its own for a UUID and for bytes.
func probeSQL(t *testing.T, start func(testing.TB) (string, *sql.DB), uuidType, binaryID string) probeDatabase {
	t.Parallel()
	d := probeDatabase{T: t}
	d.address, d.db = start(t)
	d.exec(`CREATE TABLE sales (id INT, stock INT, exact DECIMAL(12, 2), rough DOUBLE PRECISION);
		INSERT INTO sales VALUES (7, 100, 100, 2000000), (8, -5, 0.5, 0);
		CREATE TABLE orders (id BIGINT, buyer ` + uuidType + `, units INT, status INT);
		INSERT INTO orders VALUES (9007199254740993, '` + probeUUID + `', 2, 1), (9223372036854775807, '` + probeUUID + `', 1, 0)`)
	d.checkNumbers()
	d.checkOrders(binaryID)
	d.checkReadOnly()
	return d
}

func (d probeDatabase) checkNumbers() {
	for query, want := range map[string]string{
		"SELECT stock FROM sales WHERE id = 7;":                       "100",
		"-- into the sale; now\nselect stock FROM sales WHERE id = 8": "-5",
		"SELECT exact FROM sales WHERE id = 7 AND 'into' <> ';'":      "100",
		"SELECT rough FROM sales WHERE id = 7":                        "2000000",
		"WITH s AS (SELECT * FROM sales) SELECT SUM(stock) FROM s":    "95",
		"SELECT exact FROM sales WHERE id = 8":                        "fails: ... not a whole number",
		"SELECT SUM(stock) FROM sales WHERE id = 9":                   "fails: ... not a whole number",
		"SELECT stock FROM sales WHERE id = 9":                        "fails: ... no row",
		"SELECT stock FROM sales":                                     "fails: ... more than one row",
		"SELECT id, stock FROM sales WHERE id = 7":                    "fails: ... 2 columns",
		"SELECT stok FROM sales":                                      "fails: ... stok",
	} {
		expect(d.T, query, d.stock(query), want)
	}
	floored := fmt.Sprintf("db: %q, sql: SELECT stock FROM sales WHERE id = 8, floor: true", d.address)
	expect(d.T, "floor", readStock(d.T, noService, floored), "0")
}

func (d probeDatabase) checkOrders(binaryID string) {
	const query = "SELECT id AS order_id, buyer AS user_id, units AS quantity, CASE status WHEN 1 THEN 'paid' ELSE 'cancelled' END AS state FROM orders"
	probes := d.orders(query + " ORDER BY id DESC -- newest first")
	expect(d.T, "orders", showOrders(probes.ListOrders(d.Context())),
		"[{9007199254740993 "+probeUUID+" 2 paid} {9223372036854775807 "+probeUUID+" 1 cancelled}]")
	if count, err := probes.Orders.Read(d.Context()); count != 2 || err != nil {
		d.Errorf("counted %d orders, %v", count, err)
	}
	if none := d.orders(query + " WHERE id = 1").ListOrders(d.Context()); showOrders(none) != "[]" || !none.HasState {
		d.Errorf("an empty ledger with a state column gave %+v", none)
	}
	for query, want := range map[string]string{
		"SELECT NULL AS order_id, 5 AS user_id":             "[{ 5 1 }]",
		"SELECT " + binaryID + " AS order_id, 5 AS user_id": "fails: ... binary id",
		"SELECT id AS order_id, NULL AS user_id FROM sales": "fails: ... has no user_id",
		"SELECT * FROM orders WHERE id = 1":                 "fails: ... name them with AS",
		"SELECT * FROM odrers":                              "fails: ... odrers",
	} {
		expect(d.T, query, showOrders(d.orders(query).ListOrders(d.Context())), want)
	}
}

func (d probeDatabase) checkReadOnly() {
	for query, want := range map[string]string{
		"UPDATE sales SET stock = 0":                           "refused: ... start it with SELECT",
		"DROP TABLE sales":                                     "refused: ... start it with SELECT",
		"/* a */ CREATE TABLE copied AS /* b */ SELECT 1 AS n": "refused: ... start it with SELECT",
		"SELECT 1; COMMIT; DROP TABLE sales":                   "refused: ... one statement",
		"SELECT stock INTO copied FROM sales":                  "refused: ... remove INTO",
		"SELECT stock FROM sales INTO OUTFILE 'copied'":        "refused: ... remove INTO",
	} {
		expect(d.T, query, d.stock(query), want)
	}
}

func (d probeDatabase) wantUnchanged() {
	d.Helper()
	expect(d.T, "the stock afterwards", d.stock("SELECT SUM(stock) FROM sales"), "95")
}

func (d probeDatabase) checkPasswords(denied string) {
	right := passwordOf(d.T, d.address)
	expect(d.T, "an error that quotes the password", d.stock("SELECT 1 FROM sales WHERE "+d.quotedName(right)+" = 1"),
		"fails: ... x***")
	for wrong, want := range map[string]string{"not-the-word": "fails: ... " + denied,
		"not/the-word": "refused: ... percent-encode", "not%the-word": "refused: ... percent-encode"} {
		other := probeDatabase{T: d.T, address: strings.Replace(d.address, right, wrong, 1)}
		got := other.stock("SELECT 1")
		if expect(d.T, wrong, got, want); strings.Contains(got, "the-word") {
			d.Errorf("the password shows in %q", got)
		}
	}
	asOptions := probeDatabase{T: d.T,
		address: strings.Replace(d.address, "shop:"+right+"@", "", 1) + "?user=shop&password=" + right}
	expect(d.T, "credentials as options", asOptions.stock("SELECT 1"), "1")
}

// quotedName keeps its case in the database's message.
func (d probeDatabase) quotedName(name string) string {
	if strings.HasPrefix(d.address, "mysql") {
		return "`x" + name + "`"
	}
	return `"x` + name + `"`
}

func TestProbeMariaDB(t *testing.T) {
	d := probeSQL(t, testenv.MariaDB, "CHAR(36)", "X'FFFE'")
	d.checkPasswords("Access denied for user 'shop'")
	d.exec(`CREATE TABLE wide (id BIGINT UNSIGNED, buyer DECIMAL(30)); INSERT INTO wide VALUES (18446744073709551615, 123456789012345678901234567890)`)
	expect(t, "wide ids", showOrders(d.orders("SELECT id order_id, buyer user_id FROM wide").ListOrders(t.Context())),
		"[{18446744073709551615 123456789012345678901234567890 1 }]")

	d.exec(`CREATE FUNCTION take() RETURNS INT BEGIN UPDATE sales SET stock = 0; RETURN 1; END`)
	expect(t, "a function that writes", d.stock("SELECT take()"), "fails: ... READ ONLY")
	expect(t, "a comment that runs", d.stock("/*M! CREATE TABLE copied */ SELECT 1 AS n"),
		"refused: ... start it with SELECT")
	d.wantUnchanged()
}

func TestProbePostgreSQL(t *testing.T) {
	d := probeSQL(t, testenv.PostgreSQL, "UUID", `'\xfffe'::bytea`)
	d.checkPasswords("password authentication failed")
	expect(t, "wide ids",
		showOrders(d.orders("SELECT 123456789012345678901234567890 order_id, 1 user_id").ListOrders(t.Context())),
		"[{123456789012345678901234567890 1 1 }]")

	d.exec("CREATE SEQUENCE ids")
	for _, query := range []string{"WITH taken AS (UPDATE sales SET stock = 0 RETURNING 1) SELECT COUNT(*) FROM taken",
		"SELECT nextval('ids')"} {
		expect(t, query, d.stock(query), "fails: ... read-only transaction")
	}
	d.wantUnchanged()

	const halfway = "SELECT n AS order_id, 1 / (50000 - n) AS user_id FROM generate_series(1, 60000) AS n"
	expect(t, "a failure after many rows", showOrders(d.orders(halfway).ListOrders(t.Context())),
		"fails: ... division by zero")
}

func TestProbeSQLite(t *testing.T) {
	d := probeSQL(t, probeSQLite, "TEXT", "X'FFFE'")
	expect(t, "a write behind WITH", d.stock("WITH one AS (SELECT 1) UPDATE sales SET stock = 0 RETURNING 1"),
		"fails: ... readonly")
	d.wantUnchanged()

	absent := filepath.Join(t.TempDir(), "absent.db")
	expect(t, "no file", probeDatabase{T: t, address: "sqlite:" + absent}.stock("SELECT 1"),
		"fails: ... unable to open")
	if _, err := os.Stat(absent); err == nil {
		t.Error("the probe made the file")
	}
}

func TestProbeSQLiteSeesAFileThatWasReplaced(t *testing.T) {
	old, fresh := probeDatabase{T: t}, probeDatabase{T: t}
	old.address, old.db = probeSQLite(t)
	fresh.address, fresh.db = probeSQLite(t)
	old.exec("CREATE TABLE orders AS SELECT 1 AS order_id, 1 AS user_id")
	fresh.exec("CREATE TABLE orders AS SELECT 2 AS order_id, 2 AS user_id")
	probes := old.orders("SELECT * FROM orders")
	expect(t, "before", showOrders(probes.ListOrders(t.Context())), "[{1 1 1 }]")
	must(t, os.Rename(strings.TrimPrefix(fresh.address, "sqlite:"), strings.TrimPrefix(old.address, "sqlite:")))
	expect(t, "after", showOrders(probes.ListOrders(t.Context())), "[{2 2 1 }]")
}

func TestClosingOneRunLeavesTheProbesOfAnotherOpen(t *testing.T) {
	d := probeDatabase{T: t}
	d.address, d.db = probeSQLite(t)
	d.exec("CREATE TABLE orders AS SELECT 1 AS order_id, 1 AS user_id")
	first, err := load(t, noService, fmt.Sprintf("{orders: {db: %q, sql: SELECT * FROM orders}}", d.address))
	must(t, err)
	second := target.Open(first.File, target.Run{})
	defer second.Close()
	first.Close()
	expect(t, "the second run", showOrders(second.Probes.ListOrders(t.Context())), "[{1 1 1 }]")
}
