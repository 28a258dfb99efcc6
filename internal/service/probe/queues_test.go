package probe_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/probe"
)

// readBacklog is readStock for a backlog. More keys of the file may follow the keys, each on a line of its own.
func readBacklog(t *testing.T, keys string, more ...string) string {
	t.Helper()
	loaded, err := load(t, noService, "{backlog: {"+keys+"}}\n"+strings.Join(more, "\n"))
	if err != nil {
		return "refused: " + err.Error()
	}
	defer loaded.Close()
	value, err := loaded.Probes.Backlog.Read(t.Context())
	switch {
	case probe.FoundNothing(err):
		return "absent: " + err.Error()
	case err != nil:
		return "fails: " + err.Error()
	}
	return fmt.Sprint(value)
}

func addEntries(t *testing.T, client *redis.Client, from, to int) {
	_, err := client.Pipelined(t.Context(), func(pipe redis.Pipeliner) error {
		for id := from; id <= to; id++ {
			pipe.Do(t.Context(), "XADD", "orders", id, "buyer", id)
		}
		return nil
	})
	must(t, err)
}

func TestTheBacklogOfAStreamIsUnreadPlusPending(t *testing.T) {
	address, client := testenv.Redis(t)
	keys := fmt.Sprintf("redis: %q, stream: orders, group: writers", address)
	after := func(command, want string) {
		t.Helper()
		var args []any
		for word := range strings.FieldsSeq(command) {
			args = append(args, word)
		}
		must(t, client.Do(t.Context(), args...).Err())
		expect(t, "after "+command, readBacklog(t, keys), want)
	}
	after("PING", "absent: ... MKSTREAM")
	after("XGROUP CREATE orders auditors 0 MKSTREAM", "absent: ... group writers")
	after("XGROUP CREATE orders writers 0", "0")
	addEntries(t, client, 1, 10)
	after("PING", "10")
	after("XREADGROUP GROUP writers one COUNT 4 STREAMS orders >", "10")
	after("XACK orders writers 1 2 3", "7")
	after("XREADGROUP GROUP auditors one STREAMS orders >", "7")
	addEntries(t, client, 11, 1510)
	after("PING", "1507")
	after("XDEL orders 700", "1506")
	if lag := client.XInfoGroups(t.Context(), "orders").Val()[1].Lag; lag > 0 {
		t.Errorf("the lag is %d; only a null or absent one puts the count to the test", lag)
	}
	after("XACK orders writers 4", "1505")
	after("XTRIM orders MAXLEN 2", "2")
	after("XTRIM orders MAXLEN 0", "0")
	after("SET orders text", "fails: ... WRONGTYPE")

	expect(t, "no group", readBacklog(t, strings.TrimSuffix(keys, ", group: writers")),
		"refused: ... stream and group")
	expect(t, "a command too", readBacklog(t, keys+", command: [XLEN, orders]"), "refused: ... no command")
}

