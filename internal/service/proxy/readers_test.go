package proxy

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/platform/sqltext"
)

// turn separates what the two sides say in a conversation. The client is first.
const turn = "\n~\n"

// replay feeds a conversation in pieces of one size, checks that it comes out unchanged, and returns its calls.
func replay(t *testing.T, protocol Protocol, conversation string, size int) []string {
	r, seen := readers[protocol](), newRecorder(t)
	w := &watch{observer: seen, ended: func() bool { return false }}
	var in, out [2][]byte
	var taps [2]*tap
	for i, next := range []func([]byte) step{r.request, r.reply} {
		taps[i] = &tap{watch: w, next: next, write: func(data []byte) bool {
			out[i] = append(out[i], data...)
			return true
		}}
	}
	for i, said := range strings.Split(conversation, turn) {
		in[i%2] = append(in[i%2], said...)
		for piece := range slices.Chunk([]byte(said), size) {
			if taps[i%2].feed(piece); len(taps[i%2].buffer) > maxHeld {
				t.Fatalf("%d bytes are held", len(taps[i%2].buffer))
			}
		}
	}
	for i, tap := range taps {
		tap.flush()
		tap.feed(nil) // it stops the timer
		if !slices.Equal(in[i], out[i]) {
			t.Fatalf("%.200q came out as %.200q", in[i], out[i])
		}
	}
	return seen.lines
}

func packet(sequence byte, payload string) string {
	return string(binary.LittleEndian.AppendUint32(nil, uint32(len(payload))|uint32(sequence)<<24)) + payload
}

// mysqlLogin is that of two sides with the same capabilities.
func mysqlLogin(capabilities uint64) string {
	c := string(binary.LittleEndian.AppendUint64(nil, capabilities|mysqlProtocol41))
	zeros := strings.Repeat("\x00", 24)
	return turn + packet(0, "\x0a8\x00"+zeros[:13]+c[:2]+zeros[:3]+c[2:4]+zeros[:7]+c[4:]) +
		turn + packet(1, c[:4]+zeros+c[4:]) + turn + packet(2, mysqlDone) + turn
}

const mysqlDone = "\x00\x01\x00\x02\x00\x00\x00"

func message(kind, body string) string {
	return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body
}

func frame(kind byte, payload string) string {
	return string(binary.BigEndian.AppendUint32([]byte{kind, 0, 1}, uint32(len(payload)))) + payload + "\xce"
}

func method(id uint32, args string) string {
	return frame(amqpMethod, string(binary.BigEndian.AppendUint32(nil, id))+args)
}

func turns(said ...string) string { return strings.Join(said, turn) }

var (
	postgresLogin = turns(message("", "\x04\xd2\x16\x30"), "N",
		message("", "\x00\x03\x00\x00\x00"), message("Z", "I"), "")
	amqpMessage = method(amqpPublish, "\x00\x00\x00\x06orders\x00") +
		frame(amqpContentHeader, strings.Repeat("\x00", 11)+"\x02") + frame(amqpBody, "a") + frame(amqpBody, "b")
)

func postgresRun(text string) string {
	return message("P", "\x00"+text+"\x00\x00\x00") + message("B", "\x00\x00") + message("E", "\x00")
}

