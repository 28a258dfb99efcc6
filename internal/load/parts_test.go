package load

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func drawStage(t *rapid.T) scenarios.Stage {
	stage := scenarios.Stage{
		QPS: scenarios.Rate(rapid.IntRange(0, 300).Draw(t, "qps")),
		For: scenarios.Duration(time.Duration(rapid.IntRange(1, 2000).Draw(t, "ms")) * time.Millisecond),
	}
	switch rapid.IntRange(0, 2).Draw(t, "shape") {
	case 0:
		return scenarios.Stage{Burst: rapid.IntRange(1, 300).Draw(t, "burst")}
	case 1:
		stage.To = new(rapid.IntRange(0, 300).Draw(t, "to"))
	}
	return stage
}

// drawParts gives a whole schedule, its parts, and the split by which the logins and the checker deal out its buyers.
func drawParts(t *rapid.T) (whole schedule, parts []schedule, split history.Split) {
	count := rapid.IntRange(1, 12).Draw(t, "shards")
	whole = scheduleOf(rapid.IntRange(count, 60).Draw(t, "people"), rapid.IntRange(1, 4).Draw(t, "clicks"),
		rapid.SliceOfN(rapid.Custom(drawStage), 1, 4).Draw(t, "load")...)
	bots := scenarios.Bots{Clients: rapid.IntRange(0, 20).Draw(t, "bots"),
		Accounts: rapid.IntRange(1, 5).Draw(t, "accounts"), QPS: 10}
	whole.Crowd.Bots = bots
	for index := range count {
		parts = append(parts, newSchedule(whole.Scenario, whole.buyers, history.Part{Index: index, Count: count}))
	}
	return whole, parts, history.Split{Shards: count, People: whole.buyers, Crowd: whole.buyers + bots.AllAccounts(),
		BotAccounts: bots.Accounts}
}

func TestThePartsTogetherAreTheWholeSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, parts, split := drawParts(t)
		var together []job
		for index, part := range parts {
			jobs := slices.Collect(part.jobs())
			for i, j := range jobs {
				if split.Owner(j.buyer) != index || i > 0 && j.due < jobs[i-1].due {
					t.Fatalf("part %d has a job that is another's, or out of order: %+v", index, j)
				}
			}
			together = append(together, jobs...)
		}
		slices.SortFunc(together, func(a, b job) int { return cmp.Compare(a.seq, b.seq) })
		var planned int64
		for _, stage := range whole.Load {
			planned += stage.Requests()
		}
		if want := slices.Collect(whole.jobs()); !slices.Equal(together, want) || int64(len(want)) != planned {
			t.Fatalf("the parts have %d jobs and the whole %d, of %d planned, or they differ", len(together), len(want),
				planned)
		}
	})
}

func TestClosedLoopsAndBotsShareOutEveryBuyerAndNoNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, parts, split := drawParts(t)
		buyers, numbers := map[int]bool{}, map[int64]bool{}
		for index, part := range parts {
			var jobs []job
			for n := range int64(whole.buyers * whole.Crowd.Clicks) {
				jobs = append(jobs, part.closedLoopJob(n, 0))
			}
			for _, client := range part.botClients() {
				for k := range int64(split.BotAccounts) {
					jobs = append(jobs, part.botJob(client, k))
				}
			}
			for _, j := range jobs {
				if split.Owner(j.buyer) != index || numbers[j.seq] || j.bot != (j.buyer >= split.People) {
					t.Fatalf("part %d has another's buyer or number: %+v", index, j)
				}
				buyers[j.buyer], numbers[j.seq] = true, true
			}
		}
		if len(buyers) != split.Crowd {
			t.Fatalf("%d of %d buyers had a turn", len(buyers), split.Crowd)
		}
	})
}
