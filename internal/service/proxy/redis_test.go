package proxy

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
)

// resp writes values: a string is a bulk string, unless it starts with a quote, which marks raw protocol.
func resp(values ...any) (text string) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			text += fmt.Sprintf(":%d\r\n", v)
		case list:
			text += fmt.Sprintf("*%d\r\n%s", len(v), resp(v...))
		case dict:
			text += fmt.Sprintf("%%%d\r\n%s", len(v)/2, resp(v...))
		case push:
			text += fmt.Sprintf(">%d\r\n%s", len(v), resp(v...))
		case string:
			if raw, ok := strings.CutPrefix(v, "'"); ok {
				text += raw + "\r\n"
			} else {
				text += fmt.Sprintf("$%d\r\n%s\r\n", len(v), v)
			}
		}
	}
	return text
}

type (
	list []any
	dict []any
	push []any
)

func commands(lines ...string) (text string) {
	for _, line := range lines {
		var words list
		for word := range strings.FieldsSeq(line) {
			words = append(words, word)
		}
		text += resp(words)
	}
	return text
}

// redisCase builds its replies from a host and a port: those of the node, and those that the client must see.
type redisCase struct {
	asked   string
	replies func(host string, port int) string
}

const askMaster = "SENTINEL get-master-addr-by-name shop"

var lookalike = list{"10.0.0.1", "6379"}

func pair(host string, port int) list { return list{host, fmt.Sprint(port)} }

// then is a case in which some replies must stay as they are, and the master's address after them must change.
func then(asked string, replies ...any) redisCase {
	return redisCase{asked + commands(askMaster, "LRANGE k 0 1"), func(h string, p int) string {
		return resp(replies...) + resp(pair(h, p), lookalike)
	}}
}

// never is a case in which nothing may change.
func never(asked string, replies ...any) redisCase {
	return redisCase{asked, func(string, int) string { return resp(replies...) }}
}

