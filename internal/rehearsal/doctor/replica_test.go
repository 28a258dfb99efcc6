package doctor

import (
	"testing"

	"seckillctl/internal/platform/testenv"
)

func TestOrdersThatAreReadFromAReplica(t *testing.T) {
	t.Parallel()
	const audit = "{orders: {db: %q, sql: 'SELECT 1 AS order_id, 1 AS user_id WHERE 1 = 0'}}"
	url, db := testenv.MariaDB(t)
	audited(t, audit, url).want(OK, "orders", "none yet").hides("orders database")
	_, err := db.ExecContext(t.Context(), "SET GLOBAL read_only = 1")
	must(t, err)
	audited(t, audit, url).want(Warn, "orders database", "read-only server")
}

func TestRedisBehindTwemproxy(t *testing.T) {
	t.Parallel()
	_, client := testenv.Redis(t)
	must(t, client.Set(t.Context(), "stock", 100, 0).Err())
	v := audited(t, "{stock: {cache: {redis: %q, command: [GET, stock]}}}", testenv.Twemproxy(t, client)).
		want(OK, "stock in cache", "100 units").want(NotReadable, "Redis of cache", "twemproxy")
	if v.Count(Fail) > 0 {
		t.Errorf("something fails:\n%s", v.output)
	}
}