func TestRedisCommandsWithSeveralValues(t *testing.T) {
	address, client := testenv.Redis(t)
	ctx := t.Context()
	addEntries(t, client, 1, 10)
	must(t, client.XGroupCreate(ctx, "orders", "writers", "0").Err())
	must(t, client.Do(ctx, "XREADGROUP", "GROUP", "writers", "one", "COUNT", 4, "STREAMS", "orders", ">").Err())
	must(t, client.HSet(ctx, "sale", "left", 42, "sold", 58).Err())
	must(t, client.RPush(ctx, "units", 5, 6, 7).Err())
	inRESP3 := fmt.Sprintf("redis+sentinel://:%s@%s?master_name=shop",
		client.Options().Password, testenv.Sentinel(t, client, ""))
	for keys, want := range map[string]string{
		`command: [XPENDING, orders, writers]`:                                 "4",
		`command: XPENDING orders writers - + 3, json: "#"`:                    "3",
		`command: XPENDING orders writers - + 3`:                               "fails: ... not a whole number",
		`sum: [XPENDING orders writers, LLEN units]`:                           "7",
		`command: [XINFO, GROUPS, orders], json: '#(name=="writers").pending'`: "4",
		`command: [XINFO, CONSUMERS, orders, writers], json: 0.pending`:        "4",
		`command: [XINFO, STREAM, orders], json: length`:                       "10",
		`command: [XINFO, STREAM, orders]`:                                     "refused: ... pick a number with json",
		`command: [HGETALL, sale], json: left`:                                 "42",
		`sum: [HGETALL sale]`:                                                  "refused: ... several fields",
		`command: LRANGE units 0 -1, json: "2"`:                                "7",
		`command: LRANGE units 0 -1`:                                           "refused: ... several numbers",
		`command: [HSTRLEN, sale, left]`:                                       "2",
		`command: [XREADGROUP, GROUP, writers, one, STREAMS, orders, ">"]`:     "refused: ... may only read",
		`stream: orders, group: writers`:                                       "10",
	} {
		for _, address := range []string{address, inRESP3} {
			expect(t, keys, readBacklog(t, fmt.Sprintf("redis: %q, %s", address, keys)), want)
		}
	}
}

func grant(t *testing.T, management, ca, path, body string) {
	t.Helper()
	curl := exec.CommandContext(t.Context(), testenv.Program(t, "curl", "curl"),
		"-fsS", "--noproxy", "*", "--cacert", ca,
		"-X", "PUT", "-H", "Content-Type: application/json", "-d", body, management+"/api/"+path)
	if output, err := curl.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", path, err, output)
	}
}

func TestTheBacklogOfARabbitMQQueueIsReadyPlusUnacknowledged(t *testing.T) {
	t.Parallel()
	broker, management, ca := testenv.RabbitMQ(t)
	conn, err := amqp.Dial(broker)
	must(t, err)
	defer conn.Close()
	channel, err := conn.Channel()
	must(t, err)
	must(t, channel.Confirm(false))
	read := func(address, keys string) string {
		return readBacklog(t, fmt.Sprintf("rabbitmq: %q, %s", address, keys), "tls: {ca: "+ca+"}")
	}
	for _, kind := range []string{"classic", "quorum"} {
		_, err := channel.QueueDeclare(kind, true, false, false, false, amqp.Table{"x-queue-type": kind})
		must(t, err)
		for range 5 {
			stored, err := channel.PublishWithDeferredConfirm("", kind, false, false, amqp.Publishing{})
			must(t, err)
			stored.Wait()
		}
		for _, acknowledge := range []bool{true, false, false} {
			_, _, err := channel.Get(kind, acknowledge)
			must(t, err)
		}
	}
	expect(t, "a classic queue, at once", read(management, "queue: classic"), "4")
	testenv.Eventually(t, "the quorum queue", func() bool { return read(management+"/", "queue: quorum") == "4" })

	grant(t, management, ca, "users/monitor", `{"password": "only-looks", "tags": "management"}`)
	grant(t, management, ca, "permissions/%2F/monitor", `{"configure": "", "write": "", "read": ""}`)
	_, host, _ := strings.Cut(management, "@")
	expect(t, "a user with the least rights", read("https://monitor:only-looks@"+host, "queue: classic"), "4")

	password := passwordOf(t, management)
	for _, c := range []struct{ address, keys, want string }{
		{management, "queue: class", "absent: ... no queue class"},
		{management, "queue: classic, vhost: other", "fails: ... the vhost other"},
		{strings.Replace(management, password, password+"x", 1), "queue: classic",
			"fails: status 401 ... the password"},
		{strings.Replace(management, password, "1/"+password, 1), "queue: classic", "refused: ... percent-encoded"},
		{broker, "queue: classic", "refused: ... management API"},
		{management, "vhost: /", "refused: ... both rabbitmq and queue"},
	} {
		got := read(c.address, c.keys)
		if expect(t, c.keys, got, c.want); strings.Contains(got, password) {
			t.Errorf("the password shows in %q", got)
		}
	}
}