var redisCases = map[string]redisCase{
	"pipeline": then(commands("LRANGE k 0 1", "GET k", "GET k", "GET k", "GET k"),
		lookalike, "-MOVED 1 10.0.0.1:6379\r\n", "'$-1", "", "'+MOVED 1 10.0.0.1:6379"),
	"arguments":      then(resp(list{"SET", "k", commands(askMaster)}), "'+OK"),
	"unknown master": then(commands(askMaster, askMaster), "'*-1", "'-ERR no"),
	"empty commands": then("\r\n*0\r\n*-1\r\n \n"),
	"resp3": then(commands("HELLO 3", "X", "X"), dict{"proto", 3}, push{"invalidate", list{"k"}},
		"'|1", "ttl", 3, lookalike, list{"'_", "',1.5", "'#t", "'(1", "'~1\r\n:1", "'!1\r\nx", "'=5\r\ntxt:x"}),
	"inline": {"ping\nSentinel \"GET-MASTER-ADDR-BY-NAME\"  shop\r\n", func(h string, p int) string {
		return resp("'+PONG", pair(h, p))
	}},
	"attribute": {commands(askMaster), func(h string, p int) string {
		return resp(push{"invalidate", lookalike}, "'|1", "a", lookalike, pair(h, p))
	}},
	"transaction": {commands("MULTI", "LRANGE k 0 1", "MULTI", askMaster, "X", "EXEC", "MULTI", "X", "X", "EXEC"),
		func(h string, p int) string {
			return resp("'+OK", "'+QUEUED", "'-ERR nested", "'+QUEUED", "'+QUEUED",
				list{lookalike, pair(h, p), lookalike},
				"'+OK", "'+QUEUED", "'+QUEUED", list{lookalike, lookalike})
		}},
	"discard": then(commands("MULTI", askMaster, "DISCARD", "MULTI", "X", "EXEC"),
		"'+OK", "'+QUEUED", "'+OK", "'+OK", "'+QUEUED", list{lookalike}),
	"client reply": then(
		commands("CLIENT REPLY SKIP", askMaster, "X", "CLIENT REPLY OFF", askMaster, "X", "CLIENT REPLY ON"),
		lookalike, "'+OK"),
	"client reply refused": never(commands("CLIENT REPLY SKIP", "X", "X", "X", askMaster),
		"'-NOPERM no", lookalike, lookalike, lookalike),
	"monitor": never(commands("MONITOR", "X", askMaster), "'+OK", "'+1 [0] x", lookalike),
	"subscriptions": then(
		commands("SUBSCRIBE a b", "PSUBSCRIBE c", "SUBSCRIBE x y", "PING",
			"UNSUBSCRIBE", "PUNSUBSCRIBE", "UNSUBSCRIBE", "X"),
		list{"subscribe", "a", 1}, list{"subscribe", "b", 2}, list{"message", "a", "shop 10.0.0.1 6379 10.0.0.1 6379"},
		list{"psubscribe", "c", 3}, "'-NOPERM no", list{"pong", ""}, list{"unsubscribe", "a", 2},
		list{"unsubscribe", "b", 1}, list{"punsubscribe", "c", 0}, list{"unsubscribe", "'$-1", 0},
		list{"message", "+switch-master", "shop 10.0.0.1 6379 10.0.0.1 6379"}),
	"reset": then(commands("SSUBSCRIBE a", "RESET"), list{"ssubscribe", "a", 1}, "'+RESET"),
	"switch": {commands("SUBSCRIBE +switch-master", "PSUBSCRIBE *"), func(h string, p int) string {
		text := fmt.Sprintf("shop %s %d %[1]s %[2]d", h, p)
		return resp(list{"subscribe", "+switch-master", 1}, list{"psubscribe", "*", 2},
			list{"message", "+switch-master", text}, list{"pmessage", "*", "+switch-master", text})
	}},
	"switch in resp3": {commands("SUBSCRIBE +switch-master", "X", askMaster), func(h string, p int) string {
		return resp(push{"subscribe", "+switch-master", 1}, list{"message", "+switch-master", "a b 1 c 2"},
			push{"message", "+switch-master", fmt.Sprintf("shop %s %d %[1]s %[2]d", h, p)}, pair(h, p))
	}},
	"instances": {commands("SENTINEL MASTER a:1", "SENTINEL SLAVES a:1"), func(h string, p int) string {
		port := fmt.Sprint(p)
		return resp(dict{"name", "a:1", "ip", h, "port", port}, list{
			list{"name", h + ":" + port, "ip", h, "port", port, "master-host", h, "master-port", port},
			list{"master-host", "?", "master-port", "0"},
		})
	}},
	"redirects": {commands("GET a", "GET b", "GET c"), func(h string, p int) string {
		return fmt.Sprintf("-MOVED 1 %s:%d\r\n-ASK 2 %[1]s:%[2]d\r\n-ERR 3 10.0.0.1:6379\r\n", h, p)
	}},
	"slots": {commands("CLUSTER SLOTS"), func(h string, p int) string {
		return resp(list{list{0, 9, list{h, p, "id"}, list{h, p, "id", dict{"hostname", h}}, list{"?", 1, "id"}}})
	}},
	"shards": {commands("CLUSTER SHARDS"), func(h string, p int) string {
		return resp(list{dict{"slots", list{0, 9}, "nodes",
			list{dict{"port", p, "ip", h, "endpoint", h, "hostname", ""}}}})
	}},
	"nodes": {commands("CLUSTER NODES", "CLUSTER REPLICAS id"), func(h string, p int) string {
		line := fmt.Sprintf("id %s:%d@16379,%[1]s,shard-id=1 master - 0 0 1 connected 0-9", h, p)
		text := "txt:" + line + "\nid :0@0 noaddr -\n"
		return fmt.Sprintf("=%d\r\n%s\r\n", len(text), text) + resp(list{line})
	}},
	"role": {commands("ROLE", "ROLE"), func(h string, p int) string {
		return resp(list{"master", 1, list{append(pair(h, p), "1")}}, list{"slave", h, p, "connected", 1})
	}},
}

func converse(s *redisSession, asked, replies string, size int) string {
	for piece := range slices.Chunk([]byte(asked), size) {
		s.request(piece)
	}
	var out []byte
	for piece := range slices.Chunk([]byte(replies), size) {
		out = append(out, s.reply(piece)...)
	}
	return string(out)
}

func toProxy(string) string { return "proxy:7" }

