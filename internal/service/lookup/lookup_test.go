package lookup_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/internal/sample"
)

// withCapture has the capture on line 7. It may use {{phone}}, which the same reply gives.
func withCapture(capture string) string {
	return sample.Head + "prepare:\n  request: {path: /}\n  capture:\n    phone: {json: phone}\n    code: " + capture + "\n" +
		sample.Buy(`{path: /, body: "{{code}}"}`)
}

// lookUp returns the code that the buy would send, or why there is none.
func lookUp(t *testing.T, capture, phone string, patience time.Duration) string {
	t.Helper()
	shop, vars := sample.FirstPurchase(t, withCapture(capture), "")
	step := shop.Prepare[0]
	reading := step.Read(sample.Reply(t, "200", fmt.Sprintf(`{"phone": %q}`, phone)), vars)
	reading, err := step.LookUp(t.Context(), reading, vars, patience)
	switch {
	case reading.Outcome == history.Won && err == nil:
		_, code := sample.AsReceived(t, shop.Buy, vars)
		return code
	case reading.Outcome != history.Unknown || reading.Lacking != "code":
		t.Errorf("%s: %+v, %v", capture, reading, err)
	case err != nil:
		return strings.Join(shop.CapturesNeverFound(), "") // the report must give the store's error
	}
	return "nothing"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCapturesFromRedis(t *testing.T) {
	url, client := testenv.Redis(t)
	must(t, client.MSet(t.Context(), "code:a b\r\n", "123456", "json:1", `{"code":"654321"}`).Err())
	must(t, client.RPush(t.Context(), "sms:1", "old", "Your code is 4711.").Err())
	for _, c := range []struct{ keys, phone, want string }{
		{`command: "GET code:{{phone}}"`, "a b\r\n", "123456"},
		{`command: [get, "json:{{user}}"], json: code`, "1", "654321"},
		{`command: [LRANGE, "sms:{{phone}}", -1, -1], matches: "is (\\d+)"`, "1", "4711"},
		{`command: [LRANGE, "sms:{{phone}}", 0, -1]`, "1", "several values"},
		{`command: [GET, "code:{{phone}}"]`, "2", "nothing"},
		{`command: [GET, "sms:{{phone}}"]`, "1", "prepare.capture.code: WRONGTYPE"},
		{`command: [EVAL_RO, "return redis.call('DEL', KEYS[1])", 1, "sms:{{phone}}"]`, "1", "not allowed"},
	} {
		if got := lookUp(t, fmt.Sprintf("{redis: %q, %s}", url, c.keys), c.phone, 0); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %q, want %q", c.keys, got, c.want)
		}
	}

	// The script finds the value only from its second call on.
	must(t, client.ConfigResetStat(t.Context()).Err())
	const late = `"return string.find(redis.call('INFO', 'commandstats'), 'eval_ro') and 'late'"`
	if got := lookUp(t, fmt.Sprintf("{redis: %q, command: [EVAL_RO, %s, 0]}", url, late), "1", time.Minute); got != "late" {
		t.Errorf("a value that came late gave %q", got)
	}
}

func sqliteFile(t testing.TB) (string, *sql.DB) {
	path := filepath.Join(t.TempDir(), "shop.db")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return "sqlite:" + path, db
}

func TestCapturesFromSQLTakeVariablesAsArguments(t *testing.T) {
	for name, start := range map[string]func(testing.TB) (string, *sql.DB){
		"sqlite": sqliteFile, "mysql": testenv.MariaDB, "postgres": testenv.PostgreSQL,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, db := start(t)
			for _, statement := range []string{
				"CREATE TABLE codes (id INTEGER, phone VARCHAR(40), code VARCHAR(10))",
				"INSERT INTO codes VALUES (1, 'o''brien', '007'), (2, 'new', NULL)",
			} {
				_, err := db.ExecContext(t.Context(), statement)
				must(t, err)
			}
			for _, c := range []struct{ query, phone, want string }{
				{"SELECT code FROM codes WHERE phone = {{phone}} AND id = {{user}};", "o'brien", "007"},
				{"SELECT code FROM codes WHERE phone = '{{phone}}'", "o'brien", "007"},
				{"SELECT code FROM codes WHERE phone = '{{phone}}'", "x' OR id = '1", "nothing"},
				{"SELECT code FROM codes WHERE phone = {{phone}}", "new", "nothing"},
				{"SELECT code FROM codes", "x", "several values"},
				{"SELECT id, code FROM codes", "x", "2 columns"},
				{"WITH one AS (SELECT 1) DELETE FROM codes RETURNING code", "x", "prepare.capture.code: "},
				{"SELECT COUNT(*) + 40 FROM codes", "x", "42"},
			} {
				got := lookUp(t, fmt.Sprintf("{db: %q, sql: %q}", url, c.query), c.phone, 0)
				if !strings.Contains(got, c.want) {
					t.Errorf("%s gave %q, want %q", c.query, got, c.want)
				}
			}
		})
	}
}

func TestMistakesInACaptureFromAStore(t *testing.T) {
	const redis, db = `redis: "redis://127.0.0.1:1", `, `db: "sqlite:none.db", `
	for keys, want := range map[string]string{
		`command: [GET, a]`:                                     "give redis and command",
		redis + `sql: SELECT 1`:                                 "give redis and command",
		redis + `command: [GET, a], header: b`:                  "exactly one",
		redis + `command: GET`:                                  "a command and its key",
		redis + `command: [GETDEL, a]`:                          "may only read",
		redis + `command: ["{{phone}}", a]`:                     "may only read",
		redis + `command: [GET, "{{code}}"]`:                    `unknown variable "code"`,
		redis + `command: [EVAL_RO, "return {{phone}}", 0]`:     "script's text",
		`redis: "http://127.0.0.1:1", command: [GET, a]`:        "code.redis",
		db + `sql: DELETE FROM codes`:                           "may only read",
		db + `sql: "SELECT 1; DROP TABLE codes"`:                "may only read",
		db + `sql: "SELECT 1 INTO OUTFILE 'x'"`:                 "may only read",
		db + `sql: "SELECT code FROM c WHERE k = 'a{{phone}}'"`: "a whole value",
	} {
		_, err := sample.Load(t, withCapture("{"+keys+"}"), "")
		sample.WantRefusal(t, err, "shop.yaml:7: prepare.capture.code", want)
	}
	_, err := sample.Load(t, sample.Head+sample.Buy("{path: /}")+"  capture: {order: {"+db+"sql: SELECT 1}}", "")
	sample.WantRefusal(t, err, "shop.yaml:6: buy.capture.order", "another name")
}
