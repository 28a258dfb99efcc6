package proxy

import (
	"database/sql"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/testenv"
)

// sure fails the test by a panic, since a call with two results can have no other argument.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheCallsOfARealRedis(t *testing.T) {
	direct, admin := testenv.Redis(t)
	address, seen := observed(t, Redis, direct)
	ctx := t.Context()
	for _, protocol := range []int{2, 3} {
		must(t, admin.FlushAll(ctx).Err())
		must(t, admin.ScriptFlush(ctx).Err())
		client := redis.NewClient(sure(redis.ParseURL(fmt.Sprint(address, "?protocol=", protocol))))
		defer client.Close()

		script := redis.NewScript("return redis.call('DECR', KEYS[1])")
		must(t, script.Run(ctx, client, []string{"stock:7"}, "secret").Err())
		shape := "asked commits EVALSHA " + script.Hash()[:8] + " stock:?"
		seen.saw(shape+" =failed =notrun", shape)

		sure(client.TxPipelined(ctx, func(p redis.Pipeliner) error {
			p.Exists(ctx, "a:1", "a:2")
			return p.Set(ctx, "big", strings.Repeat("x", 2*maxHeld), 0).Err()
		}))
		sure(client.Get(ctx, "big").Result())
		sure(client.Wait(ctx, 0, time.Second).Result())
		seen.saw("asked reads EXISTS a:?", "asked writes SET big", "asked commits EXEC < SET big",
			"asked reads GET big", "asked confirms WAIT =empty")

		must(t, client.XGroupCreateMkStream(ctx, "orders", "writers", "0").Err())
		read := func(from string) []redis.XStream {
			return sure(client.XReadGroup(ctx,
				&redis.XReadGroupArgs{Group: "writers", Consumer: "me", Streams: []string{"orders", from}}).Result())
		}
		read("0")
		must(t, client.XAutoClaim(ctx, &redis.XAutoClaimArgs{Stream: "orders", Group: "writers", Start: "0"}).Err())
		must(t, client.XAdd(ctx, &redis.XAddArgs{Stream: "orders", Values: []string{"a", "b"}}).Err())
		must(t, client.XAck(ctx, "orders", "writers", read(">")[0].Messages[0].ID).Err())
		seen.saw("asked receives XREADGROUP orders writers =empty", "asked receives XAUTOCLAIM orders writers =empty",
			"asked publishes XADD orders", "asked receives XREADGROUP orders writers",
			"asked acknowledges XACK orders writers")

		news := client.PSubscribe(ctx, "news.*", "other.*")
		defer news.Close()
		sure(news.Receive(ctx))
		must(t, news.Ping(ctx))
		must(t, admin.Publish(ctx, "news.7", strings.Repeat("x", 2*maxHead)).Err())
		sure(news.ReceiveMessage(ctx))
		must(t, news.Close())
		seen.saw("delivered receives MESSAGE news.?")
	}
}

// sqlCalls runs the same statements on both databases. The first placeholder is given.
func sqlCalls(t *testing.T, db *sql.DB, seen *recorder, placeholder string) {
	t.Helper()
	const insert, read = "INSERT INTO t VALUES (?, ?)", "SELECT note FROM t WHERE id = ?"
	db.SetMaxOpenConns(1)
	with := func(text string) string { return strings.Replace(text, "?", placeholder, 1) }
	must(t, db.Ping())
	sure(db.Exec("SELECT 1"))
	sure(db.Exec(with("INSERT INTO t VALUES (?, 'secret'), (2, '')"), 1))
	_, _ = db.Exec(with("INSERT INTO t VALUES (?, '')"), 1)
	seen.saw("asked commits "+insert, "asked commits "+insert+" =failed")

	tx := sure(db.Begin())
	query := sure(tx.Prepare(with(read)))
	defer query.Close()
	var note string
	must(t, query.QueryRow(1).Scan(&note))
	_ = query.QueryRow(3).Scan(&note)
	sure(tx.Exec("UPDATE t SET note = '' WHERE id = 3"))
	sure(tx.Exec("DELETE FROM t"))
	must(t, tx.Commit())
	seen.saw("asked reads "+read, "asked reads "+read+" =empty",
		"asked writes UPDATE t SET note = ? WHERE id = ? =empty",
		"asked writes DELETE FROM t", "asked commits COMMIT < UPDATE t SET note = ? WHERE id = ?")

	sure(db.Exec("BEGIN; INSERT INTO t VALUES (1, ''); SELECT id FROM t; ROLLBACK"))
	must(t, db.QueryRow("SELECT repeat('x', 17000000)").Scan(&note))
	sure(db.Exec("DELETE FROM t WHERE note = '" + note + "'"))
	seen.saw("asked rollsback ROLLBACK < "+insert, "asked reads SELECT repeat(?, ?)",
		"asked commits DELETE FROM t WHERE note = ? =empty")
}

