package e2e

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
)

func TestOwnJourneysWithBotsAndMetrics(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{Stock: 50}).target(yamlKeys{
		"view": `{page: {request: {path: /api/sales/7}}, ` +
			`item: {request: {path: "/api/items/{{item}}"}, outcomes: {is: ok, status: [200, 404]}}}`,
		"metrics": `{http: /admin/metrics, ` + shopAdmin + `, show: {reads of items: shop_item_reads_total}}`,
	})
	k.scenario(yamlKeys{"crowd": "{users: 50, views: [page, itme]}"})
	k.rehearse(exitBadInput).complains("sale.yaml:2", "crowd.views[1]", `"item"`)
	k.wantNoLoad()

	k.scenario(yamlKeys{
		"crowd": "{users: 50, views: [page, item, item], items: {count: 10, missing: 50%}, " +
			"bots: {clients: 2, accounts: 5, qps: 50}}",
		"thresholds": "{min_rate: 0%, people_refused: 0%, bot_wins: 100%}",
	})
	r := k.rehearse(exitPass).result().wantOrders(50, 50, 0).wantRoutes("page", "item", "buy")
	r.want(r.Load.Sent == 40 && r.Load.Buyers == 40, "40 requests from 40 buyers", r.Load)
	told := []int64{r.told("page", "ok"), r.told("item", "ok"), r.told("buy", "won")}
	r.want(slices.Equal(told, []int64{40, 80, 40}), "40 pages, 80 items and 40 wins", r.Routes)
	people, bots := r.Crowds.People, r.Crowds.Bots
	r.want(people.Accounts == 40 && people.Requests == 40 && people.Wins == 40, "40 people who win at once", people)
	r.want(bots.Accounts == 10 && bots.Requests == 20 && bots.Wins == 10, "10 bots that ask twice and win", bots)
	reads := r.metric("shop_item_reads_total", "store=sqlite")
	r.want(reads == 80 && r.Diagnosis[0].Name == "reads of items", "80 reads of items", r.Diagnosis)
	r.want(r.wantThreshold("bot_wins", "met") == "100%", "bots to win as often as people", r.Thresholds)

	buyer := k.buyer(exitPass, "runs/latest", "1")
	const journey = "page ok, item ok, item ok, buy won"
	var steps []string
	for _, request := range buyer.Requests {
		steps = append(steps, cmp.Or(request.View, request.Action)+" "+request.Outcome)
	}
	if strings.Join(steps, ", ") != journey || !buyer.wonOne() {
		t.Errorf("want the journey %s, got %+v", journey, buyer)
	}
	k.run(exitPass, "report", "--user", "1").prints("page", "ok", "item", "buy", "won")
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
		"pay": `{prepare: {request: {path: "/api/orders/{{order}}/ticket", ` + shopBearer + `}, ` +
			`capture: {ticket: {json: data}}}, ` +
			`request: {method: POST, path: "/api/orders/{{order}}/pay?ticket={{ticket}}", ` + shopBearer + `}, ` +
			`outcomes: [{is: paid, status: 200}, {is: rejected, status: 409}]}`,
	}).scenario(yamlKeys{"crowd": "{users: 20, pays_late: 50%}", "load": "[{burst: 20}]"})
	report := k.rehearse(exitPass).result().wantRoutes("pay link")
	expired := report.Orders.Stored - report.Orders.Live
	if report.LateBuyers.Won == 0 || expired < report.LateBuyers.Won {
		t.Errorf("%d orders expired, and late buyers won %d", expired, report.LateBuyers.Won)
	}
	k.wantInvariant("no-undersell", "held")
}
