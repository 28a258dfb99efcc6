// Package shards lets several generators send one load with no coordinator, and joins what they recorded.
// They share a start time and the target, and nothing else.
package shards

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
)

// ParsePart reads I/N. N/N is another name for 0/N, so that counting from 1 works too.
func ParsePart(text string) (history.Part, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(left, 10, 31)
	count, countErr := strconv.ParseUint(right, 10, 31)
	switch {
	case indexErr != nil || countErr != nil:
		return history.Part{}, fmt.Errorf("%q is not I/N; "+
			"write this shard's number and how many there are, as in 0/3", text)
	case count < 1 || count > history.MaxShards:
		return history.Part{}, fmt.Errorf("%d shards are out of range; use 1 to %d", count, history.MaxShards)
	case index > count:
		return history.Part{}, fmt.Errorf("there is no shard %d of %d; number them from 0 to %d", index, count, count-1)
	}
	return history.Part{Index: int(index % count), Count: int(count)}, nil
}

// RunID is the same on every shard, so that setup, the faults, teardown and the request ids all name one run.
func RunID(scenarioName string, shards int, start time.Time) string {
	sum := sha256.Sum256(fmt.Appendln(nil, scenarioName, shards, start.UnixNano()))
	return hex.EncodeToString(sum[:5])
}
