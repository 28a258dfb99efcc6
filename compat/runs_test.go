package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

var exitOf = map[string]int{"pass": exitPass, "fail": exitFail, "inconclusive": exitInconclusive}

// storedRuns gives the verdict of each run folder in the archive.
var storedRuns = map[string]string{
	"runs/journey":                "pass",
	"runs/fault-pass":             "pass",
	"runs/fault-fail":             "fail",
	"runs/inconclusive":           "inconclusive",
	"runs/compare/reference":      "pass",
	"runs/compare/redis-get-decr": "fail",
	"runs/capacity/step-01":       "pass",
	"runs/capacity/step-02":       "pass",
	"shards/shard-0":              "inconclusive",
	"shards/shard-1":              "inconclusive",
	"shards/merged":               "pass",
}

// wording lists the keys of report.json whose values are sentences. A recheck writes them anew, in today's words.
var wording = []string{"reasons", "note", "detail", "bottleneck_note", "what", "settings"}

func TestRunFoldersOfRelease1OpenAndRecheck(t *testing.T) {
	t.Parallel()
	root := release1(t)
	for name, verdict := range storedRuns {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, exit := filepath.Join(root, name), exitOf[verdict]
			stored := read(t, dir, "report.json")
			wantKept(t, stored, run(t, exit, "report", dir, "--format", "json"))
			rechecked := run(t, exit, "report", dir, "--format", "json", "--recheck")
			wantKept(t, withoutWrongLag(t, stored), rechecked, wording...)
			for _, format := range []string{"text", "html", "markdown", "junit", "history"} {
				if len(run(t, exit, "report", dir, "--format", format)) == 0 {
					t.Errorf("the format %s is empty", format)
				}
			}
		})
	}
}

// withoutWrongLag removes the one figure that release 1 got wrong: it gave an order lag although wins were missing,
// and no time bounds the wait of those.
func withoutWrongLag(t *testing.T, stored []byte) []byte {
	var report map[string]any
	must(t, json.Unmarshal(stored, &report))
	if orders := report["orders"].(map[string]any); orders["missing"] != 0.0 {
		delete(orders, "lag_ms")
	}
	corrected, err := json.Marshal(report)
	must(t, err)
	return corrected
}

func TestARunOfRelease1IsABaseline(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(release1(t), "runs/fault-pass")
	run(t, exitPass, "report", dir, "--baseline", dir)
}

func TestComparisonAndCapacitySearchOfRelease1Open(t *testing.T) {
	t.Parallel()
	root := release1(t)
	for name, row := range map[string]string{"compare": "redis-get-decr", "capacity": "step-02"} {
		dir := filepath.Join(root, "runs", name)
		wantKept(t, read(t, dir, name+".json"), run(t, exitPass, "report", dir, "--format", "json"))
		run(t, exitPass, "report", dir)
		run(t, exitPass, "report", dir, "--format", "markdown")
		if page := run(t, exitPass, "report", dir, "--format", "html"); !bytes.Contains(page, []byte(row)) {
			t.Errorf("the page of %s does not mention %s", name, row)
		}
	}
}

// The sale is sold out, so the merge sends no late buyer, and asks the service only whether it is alive.
func TestShardsOfRelease1Merge(t *testing.T) {
	t.Parallel()
	root := release1(t)
	merge := command(t, "report", "--merge", "shard-0", "shard-1", "--out", "again", "--format", "json")
	merge.Dir = filepath.Join(root, "shards")
	merge.Env = append(os.Environ(), "SHOP_URL="+alwaysOK(t), "SHOP_DB=sqlite:"+filepath.Join(root, "ledger.db"))
	// These depend on when the merge is made, and on where it is stored.
	ofTheMerge := []string{"series", "timeline", "evidence_checksum", "repeat"}
	wantKept(t, read(t, merge.Dir, "merged/report.json"), finish(t, exitPass, merge), append(ofTheMerge, wording...)...)
}

// wantKept expects every value of the old JSON document at the same place in the new one, which may hold more.
// A key among the ignored must still be there, with any value.
func wantKept(t *testing.T, oldJSON, newJSON []byte, ignored ...string) {
	t.Helper()
	var was, is any
	must(t, json.Unmarshal(oldJSON, &was))
	must(t, json.Unmarshal(newJSON, &is))
	for _, difference := range differences("", was, is, ignored) {
		t.Error(difference)
	}
}

func differences(path string, was, is any, ignored []string) (found []string) {
	switch was := was.(type) {
	case map[string]any:
		is, _ := is.(map[string]any)
		for key, value := range was {
			if now, present := is[key]; !present {
				found = append(found, fmt.Sprintf("%s.%s was %v, and is gone", path, key, value))
			} else if !slices.Contains(ignored, key) {
				found = append(found, differences(path+"."+key, value, now, ignored)...)
			}
		}
	case []any:
		is, _ := is.([]any)
		if grown := path == ".invariants" && len(is) > len(was); len(is) != len(was) && !grown {
			return []string{fmt.Sprintf("%s had %d items, and has %d", path, len(was), len(is))}
		}
		for i, item := range was {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), item, is[i], ignored)...)
		}
	default:
		if was != is {
			return []string{fmt.Sprintf("%s was %v, and is %v", path, was, is)}
		}
	}
	return found
}
