package targetfile_test

import (
	"net"
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
)

func TestMistakesInATargetFileNameTheirLineAndFix(t *testing.T) {
	request := func(text string) string { return sample.Head + sample.Buy(text) }
	rule := func(text string) string {
		return sample.Head + "buy:\n  request: {path: /}\n  outcomes:\n    - {is: won, status: 200}\n    - " + text +
			"\n"
	}
	plain := request("{path: /}") // five lines
	for _, c := range []struct{ text, where, fix string }{
		{request(`{path: "/${SAMPLE_UNSET}"}`), "4: buy.request.path: ${SAMPLE_UNSET} is not set",
			"export SAMPLE_UNSET"},
		{plain + "setup: reset ${SAMPLE_UNSET}", "6: setup: ${SAMPLE_UNSET} is not set", "export SAMPLE_UNSET"},
		{request(`{path: "/{{usr}}"}`), `4: buy.request.path: unknown variable "usr"`, `the nearest is "user"`},
		{request(`{path: "/{{order}}"}`) + "  capture: {order: {json: id}}",
			`4: buy.request.path: unknown variable "order"`, "choose from"},
		{request(`{path: "/{{user/{{quantity}}"}`), "4: buy.request.path: a {{ is never closed", "{{name}}"},
		{request(`{path: "/{{user|number}}"}`), "4: buy.request.path: {{user|number}}",
			"only as a whole value in json"},
		{request(`{path: /, json: {id: {{user}}}}`), "4: not valid YAML", "quote values that hold {{ }}"},
		{request(`{path: /, json: '{"id": 1}'}`), "4: buy.request.json: this would be sent as one JSON string",
			"remove the outer quotes"},
		{request(`{path: /, json: {price: 1,000}}`), "4: a comma inside a number", "100_000"},
		{request(`{path: /, json: {a: 1}, form: {a: 1}}`), "4: buy.request: a request has one body", "keep only one"},
		{request(`{path: buy}`), "4: buy.request.path", "must start with /"},
		{request(`{path: /, method: PSOT}`), "4: buy.request.method", `the nearest is "POST"`},
		{request(`{path: /, header: {a: b}}`), `4: buy.request: unknown key "header"`, `the nearest is "headers"`},
		{request(`{path: /, headers: {"a b": c}}`), "4: buy.request.headers.a b", "letters, digits and hyphens"},
		{request(`{path: /, headers: {Token: a, token: b}}`), "4: buy.request.headers.token", "keep one"},
		{request(`{path: /, headers: {Content-Length: 1}}`), "4: buy.request.headers.Content-Length", "remove it"},
		{rule(`{is: sold_out, matches: "(gone"}`), "7: buy.outcomes[1].matches: error parsing regexp", "RE2"},
		{rule(`{is: soldout, status: 410}`), "7: buy.outcomes[1].is", `the nearest is "sold_out"`},
		{rule(`{is: sold_out}`), "7: buy.outcomes[1]: with no condition", "add status"},
		{rule(`{is: sold_out, status: 41}`), "7: buy.outcomes[1].status", "such as 200"},
		{rule(`{is: sold_out, status: [], contains: gone}`), "7: buy.outcomes[1].status", "name a status"},
		{rule(`{is: sold_out, status: 200, json: {data: {}}}`), "7: buy.outcomes[1].json: data: {} tests nothing",
			"name a path"},
		{rule(`{is: sold_out, json: {msg: sorry, gone}}`), "7: column 41 starts a key with no value",
			"quote a value that holds a comma"},
		{plain + "  capture: {order: {matches: id}}", "6: buy.capture.order.matches", "parentheses"},
		{plain + "  capture: {order: {json: a, header: b}}", "6: buy.capture.order", "exactly one"},
		{plain + `ready: {path: "/{{user}}"}`, "6: ready.path", "belongs to no buyer"},
		{plain + "users: {file: users.csv, count: 5}", "6: users", "keep file, or from and count"},
		{plain + "users: {file: users.csv, columns: []}", "6: users.columns", "name the columns"},
		{plain + "users: {file: users.csv, columns: [user, order]}", "6: users.columns", "another name"},
		{plain + "tls: {ca: users.csv}", "6: tls.ca", "BEGIN CERTIFICATE"},
		{plain + "setup:\u00a0./reset.sh", "6: not valid YAML", "a no-break space"},
		{plain + "setup：./reset.sh", "6: not valid YAML", "a full-width colon"},
		{plain + "? setup\n: ./reset.sh", `6: "?" is not supported`, "a plain or quoted one"},
		{strings.Replace(plain, "http://", "", 1), "1: url[0]", "http://HOST:PORT"},
		{strings.Replace(plain, "stock", "per_user", 1), "2: sale", "sale: {stock: 100}"},
		{strings.Replace(plain, "won", "closed", 1), "5: buy.outcomes: no rule says what success looks like",
			"is: won"},
	} {
		_, err := sample.Load(t, c.text, "")
		sample.WantRefusal(t, err, "shop.yaml:"+c.where, c.fix)
	}
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	_, err := sample.Load(t, "url: ftp://127.0.0.1\nsale: {stock: 0}\n"+sample.Buy(`{path: "/{{nobody}}"}`), "")
	sample.WantRefusal(t, err, "shop.yaml:1: url", "shop.yaml:2: sale.stock", "shop.yaml:4: buy.request.path")
}

