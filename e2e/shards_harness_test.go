package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
	"seckillctl/reports"
)

// timeToGetReady leaves a shard some seconds on a busy machine, before the two that it needs itself.
const timeToGetReady = 6 * time.Second

var threeShards = []string{"shard-0", "shard-1", "shard-2"}

func startIn(wait time.Duration) time.Time { return time.Now().Add(wait).UTC() }

func shardFlags(index int, start time.Time) []string {
	return []string{"--shard", fmt.Sprint(index, "/3"), "--start-at", start.Format(time.RFC3339Nano)}
}

func (u *user) startShard(index int, start time.Time, args ...string) *invocation {
	u.Helper()
	return u.start(slices.Concat(args, shardFlags(index, start), []string{"--out", threeShards[index]})...)
}

// startShards starts all three. Without args they run sale.yaml against target.yaml.
func (u *user) startShards(start time.Time, args ...string) (shards []*invocation) {
	u.Helper()
	if args == nil {
		args = []string{"run", "sale.yaml", "--target", "target.yaml"}
	}
	for index := range threeShards {
		shards = append(shards, u.startShard(index, start, args...))
	}
	return shards
}

// awaitShards expects each to complete, and to claim no verdict.
func awaitShards(shards []*invocation) {
	for index, shard := range shards {
		shard.Helper()
		shard.wait(exitPass).prints("SHARD", fmt.Sprint(index, "/3"), "seckillctl report --merge RUN_DIR...")
	}
}

func (u *user) merge(exit int, args ...string) *invocation {
	u.Helper()
	return u.run(exit, append([]string{"report", "--merge"}, args...)...)
}

func (u *user) mergeAll(exit int, flags ...string) *invocation {
	u.Helper()
	return u.merge(exit, slices.Concat(threeShards, flags)...)
}

// wantSumOfShards holds runs/latest to the three shards, and to the count that the scenario schedules.
func (u *user) wantSumOfShards(scheduled int64) {
	u.Helper()
	counts := func(r *runReport) map[string]int64 {
		all := map[string]int64{
			"scheduled": r.Load.Scheduled, "sent": r.Load.Sent, "buyers": int64(r.Load.Buyers),
			"latencies": r.Latency.Count,
		}
		maps.Copy(all, r.Outcomes)
		return all
	}
	sum := map[string]int64{}
	for _, dir := range threeShards {
		shard := u.reportIn(dir)
		if shard.Verdict != reports.Inconclusive || !shard.ShardDone() || shard.Load.Sent == 0 {
			u.Errorf("%s stores the verdict %s after %d requests", dir, shard.Verdict, shard.Load.Sent)
		}
		for name, count := range counts(shard) {
			sum[name] += count
		}
	}
	if merged := counts(u.report()); fmt.Sprint(merged) != fmt.Sprint(sum) || merged["scheduled"] != scheduled {
		u.Errorf("merged %v, want the sum %v, with %d scheduled", merged, sum, scheduled)
	}
}

// shardFiles reads all that the shards' folders hold.
func (u *user) shardFiles() map[string]string {
	u.Helper()
	files := map[string]string{}
	for _, dir := range threeShards {
		u.must(filepath.WalkDir(u.path(dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			files[path] = string(content)
			return err
		}))
	}
	return files
}

// runWithClocks has three shards see the shop's Date header each as the shop's health route is told to show it.
func runWithClocks(t *testing.T, clocks ...string) *shopkeeper {
	k := newShopkeeper(t, shop.Options{}).target(yamlKeys{"ready": `{path: "/health?clock=${SHOP_CLOCK}"}`})
	start, env := startIn(timeToGetReady), k.env
	var shards []*invocation
	for index, clock := range clocks {
		k.env = append(slices.Clone(env), "SHOP_CLOCK="+clock)
		shards = append(shards, k.startShard(index, start, "run", "sale.yaml", "--target", k.file))
	}
	awaitShards(shards)
	k.env = append(slices.Clone(env), "SHOP_CLOCK="+clocks[0])
	return k
}

// wantShards expects a merged run, and the state of each shard's history.
func (r *runReport) wantShards(histories ...string) *runReport {
	r.t.Helper()
	if r.Merge == nil {
		r.t.Fatal("the run is not a merged one")
	}
	var got []string
	for _, shard := range r.Merge.Shards {
		got = append(got, shard.History)
	}
	return r.want(slices.Equal(got, histories), histories, r.Merge)
}

// wantWholeMerge expects all three shards, and clocks that were measured.
func (r *runReport) wantWholeMerge() *runReport {
	r.t.Helper()
	r.wantShards("whole", "whole", "whole")
	return r.want(r.Merge.ClockSkew != nil && !r.Merge.ClocksTrusted, "measured clocks", r.Merge)
}

// awaitStartOf returns once a shard is ready, and waits for the common start.
func (i *invocation) awaitStartOf(start time.Time) *invocation {
	i.Helper()
	return i.awaitPhase("wait", start.Format(time.RFC3339))
}
