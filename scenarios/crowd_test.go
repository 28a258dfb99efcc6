package scenarios

import (
	"reflect"
	"strings"
	"testing"
)

func TestAMixedCrowdReadsBackTheSame(t *testing.T) {
	scenario, err := loadText(t, `sale: {pay_within: 3s}
crowd: {pays: 33.3%, pays_late: 33.4%, cancels: 33.3%, views: [page, item], items: {missing: 90%}, bots: {clients: 2, accounts: 3, qps: 4}}
thresholds: {people_refused: 1%, bot_wins: 150%}`)
	if err != nil || scenario.Crowd.Items != (Items{1, 90, 1_000_000}) || *scenario.Thresholds.BotWins != 150 {
		t.Fatalf("%v, %+v", err, scenario)
	}
	text, _ := scenario.YAML()
	if again, err := loadText(t, string(text)); err != nil || !reflect.DeepEqual(again, scenario) {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestMistakesInACrowd(t *testing.T) {
	const bots = "bots: {clients: 2, accounts: 5, qps: 1}"
	for text, want := range map[string]string{
		"crowd: {pays_late: 1%}":                                      "crowd.pays_late: the sale has no payment deadline",
		"{crowd: {pays_late: 1%}, sale: {pay_within: 15m}}":           "crowd.pays_late: sale.pay_within is 15m0s",
		"{crowd: {pays_late: 2%, pays: 99%}, sale: {pay_within: 1s}}": "crowd.pays_late: pays, pays_late and cancels add up",
		"crowd: {views: [" + strings.Repeat("a, ", maxViews) + "a]}":  "crowd.views: 101 views",
		"crowd: {items: {count: 0}}":                                  "crowd.items.count: 0 is out of range",
		"crowd: {bots: {}}":                                           "crowd.bots.clients: 0 is out of range",
		"crowd: {users: 10, " + bots +
			"}": "crowd.bots: the bots' 10 accounts leave no people",
		"{crowd: {" + bots + "}, load: {burst: 5}}":          "crowd.bots: bots buy for as long as the load lasts",
		"thresholds: {bot_wins: 100%}":                       "thresholds.bot_wins: the crowd has no bots",
		"thresholds: {bot_wins: 1}":                          `thresholds.bot_wins: "1" is not a percentage`,
		"load: {burst: 5, thresholds: {people_refused: 1%}}": "load[0].thresholds: people_refused and bot_wins are for the whole run",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), "sale.yaml:1: "+want) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}
