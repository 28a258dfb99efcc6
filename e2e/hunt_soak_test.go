//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"seckillctl/internal/judge/phrase"
	"seckillctl/reports"
)

var hunts = flag.Int("hunts", 10, "how many hunts in each flawed shop and each sound one")

func TestSoakHunt(t *testing.T) {
	for round := range *hunts {
		for _, c := range flawCases {
			t.Run(fmt.Sprint(c, "-", round), func(t *testing.T) {
				t.Parallel()
				c.wantFound(t)
			})
		}
		for _, shop := range soundShops {
			t.Run(fmt.Sprint(shop, "-", round), func(t *testing.T) {
				t.Parallel()
				shop.wantPass(t)
			})
		}
	}
}

// The stores are right until the job runs again, and no message shows that it will.
func TestSoakAHuntWaitsForTheNextTurnOfASlowJob(t *testing.T) {
	t.Parallel()
	shop := huntShop{db: "postgres", pays: true, env: "RETURNS_EVERY: 3,", target: yamlKeys{"pay": ""}}
	h := shop.install(t).hunt(exitFail, "--only request-lost --settle 8s")
	commands := phrase.Each(h.Findings[0].Calls, func(id int) string { return h.Calls[id-1].Command })
	if len(h.Findings) != 1 || h.Findings[0].Reproduced != 3 || h.Findings[0].Flaw != "redelivery" ||
		h.Trials.Run != h.Trials.Planned ||
		!slices.Equal(commands, []string{"DELETE", "COMMIT"}) {
		t.Errorf("got %q: %+v in %+v", h.Reasons, h.Findings, h.Calls)
	}
}

func TestSoakBundledDesigns(t *testing.T) {
	t.Run("the README's hunt", func(t *testing.T) {
		u := userWithRedis(t)
		u.run(exitFail, "hunt", "--strategy", "lua-mq", "--only", "crash")
		h, err := reports.OpenHunt(u.path("runs/latest"))
		u.must(err)
		if f := h.Findings[0]; f.Flaw != "two-writes" || h.Calls[f.Calls[0]-1].Command != "EVALSHA" || f.Reproduced != 3 {
			t.Errorf("want two-writes at EVALSHA, 3 times; got %+v\nin %+v", f, h.Calls)
		}
	})
	t.Run("db-lock-inside-tx", func(t *testing.T) {
		userWithDatabase(t, "postgres").run(exitFail, "hunt", "--strategy", "db-lock-inside-tx", "--only", "race")
	})
	t.Run("reference", func(t *testing.T) {
		userWithRedis(t).run(exitPass, "hunt", "--strategy", "reference", "--budget", "30m")
	})
}
