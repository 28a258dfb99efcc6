package targetfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/targetfile"
)

const partsRest = "sale: {stock: 5}\nbuy: {request: {path: /}, outcomes: [{is: won, status: 200}]}\n"

// loadParts loads a file whose parts start on line 2.
func loadParts(t *testing.T, parts, rest string, allowed ...string) (*targetfile.File, error) {
	dir := t.TempDir()
	if !strings.Contains(rest, "url:") {
		rest += "\nurl: http://127.0.0.1:8080"
	}
	for name, text := range map[string]string{
		"shop.yaml": "parts:\n  " + strings.ReplaceAll(parts, "\n", "\n  ") + "\n" + rest + "\n" + partsRest,
		"app.tmpl":  "db: ${SECKILL_DB_PORT}\nown: $${OWN} ${server.port}\n", "bad.tmpl": "a: 1\nb: ${SAMPLE_UNSET}\n",
		"schema.sql": "SELECT 1",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return targetfile.Load(filepath.Join(dir, "shop.yaml"), allowed)
}

func TestMistakesInPartsNameTheirKeyAndFix(t *testing.T) {
	const db = "db: {is: mysql, start: true}"
	for _, c := range []struct{ parts, rest, where, fix string }{
		{"a: {start: true}", "", "2: parts.a:", "is: redis"},
		{"a: {is: postgresql, start: true}", "", "2: parts.a.is", `the nearest is "postgres"`},
		{"a: {is: redis}", "", "2: parts.a:", "start, run, container, service or address"},
		{"a: {is: redis, start: true, run: x}", "", "2: parts.a:", "keep one"},
		{"a: {is: mysql, start: cluster}", "", "2: parts.a.start", "start: true"},
		{"a: {is: kafka, start: true}", "", "2: parts.a.start", "use run, container"},
		{"a.b: {is: redis, start: true}", "", "2: parts.a.b", "letters, digits"},
		{"a-b: {is: redis, start: true}\na_b: {is: redis, start: true}", "", "3: parts.a_b", "another name"},
		{"a: {is: redis, address: 6379}", "", "2: parts.a.address", "HOST:PORT"},
		{"a: {is: redis, address: 'cache.example:6379'}", "", "2: parts.a.address", "--allow-host cache.example"},
		{"a: {is: redis, start: true, address: '127.0.0.1:6379'}", "", "2: parts.a.address", "proxy: 127.0.0.1:6379"},
		{"a: {is: redis, start: true, proxy: '0.0.0.0:6379'}", "", "2: parts.a.proxy", "loopback"},
		{"a: {is: redis, address: '127.0.0.1:6379', proxy: 'localhost:6379'}", "", "2: parts.a.proxy", "another port"},
		{"a: {is: redis, container: c, proxy: '127.0.0.1:6379'}", "", "2: parts.a.proxy", "add address"},
		{"a: {is: mysql, start: true, database: 'a`b'}", "", "2: parts.a.database", "letters, digits"},
		{"a: {is: redis, start: true, user: shop}", "", "2: parts.a.user", "remove user"},
		{"a: {is: redis, start: true, env: {A: b}}", "", "2: parts.a.env", "only for a part with run"},
		{"a: {is: redis, start: true, init: schema.sql}", "", "2: parts.a.init", "mysql or postgres"},
		{"a: {is: mysql, start: true, init: shema.sql}", "", "2: parts.a.init", "shema.sql"},
		{"a: {is: mysql, address: '127.0.0.1:3306', init: schema.sql}", "", "2: parts.a.init", "user, password"},
		{"a: {is: redis, service: redis}", "", "parts:", "compose: compose.yaml"},
		{"a: {is: worker, run: x, restart: yes}", "", "2: parts.a.restart", "restart: always"},
		{"a: {is: worker, run: x, ready: {log: 'up ('}}", "", "2: parts.a.ready.log", "regular expression"},
		{"a: {is: worker, run: x, ready: {path: /up}}", "", "2: parts.a:", "${SECKILL_A_PORT}"},
		{"a: {is: worker, run: x, after: c}\nb: {is: worker, run: x}", "", "2: parts.a.after", "unknown part"},
		{"a: {is: worker, run: x, after: b}\nb: {is: worker, run: x, after: a}", "", "2: parts.a.after", "circle"},
		{"a: {is: worker, run: x, files: {../x: app.tmpl}}\n" + db, "", "2: parts.a.files", "own folder"},
		{"a: {is: worker, run: x, files: {x: bad.tmpl}}", "", "bad.tmpl:2", "export SAMPLE_UNSET"},
		{"a: {is: worker, run: x, env: {P: '${SECKILL_DBB_PORT}'}}\n" + db, "", "2: parts.a.env.P", "${SECKILL_DB_PORT}"},
		{"a: {is: worker, run: 'x ${SECKILL_DB_PROT}'}\n" + db, "", "2: parts.a.run", "nearest"},
		{"a: {is: server, run: x}\nb: {is: server, run: x}", "", "2: parts.a:", "add address"},
		{"a: {is: redis, run: docker run --rm redis}", "", "2: parts.a.run", "name it with container"},
		{"a: {is: worker, run: docker compose -f a.yaml up}", "", "2: parts.a.run", "Compose file"},
		{"a: {is: worker, run: x, dir: ., files: {x: app.tmpl}}\n" + db, "", "2: parts.a.dir", "${SECKILL_A_DIR}"},
		{db, "reset: x ${SECKILL_BD_PORT}", "3: reset", "${SECKILL_DB_PORT}"},
		{db, "warm_up: 5s", "3: warm_up", "add a setup command"},
	} {
		_, err := loadParts(t, c.parts, c.rest)
		if said := fmt.Sprint(err); !input.IsBad(err) || !strings.Contains(said, c.where) || !strings.Contains(said, c.fix) {
			t.Errorf("%s\ngave: %v\nwant %q and %q", c.parts, err, c.where, c.fix)
		}
	}
}

func TestPartsAreLinkedByTheVariablesThatTheyName(t *testing.T) {
	file, err := loadParts(t, `api: {is: Server, run: "x $SECKILL_MY_CACHE_ADDRESSES $SECKILL_MQ_USER"}
db: {is: mysql, start: true}
gate: {is: other, run: x, after: writer}
mq: {is: rabbitmq, address: "mq.example:5672"}
my-cache: {is: redis, start: Sentinel}
writer: {is: worker, run: x, files: {app.yaml: app.tmpl}}`, "", "mq.example")
	if err != nil {
		t.Fatal(err)
	}
	var called, calling, inService []string
	for _, p := range file.Parts {
		for list, is := range map[*[]string]bool{&called: p.Called, &calling: p.Calls, &inService: p.InService} {
			if is {
				*list = append(*list, p.Name)
			}
		}
	}
	got := fmt.Sprint(called, calling, inService, file.Parts[0].Addresses, file.Secrets.Mask(file.Parts[1].Password))
	if want := "[db my-cache] [api writer] [api gate writer] [127.0.0.1:8080]***"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
