package probe_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/target"
)

func TestProbeOrdersFromACommand(t *testing.T) {
	for output, want := range map[string]string{
		"":                   "[]",
		"order_id,user_id\n": "[]",
		"ORDER_ID\tuser_id\n9007199254740993\ta,b\n0\t007\n":             "[{ 007 1 } {9007199254740993 a,b 1 }]",
		"state,quantity,user_id,order_id\r\nPAID,2,u,1\r\nunpaid,1,v,\n": "[{ v 1 unpaid} {1 u 2 paid}]",
		"order_id,user_id\n1,u\n1,u\n":                                   "[{1 u 1 } {1 u 1 }]",
		"id,user_id\n1,u\n":                                              "fails: ... name them with AS",
		"access denied\n":                                                "fails: ... needs the columns",
		"order_id,user_id\n1,u\n(1 row)\n":                               "fails: ... has no user_id",
		"order_id,user_id\n1,u,2,v\n":                                    "fails: ... line 2 of the output has 4 values",
		"order_id,user_id\n1,u\n2,\"v\n":                                 "fails: ... the output:3",
		"order_id,user_id,quantity\n1,u,0\n":                             "fails: ... from 1 up",
		"order_id,user_id,state\n1,u,2\n":                                "fails: ... map yours with CASE",
	} {
		t.Setenv("PRINTED", output)
		probes := open(t, `{orders: {run: 'printf %s "$PRINTED"'}}`)
		expect(t, output, showOrders(probes.ListOrders(t.Context())), want)
	}
}

func TestProbeOrdersFromJSON(t *testing.T) {
	for list, want := range map[string]string{
		`[]`: "[]",
		`[{"order_id": 9007199254740993, "user_id": 18446744073709551615}, {"user_id": "u", "order_id": "a-1", "items": [1]}]`: "[{9007199254740993 18446744073709551615 1 } {a-1 u 1 }]",
		`[{"order_id": null, "user_id": 1, "quantity": "2", "state": "cancelled"}]`:                                            "[{ 1 2 cancelled}]",

		// Reading the second order as one unit would hide an oversell.
		`[{"order_id": 1, "user_id": 1}, {"order_id": 2, "user_id": 2, "quantity": 5}]`: `fails: ... order 1 has the quantity ""`,

		`[{"order_id": 1, "user_id": 1}, 2]`: "fails: ... has no user_id",
		`[{}]`:                               "fails: ... needs the columns",
		`[1, 2]`:                             "fails: ... needs the columns",
		`null`:                               "fails: ... not a JSON list",
		`[{"order_id": 1, "user_id": 1}`:     "fails: ... not JSON",
	} {
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"data": %s}`, list)
		}))
		probes := open(t, fmt.Sprintf("{orders: {http: %q, json: data}}", service.URL))
		expect(t, list, showOrders(probes.ListOrders(t.Context())), want)
		service.Close()
	}
}

func TestProbeOrdersNeedAQuantityWhenBuyersAskForSeveral(t *testing.T) {
	loaded, err := load(t, noService, `{orders: {run: "echo order_id,user_id"}}`)
	must(t, err)
	var run target.Run
	run.Scenario.Crowd.Quantity.Max = 2
	several := target.Open(loaded.File, run)
	defer several.Close()
	expect(t, "one unit each", showOrders(loaded.Probes.ListOrders(t.Context())), "[]")
	expect(t, "several units", showOrders(several.Probes.ListOrders(t.Context())), "fails: ... needs a quantity column")
}

func TestAnOrdersQueryThatCanHideRowsGetsAWarning(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT DISTINCT order_id, user_id FROM o":                           "DISTINCT",
		"select min(id) order_id, user_id from o group by user_id":           "GROUP BY",
		"SELECT * FROM o LIMIT 100":                                          "a limit",
		"SELECT * FROM o FETCH FIRST 100 ROWS ONLY":                          "a limit",
		"SELECT * FROM o UNION SELECT * FROM p":                              "UNION without ALL",
		"SELECT * FROM (SELECT DISTINCT * FROM o) AS once":                   "DISTINCT",
		"WITH few AS (SELECT * FROM o LIMIT 100) SELECT * FROM few":          "a limit",
		"SELECT * FROM o WHERE id IN (SELECT MIN(id) FROM o GROUP BY buyer)": "GROUP BY",
		"SELECT * FROM o WHERE sale = (SELECT MAX(id) FROM s) LIMIT 100":     "a limit",

		"SELECT * FROM o UNION ALL SELECT * FROM p":                                         "",
		"SELECT * FROM o WHERE sale = (SELECT id FROM s ORDER BY id DESC LIMIT 1)":          "",
		"SELECT *, (SELECT COUNT(DISTINCT unit) FROM u WHERE u.id = o.id) quantity FROM o":  "",
		"SELECT * FROM o WHERE note IS DISTINCT FROM 'group by' AND o.limit > 0 -- LIMIT 1": "",
		"SELECT * FROM o))": "",
	} {
		got := ""
		loaded, err := load(t, noService, fmt.Sprintf("{orders: {db: 'sqlite:shop.db', sql: %q}}", query))
		must(t, err)
		if warning := loaded.File.OrdersWarning(); warning != nil {
			got, _, _ = strings.Cut(warning.Found, " can hide")
		}
		expect(t, query, got, want)
	}
}

func TestTheKindsAreOfferedWhereAProbeHasNoneOrSeveral(t *testing.T) {
	const (
		anyKind = "a probe is exactly one of {db, sql}, {redis, command}, {redis, sum}, {redis, stream, group}, " +
			"{rabbitmq, queue}, {http, json}"
		forOrders = "orders are read with {db, sql}, {http, json}"
	)
	for audit, want := range map[string]string{
		"{backlog: {every: 1s}}":          anyKind,
		"{backlog: {sql: a, queue: b}}":   anyKind,
		"{orders: {http: /, run: a}}":     anyKind,
		"{orders: {every: 1s}}":           forOrders,
		"{orders: {redis: a}}":            forOrders,
		"{orders: {run: a, rabbitmq: b}}": forOrders,
		"{backlog: {rabitmq: a}}":         `the nearest is "rabbitmq"`,
	} {
		_, err := load(t, noService, audit)
		sample.WantRefusal(t, err, want)
	}
}
