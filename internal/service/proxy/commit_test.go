package proxy

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"seckillctl/internal/platform/testenv"
)

// commitWatch is a proxy in front of a database. Its tamper is there only during a check, as a fault's is.
type commitWatch struct {
	t        *testing.T
	link     *Link
	url      *url.URL
	confirms func(Chunk) bool
}

func watchCommits(t *testing.T, direct string, confirms func(Chunk) bool) commitWatch {
	address, err := url.Parse(direct)
	must(t, err)
	link := NewLink()
	address.Host = listen(t, to(address.Host, link)).Address()
	return commitWatch{t, link, address, confirms}
}

func (w commitWatch) check(what string, want bool, do func()) {
	w.t.Helper()
	var got atomic.Bool
	defer w.link.Replies.Add(func(chunk Chunk) []byte {
		if w.confirms(chunk) {
			got.Store(true)
		}
		return chunk.Data
	})()
	if do(); got.Load() != want {
		w.t.Errorf("%.70s: it confirms a commit: %v", what, got.Load())
	}
}

func (w commitWatch) open(driver, source string) *sql.Conn {
	w.t.Helper()
	db, err := sql.Open(driver, source)
	must(w.t, err)
	conn, err := db.Conn(w.t.Context())
	must(w.t, err)
	w.t.Cleanup(func() { _, _ = conn.Close(), db.Close() })
	return conn
}

// script runs lines that start with + if the reply confirms a commit, - if not, and ! if the statement fails.
func (w commitWatch) script(run func(statement string) error, lines ...string) {
	w.t.Helper()
	for _, line := range lines {
		w.check(line, line[0] == '+', func() {
			if err := run(line[1:]); (err != nil) != (line[0] == '!') {
				w.t.Fatalf("%.70s: %v", line, err)
			}
		})
	}
}

var (
	longText = "'" + strings.Repeat("x", 2*askedBytes) + "'"
	// bothDialects leaves the table empty.
	bothDialects = []string{
		"-SELECT 1", "+INSERT INTO t VALUES (1, '')", "!INSERT INTO t VALUES (1, '')", "-SELECT note, id FROM t",
		"+UPDATE t SET note = " + longText, "-SELECT 'COMMIT'", "+INSERT INTO t VALUES (2, '') RETURNING id",
		"-BEGIN", "-INSERT INTO t VALUES (3, '')", "-INSERT INTO t VALUES (4, '') RETURNING id", "+/* shop */ commit",
		"-BEGIN", "-DELETE FROM t", "-SAVEPOINT a", "+COMMIT", "+INSERT INTO t VALUES (1, '')", "+DELETE FROM t",
	}
	onlyAsText = []string{
		"-BEGIN", "-INSERT INTO t VALUES (1, '')", "-ROLLBACK", "-UPDATE t SET note = ''",
		"-BEGIN; INSERT INTO t VALUES (1, ''); ROLLBACK", "+BEGIN; INSERT INTO t VALUES (1, ''); COMMIT",
		"+BEGIN; UPDATE t SET note = " + longText + "; COMMIT", "+SELECT 1; DELETE FROM t", "-SELECT 1; SELECT ''",
		"-BEGIN; INSERT INTO t VALUES (1, '')", "+COMMIT AND CHAIN", "+DELETE FROM t; COMMIT; BEGIN", "-ROLLBACK",
	}
)

func (w commitWatch) mysqlSource(options string) string {
	return fmt.Sprintf("%s@tcp(%s)/shop?%s", w.url.User, w.url.Host, options)
}

func TestWhichRepliesOfMariaDBConfirmACommit(t *testing.T) {
	t.Parallel()
	direct, _, db := testenv.MariaDBWithTLS(t)
	ctx, w := t.Context(), watchCommits(t, direct, ConfirmsMySQLCommit)
	_, err := db.ExecContext(ctx, "CREATE TABLE t (id INT PRIMARY KEY, note TEXT)")
	must(t, err)
	var conn *sql.Conn
	w.check("login", false, func() { conn = w.open("mysql", w.mysqlSource("multiStatements=true")) })
	w.check("ping", false, func() { must(t, conn.PingContext(ctx)) })
	text := func(statement string) error { _, err := conn.ExecContext(ctx, statement); return err }
	w.script(text, bothDialects...)
	w.script(text, onlyAsText...)
	w.script(text, "-SET NAMES utf8mb4", "-SET autocommit=0", "-INSERT INTO t VALUES (1, '')", "-SELECT * FROM t",
		"+COMMIT", "-DELETE FROM t", "+COMMIT", "-SET autocommit=1", "-SELECT '', 1, 'ab', seq FROM seq_1_to_20000")

	prepared := func(line string, args ...any) {
		t.Helper()
		var statement *sql.Stmt
		w.check("prepare "+line, false, func() {
			statement, err = conn.PrepareContext(ctx, line[1:]) //nolint:sqlclosecheck // it is closed below
		})
		must(t, err)
		defer statement.Close()
		w.script(func(string) error { _, err := statement.ExecContext(ctx, args...); return err }, line)
	}
	prepared("+INSERT INTO t VALUES (?, '')", 1)
	prepared("-SELECT seq, NULLIF(seq % 2, 0), 0, 0 FROM seq_1_to_20000 WHERE seq > ?", 0)
	prepared("-UPDATE t SET note = 'x' WHERE id = ?", 9)
	prepared("-BEGIN")
	prepared("-DELETE FROM t WHERE id = ?", 1)
	prepared("+COMMIT")

	conn = w.open("mysql", w.mysqlSource("tls=skip-verify"))
	w.script(text, "+SELECT 'encrypted'")
}

