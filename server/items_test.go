package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/strategy"
	"seckillctl/server/internal/testbed"
)

func TestParseItems(t *testing.T) {
	items := testbed.Got(ParseItems([]string{"10=1_000", " 9=2"}))(t)
	testbed.Equal(t, "items", fmt.Sprint(items.IDs(), items), "[9 10] map[9:2 10:1000]")

	var tooMany []string
	for id := range MaxItems + 1 {
		tooMany = append(tooMany, fmt.Sprint(id+1, "=1"))
	}
	for pairs, want := range map[string]string{
		"7": "ID=STOCK", "phone=1": `"phone"`, "07=1": "leading zeros", "+7=1": `"+7"`, "0=1": `"0"`, "-1=1": `"-1"`,
		"9007199254740992=1": "9007199254740991", "7=1,7=2": "twice", "7=many": "item 7", "7=0": "stock of 0",
		"7=1000000001": "1000000000", strings.Join(tooMany, ","): "limit of 256",
	} {
		if _, err := ParseItems(strings.Split(pairs, ",")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gave %v, want an error with %s", pairs, err, want)
		}
	}
}

// A probe that read another item's keys, or no key at all, would make the audit of that item worthless.
func TestTheStockProbesOfEveryStrategyNameTheItemsOwnKeys(t *testing.T) {
	for _, design := range strategy.All {
		dir := t.TempDir()
		config := Config{Strategy: design.Name, Items: Items{4: 5, 30: 6}, Settings: settings.Default()}
		testbed.Must(t, Describe(config, dir, Addresses{}, 1))
		var target struct {
			Sale  struct{ Items map[string]int64 }
			Audit struct {
				Orders struct{ SQL string }
				Stock  map[string]struct {
					Command []string
					Sum     [][]string
				}
			}
		}
		testbed.Must(t, yaml.Unmarshal(testbed.Got(os.ReadFile(filepath.Join(dir, "target.yaml")))(t), &target))
		testbed.Equal(t, "items", fmt.Sprint(target.Sale.Items), "map[30:6 4:5]")
		if sql := target.Audit.Orders.SQL; !strings.Contains(sql, "sale_id AS item") || !strings.HasSuffix(sql, "IN (4, 30)") {
			t.Errorf("%s lists its orders with %s", design.Name, sql)
		}

		var got, want [][]string
		probe := target.Audit.Stock["redis"]
		for _, command := range append(probe.Sum, probe.Command) {
			if command != nil {
				got = append(got, command[1:])
			}
		}
		if design.StockKeys != nil {
			want = design.StockKeys(sale.Sale{ID: 4}, config.Settings.Segments)
		}
		testbed.Equal(t, "keys of "+design.Name, strings.ReplaceAll(fmt.Sprint(got), "{{item}}", "4"), fmt.Sprint(want))
		testbed.Equal(t, "variables", strings.Count(fmt.Sprint(got), "{{item}}"), strings.Count(fmt.Sprint(want), "seckill:"))
	}
}

func TestATargetFileWithItemsHasEveryStepButRegistration(t *testing.T) {
	dir, nowhere := t.TempDir(), Addresses{APIs: []string{"http://127.0.0.1:1"}, Worker: "http://127.0.0.1:2"}
	config := Config{
		Strategy: "reference", Items: Items{4: 5, 30: 6}, Opens: time.Now(), Settings: settings.Default(),
		RedisURL: "redis://127.0.0.1:1", LedgerURL: "sqlite:ledger.db",
	}
	config.Settings.Guards.Links, config.Settings.Orders.Sandbox = true, true
	config.Settings.Overload.WaitingRoom.Size = 1
	testbed.Must(t, Describe(config, dir, nowhere, 1))
	testbed.Equal(t, "stock", testbed.Got(targetfile.Load(filepath.Join(dir, "target.yaml"), nil))(t).Sale.Stock, 11)

	config.Settings.Guards.Registration = unit.Duration(time.Second)
	if err := Describe(config, dir, nowhere, 1); !errors.Is(err, ErrRegistrationForItems) {
		t.Errorf("got %v", err)
	}
}
