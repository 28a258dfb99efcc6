package e2e

import (
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
)

func TestOwnJourneysWithBotsAndMetrics(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 50}).target(yamlKeys{
		"view":    `{page: {request: {path: /api/sales/7}}, item: {request: {path: "/api/items/{{item}}"}, outcomes: {is: ok, status: [200, 404]}}}`,
		"metrics": `{http: /admin/metrics, ` + shopAdmin + `, show: {reads of items: shop_item_reads_total}}`,
	})
	k.scenario(yamlKeys{"crowd": "{users: 50, views: [page, itme]}"}).rehearse(exitBadInput).complains("sale.yaml:2: crowd.views[1]", `the nearest is "item"`)
	k.wantNoLoad()

	k.scenario(yamlKeys{
		"crowd":      "{users: 50, views: [page, item, item], items: {count: 10, missing: 50%}, bots: {clients: 2, accounts: 5, qps: 50}}",
		"thresholds": "{min_rate: 0%, people_refused: 0%, bot_wins: 100%}",
	})
	k.rehearse(exitPass).prints("50 won, 50 stored", "40 requests from 40 buyers", "Routes", "page", "40 ok", "item", "80 ok", "buy", "40 won",
		"people: 40 accounts, 40 requests, 40 wins", "bots: 10 accounts, 20 requests, 10 wins", "Server", "reads of items (sqlite): 80,", "bot_wins met: 100%")
	k.run(exitPass, "report", "--user", "1").prints("view page", "ok", "view item", "buy 1", "won")
	for path, content := range k.runFiles() {
		if strings.Contains(content, shop.AdminToken) {
			t.Errorf("%s holds the token of the metrics", path)
		}
	}
}

func TestOwnOrdersExpireAndSellAgain(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{PayWithin: time.Second}).target(yamlKeys{
		"sale": "{stock: 20, pay_within: 1s}",
		"pay": `{prepare: {request: {path: "/api/orders/{{order}}/ticket", ` + shopBearer + `}, capture: {ticket: {json: data}}}, ` +
			`request: {method: POST, path: "/api/orders/{{order}}/pay?ticket={{ticket}}", ` + shopBearer + `}, outcomes: [{is: paid, status: 200}, {is: rejected, status: 409}]}`,
	}).scenario(yamlKeys{"crowd": "{users: 20, pays_late: 50%}", "load": "[{burst: 20}]"})
	k.rehearse(exitPass).prints("late buyers", "pay link")
	report := k.report()
	if expired := report.Orders.Stored - report.Orders.Live; report.LateBuyers.Won == 0 || expired < report.LateBuyers.Won {
		t.Errorf("%d orders expired, and late buyers won %d", expired, report.LateBuyers.Won)
	}
	k.wantInvariant("no-undersell", "held")
}
