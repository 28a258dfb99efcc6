package jsonpath_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/internal/jsonpath"
	"seckillctl/internal/service/internal/sample"
)

const pathSample = `{"id":1,"data":{"list":[{"id":2,"sku":"[a]"},{"id":3,"sku":"b..c"}],"grid":[[4,5]]},"order-id":6,` +
	`"a.b":7,"it's":8,"订单":9,"$oid":10,"$":{"id":11},"@type":12,"x[0]":13,"a b":14}`

func TestAPathMeansTheSameInCapturesRulesAndProbes(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, pathSample)
	}))
	defer server.Close()
	for path, want := range map[string]int64{
		`$.id`: 1, `$['id']`: 1, `$["id"]`: 1, `$[ 'id' ]`: 1, `['id']`: 1,
		`$.data.list[0].id`: 2, `data.list[1].id`: 3, `$['data']['list'][1]['id']`: 3, `$.data.list.[1].id`: 3,
		`data["list"][0].id`: 2, `$.data.list.1.id`: 3, `data.grid[0][1]`: 5, `$.data.list.length()`: 2,
		`$.order-id`: 6, `$['a.b']`: 7, `$['it\'s']`: 8, `$.订单`: 9, `$.$oid`: 10, `$['$'].id`: 11, `$.@type`: 12,
		`$['x[0]']`: 13, `$['a b']`: 14, `$.data.list.#(id>2).id`: 3,
		// gjson's own
		`id`: 1, `data.list.1.id`: 3, `data.list.#`: 2, `a\.b`: 7, `$oid`: 10, `\$.id`: 11, `x\[0\]`: 13, `order*`: 6,
		`data.list.#(sku=="[a]").id`: 2, `data.list.#(sku=="b..c").id`: 3, `data.list.@reverse.0.id`: 3,
		`@this.id`: 1, `[id,order-id].1`: 6, `{"n":id}.n`: 1, `data.list|[0.id,1.id]|1`: 3,
	} {
		shop, vars := sample.FirstPurchase(t, fmt.Sprintf(`url: %s
sale: {stock: 5}
buy: {request: {path: /}, capture: {order: {json: %[2]q}}, outcomes: {is: won, json: {%[2]q: %[3]d}}}
audit: {backlog: {http: /, json: %[2]q}}`, server.URL, path, want), "")
		outcome := shop.Buy.Read(sample.Reply(t, "200", pathSample), vars).Outcome
		probed, err := shop.Probes.Backlog.Read(t.Context())
		if outcome != history.Won || vars.Order() != fmt.Sprint(want) || probed != want {
			t.Errorf("%s: %s, captured %q, probed %d (%v); want %d", path, outcome, vars.Order(), probed, err, want)
		}
	}
}

func TestAPathMayStartAtAListOrGoOnInAMapping(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, sample.Head+`buy:
  request: {path: /}
  capture: {order: {json: "[0].data.id"}}
  outcomes: {is: won, json: {"$[0]": {data: {id: 7}}}}
audit: {orders: {run: "echo '[{\"order_id\":7,\"user_id\":1}]'", json: $}}`, "")
	reading := shop.Buy.Read(sample.Reply(t, "200", `[{"data":{"id":7}}]`), vars)
	orders := shop.Probes.ListOrders(t.Context())
	if reading.Outcome != history.Won || vars.Order() != "7" || len(orders.Rows) != 1 {
		t.Errorf("got %+v, order %q and %+v", reading, vars.Order(), orders)
	}
}

func TestAPathThatCannotBeFollowedIsRefusedWithItsFix(t *testing.T) {
	for path, fix := range map[string]error{
		`$..id`: jsonpath.ErrPathSearch, `$.data..id`: jsonpath.ErrPathSearch, `data..id`: jsonpath.ErrPathSearch,
		`$.list[?(@.sku=='a')].id`: jsonpath.ErrPathFilter, `list[?(@.ok)]`: jsonpath.ErrPathFilter,
		`$[(@.length-1)]`: jsonpath.ErrPathFilter,
		`$.list[*].id`:    jsonpath.ErrPathSeveral, `$.*`: jsonpath.ErrPathSeveral, `list[-1]`: jsonpath.ErrPathSeveral,
		`$.list[0:2]`: jsonpath.ErrPathSeveral, `$.list[0,1]`: jsonpath.ErrPathSeveral,
		`$.list.sum()`: jsonpath.ErrPathFunction,
		`$.`:           jsonpath.ErrPathStep, `$.list[0`: jsonpath.ErrPathStep, `list[id]`: jsonpath.ErrPathStep,
		`$['a','b']`:  jsonpath.ErrPathStep,
		`$.list[0]id`: jsonpath.ErrPathStep,
	} {
		for key, text := range map[string]string{
			"buy.capture.order.json":   "  capture: {order: {json: %q}}",
			"prepare.outcomes[0].json": "prepare: {request: {path: /}, outcomes: [{is: won, json: {%q: 1}}]}",
			"audit.stock.api.json":     "audit: {stock: {api: {http: /, json: %q}}}",
			"audit.orders.json":        "audit: {orders: {run: cat, json: %q}}",
		} {
			_, err := sample.Load(t, sample.Head+sample.Buy("{path: /}")+fmt.Sprintf(text, path), "")
			sample.WantRefusal(t, err, fmt.Sprintf("shop.yaml:6: %s: %s: %v", key, path, fix))
		}
	}
	_, err := sample.Load(t, sample.Head+sample.Buy("{path: /}")+"  capture: {order: {json: $.list[0].id}}", "")
	sample.WantRefusal(t, err, "shop.yaml:6: ", "quote values that hold")
}
