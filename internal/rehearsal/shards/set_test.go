package shards

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record is what a shard's folder is written from.
type record struct {
	scenario scenarios.Scenario
	run      history.Run
	roster   history.Roster
	shard    history.Shard
	outcome  history.Outcome
}

// writeShard leaves one of two shards, whose one person learnt their id at login and won.
func writeShard(t *testing.T, index int, change func(*record)) string {
	r := record{scenario: scenarios.Default(), roster: history.Roster{Count: 3, Names: make([]string, 3)},
		shard: history.Shard{
			Part: history.Part{Index: index, Count: 2}, StartAt: time.Unix(1e9, 0), Split: history.Split{Shards: 2,
				People: 2, Crowd: 2}, Started: true,
		}}
	r.roster.Names[index], r.outcome = fmt.Sprint("user-", index), history.Won
	change(&r)
	folder := runfolder.Folder{Dir: t.TempDir()}
	writer, err := folder.Begin(r.scenario, func(err error) { t.Error(err) })
	must(t, err)
	for _, event := range []history.Event{{Shard: &r.shard}, {Run: &r.run}, {Roster: &r.roster}} {
		writer.Note(event)
	}
	writer.Lane(0).Add(&history.Request{Seq: int64(index), Buyer: index, Quantity: 1, Outcome: r.outcome,
		Final: r.outcome})
	must(t, writer.Close())
	return folder.Dir
}

func asItIs(*record) {}

func TestShardsOfAnotherRunAreRefused(t *testing.T) {
	for want, change := range map[string]func(*record){
		"it started at":          func(r *record) { r.shard.StartAt = r.shard.StartAt.Add(time.Millisecond) },
		"one of 3, not of 2":     func(r *record) { r.shard.Count, r.shard.Split.Shards = 3, 3 },
		"and so is":              func(r *record) { r.shard.Index = 0 },
		"another seckillctl":     func(r *record) { r.run.Version = "v9" },
		"another scenario":       func(r *record) { r.scenario.Seed++ },
		"another list of buyers": func(r *record) { r.shard.Users = "other" },
		"another setup":          func(r *record) { r.shard.Lead = time.Minute },
		"the same user id":       func(r *record) { r.roster.Names[1] = "user-0" },
		"contradict each other":  func(r *record) { r.shard.Index = 2 },
	} {
		if _, err := Open([]string{writeShard(t, 0, asItIs), writeShard(t, 1, change)}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func join(t *testing.T, dirs ...string) (*Set, *Joined, *history.History) {
	set, err := Open(dirs)
	must(t, err)
	merged := runfolder.Folder{Dir: t.TempDir()}
	writer, err := merged.Begin(set.Scenario, func(err error) { t.Error(err) })
	must(t, err)
	writer.Note(history.Event{Roster: &set.Roster})
	joined, err := set.Join(t.Context(), writer,
		func(context.Context, time.Time) (time.Time, error) { return time.Now(), nil }, true)
	must(t, err)
	must(t, writer.Close())
	h, err := history.Open(merged.Path(runfolder.History))
	must(t, err)
	return set, joined, h
}

func TestAShardThatGotNoAnswerIsADoubt(t *testing.T) {
	_, _, h := join(t, writeShard(t, 0, asItIs), writeShard(t, 1, func(r *record) { r.outcome = history.Unknown }))
	if len(h.Doubts) != 1 || !strings.Contains(h.Doubts[0], "of shard 1 got a usable answer") {
		t.Errorf("doubts: %q", h.Doubts)
	}
}

func TestAShardThatCrashedIsJoinedAsFarAsItGoes(t *testing.T) {
	crashed := writeShard(t, 1, asItIs)
	path := filepath.Join(crashed, runfolder.History)
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.Truncate(path, info.Size()-5))
	set, joined, h := join(t, crashed, writeShard(t, 0, asItIs))
	if set.AllEnded() {
		t.Error("a shard that may still be running counts as ended")
	}
	var winners []string
	must(t, h.Requests(func(r *history.Request) { winners = append(winners, h.Roster.Name(r.Buyer)) }))
	if fmt.Sprint(winners, h.Doubts) != "[user-0 user-1] [the history of shard 1 is incomplete]" || h.Merge.Lacks(0) ||
		!h.Merge.Lacks(1) || joined.NextSeq != 2 {
		t.Errorf("winners %v, doubts %q, %+v", winners, h.Doubts, joined)
	}
}

func TestPartsCountFromZeroOrOne(t *testing.T) {
	for text, want := range map[string]string{"0/3": "0/3", "2/3": "2/3", "3/3": "0/3", "1/1": "0/1",
		"255/256": "255/256"} {
		if part, err := ParsePart(text); err != nil || part.String() != want {
			t.Errorf("%s reads as %s, %v", text, part, err)
		}
	}
	for _, text := range []string{"", "1", "-1/3", "4/3", "0/0", "0/257", "1/3/5", "a/b", "1/99999999999999999999"} {
		if part, err := ParsePart(text); err == nil {
			t.Errorf("%q reads as %s", text, part)
		}
	}
}
