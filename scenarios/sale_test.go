package scenarios

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestASaleWithChoicesReadsBackTheSame(t *testing.T) {
	for text, stock := range map[string]int{
		"{sale: {items: {007: 2, 手机: 3, true: 4, 1e3: 1}, units_per_user: 5}, crowd: {wants: {007: 80%}}}": 10,
		"{sale: {seats: [01, 1, A-1, no], takes_stock: payment}, crowd: {pays: 9%, pays_twice: 1%}}":       4,
	} {
		scenario, err := loadText(t, text)
		if err != nil || scenario.Sale.Stock != stock {
			t.Fatalf("%s: %v, %+v", text, err, scenario.Sale)
		}
		written, _ := scenario.YAML()
		if again, err := loadText(t, string(written)); err != nil || !reflect.DeepEqual(again, scenario) {
			t.Errorf("%v\n%s", err, written)
		}
	}
}

func TestALimitInUnitsLiftsThatInOrdersUnlessItIsSet(t *testing.T) {
	for text, want := range map[string]int{"{units_per_user: 6}": 3, "{units_per_user: 6, per_user: 2}": 2, "{}": 1} {
		if scenario, err := loadText(t, "sale: "+text); err != nil || scenario.Sale.MostOrders(2) != want {
			t.Errorf("%s: %v, %+v", text, err, scenario.Sale)
		}
	}
}

func TestItemsThatAreNotNamedShareTheRestOfTheDemand(t *testing.T) {
	for wants, want := range map[string][]Percent{"{}": {25, 25, 25, 25}, "{b: 70%, c: 0%}": {15, 70, 0, 15}} {
		scenario, err := loadText(t, "{sale: {items: {a: 1, b: 1, c: 1, d: 1}}, crowd: {wants: "+wants+"}}")
		if got := scenario.Demand(); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v, %v", wants, got, err)
		}
	}
}

func TestMistakesInASale(t *testing.T) {
	const items = "sale: {items: {a: 1, b: 2}}"
	for text, want := range map[string]string{
		"sale: {items: {}}":                                      "sale.items: list 1 to 1000 items",
		"sale: {items: {a: 0}}":                                  "sale.items.a: 0 is out of range",
		"sale: {items: {a: 1}, stock: 5}":                        "sale.stock: each item has its own stock",
		`sale: {items: {"a'; DROP": 1}}`:                         `sale.items.a'; DROP: "a'; DROP" cannot be an id`,
		"sale: {items: {a: 1}, seats: [1]}":                      "sale.seats: seats belong to one item",
		"sale: {seats: [1, 2, 1]}":                               "sale.seats[2]: seat 1 is listed twice",
		"sale: {seats: [1, 2], stock: 3}":                        "sale.stock: the stock is the 2 seats",
		"{sale: {seats: [1, 2]}, crowd: {quantity: 2}}":          "crowd.quantity: a buy is for one seat",
		"sale: {units_per_user: 0}":                              "sale.units_per_user: 0 is out of range",
		"{sale: {units_per_user: 2}, crowd: {quantity: 3}}":      "crowd.quantity: every buyer wants more than the 2 units",
		"sale: {takes_stock: pay}":                               `sale.takes_stock: unknown value "pay"`,
		"{sale: {takes_stock: payment}, crowd: {pays: 0%}}":      "crowd.pays: the sale takes its stock at payment",
		"crowd: {wants: {a: 1%}}":                                "crowd.wants: the sale has one item",
		"{" + items + ", crowd: {wants: {c: 1%}}}":               `crowd.wants.c: unknown item "c"`,
		"{" + items + ", crowd: {wants: {a: 60%, b: 50%}}}":      "crowd.wants: the shares add up to more",
		"{" + items + ", crowd: {wants: {a: 60%, b: 30%}}}":      "crowd.wants: the shares of all the items add up to less",
		"crowd: {pays_twice: 5%}":                                "crowd.pays_twice: this is a share of those who pay",
		"crowd: {pays: 50%, cancels: 1%, pays_and_cancels: 50%}": "crowd.pays_and_cancels: pays, pays_late, cancels and",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), "sale.yaml:1: "+want) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}

func TestAnIDIsLimitedInLettersNotBytes(t *testing.T) {
	longest := strings.Repeat("座", 200)
	if _, err := loadText(t, "sale: {seats: ["+longest+"]}"); err != nil {
		t.Error(err)
	}
	if _, err := loadText(t, "sale: {seats: ["+longest+"a]}"); err == nil || !strings.Contains(err.Error(), "up to 200") {
		t.Errorf("want the limit, got %v", err)
	}
}