func TestOnlyTheAddressesOfNodesChange(t *testing.T) {
	for name, c := range redisCases {
		for _, host := range []string{"10.0.0.1", "redis.example", "fd00::1"} {
			readdress := func(address string) string {
				if address != net.JoinHostPort(host, "6379") {
					t.Errorf("%s: it asked about %q", name, address)
				}
				return "proxy:7"
			}
			for _, size := range []int{1, 2, 7, 1 << 20} {
				got := converse(newRedisSession(readdress, "asked"), c.asked, c.replies(host, 6379), size)
				if want := c.replies("proxy", 7); got != want {
					t.Fatalf("%s, in pieces of %d:\n got %q\nwant %q", name, size, got, want)
				}
			}
		}
	}
}

func TestAnEmptyHostIsTheOneThatWasAsked(t *testing.T) {
	r := newRig(t, func(address string) string {
		return strings.Replace(address, "127.0.0.1:6379", "[::1]:7", 1)
	})
	client, server := r.connect()
	asked := commands("GET a", "GET a", "CLUSTER SLOTS", "CLUSTER NODES", "GET a")
	client.say(asked)
	server.hear(asked)
	server.say(resp("'-MOVED 1 :6379", "'-ASK 1 :1", list{list{0, 9, list{"'$-1", 6379}}}, "id :6379@1 myself\n"))
	server.say("-MOV")
	must(t, server.Close())
	client.hear(resp("'-MOVED 1 ::1:7", "'-ASK 1 :1", list{list{0, 9, list{"::1", 7}}}, "id ::1:7@1 myself\n") + "-MOV")
	client.ends(io.EOF)
}

func TestWhatIsNotUnderstoodPassesAtOnce(t *testing.T) {
	huge := strings.Repeat("id 10.0.0.1:6379@1 master\n", maxRedisReply/20)
	for name, replies := range map[string]string{
		"tls":       "\x16\x03\x03\x00\x02ab",
		"streamed":  "*?\r\n$1\r\na",
		"long line": "-" + strings.Repeat("x", respLineBytes),
		"deep":      strings.Repeat("*1\r\n", 100_000) + ":1\r\n",
		"too large": resp(huge)[:len(huge)],
	} {
		if got := converse(newRedisSession(toProxy, ""), commands("CLUSTER NODES"), replies, 100); got != replies {
			t.Errorf("%s: %d of %d bytes passed, or they changed", name, len(got), len(replies))
		}
	}
}

func TestLargeValuesAndLongPipelinesDoNotLoseTheOrder(t *testing.T) {
	const many = 2 * maxRedisCalls
	c := then(strings.Repeat(commands("GET k"), many+1),
		"'"+strings.Repeat(":1\r\n", many-1)+":1", strings.Repeat("x", 2*maxRedisReply))
	if converse(newRedisSession(toProxy, ""), c.asked, c.replies("a", 1), chunkBytes) != c.replies("proxy", 7) {
		t.Error("the address after them did not change, or they did")
	}
}

func TestOrdinaryCommandsAllocateNothing(t *testing.T) {
	s := newRedisSession(toProxy, "")
	asked := []byte(commands("GET k", "MULTI", "INCR k", "EXEC"))
	replies := []byte(resp("v", "'+OK", "'+QUEUED", list{1}))
	if n := testing.AllocsPerRun(100, func() { s.request(asked); s.reply(replies) }); n != 0 || s.order.lost {
		t.Errorf("%v allocations; the order is lost: %v", n, s.order.lost)
	}
}

func FuzzReaddress(f *testing.F) {
	for _, c := range redisCases {
		f.Add(c.asked, c.replies("10.0.0.1", 6379), uint8(3))
	}
	f.Fuzz(func(t *testing.T, asked, replies string, size uint8) {
		through := func(readdress func(string) string, size int) []byte {
			s := newRedisSession(readdress, "asked")
			return append([]byte(converse(s, asked, replies, size)), s.rest()...)
		}
		if same := through(func(address string) string { return address }, int(size)+1); string(same) != replies {
			t.Errorf("no address changed, but the replies became %q", same)
		}
		if pieces, whole := through(toProxy, int(size)+1), through(toProxy, 1<<30); !bytes.Equal(pieces, whole) {
			t.Errorf("%q in pieces, but %q at once", pieces, whole)
		}
	})
}
