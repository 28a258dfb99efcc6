package e2e

import (
	"testing"
	"time"

	"seckillctl/e2e/internal/webshop"
	"seckillctl/reports"
)

func TestCheckoutStepsUnderShardsAndAFault(t *testing.T) {
	t.Parallel()
	k := newWebKeeper(t, webshop.Options{},
		"cookies: true", "cookies: true\nready: {path: /login}\n"+
			"faults: {hiccup: {inject: 'true', confirm: 'true', heal: 'true'}}")
	k.scenario(yamlKeys{"crowd": "{users: 12}", "load": "[{qps: 12, for: 1s}]", "settle": "{quiet: 500ms}"})
	const lead = 4 * time.Second
	awaitShards(k.startShards(startIn(lead+4*time.Second),
		"chaos", "sale.yaml", "--target", k.file, "--fault", "hiccup@200ms+100ms", "--lead", lead.String()))
	r := k.mergeAll(exitPass).result().wantOrders(5, 5, 0).wantLanded("hiccup").
		wantRoutes("cart", "link 2", "confirm", "buy")
	r.want(r.told("confirm", "ok") == 12, "the steps of all shards", r.Routes)
}

func TestCheckoutStepsUnderAHunt(t *testing.T) {
	t.Parallel()
	u := huntShop{db: "postgres", flaw: "check-then-update", target: yamlKeys{
		"cookies": "true",
		"prepare": `[{request: {path: /page}}, {compute: {who: 'unbase64(base64(user))'}, request: {path: /page, follow: true}}]`,
		"buy": `{request: {path: "/buy?v={{who}}"}, capture: {order: {json: order}}, ` +
			`outcomes: [{is: won, status: 201}, {is: duplicate, status: 409}, {is: sold_out, status: 410}]}`,
	}}.install(t)
	if h := u.hunt(exitFail, shortWait+" --only race"); len(h.Findings) != 1 || h.Findings[0].Flaw != "check-then-update" {
		t.Errorf("%v: %+v", h.Reasons, h.Findings)
	}
}

func TestCheckoutStepsUnderACapacitySearchLogInOnce(t *testing.T) {
	t.Parallel()
	k := newWebKeeper(t, webshop.Options{}, keepingLogins...)
	k.write("no-speed-limits.yaml", "crowd: {users: 12}\nsettle: {quiet: 500ms}\n"+
		"thresholds: {min_rate: 0%, p99: 1m}\nclient: {timeout: 1m}\n")
	found := k.run(exitPass, searchWith("--qps 10 --max-qps 11")...).capacity(reports.Pass)
	if len(found.Steps) < 2 || k.web.Logins() != 14 {
		t.Errorf("%d logins in %+v", k.web.Logins(), found.Steps)
	}
}
