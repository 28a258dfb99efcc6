package scenarios

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func loadText(t *testing.T, text string) (Scenario, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sale.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	scenario, source, err := Load(path)
	if err != nil {
		return scenario, err
	}
	scenario.Validate(source)
	return scenario, source.Err()
}

const everyKey = `name: spring-promo
about: "春季 sale: 100,000 buyers"
seed: 7
sale: {stock: 100, per_user: 1, pay_within: 15m, opens: 1s, closes: 1h}
crowd: {users: 100_000, clicks: 2, quantity: 1-3, pays: 60%, cancels: 0.5%}
load:
  - {qps: 0, to: 10000, for: 2s}
  - {qps: 10000, to: 0, for: 9s}
  - {burst: 10000, timeout: 2m}
client: {connections: 64, timeout: 1500ms}
stack: {strategy: reference, redis: sentinel, queue: nats, db: sqlite, servers: 2, work: 1ms}
faults:
  - {kind: redis-master-kill, at: 3s, for: 4s, lag: 0s}
settle: {quiet: 5s, timeout: 60s}
thresholds: {p99: 500ms, error_rate: 0%, min_rate: 95%, recovery: 10s, order_lag: 5s}
`

func TestAResolvedScenarioReadsBackTheSame(t *testing.T) {
	full, err := loadText(t, everyKey)
	if err != nil {
		t.Fatal(err)
	}
	if full.Crowd.Users != 100_000 || full.Crowd.Quantity != (Quantity{1, 3}) || full.Length() != 11*time.Second ||
		*full.Faults[0].Lag != 0 {
		t.Errorf("misread: %+v", full)
	}
	closedLoop := Default()
	closedLoop.Name, closedLoop.Load[0].QPS = "007", MaxRate
	all := []Scenario{full, closedLoop}
	for _, name := range Names() {
		scenario, _, err := Load(name)
		if err != nil || scenario.About == "" || scenario.Name != name {
			t.Errorf("%s: %v, %+v", name, err, scenario)
		}
		all = append(all, scenario)
	}
	for _, scenario := range all {
		text, err := scenario.YAML()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := loadText(t, string(text)); err != nil || !reflect.DeepEqual(again, scenario) {
			t.Errorf("%v\n%s\nreads back as %+v", err, text, again)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, _ := loadText(t, everyKey)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + everyKey, "CRLF": strings.ReplaceAll(everyKey, "\n", "\r\n"), "UTF-16": utf16,
		"markers": "# title\n---\n" + everyKey + "...\n",
		"units":   strings.NewReplacer("500ms,", "500 MS,", "60%", "60 %").Replace(everyKey),
		"anchor": strings.NewReplacer("quiet: 5s", "quiet: &five 5s", "order_lag: 5s",
			"order_lag: *five").Replace(everyKey),
	} {
		if got, err := loadText(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v\n%+v", name, err, got)
		}
	}
	empty, err := loadText(t, "# nothing\n")
	if empty.Name = ""; err != nil || !reflect.DeepEqual(empty, Default()) {
		t.Errorf("an empty file: %v, %+v", err, empty)
	}
}

func TestMistakesNameTheirLineAndFix(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x]\n"
	for _, name := range "bcdefgh" {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 8) + "]\n"
	}
	for text, want := range map[string]string{
		"name: x\nsale: {stok: 5}":                     `sale.yaml:2: sale: unknown key "stok"; the nearest is "stock"`,
		"Crowd: {users: 5}":                            `sale.yaml:1: unknown key "Crowd"; the nearest is "crowd"`,
		"load:\n  - {qps: 5, for: 10}":                 `sale.yaml:2: load[0].for: "10" is not a time`,
		"load:\n  - {qps: 5, for: 10sec}":              "one of the units ms, s, m or h",
		"\n\nsale:\n  stock: -5":                       "sale.yaml:4: sale.stock: -5 is negative",
		"settle: {quiet: -1s}":                         "-1s is negative",
		"sale: {stock: 1.5}":                           "not a whole number",
		"sale: {stock: 99999999999999999999}":          "too large",
		"sale: {stock: 0}":                             "sale.stock: 0 is out of range",
		"sale:\n  stock:":                              "sale.yaml:2: sale.stock: has no value",
		"sale: 100":                                    "expected keys with values",
		"crowd: {users: 100,000}":                      "a comma inside a number",
		"thresholds: {error_rate: 0.1}":                "not a percentage",
		"thresholds: {min_rate: 120%}":                 "not between 0% and 100%",
		"crowd: {quantity: 5-1}":                       "not a quantity",
		"crowd: {quantity: 500}":                       "nobody can win",
		"crowd: {clicks: 300}":                         "raise --connections",
		"crowd: {pays: 70%, cancels: 40%}":             "more than 100%",
		"load: [{burst: 5, qps: 5}]":                   "takes no qps",
		"load: [{qps: 5}]":                             "has no length",
		"load: [{qps: 0, for: 1s}]":                    "no stage sends a request",
		"load: [{qps: 5, for: 1s, until_left: 1}]":     "replaces for",
		"load: [{qps: max, until_left: 1}]":            "goes with a constant rate",
		"load: [&a {qps: 5, until_left: 1}, *a]":       "load[1].until_left: only one stage",
		"load: []":                                     "no stage sends a request",
		"load: [{qps: max, for: 1s}, {burst: 5}]":      "max must be the only stage",
		"sale: {opens: 5s, closes: 2s}":                "not after it opens",
		"sale: {opens: 1m}":                            "the load ends at 10s",
		"name: a\nname: b":                             "sale.yaml:2: not valid YAML",
		"sale: {stock: 5":                              "not valid YAML",
		"name: a\n---\nname: b":                        "sale.yaml:3: a second YAML document",
		"name: a\nabout: caf\xe9":                      "sale.yaml:2: this is not UTF-8",
		"name: " + strings.Repeat("[", 5000):           "nested deeper than the limit",
		"about: " + strings.Repeat("x", 300<<10):       "larger than the limit",
		"sale: {stok: 1}\ncrowd: {user: 1}\nseed: two": `sale.yaml:3: seed: "two"`,
		bomb: "passes the limit",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q\n got: %.300v\nwant: %s", text, err, want)
		}
	}
}
