package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

const plainSale = `
sale: {stock: 100}
buy: {request: {path: /buy}, outcomes: [{is: won, status: 200}]}
`

// checked is one examination of a test's own service.
type checked struct {
	*testing.T
	Result
	output string
}

// fixture is a target file without its url, and the files beside it.
type fixture struct {
	file    string
	beside  map[string]string
	service http.HandlerFunc // nil for one that must get no request
	adjust  func(*Options, *scenarios.Scenario)
}

func (p fixture) examine(t *testing.T) checked {
	t.Helper()
	if p.service == nil {
		p.service = func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the service got %s %s", r.Method, r.URL) }
	}
	service, dir := httptest.NewServer(p.service), t.TempDir()
	defer service.Close()
	path := filepath.Join(dir, "target.yaml")
	must(t, os.WriteFile(path, []byte("url: "+service.URL+"\n"+p.file), 0o600))
	for name, text := range p.beside {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	loaded, err := targetfile.Load(path, nil)
	must(t, err)
	options, scenario := Options{File: loaded}, scenarios.Default()
	if p.adjust != nil {
		p.adjust(&options, &scenario)
	}
	var output strings.Builder
	result := examine(t.Context(), &output, options, scenario)
	for _, finding := range result.Findings {
		if (finding.Advice == "") != (finding.Status == OK) {
			t.Errorf("advice belongs to every finding that is not ok, and to no other: %+v", finding)
		}
	}
	return checked{t, result, output.String()}
}

func audited(t *testing.T, format string, args ...any) checked {
	t.Helper()
	return fixture{file: plainSale + "audit: " + fmt.Sprintf(format, args...)}.examine(t)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (v checked) want(status Status, subject, found string) checked {
	v.Helper()
	for _, finding := range v.Findings {
		if finding.Status == status && finding.Subject == subject && strings.Contains(finding.Found, found) {
			return v
		}
	}
	v.Errorf("want %s %s: %q in:\n%s", status, subject, found, v.output)
	return v
}

func (v checked) shows(texts ...string) checked {
	v.Helper()
	for _, text := range texts {
		if !strings.Contains(v.output, text) {
			v.Errorf("want %q in:\n%s", text, v.output)
		}
	}
	return v
}

func (v checked) hides(texts ...string) checked {
	v.Helper()
	for _, text := range texts {
		if strings.Contains(v.output, text) {
			v.Errorf("%q shows in:\n%s", text, v.output)
		}
	}
	return v
}

func TestProbes(t *testing.T) {
	audited(t, `{orders: {run: "true"}, stock: {a: {run: echo 100}, b: {run: echo 100}}, backlog: {run: echo 0}}`).
		want(OK, "orders", "none yet").want(OK, "stock in b", "100 units").want(OK, "backlog", "0").
		want(NotReadable, "unique keys", "not read by SQL").shows("0 warn, 0 fail")
	audited(t, `{orders: {run: "echo order_id,user_id; echo 1,1"}, stock: {a: {run: echo 100}, b: {run: echo 101}}, backlog: {run: echo 3}}`).
		want(Fail, "orders", "1 order").want(Fail, "stock in b", "101 units, and sale.stock is 100").
		want(Fail, "stock", "a holds 100, b holds 101").want(Fail, "backlog", "3, not 0")
	audited(t, `{orders: {run: exit 5}, stock: {a: {run: echo many}}, backlog: {run: 'printf "\\033[2J" >&2; exit 6'}}`).
		want(Fail, "orders", "exit status 5").want(Fail, "stock in a", "not a whole number").
		want(Fail, "backlog", "exit status 6").hides("\x1b")
	audited(t, `{}`).want(Warn, "orders", "no probe").want(Warn, "stock", "no probe")
}

func TestSetupRunsOnlyWhenAskedFor(t *testing.T) {
	p := fixture{beside: map[string]string{"stock": "0"}, file: plainSale + `
users: {file: users.csv}
setup: echo 100 > stock; (echo user; seq 500) > users.csv
teardown: echo cleared; exit 3
audit: {stock: {a: {run: cat stock}}, backlog: {run: exit 1}}`}
	v := p.examine(t).want(Warn, "stock in a", "0 units").want(Warn, "users", "users.csv").
		want(Fail, "backlog", "probe fails").hides("cleared")
	if v.BadUsers {
		t.Error("a users file that setup has yet to write is no bad file")
	}

	p.adjust = func(o *Options, _ *scenarios.Scenario) { o.SetUp = true }
	p.examine(t).want(OK, "stock in a", "100 units").want(OK, "users", "500 buyers").want(Warn, "teardown", "cleared")
	p.file = strings.Replace(p.file, "echo 100", "echo 99", 1)
	p.examine(t).want(Fail, "stock in a", "99 units")
	p.file = strings.Replace(p.file, "echo 99", "exit 9; echo", 1)
	if !p.examine(t).want(Fail, "service", "setup failed: exit status 9").Unreachable {
		t.Error("a failed setup must count as a target that cannot be started")
	}
}

func TestUsers(t *testing.T) {
	fixture{file: plainSale}.examine(t).want(OK, "users", "as many buyers")
	fixture{file: plainSale + "setup: echo"}.examine(t).want(OK, "users", "as many buyers")
	fixture{file: plainSale + "users: {count: 101}"}.examine(t).want(OK, "users", "101 buyers")
	fixture{file: plainSale + "users: {count: 100}"}.examine(t).want(Warn, "users", "no more than the 100 units")
}

func TestServiceThatIsNotReady(t *testing.T) {
	v := fixture{
		file: plainSale + "ready: {path: /health}\naudit: {stock: {a: {run: echo 100}}}",
		service: func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "warming up", http.StatusServiceUnavailable)
		},
		adjust: try,
	}.examine(t).want(Fail, "service", "503: warming up").want(OK, "stock in a", "100").
		want(Fail, "purchase", "not tried")
	if !v.Unreachable {
		t.Error("want it unreachable")
	}
}

func TestTooFewDescriptors(t *testing.T) {
	fixture{file: plainSale,
		adjust: func(_ *Options, s *scenarios.Scenario) { s.Client.Connections = 1 << 40 }}.examine(t).
		want(Fail, "open files", "the limit is").shows("ulimit -n")
}

func TestOrdersNeedBuyersWithIDs(t *testing.T) {
	const (
		sale = `sale: {stock: 1}
buy: {request: {path: "/buy/{{uid}}"}, outcomes: [{is: won, status: 200}]}
`
		orders = "audit: {orders: {run: 'true'}}\n"
		file   = "users: {file: users.csv}\n"
		login  = "login: {request: {path: /login}, capture: {user: {json: id}}}\n"
	)
	examine := func(keys string) checked {
		return fixture{file: sale + keys, beside: map[string]string{"users.csv": "uid\n1\n2\n3\n"}}.examine(t)
	}
	if v := examine(file+orders).want(Fail, "users", "whose each order is"); !strings.Contains(v.output, "users.id") {
		t.Errorf("the key is not named:\n%s", v.output)
	}
	for _, keys := range []string{"users: {file: users.csv, id: uid}\n" + orders, file + orders + login, file} {
		examine(keys).want(OK, "users", "3 buyers")
	}
}
