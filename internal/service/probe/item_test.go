package probe_test

import (
	"fmt"
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

// auditSale is what the probes on line 6 make of a sale, or why the file is refused.
func auditSale(t *testing.T, sale, audit string) string {
	t.Helper()
	variable := map[string]string{"{items": "{{item}}", "{seats": "{{seat}}"}[sale[:len("{items")]]
	loaded, err := sample.Load(t,
		"url: http://127.0.0.1:1\nsale: "+sale+"\n"+sample.Buy(`{path: "/`+variable+`"}`)+"audit: "+audit, "")
	if err != nil {
		return "refused: " + err.Error()
	}
	run := target.Open(loaded.File, target.Run{Scenario: scenarios.Scenario{Sale: loaded.File.Sale}})
	defer run.Close()
	found := run.Probes.Audit(t.Context())
	if found.Orders != nil {
		return showOrders(found.Orders)
	}
	var readings []string
	for _, reading := range found.Stock {
		readings = append(readings, fmt.Sprint(reading.Name(), "=", reading.Value, reading.Error))
	}
	return strings.Join(readings, " ")
}

func TestAStockProbeReadsEachItem(t *testing.T) {
	d := probeDatabase{T: t}
	d.address, d.db = probeSQLite(t)
	d.exec(`CREATE TABLE stock (id INTEGER, sku TEXT, units INTEGER);
		INSERT INTO stock VALUES (7, 'sku:7', 70), (8, 'sku:8', 80)`)
	query := func(where string) string {
		return `{stock: {s: {db: "` + d.address + `", sql: "SELECT units FROM stock WHERE ` + where + `"}}}`
	}
	const items, want = "{items: {7: 1, 8: 1}}", "s[7]=70 s[8]=80"
	t.Setenv("PRINTED", `{"sku7": 70, "sku8": 80}`)
	for _, audit := range []string{
		query("id = {{item}}"), query("id = '{{ item }}'"), query("sku = 'sku:{{item}}' AND id = {{item}}"),
		`{stock: {s: {run: "echo {{item}}0"}}}`, `{stock: {s: {run: 'echo "$PRINTED"', json: "sku{{item}}"}}}`,
	} {
		expect(t, audit, auditSale(t, items, audit), want)
	}
	expect(t, "no item", auditSale(t, items, query("id = 7")), "refused: ... :6: audit.stock.s: each item has its own")
	expect(t, "no items", auditSale(t, "{stock: 1}", query("id = {{item}}")), "refused: ... {{item}} has no value")
}

func TestTheColumnsOfACheckout(t *testing.T) {
	const items, seats = "{items: {a: 1}}", "{seats: [A1]}"
	for _, c := range []struct{ sale, output, want string }{
		{items, "order_id,user_id,ITEM,charges\n1,u,a,2\n", "[{1 u 1  item=a seat= charges=2}]"},
		{items, "order_id,user_id\n1,u\n", "fails: ... shop.yaml:6: the sale has items, so it needs an item column"},
		{items, "order_id,user_id,item\n1,u,b\n", `fails: ... shop.yaml:6: order 1 is for the item "b", which is not`},
		{seats, "order_id,user_id,seat,charges\n1,u,A1,\n", "[{1 u 1  item= seat=A1 charges=0}]"},
		{seats, "order_id,user_id\n1,u\n", "fails: ... needs a seat column"},
		{seats, "order_id,user_id,seat\n1,u,12\n", `fails: ... shop.yaml:6: order 1 is for the seat "12", which is not`},
		{"{stock: 1}", "order_id,user_id,item\n1,u,any\n", "[{1 u 1 }]"},
		{"{stock: 1}", "order_id,user_id,charges\n1,u,9.90\n", "fails: ... it must be a count"},
	} {
		t.Setenv("PRINTED", c.output)
		expect(t, c.output, auditSale(t, c.sale, `{orders: {run: 'printf %s "$PRINTED"'}}`), c.want)
	}
}
