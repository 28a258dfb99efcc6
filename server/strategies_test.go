package server_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"seckillctl/server"
	"seckillctl/server/internal/testbed"
)

var update = flag.Bool("update", false, "write the table of strategies into the docs")

func TestTheDocsShowTheTableOfStrategies(t *testing.T) {
	const page, header = "../docs/server/strategies.md", "| Strategy | Idea | The race | `seckillctl ... --strategy NAME` |\n|---|---|---|---|\n"
	var table strings.Builder
	for _, strategy := range server.Strategies() {
		var trials []string
		for _, trial := range strategy.Trials {
			result := "holds"
			switch {
			case trial.Inconclusive:
				result = "is inconclusive"
			case trial.Breaks != nil:
				result = "breaks " + strings.Join(trial.Breaks, ", ")
			case trial.Misses != "":
				result = "holds, but misses " + trial.Misses
			case trial.Meets != "":
				result = "holds, and meets " + trial.Meets
			}
			trials = append(trials, fmt.Sprintf("`%s` %s", trial.Command, result))
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n",
			strategy.Name, strategy.Design, strategy.Race, strings.Join(trials, "<br>"))
	}
	text := string(testbed.Got(os.ReadFile(page))(t))
	before, rest, _ := strings.Cut(text, header)
	_, after, _ := strings.Cut(rest, "\n\n")
	switch want := before + header + table.String() + "\n" + after; {
	case *update:
		testbed.Must(t, os.WriteFile(page, []byte(want), 0o644))
	case text != want:
		t.Errorf("%s is out of date; run `go test ./server -run TableOfStrategies -update`", page)
	}
}
