package probe_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/testenv"
	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/probe"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
)

// noService is for the files whose service is never asked.
const noService = "http://127.0.0.1:1"

func load(t *testing.T, service, audit string) (*target.Target, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "target.yaml")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `url: %s
sale: {stock: 100}
buy: {request: {path: /buy}, outcomes: [{is: won, status: 200}]}
audit: %s
`, service, audit), 0o600))
	file, err := targetfile.Load(path, nil)
	if err != nil {
		return nil, err
	}
	return sample.Open(t, file), nil
}

func open(t *testing.T, audit string) *probe.Probes {
	t.Helper()
	loaded, err := load(t, noService, audit)
	must(t, err)
	return loaded.Probes
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// readStock is what a stock probe makes of its store: a number, "fails: ..." or, when the file is read, "refused: ...".
func readStock(t *testing.T, service, probe string) string {
	t.Helper()
	loaded, err := load(t, service, "{stock: {s: {"+probe+"}}}")
	if err != nil {
		return "refused: " + err.Error()
	}
	defer loaded.Close()
	reading := loaded.Probes.Audit(t.Context()).Stock[0]
	if reading.Error != "" {
		return "fails: " + reading.Error
	}
	return fmt.Sprint(reading.Value)
}

// expect takes "A ... B" for a text that starts with A and holds B.
func expect(t *testing.T, what, got, want string) {
	t.Helper()
	start, part, loose := strings.Cut(want, " ... ")
	if loose && (!strings.HasPrefix(got, start) || !strings.Contains(got, part)) || !loose && got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func showOrders(orders *history.Orders) string {
	if orders.Error != "" {
		return "fails: " + orders.Error
	}
	var rows []string
	for _, o := range orders.Rows {
		row := fmt.Sprintf("%s %s %d %s", o.ID, o.Buyer, o.Quantity, o.State)
		if o.Item+o.Seat != "" || o.Charges > 0 {
			row += fmt.Sprintf(" item=%s seat=%s charges=%d", o.Item, o.Seat, o.Charges)
		}
		rows = append(rows, "{"+row+"}")
	}
	return fmt.Sprint(rows)
}

func passwordOf(t *testing.T, address string) string {
	parsed, err := url.Parse(address)
	must(t, err)
	password, _ := parsed.User.Password()
	return password
}

func TestProbeCommand(t *testing.T) {
	t.Setenv("SHOP_PASSWORD", "hunter2-hunter2")
	for probe, want := range map[string]string{
		`run: echo 9007199254740993`:                      "9007199254740993",
		`run: echo 100.00`:                                "100",
		`run: echo -3`:                                    "-3",
		`run: echo -3, floor: true`:                       "0",
		`run: echo 3, floor: true`:                        "3",
		`run: "echo warning >&2; echo 4"`:                 "4",
		`run: "ls target.yaml | wc -l"`:                   "1",
		`run: 'echo ''{"a": {"b": "5"}}''', json: a.b`:    "5",
		`run: 'echo ''{"a": null}''', json: a`:            "fails: ... not a whole number",
		`run: echo 1.5`:                                   "fails: ... not a whole number",
		`run: "true", floor: true`:                        "fails: ... not a whole number",
		`run: "echo 1; echo 2"`:                           "fails: ... not a whole number",
		`run: echo $SHOP_PASSWORD`:                        `fails: ... gave "***"`,
		`run: "echo 0; echo $SHOP_PASSWORD >&2; exit 7"`:  "fails: ... exit status 7: ***",
		`run: echo 1, http: /stock`:                       "refused: ... exactly one of",
		`db: "oracle://shop@127.0.0.1/db", sql: SELECT 1`: "refused: ... write the address as",
	} {
		expect(t, probe, readStock(t, noService, probe), want)
	}
}

func TestProbeHTTP(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		switch path := r.URL.Path; {
		case r.Method != http.MethodGet:
			t.Errorf("a probe sent %s", r.Method)
		case path == "/shop/stock":
			fmt.Fprint(w, `{"data": {"left": 9007199254740993}}`)
		case path == "/shop/half":
			fmt.Fprint(w, `{"left": 1, "sold`)
		case path == "/shop/moved":
			http.Redirect(w, r, "/shop/stock", http.StatusFound)
		case r.Header.Get("X-Token") == "right-token", user+":"+password == "admin:right-word", r.Host == "shop.test":
			fmt.Fprintln(w, 7)
		default:
			http.Error(w, "0 for "+r.Header.Get("X-Token")+r.Header.Get("Authorization"), http.StatusForbidden)
		}
	}))
	defer service.Close()
	address := service.Listener.Addr().String()
	for probe, want := range map[string]string{
		`http: /stock, json: data.left`:                       "9007199254740993",
		`http: /stock, json: data.right`:                      "fails: ... with a field data.right",
		`http: /half, json: left`:                             "fails: ... not JSON",
		`http: /moved, json: data.left`:                       "fails: ... status 302",
		`http: /admin, headers: {x-token: right-token}`:       "7",
		`http: /admin, headers: {x-token: wrong-token}`:       "fails: status 403: 0 for ***",
		`http: /admin, headers: {host: shop.test}`:            "7",
		`http: "http://admin:right-word@` + address + `/own"`: "7",
		`http: "http://admin:wrong-word@` + address + `/own"`: "fails: status 403: 0 for ***",
		`http: stock`: "refused: ... write a path",
	} {
		expect(t, probe, readStock(t, service.URL+"/shop", probe), want)
	}
}