// conversations have what the servers and clients of the other tests do not say, or not every time.
var conversations = []struct {
	protocol Protocol
	text     string
	calls    []string
}{
	{Redis, turns(commands("CLIENT REPLY SKIP", "INCR a", "XREAD STREAMS b c 0 0", "SUBSCRIBE d e", "GET f"),
		resp(push{"invalidate", list{"a"}}, dict{"b", list{}}, push{"subscribe", "d", 1}, push{"message", "d", "x"},
			push{"subscribe", "e", 2}, "'_")),
		[]string{
			"told commits INCR a", "asked receives XREAD b c =empty", "delivered receives MESSAGE d",
			"asked reads GET f =empty",
		}},
	{MySQL, mysqlLogin(mysqlNotMariaDB|mysqlAttributes|mysqlNoEOF) + turns(
		packet(0, "\x03\x00\x01DELETE FROM a"), packet(1, mysqlDone),
		packet(0, "\x03\x03\x01\x02\x01\xfe\x00\x01a\x08\x00\x01b\x03\x00\x01c\x06secret1234SELECT n FROM b"),
		packet(1, "\x01")+packet(2, "\x03def")+packet(3, "\x00")+packet(4, "\xfe"+mysqlDone[1:])),
		[]string{"asked commits DELETE FROM a", "asked reads SELECT n FROM b"}},
	{MySQL, mysqlLogin(mysqlCachedMetadata) + turns(
		packet(0, "\x16DELETE FROM a")+packet(0, "\xfa\xff\xff\xff\xff")+packet(0, "\x16SELECT n FROM b"),
		packet(1, "\x00\x07"+strings.Repeat("\x00", 10))+packet(1, "\xff\xff\xff")+packet(2, mysqlDone)+
			packet(1, "\x00\x08\x00\x00\x00\x01"+strings.Repeat("\x00", 6))+packet(2, "\x03def")+
			packet(3, "\xfe\x00\x00\x02\x00"),
		packet(0, "\x17\x08\x00\x00\x00"),
		packet(1, "\x01\x00")+packet(2, "\xfe\x00\x00\x02\x00")+packet(3, "\xfe\x00\x00\x02\x00")),
		[]string{"asked commits DELETE FROM a", "asked reads SELECT n FROM b =empty"}},
	{Postgres, postgresLogin + turns(
		postgresRun("BEGIN")+postgresRun("DELETE FROM a")+message("S", "")+postgresRun("COMMIT")+message("H", ""),
		message("C", "BEGIN\x00")+message("C", "DELETE 10\x00")+message("Z", "T")+message("C", "COMMIT\x00"),
		message("S", "")+postgresRun("COPY a FROM STDIN")+message("S", ""), message("Z", "I")+message("G", ""),
		message("c", "")+message("S", "")+message("Q", "TABLE a\x00"),
		message("C", "COPY 1\x00")+message("Z", "I")+message("C", "SELECT 0\x00")+message("Z", "I")),
		[]string{
			"asked writes DELETE FROM a", "asked commits COMMIT < DELETE FROM a", "asked commits COPY a FROM STDIN",
			"asked reads TABLE a =empty",
		}},
	{AMQP, turns(amqpGreeting+amqpMessage+method(amqpConfirmSelect, "")+strings.Repeat(amqpMessage, 3),
		method(amqpNack, "\x00\x00\x00\x00\x00\x00\x00\x02\x00")+frame(amqpHeartbeat, "")+
			method(amqpAck, "\x00\x00\x00\x00\x00\x00\x00\x03\x01")),
		[]string{
			"told publishes basic.publish orders", "asked publishes basic.publish orders =failed",
			"asked publishes basic.publish orders", "asked publishes basic.publish orders",
		}},
	{NATS, turns("pub $JS.API.INFO mine.1 0\r\n\r\nHPUB a.1 mine.2 12 14\r\nNATS/1.0\r\n\r\nhi\r\n",
		"MSG mine.1 1 2\r\n{}\r\nHMSG mine.2 1 16 16\r\nNATS/1.0 503\r\n\r\n\r\nMSG b 2 $JS.ACK.x 0\r\n\r\n",
		"PUB $JS.ACK.hub.hash.ORDERS.writer.1.2.3.4.5 4\r\n+NXT\r\n"),
		[]string{"asked publishes PUB a.? =failed", "delivered receives MSG b", "told acknowledges +ACK ORDERS"}},
}

func TestCallsAreTheSameHoweverTheBytesAreSplit(t *testing.T) {
	for _, c := range conversations {
		for size := 1; size <= len(c.text); size++ {
			if got := replay(t, c.protocol, c.text, size); !slices.Equal(got, c.calls) {
				t.Errorf("%s in pieces of %d: got %q, want %q", c.protocol, size, got, c.calls)
				break
			}
		}
	}
}