func TestTheCallsOfARealMariaDB(t *testing.T) {
	direct, _, admin := testenv.MariaDBWithTLS(t)
	sure(admin.Exec("CREATE TABLE t (id INT PRIMARY KEY, note TEXT); SET GLOBAL max_allowed_packet = 64000000"))
	address, seen := observed(t, MySQL, direct)
	open := func(options string) *sql.DB {
		db := sure(sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)/shop?%s", address.User, address.Host, options)))
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	sqlCalls(t, open("multiStatements=true&interpolateParams=true"), seen, "?")
	db := open("multiStatements=true")
	sqlCalls(t, db, seen, "?")

	mysql.RegisterReaderHandler("rows", func() io.Reader { return strings.NewReader("5\tx\n") })
	for _, text := range []string{
		"LOAD DATA LOCAL INFILE 'Reader::rows' INTO TABLE t", "SET autocommit=0", "SET autocommit=1",
		"SET autocommit=0", "DELETE FROM t", "SET autocommit=1", "SET sql_mode = NO_BACKSLASH_ESCAPES",
		`DELETE FROM t WHERE note = '\' OR note = 'secret'`,
	} {
		sure(db.Exec(text))
	}
	seen.saw("asked commits LOAD DATA LOCAL INFILE ? INTO TABLE t", "asked writes DELETE FROM t",
		"asked commits COMMIT < DELETE FROM t", "asked commits DELETE FROM t WHERE note = ? OR note = ? =empty")

	sure(open("tls=skip-verify").Exec("DELETE FROM t"))
	sure(open("compress=true").Exec("DELETE FROM t"))
	seen.saw("unreadable: The connection uses TLS.", "unreadable: The connection is compressed.")
}

func TestTheCallsOfARealPostgreSQL(t *testing.T) {
	direct, _, admin := testenv.PostgreSQLWithTLS(t)
	sure(admin.Exec("CREATE TABLE t (id INT PRIMARY KEY, note TEXT)"))
	address, seen := observed(t, Postgres, direct)
	plain, ctx := address.String()+"?sslmode=disable", t.Context()
	for _, mode := range []string{"cache_statement", "simple_protocol"} {
		db := sure(sql.Open("pgx", plain+"&default_query_exec_mode="+mode))
		defer db.Close()
		sqlCalls(t, db, seen, "$1")
	}

	conn := sure(pgx.Connect(ctx, plain))
	defer conn.Close(ctx)
	var batch pgx.Batch
	batch.Queue("BEGIN")
	batch.Queue("SELECT id / 0 FROM generate_series(1, 2) id")
	_ = conn.SendBatch(ctx, &batch).Close()
	sure(conn.Exec(ctx, "COMMIT"))
	const failing = "SELECT id / ? FROM generate_series(?, ?) id"
	seen.saw("asked reads "+failing+" =failed", "asked commits COMMIT < "+failing+" =failed")

	must(t, sure(pgx.Connect(ctx, address.String())).Close(ctx))
	seen.saw("unreadable: The connection uses TLS.")
}

func TestTheCallsOfARealRabbitMQ(t *testing.T) {
	direct, _, _ := testenv.RabbitMQ(t)
	address, seen := observed(t, AMQP, direct)
	conn := sure(amqp.Dial(address.String()))
	defer conn.Close()
	plain, confirmed, tx := sure(conn.Channel()), sure(conn.Channel()), sure(conn.Channel())
	sure(plain.QueueDeclare("orders", true, false, false, false, nil))
	must(t, confirmed.Confirm(false))
	must(t, tx.Tx())
	publish := func(channel *amqp.Channel, exchange string, size int) *amqp.DeferredConfirmation {
		return sure(channel.PublishWithDeferredConfirm(exchange, "orders", false, false,
			amqp.Publishing{Body: make([]byte, size)}))
	}

	_, _, err := plain.Get("orders", false)
	must(t, err)
	publish(confirmed, "", 2*maxHeld).Wait()
	taken, _, err := plain.Get("orders", false)
	must(t, err)
	must(t, taken.Reject(false))
	publish(tx, "", 0)
	must(t, tx.TxCommit())
	must(t, (<-sure(plain.Consume("orders", "me", false, false, false, false, nil))).Ack(false))
	must(t, plain.Cancel("me", false))
	publish(confirmed, "absent", 1).Wait()
	seen.saw("asked receives basic.get orders =empty", "asked publishes basic.publish orders",
		"asked receives basic.get orders", "told rejects basic.reject orders", "told writes basic.publish orders",
		"asked commits tx.commit < basic.publish orders", "delivered receives basic.deliver orders",
		"told acknowledges basic.ack orders", "asked publishes basic.publish absent orders =failed")

	// The broker must run every publish that came before a cut, even if its channel has yet to catch up with them.
	const cuts, publishesPerCut = 10, 100
	var told atomic.Int64
	seen.setHook(func(when string, call *Call) bool { return when == "before" || told.Add(1)%publishesPerCut != 0 })
	for range cuts {
		doomed := sure(amqp.Dial(address.String()))
		closed, channel := doomed.NotifyClose(make(chan *amqp.Error, 1)), sure(doomed.Channel())
		for range publishesPerCut {
			publish(channel, "", 1)
		}
		if <-closed == nil {
			t.Fatal("the connection ended with no error")
		}
	}
	testenv.Eventually(t, "every publish to reach the queue", func() bool {
		return sure(plain.QueueDeclarePassive("orders", true, false, false, false, nil)).Messages == cuts*publishesPerCut
	})
}

func TestTheCallsOfARealNATS(t *testing.T) {
	server := sure(natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	}))
	server.Start()
	defer server.Shutdown()
	testenv.Eventually(t, "NATS to start", func() bool { return server.ReadyForConnections(time.Second) })
	address, seen := observed(t, NATS, server.ClientURL())
	conn, ctx := sure(nats.Connect(address.String())), t.Context()
	defer conn.Close()
	js := sure(jetstream.New(conn))
	stream := sure(js.CreateStream(ctx, jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"orders.*"}}))
	consumer := sure(stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "writer"}))

	<-sure(consumer.FetchNoWait(1)).Messages()
	sure(js.Publish(ctx, "orders.7", make([]byte, 2*maxHead), jetstream.WithMsgID("7")))
	_, _ = js.Publish(ctx, "orders.8", nil, jetstream.WithExpectLastSequence(9))
	first := sure(consumer.Next())
	must(t, first.InProgress())
	must(t, first.Nak())
	must(t, sure(consumer.Next()).DoubleAck(ctx))
	seen.saw("asked publishes PUB orders.?", "asked publishes PUB orders.? =failed", "delivered receives MSG orders.?",
		"told rejects -NAK ORDERS", "delivered receives MSG orders.?", "asked acknowledges +ACK ORDERS")

	pushed := sure(sure(conn.JetStream()).SubscribeSync("orders.*"))
	must(t, sure(pushed.NextMsg(time.Minute)).Term())
	seen.saw("delivered receives MSG orders.?", "told rejects +TERM ORDERS")

	sure(conn.Subscribe("price", func(m *nats.Msg) { _ = m.Respond(nil) }))
	sure(conn.Request("price", nil, time.Minute))
	calls := slices.Sorted(slices.Values(seen.take(3))) // the two directions report the last two in any order
	want := []string{"asked publishes PUB price", "delivered receives MSG price", "told publishes PUB _INBOX.?"}
	if !slices.Equal(calls, want) {
		t.Errorf("got %q, want %q", calls, want)
	}
}