func TestWhichRepliesOfPostgreSQLConfirmACommit(t *testing.T) {
	t.Parallel()
	direct, _, db := testenv.PostgreSQLWithTLS(t)
	ctx, w := t.Context(), watchCommits(t, direct, ConfirmsPostgresCommit)
	_, err := db.ExecContext(ctx, "CREATE TABLE t (id INT PRIMARY KEY, note TEXT)")
	must(t, err)
	var conn *pgx.Conn
	connect := func(mode string) {
		connected, err := pgx.Connect(ctx, w.url.String()+"?sslmode="+mode)
		must(t, err)
		t.Cleanup(func() { _ = connected.Close(context.WithoutCancel(ctx)) })
		conn = connected
	}
	w.check("login", false, func() { connect("disable") })
	text := func(statement string) error { _, err := conn.Exec(ctx, statement); return err }
	prepared := func(statements string) error {
		var batch pgx.Batch
		for statement := range strings.SplitSeq(statements, ";") {
			batch.Queue(statement)
		}
		return conn.SendBatch(ctx, &batch).Close()
	}
	for _, run := range []func(string) error{text, prepared} {
		w.script(run, bothDialects...)
		w.script(run, onlyAsText...)
		w.script(run, "-BEGIN", "!SELECT 1/0", "-COMMIT", "!INSERT INTO t VALUES (1, ''); INSERT INTO t VALUES (1, '')",
			"-SET timezone = 'UTC'", "+INSERT INTO t SELECT generate_series(1, 20000) RETURNING id", "+DELETE FROM t")
	}
	connect("require")
	w.script(text, "+SELECT 'encrypted'")
}

func TestAFaultThatStartsAfterTheRequestStillKnowsAWrite(t *testing.T) {
	for reply, want := range map[string]bool{
		"\x07\x00\x00\x01\x00\x01\x00\x02\x00\x00\x00":                     true,  // one row, under autocommit
		"\x07\x00\x00\x01\x00\x01\x00\x03\x00\x00\x00":                     false, // in a transaction
		"\x07\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00":                     false, // perhaps a ping
		"\x0c\x00\x00\x01\x00\x05\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00": false, // statement 5 is prepared
	} {
		if ConfirmsMySQLCommit(Chunk{Data: []byte(reply)}) != want {
			t.Errorf("%q: want %v", reply, want)
		}
	}
}

func TestNoPieceOfALongMySQLResultConfirmsACommit(t *testing.T) {
	const execute = "\x0b\x00\x00\x00\x17\x01\x00\x00\x00\x00\x01\x00\x00\x00\x00"
	for asked, row := range map[string]string{
		"\x09\x00\x00\x00\x03SELECT *": "\x00\x011\x02ab\x03100",
		execute:                        "\x00\x04\x07\x00\x00\x01\x00\x01\x00\x00\x00",
	} {
		var rows []byte
		for i := range 1000 {
			rows = append(append(rows, byte(len(row)), 0, 0, byte(i)), row...)
		}
		for start := range len(rows) / 2 {
			if ConfirmsMySQLCommit(Chunk{Data: rows[start:], Asked: []byte(asked)}) {
				t.Fatalf("rows of %q, from byte %d", row, start)
			}
		}
	}
}

func FuzzConfirmsCommit(f *testing.F) {
	f.Add([]byte("\x07\x00\x00\x00\x03COMMIT"), []byte("\x07\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00"))
	f.Add([]byte("Q"), []byte("C\x00\x00\x00\x0bCOMMIT\x00Z\x00\x00\x00\x05I"))
	f.Fuzz(func(t *testing.T, asked, data []byte) {
		chunk := Chunk{Data: data, Asked: asked}
		const shortest = 5 // the header of a TLS record
		if mysql, postgres := ConfirmsMySQLCommit(chunk), ConfirmsPostgresCommit(chunk); len(data) < shortest &&
			(mysql || postgres) {
			t.Errorf("%q confirms a commit", data)
		}
	})
}