func TestProbeRedis(t *testing.T) {
	address, client := testenv.Redis(t)
	ctx := t.Context()
	must(t, client.MSet(ctx, "stock", "9007199254740993", "below", -12, "word", "many").Err())
	must(t, client.HSet(ctx, "sale", "left", 42, "info", `{"left": 6}`).Err())
	must(t, client.RPush(ctx, "units", 1, 1, 1).Err())
	must(t, client.Do(ctx, "ZADD", "scores", 2_000_000, "sale").Err())
	for probe, want := range map[string]string{
		`[GET, stock]`:                   "9007199254740993",
		`[get stock]`:                    "9007199254740993",
		`[GET, below]`:                   "-12",
		`[GET, below], floor: true`:      "0",
		`[HGET, sale, left]`:             "42",
		`[HGET, sale, info], json: left`: "6",
		`[LLEN, units]`:                  "3",
		`[ZSCORE, scores, sale]`:         "2000000",
		`[GET, absent], floor: true`:     "fails: ... GET absent found nothing",
		`[HGET, sale, absent]`:           "fails: ... found nothing",
		`[GET, word]`:                    "fails: ... not a whole number",
		`[GET, sale]`:                    "fails: ... WRONGTYPE",
		`[DECR, stock]`:                  "refused: ... may only read",
		`[EVAL, "return 1", "0"]`:        "refused: ... may only read",

		`[EVAL_RO, "return redis.call('DECR', 'stock')", "0"]`: "fails: ... Write commands are not allowed",
	} {
		expect(t, probe, readStock(t, noService, fmt.Sprintf("redis: %q, command: %s", address, probe)), want)
	}
	must(t, client.MSet(ctx, "a", 5, "b", 20, "most", "9223372036854775807").Err())
	must(t, client.HSet(ctx, "parts", "x", 1, "y", 2).Err())
	for probe, want := range map[string]string{
		`[[GET, a], [MGET, b, below]]`:     "13",
		`[GET a, HVALS parts, LLEN units]`: "11",
		`[[MGET, a, below]]`:               "-7",
		`[[MGET, a, below]], floor: true`:  "0",
		`[[GET, a], [GET, absent]]`:        "fails: ... GET absent found nothing",
		`[[MGET, a, absent]]`:              "fails: ... MGET a absent found nothing",
		`[[HVALS, absent]]`:                "fails: ... found nothing",
		`[[MGET, a, word]]`:                "fails: ... not a whole number",
		`[[MGET, a, most]]`:                "fails: ... not a whole number",
		`[[GET, a], [DECR, stock]]`:        "refused: ... may only read",
		`[GET, a]`:                         "refused: ... a command and its key",
		`[]`:                               "refused: ... sum in place of command",
		`[[GET, a]], command: [GET, a]`:    "refused: ... sum in place of command",
		`[[GET, a]], json: left`:           "refused: ... remove json",
	} {
		expect(t, probe, readStock(t, noService, fmt.Sprintf("redis: %q, sum: %s", address, probe)), want)
	}
	expect(t, "the stock afterwards", client.Get(ctx, "stock").Val(), "9007199254740993")

	for password, want := range map[string]string{"not-the-word": "fails: ... WRONGPASS",
		"not/the-word": "refused: ... percent-encode"} {
		got := readStock(t, noService, fmt.Sprintf("redis: %q, command: [GET, stock]",
			strings.Replace(address, passwordOf(t, address), password, 1)))
		if expect(t, password, got, want); strings.Contains(got, "the-word") {
			t.Errorf("the password shows in %q", got)
		}
	}
}

func TestProbeAuditReadsTheBacklogFirst(t *testing.T) {
	const next = `"echo >> turns; wc -l < turns"`
	audit := open(t, "{stock: {a: {run: "+next+"}}, backlog: {run: "+next+"}}").Audit(t.Context())
	if audit.Backlog.Value != 1 || audit.Stock[0].Value != 2 || audit.Orders != nil {
		t.Errorf("got the backlog %+v, the stock %+v and the orders %+v", audit.Backlog, audit.Stock, audit.Orders)
	}
}

func TestProbeThatIsInterruptedGivesNoNumber(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	audit := open(t, "{stock: {a: {run: echo 1}}, backlog: {run: echo 0}, orders: {run: 'true'}}").Audit(ctx)
	if failures := audit.Errors(); len(failures) != 3 {
		t.Errorf("want three failures, got %q", failures)
	}
}

func TestEachProbeHasItsOwnInterval(t *testing.T) {
	const audit = "audit: {orders: {run: a, every: 1m}, stock: {s: {run: b}}, backlog: {run: c, every: 5s}}"
	probes := sample.LoadWith(t, audit).Probes
	if probes.Orders.Every != time.Minute || probes.Stock[0].Every != 200*time.Millisecond ||
		probes.Backlog.Every != 5*time.Second {
		t.Errorf("got %s, %s and %s", probes.Orders.Every, probes.Stock[0].Every, probes.Backlog.Every)
	}
	_, err := sample.Load(t, sample.Head+"audit: {backlog: {run: c, every: 0s}}\n"+sample.Buy("{path: /}"), "")
	sample.WantRefusal(t, err, "shop.yaml:3: audit.backlog.every", "at most every 200ms")
}
