package target

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"seckillctl/internal/evidence/history"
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
		target, vars := firstPurchase(t, fmt.Sprintf(`url: %s
sale: {stock: 5}
buy: {request: {path: /}, capture: {order: {json: %[2]q}}, outcomes: {is: won, json: {%[2]q: %[3]d}}}
audit: {backlog: {http: /, json: %[2]q}}`, server.URL, path, want), "")
		outcome := target.Buy.Read(sampleReply(t, "200", pathSample), vars).Outcome
		probed, err := target.Probes.Backlog.Read(t.Context())
		if outcome != history.Won || vars.Order() != fmt.Sprint(want) || probed != want {
			t.Errorf("%s: %s, captured %q, probed %d (%v); want %d", path, outcome, vars.Order(), probed, err, want)
		}
	}
}

func TestAPathMayStartAtAListOrGoOnInAMapping(t *testing.T) {
	target, vars := firstPurchase(t, sampleHead+`buy:
  request: {path: /}
  capture: {order: {json: "[0].data.id"}}
  outcomes: {is: won, json: {"$[0]": {data: {id: 7}}}}
audit: {orders: {run: "echo '[{\"order_id\":7,\"user_id\":1}]'", json: $}}`, "")
	reading := target.Buy.Read(sampleReply(t, "200", `[{"data":{"id":7}}]`), vars)
	orders := target.Probes.ListOrders(t.Context())
	if reading.Outcome != history.Won || vars.Order() != "7" || len(orders.Rows) != 1 {
		t.Errorf("got %+v, order %q and %+v", reading, vars.Order(), orders)
	}
}

func TestAPathThatCannotBeFollowedIsRefusedWithItsFix(t *testing.T) {
	for path, fix := range map[string]error{
		`$..id`: errPathSearch, `$.data..id`: errPathSearch, `data..id`: errPathSearch,
		`$.list[?(@.sku=='a')].id`: errPathFilter, `list[?(@.ok)]`: errPathFilter, `$[(@.length-1)]`: errPathFilter,
		`$.list[*].id`: errPathSeveral, `$.*`: errPathSeveral, `list[-1]`: errPathSeveral,
		`$.list[0:2]`: errPathSeveral, `$.list[0,1]`: errPathSeveral, `$.list.sum()`: errPathFunction,
		`$.`: errPathStep, `$.list[0`: errPathStep, `list[id]`: errPathStep, `$['a','b']`: errPathStep,
		`$.list[0]id`: errPathStep,
	} {
		for key, text := range map[string]string{
			"buy.capture.order.json":   "  capture: {order: {json: %q}}",
			"prepare.outcomes[0].json": "prepare: {request: {path: /}, outcomes: [{is: won, json: {%q: 1}}]}",
			"audit.stock.api.json":     "audit: {stock: {api: {http: /, json: %q}}}",
			"audit.orders.json":        "audit: {orders: {run: cat, json: %q}}",
		} {
			_, err := loadSample(t, sampleHead+sampleBuy("{path: /}")+fmt.Sprintf(text, path), "")
			wantRefusal(t, err, fmt.Sprintf("shop.yaml:6: %s: %s: %v", key, path, fix))
		}
	}
	_, err := loadSample(t, sampleHead+sampleBuy("{path: /}")+"  capture: {order: {json: $.list[0].id}}", "")
	wantRefusal(t, err, "shop.yaml:6: ", "quote values that hold")
}
