//go:build soak

package e2e

import (
	"database/sql"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/saleshop"
	"seckillctl/internal/platform/testenv"
	"seckillctl/reports"
)

var sales = flag.Int("sales", 10, "how many rehearsals of each flawed sale and each sound one")

func TestSoakSaleTwins(t *testing.T) {
	for round := range *sales {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			for _, kind := range saleKinds {
				kind.runTwins(t)
			}
		})
	}
}

func TestSoakSaleHunts(t *testing.T) {
	fullHouse.wantHunted(t, "", saleshop.RacyBuy, "one-order-per-seat")
	hotItem.wantHunted(t, "", saleshop.RacyBuy, "no-oversell")
	payments := stockAtPayment
	payments.rules.PaysAfter = 0
	payments.wantHunted(t, "", saleshop.RacyPayment, "no-oversell")
}

func TestSoakSaleHuntsWithResends(t *testing.T) {
	queued := resentKeys
	queued.name, queued.rules.Queues = "a queued key twice", true
	resentKeys.withOnlyPurchases().wantHunted(t, "--resends", saleshop.StoresKeyLater, "one-order-per-request")
	resentLinks.withOnlyPurchases().wantHunted(t, "--resends", saleshop.ForgetsKeys, "one-order-per-request")
	queued.withOnlyPurchases().wantHunted(t, "--resends --only race", saleshop.RacyBuy, "one-order-per-request")
	t.Run("without the flag", func(t *testing.T) {
		t.Parallel()
		h := resentKeys.withOnlyPurchases().install(t, saleshop.StoresKeyLater).hunt(exitPass, "")
		wantInOrder(t, strings.Join(h.NotCovered, "\n"), []string{"--resends"})
	})
}

func TestSoakSaleStockInSQL(t *testing.T) {
	for name, start := range map[string]func(testing.TB) (string, *sql.DB){
		"mysql": testenv.MariaDB, "postgres": testenv.PostgreSQL,
	} {
		t.Run(name, func(t *testing.T) {
			url, db := start(t)
			wantStockOfEachItem(t, url, db)
		})
	}
}

// hardships take evidence away, or add a way for an order to end.
var hardships = map[string]func(*saleKind){
	"lost-replies": func(k *saleKind) { k.rules.HangsUpEvery = 3 },
	"queued":       func(k *saleKind) { k.rules.Queues = true },
	"no-order-ids": func(k *saleKind) {
		file := k.targetFile()
		k.target = yamlKeys{"buy": strings.Replace(file["buy"], "capture: {order: {json: order}}, ", "", 1)}
		for _, step := range []string{"pay", "cancel"} {
			k.target[step] = strings.Replace(file[step], "{{order}}", "{{request_id}}", 1)
		}
	},
	"anonymous": func(k *saleKind) {
		file := k.targetFile()
		k.target = yamlKeys{
			"users": "{file: tokens.csv}", "buy": strings.Replace(file["buy"], "{{user}}", "{{token}}", 1),
			"setup": "(echo token; seq -f 'token-%g' 1000) >tokens.csv; " + saleSetup,
		}
	},
	"expiry": func(k *saleKind) { k.rules.PayWithin, k.sale = time.Second, k.sale+", pay_within: 1s" },
	"cancellations": func(k *saleKind) {
		if !strings.Contains(k.crowd, "cancels") {
			k.crowd += ", pays: 50%, cancels: 30%"
		}
	},
	"none": func(*saleKind) {},
	"bots": func(k *saleKind) {
		k.crowd = strings.Replace(k.crowd, "users: ", "bots: {clients: 1, accounts: 1, qps: 50}, users: 1", 1)
	},
	"no-state-column": func(k *saleKind) {
		if !k.rules.AtPayment {
			k.target = yamlKeys{"audit": `{orders: {run: "curl -fsS --noproxy '*' $SHOP_URL/orders | sed s/state/x/g", json: $}}`}
		}
	},
	"no-orders-probe": func(k *saleKind) {
		k.target = yamlKeys{"audit": `{stock: {shop: {http: "/stock?item=` + k.item() + `"}}}`}
	},
}

const everyRepeat = "resends: 50%, pays: 50%, cancels: 10%, pays_twice: 50%, pays_and_cancels: 20%"

var mixedSales = []saleKind{
	everything,
	{
		name: "items at payment", rules: saleshop.Options{UnitsPerUser: 4, AtPayment: true}, asks: "&item={{item}}", buys: 180,
		sale:  "items: {a: 9, b: 30, c: 300}, units_per_user: 4, takes_stock: payment",
		crowd: "users: 60, clicks: 3, quantity: 1-5, " + everyRepeat,
	},
	{
		name: "two seats each", rules: saleshop.Options{PerUser: 2}, asks: "&seat={{seat}}", buys: 90,
		sale: seatsUpTo(60) + ", per_user: 2", crowd: "users: 30, clicks: 3, " + everyRepeat,
	},
	{
		name: "seats at payment", rules: saleshop.Options{PerUser: 2, AtPayment: true}, asks: "&seat={{seat}}", buys: 90,
		sale: seatsUpTo(60) + ", per_user: 2, takes_stock: payment", crowd: "users: 30, clicks: 3, " + everyRepeat,
	},
}

// A hardship may hide a flaw, which the test only logs. It must never get a sound shop accused.
func TestSoakSaleWithLessEvidence(t *testing.T) {
	for name, apply := range hardships {
		for _, kind := range slices.Concat(saleKinds, mixedSales) {
			apply(&kind)
			twins := []saleshop.Flaw{""}
			for flaw := range kind.flaws {
				twins = append(twins, flaw)
			}
			for _, flaw := range twins {
				t.Run(name+"/"+kind.name+"/"+twinName(flaw), func(t *testing.T) {
					t.Parallel()
					u := kind.open(t, flaw)
					u.write("sale.yaml", kind.scenarioFile().with(yamlKeys{
						"load":       fmt.Sprintf("[{burst: %d}, {qps: 0, for: 200ms}]", kind.buys), // bots need some time
						"thresholds": "{min_rate: 0%, error_rate: 100%, p99: 1m}",
					}).String())
					run := u.start(onSale("run")...)
					_ = run.command.Wait()
					if code := run.command.ProcessState.ExitCode(); code == exitBadInput || code == exitCannotRun {
						t.Fatalf("exit %d: %s", code, &run.stderr)
					}
					r := run.result()
					r.want(flaw != "" || r.Verdict != reports.Fail, "no accusation", r.Invariants)
					t.Logf("RESULT %s %s %q", t.Name(), r.Verdict, r.Reasons)
				})
			}
		}
	}
}
