package starter

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// commentedYAML is the mark before a line of YAML. Prose starts with a capital, or has no colon after its first word.
var commentedYAML = regexp.MustCompile(`(?m)^( *)# ( *(?:- \{|[a-z_0-9]+:|[A-Z_]+:|queue-kill:))`)

func TestWhatIsCommentedOutLoadsToo(t *testing.T) {
	t.Setenv("SHOP_DB", "sqlite:shop.db")
	t.Setenv("SHOP_PASSWORD", "made-up")
	dir := t.TempDir()
	for _, name := range []string{Scenario, Target} {
		text, err := templates.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all := commentedYAML.ReplaceAllString(strings.Replace(string(text), "users: {from: 1}\n", "", 1), "$1$2")
		if err := os.WriteFile(filepath.Join(dir, name), []byte(all), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	scenario, source, err := scenarios.Load(filepath.Join(dir, Scenario))
	if err != nil {
		t.Fatal(err)
	}
	if scenario.Validate(source); source.Err() != nil || len(scenario.Load) != 8 || len(scenario.Faults) != 1 ||
		scenario.Thresholds.OrderLag == nil {
		t.Fatalf("%v\n%+v", source.Err(), scenario)
	}
	service, err := targetfile.Load(filepath.Join(dir, Target), nil)
	if err != nil {
		t.Fatal(err)
	}
	probes := []string{"audit.orders", "audit.stock.cache", "audit.stock.ledger", "audit.backlog"}
	fault := service.Faults[scenario.Faults[0].Kind]
	if service.Login == nil || service.Poll == nil || !slices.Equal(service.ProbeKeys(), probes) ||
		len(service.Parts) != 5 || service.WarmUp == 0 || fault.Heal == nil || fault.Confirm == nil {
		t.Errorf("parts are missing: %+v", service)
	}
}
