package doctor

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
)

const tables = `
CREATE TABLE keyed (id BIGINT PRIMARY KEY, sale INT, buyer INT, note INT, CONSTRAINT one_each UNIQUE (sale, buyer));
CREATE TABLE loose (order_id BIGINT, user_id INT, made INT, CONSTRAINT timed UNIQUE (user_id, made));
CREATE INDEX plain ON loose (order_id);
CREATE VIEW seen AS SELECT id AS order_id, buyer AS user_id FROM keyed;
`

// Each query, and the statuses of its findings on keys.
var commonQueries = map[string]string{
	"SELECT id AS order_id, buyer AS user_id FROM keyed WHERE sale = 7":                                       "ok, ok",
	"select o.id order_id, o.BUYER user_id from keyed o where note > 0 and 7 = o.sale order by 1":             "ok, ok",
	"SELECT CAST(id AS CHAR(20)) AS order_id, buyer AS user_id FROM keyed WHERE sale = 7 AND (1=1 OR note=2)": "ok, ok",
	"SELECT id AS order_id, buyer AS user_id FROM keyed":                                                      "ok, warn",
	"SELECT id AS order_id, buyer AS user_id FROM keyed WHERE sale >= 7":                                      "ok, warn",
	"SELECT id AS order_id, buyer AS user_id FROM keyed WHERE sale = note":                                    "ok, warn",
	"SELECT id AS order_id, buyer AS user_id FROM keyed WHERE sale = 7 AND note = 1 OR note = 2":              "ok, warn",
	"SELECT id AS order_id, buyer AS user_id FROM keyed -- WHERE sale = 7":                                    "ok, warn",
	"SELECT note AS order_id, buyer AS user_id, id FROM keyed WHERE sale = 7":                                 "fail, ok",
	"SELECT * FROM loose":                 "fail, warn",
	"SELECT order_id, user_id FROM loose": "fail, warn",
	"SELECT id % 10 AS order_id, buyer AS user_id FROM keyed WHERE sale = 7": "not readable, ok",
	"SELECT * FROM seen":   "not readable",
	"SELECT * FROM absent": "not readable",
	"SELECT id AS order_id, user_id FROM keyed JOIN loose ON id = made":                                   "not readable",
	"SELECT id AS order_id, user_id FROM keyed, loose":                                                    "not readable",
	"SELECT id AS order_id, buyer AS user_id FROM keyed WHERE sale = 7 UNION ALL SELECT 1, 2 WHERE 1 = 0": "not readable",
	"WITH keyed AS (SELECT order_id AS id, user_id FROM loose) SELECT id AS order_id, user_id FROM keyed": "not readable",
}

func checkKeysOn(t *testing.T, address string, db *sql.DB, ownTables string, ownQueries map[string]string) {
	_, err := db.ExecContext(t.Context(), tables+ownTables)
	must(t, err)
	const audit = "{orders: {db: %q, sql: %q}}"
	for _, queries := range []map[string]string{commonQueries, ownQueries} {
		for query, want := range queries {
			v := audited(t, audit, address, query)
			var got []string
			for _, finding := range v.Findings {
				if strings.HasPrefix(finding.Subject, "unique") {
					got = append(got, string(finding.Status))
				}
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%s: want %s in:\n%s", query, want, v.output)
			}
		}
	}
	audited(t, audit, address, "SELECT * FROM loose LIMIT 100").want(Warn, "orders query", "limit").
		want(Fail, "unique order id", "loose has no unique key on order_id").
		want(Warn, "unique buyer", "of loose lets user_id repeat")
	audited(t, audit, address, "SELECT MIN(order_id) AS order_id, user_id FROM loose GROUP BY user_id").
		want(Warn, "orders query", "GROUP BY")
	several := strings.Replace(plainSale, "100", "100, per_user: 2", 1) + "audit: " +
		fmt.Sprintf(audit, address, "SELECT * FROM loose")
	fixture{file: several}.examine(t).hides("unique buyer")
}

func TestKeysOnMariaDB(t *testing.T) {
	t.Parallel()
	address, db := testenv.MariaDB(t)
	checkKeysOn(t, address, db,
		"CREATE DATABASE other; CREATE TABLE other.loose (order_id INT PRIMARY KEY, user_id INT UNIQUE)",
		map[string]string{
			"SELECT * FROM `other`.`loose`":                                                    "ok, ok",
			"SELECT id AS 'order_id', `buyer` user_id FROM keyed WHERE sale = \"7\"":           "ok, ok",
			"SELECT id order_id, buyer user_id FROM keyed WHERE sale = 7 AND note = 1 || true": "ok, warn",
		})
}

func TestKeysOnPostgreSQL(t *testing.T) {
	t.Parallel()
	address, db := testenv.PostgreSQL(t)
	checkKeysOn(t, address, db,
		`CREATE SCHEMA other; CREATE TABLE other."Loose" (order_id INT, user_id INT, state TEXT);
		CREATE UNIQUE INDEX ON other."Loose" (order_id) INCLUDE (state);
		CREATE UNIQUE INDEX ON other."Loose" (user_id) WHERE state <> 'cancelled';
		CREATE UNIQUE INDEX ON loose (user_id, (made + 1))`, map[string]string{
			`SELECT * FROM other."Loose"`: "ok, ok",
			"SELECT id::text AS order_id, buyer AS user_id FROM KEYED WHERE sale = 7": "ok, ok",
		})
}

func TestKeysOnSQLite(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "shop.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	checkKeysOn(t, "sqlite:"+path, db, `CREATE TABLE live (order_id INTEGER PRIMARY KEY, user_id INT, state TEXT);
		CREATE UNIQUE INDEX live_buyer ON live (user_id) WHERE state <> 'cancelled';
		CREATE UNIQUE INDEX computed ON loose (user_id, made + 1)`, map[string]string{
		"SELECT * FROM main.[LIVE]":                    "ok, ok",
		"SELECT rowid AS order_id, user_id FROM loose": "ok, warn",
	})
	audited(t, "{orders: {db: %q, sql: SELECT * FROM live}}", "sqlite:"+path).
		want(OK, "unique buyer", "for the rows that meet its condition")
}