func TestAClientThatIsNeverAnsweredUsesBoundedMemory(t *testing.T) {
	got := replay(t, Redis, strings.Repeat("PING\r\n", maxTracked+1), chunkBytes)
	if want := []string{"unreadable: " + tooManyTracked().obstacle.why}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func fuzzReader(f *testing.F, protocol Protocol) {
	for _, c := range conversations {
		if c.protocol == protocol {
			f.Add(c.text, uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, conversation string, size uint8) {
		whole := replay(t, protocol, conversation, chunkBytes)
		split := replay(t, protocol, conversation, int(size)+1)
		// A reader may know sooner or later that it cannot read some bytes.
		calls := func(lines []string) []string {
			return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "unreadable") })
		}
		if whole, split = calls(whole), calls(split); !slices.Equal(whole, split) {
			t.Errorf("whole: %q, split: %q", whole, split)
		}
	})
}

func FuzzRedisReader(f *testing.F)    { fuzzReader(f, Redis) }
func FuzzMySQLReader(f *testing.F)    { fuzzReader(f, MySQL) }
func FuzzPostgresReader(f *testing.F) { fuzzReader(f, Postgres) }
func FuzzAMQPReader(f *testing.F)     { fuzzReader(f, AMQP) }
func FuzzNATSReader(f *testing.F)     { fuzzReader(f, NATS) }

var sqlShapes = []struct {
	dialect    sqltext.Dialect
	text, want string
}{
	{sqltext.MySQL, "/* 7 */ UPDATE `stock`\n SET n=n-1 WHERE id=-7 AND n>=1.5;",
		"UPDATE stock SET n = n - ? WHERE id = ? AND n >= ?"},
	{sqltext.MySQL, `INSERT INTO orders_12(a,b) VALUES (0xff,now()),(_binary'\';',now()),(NULL,now())`,
		"INSERT INTO orders_? (a, b) VALUES (?, now())"},
	{sqltext.MySQL, `SELECT COUNT(*) FROM t WHERE a IN (1,"x",?) AND b IS NOT NULL`,
		"SELECT COUNT(*) FROM t WHERE a IN (?) AND b IS NOT NULL"},
	{sqltext.MySQL, "UPDATE t SET a = 'secret; DELETE secret", "UPDATE t SET a = ?"},
	{sqltext.MySQL, "SET STATEMENT a=1 FOR DELETE FROM t", "SET STATEMENT a = ? FOR DELETE FROM t"},
	{sqltext.MySQL, "SELECT @@version, 1 FROM DUAL; ROLLBACK TO a; SELECT @won", "SELECT @won"},
	{sqltext.Postgres, "SELECT buy($1, E'\\'', ARRAY['a'::uuid, 'b'::uuid], true)", "SELECT buy(?, ?, ARRAY[?], ?)"},
	{sqltext.Postgres, "UPDATE t SET a = $x$ secret; secret $x$", "UPDATE t SET a = ?"},
	{sqltext.Postgres, "select pg_catalog.version(); -- ping", ""},
}

func TestTheShapeOfAStatement(t *testing.T) {
	for _, c := range sqlShapes {
		got := ""
		for _, s := range readStatements(c.dialect, c.text) {
			if s.kind != sqlHousekeeping {
				got += s.shape
			}
		}
		if got != c.want {
			t.Errorf("%s has the shape %q, want %q", c.text, got, c.want)
		}
	}
}

func FuzzStatements(f *testing.F) {
	for _, c := range sqlShapes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range append(readStatements(sqltext.MySQL, text), readStatements(sqltext.Postgres, text)...) {
			if len(s.shape) > maxShape || strings.ContainsAny(s.shape, "\r\n") {
				t.Errorf("the shape is %q", s.shape)
			}
		}
	})
}

func TestTheShapeOfAName(t *testing.T) {
	for name, want := range map[string]string{
		"stock:{sale-7}:left": "stock:{?}:left", "o:550e8400-abcd-41d4-a716-446655440000": "o:?",
		"t.kQzXbWmPaLrTnVcYdHsJeu": "t.?", "seckillOrderQueue": "seckillOrderQueue", "u:ann@shop": "u:?",
		"ORDER_CREATED": "ORDER_CREATED", "k:deadbeef": "k:?", "a\r\nb": "?", "库存:7": "库存:?",
	} {
		if got := nameShape(name); got != want {
			t.Errorf("%q has the shape %q, want %q", name, got, want)
		}
	}
}
