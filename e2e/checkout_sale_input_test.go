package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// placeOf is the file and line of a top-level key, as messages give them.
func (u *user) placeOf(file, key string) string {
	lines := strings.Split(u.read(file), "\n")
	return fmt.Sprint(file, ":", 1+slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, key+":") }))
}

func TestSaleWithBadInputIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	const ordersAnd = "{orders: {http: /orders}, stock: {shop: {http: "
	for _, c := range []struct {
		kind          saleKind
		key, value    string // crowd is the scenario's, and any other the target file's
		blames, token string // the key whose line is named
	}{
		{hotItem, "crowd", "{wants: {hto: 80%}}", "crowd", `"hot"`},
		{hotItem, "crowd", "{wants: {hot: 80%, cold: 30%}}", "crowd", "crowd.wants"},
		{fiveUnits, "crowd", "{wants: {hot: 80%}}", "crowd", "sale.items"},
		{fiveUnits, "crowd", "{quantity: 6}", "crowd", "sale.units_per_user"},
		{fullHouse, "crowd", "{quantity: 2}", "crowd", "crowd.quantity"},
		{fiveUnits, "crowd", "{pays_twice: 50%}", "crowd", "crowd.pays"},
		{fiveUnits, "crowd", "{pays: 90%, pays_and_cancels: 20%}", "crowd", "crowd.pays_and_cancels"},
		{hotItem, "sale", "{stock: 5, items: {hot: 10}}", "sale", "sale.stock"},
		{hotItem, "sale", "{items: {hot: 0}}", "sale", "sale.items.hot"},
		{hotItem, "sale", `{items: {"a'; DROP": 1}}`, "sale", "sale.items"},
		{hotItem, "sale", "{items: {hot: 1}, seats: [1]}", "sale", "sale.seats"},
		{fullHouse, "sale", "{seats: [1, 2, 1]}", "sale", "sale.seats[2]"},
		{fiveUnits, "sale", "{stock: 5, takes_stock: paymnet}", "sale", `"payment"`},
		{fiveUnits, "sale", "{seats: [1, 2]}", "sale", "{{seat}}"},
		{hotItem, "audit", ordersAnd + "/stock}}}", "audit", "{{item}}"},
		{fiveUnits, "audit", ordersAnd + `"/stock?item={{item}}"}}}`, "audit", "sale.items"},
		{stockAtPayment, "pay", "", "sale", "sale.takes_stock"},
		{paidAndCancelled, "cancel", "", "crowd", "crowd.pays_and_cancels"},
		{resentKeys, "buy", `{request: {path: "/buy?user={{user}}"}, ` + saleResult + "}", "crowd", "{{request_id}}"},
	} {
		u, file := c.kind.open(t, ""), "target.yaml"
		if change := (yamlKeys{c.key: c.value}); c.key == "crowd" {
			u.write("sale.yaml", c.kind.scenarioFile().with(change).String())
		} else {
			u.write("target.yaml", c.kind.targetFile().with(change).String())
		}
		if c.blames == "crowd" {
			file = "sale.yaml"
		}
		u.run(exitBadInput, onSale("run")...).complains(u.placeOf(file, c.blames), c.token)
	}
	hotItem.open(t, "").run(exitBadInput, onSale("run", "--stock", "5")...).complains("--stock", "sale.items")
}

func TestSaleWithOrdersThatLackAColumnSendsNoLoad(t *testing.T) {
	t.Parallel()
	for column, kind := range map[string]saleKind{"item": hotItem, "seat": fullHouse, "state": stockAtPayment} {
		kind.target = yamlKeys{"audit": "{orders: {run: 'echo order_id,user_id'}}"}
		u := kind.open(t, "")
		u.run(exitCannotRun, onSale("run")...).complains(u.placeOf("target.yaml", "audit"), column)
	}
}

func TestSaleWithAnOrderForAnUnknownItemIsInconclusive(t *testing.T) {
	t.Parallel()
	kind := hotItem
	kind.target = yamlKeys{"audit": `{orders: {run: "curl -fsS --noproxy '*' $SHOP_URL/orders | sed s/cold/tepid/g", json: $}}`}
	u := kind.open(t, "")
	u.write("sale.yaml", kind.scenarioFile().with(yamlKeys{"settle": "{quiet: 500ms, timeout: 2s}"}).String())
	u.run(exitInconclusive, onSale("run")...).result().wantReason(u.placeOf("target.yaml", "audit"), `"tepid"`)
}
