package probe_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"testing"

	"github.com/go-sql-driver/mysql"

	"seckillctl/internal/platform/dburl"
	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/probe"
)

func TestAProbeReachesRedisThroughSentinelOrTwemproxy(t *testing.T) {
	direct, master := testenv.Redis(t)
	must(t, master.Set(t.Context(), "stock", 7, 0).Err())
	read := func(address string) string {
		return readStock(t, noService, fmt.Sprintf("redis: %q, command: [GET, stock]", address))
	}
	password := master.Options().Password
	sentinel := func(inURL, its string) string {
		return fmt.Sprintf("redis+sentinel://:%s@%s?master_name=shop", inURL, testenv.Sentinel(t, master, its))
	}
	expect(t, "one password for both", read(sentinel(password, password)), "7")
	expect(t, "a sentinel with none", read(sentinel(password, "")), "7")
	expect(t, "a sentinel with its own", read(sentinel("its-own", "its-own")+"&password="+password), "7")
	expect(t, "twemproxy", read(testenv.Twemproxy(t, master)), "7")

	must(t, master.ConfigSet(t.Context(), "requirepass", "").Err())
	expect(t, "a password for a Redis that has none", read(direct), "7")
}

func TestTheFilesAuthorityVouchesForEveryStore(t *testing.T) {
	t.Parallel()
	redisURL, redisCA, _ := testenv.RedisWithTLS(t)
	mariaURL, mariaCA, _ := testenv.MariaDBWithTLS(t)
	postgresURL, postgresCA, _ := testenv.PostgreSQLWithTLS(t)
	query := func(address string) string { return fmt.Sprintf("db: %q, sql: SELECT 0", address) }
	for _, c := range []struct{ probe, ca, other string }{
		{fmt.Sprintf("redis: %q, command: [LLEN, queue]", redisURL), redisCA, mariaCA},
		{query(mariaURL + "?tls=true"), mariaCA, redisCA},
		{query(postgresURL + "?sslmode=verify-full"), postgresCA, redisCA},
		{query(postgresURL + "?sslmode=verify-ca"), postgresCA, redisCA},
	} {
		expect(t, c.probe, readBacklog(t, c.probe, "tls: {ca: "+c.ca+"}"), "0")
		expect(t, c.probe, readBacklog(t, c.probe, "tls: {ca: "+c.other+"}"), "fails: ... certificate")
	}
	expect(t, "its own ca", readBacklog(t, query(mariaURL+"?ca="+mariaCA), "tls: {ca: "+redisCA+"}"), "0")
}

// likeTiDB refuses a read-only transaction, with the error that TiDB gives.
type likeTiDB struct{ driver.Connector }

type tidbConn struct{ driver.Conn }

func (c likeTiDB) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	return tidbConn{conn}, err
}

func (c tidbConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if options.ReadOnly {
		return nil, &mysql.MySQLError{Number: 1235, Message: "READ ONLY is not implemented"}
	}
	return c.Conn.(driver.ConnBeginTx).BeginTx(ctx, options)
}

func TestWithoutReadOnlyTransactionsAQueryIsRolledBack(t *testing.T) {
	t.Parallel()
	address, db := testenv.MariaDB(t)
	_, err := db.ExecContext(t.Context(), `CREATE TABLE sales (stock INT); INSERT INTO sales VALUES (7);
		CREATE FUNCTION take() RETURNS INT BEGIN UPDATE sales SET stock = 0; RETURN 5; END`)
	must(t, err)
	parsed, err := dburl.Parse(address)
	must(t, err)
	connector, err := mysql.NewConnector(parsed.MySQL)
	must(t, err)
	tidb := sql.OpenDB(likeTiDB{connector})
	defer tidb.Close()
	var got []string
	for _, statement := range []string{"SELECT take()", "SELECT stock FROM sales"} {
		must(t, probe.Query{DB: tidb, SQL: statement}.Rows(t.Context(), func([]string) error { return nil },
			func(values []string) error { got = append(got, values...); return nil }))
	}
	expect(t, "the two results", fmt.Sprint(got), "[5 7]")
}