// The hosts are reserved for documentation, and Load dials none.
func TestOnlyLoopbackAndAllowedHostsAreTaken(t *testing.T) {
	at := func(address string) string {
		return "url: [http://127.0.0.1:1, \"" + address + "\"]\nsale: {stock: 5}\n" + sample.Buy("{path: /}")
	}
	for _, host := range []string{"shop.invalid", "192.0.2.1", "localhost.invalid", "127.0.0.1.invalid",
		"2001:db8::1"} {
		text := at("http://" + net.JoinHostPort(host, "8080"))
		_, err := sample.Load(t, text, "", "other.invalid")
		sample.WantRefusal(t, err, "shop.yaml:1: url[1]: "+host+" is not a loopback address", "--allow-host "+host)
		if _, err := sample.Load(t, text, "", strings.ToUpper(host)); err != nil {
			t.Errorf("%s is allowed, but: %v", host, err)
		}
	}
	for address, want := range map[string]string{"http://LocalHost": "LocalHost:80",
		"https://127.0.0.2/": "127.0.0.2:443", "http://[::1]:81": "[::1]:81"} {
		shop, err := sample.Load(t, at(address), "")
		if err != nil || shop.File.Endpoints[1].Address != want {
			t.Errorf("%s: %v, %+v", address, err, shop)
		}
	}
}

func TestLoadAndOpenMakeNoConnection(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	text := strings.ReplaceAll(`url: http://HERE
sale: {stock: 5}
ready: {path: /}
audit:
  orders: {db: "mysql://HERE/shop", sql: SELECT 1}
  stock: {cache: {redis: "redis://HERE", command: GET stock}, api: {http: /stock}}
`, "HERE", listener.Addr().String())
	if _, err := sample.Load(t, text+sample.Buy("{path: /}"), ""); err != nil {
		t.Fatal(err)
	}

	// Connections are accepted in order, so the test's own comes first only if there was no other.
	own, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	first, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	if first.RemoteAddr().String() != own.LocalAddr().String() {
		t.Errorf("Load connected from %s", first.RemoteAddr())
	}
}

func TestTheSaleSaysWhetherOrdersArePaidElsewhere(t *testing.T) {
	for sale, want := range map[string]bool{"{stock: 5}": false, "{stock: 5, paid_elsewhere: true}": true} {
		shop, err := sample.Load(t, "url: http://127.0.0.1:1\nsale: "+sale+"\n"+sample.Buy("{path: /}"), "")
		if err != nil || shop.File.Sale.PaidElsewhere != want {
			t.Errorf("%s: %v, %+v", sale, err, shop)
		}
	}
}

func TestMistakesInViewsAndMetrics(t *testing.T) {
	for text, want := range map[string]string{
		"view: {buy: {request: {path: /}}}":                                    "view.buy: reports could not tell",
		"view: {page: {request: {path: /}, outcomes: {is: won, status: 200}}}": `view.page.outcomes[0].is: unknown outcome "won"`,
		`prepare: {request: {path: "/{{item}}"}}`:                              `prepare.request.path: unknown variable "item"`,
		"metrics: {show: {reads: reads_total}}":                                "metrics.http: list 1 to 64",
		"metrics: {http: [/m, /m], show: {reads: reads_total}}":                "metrics.http[1]: this address is listed twice",
		"metrics: {http: /m}":                                                  "metrics.show: name 1 to 50",
		`metrics: {http: /m, show: {reads: 'reads{a="b"}'}}`:                   "metrics.show.reads: ",
	} {
		_, err := sample.Load(t, sample.Head+sample.Buy("{path: /}")+text, "")
		sample.WantRefusal(t, err, "shop.yaml:6: "+want)
	}
}
