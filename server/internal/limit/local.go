package limit

import (
	"context"
	"hash/maphash"
	"sync"
	"time"
)

const slotsPerShard = 8

// local keeps keys in a table of fixed size, in which a key can only use the few slots of its shard. An LRU would
// allocate for each new key, and a flood of new keys would evict a key that is being throttled.
type local struct {
	algorithm algorithm
	started   time.Time
	seed      maphash.Seed // random, so that nobody can aim keys at a shard
	shards    []shard
	width     int // slots in use in each shard
}

type shard struct {
	sync.Mutex
	slots [slotsPerShard]slot
}

type slot struct {
	hash uint64
	state
	throttled bool // refused since it was last idle
}

func newLocal(a algorithm, remember int) *local {
	width := min(slotsPerShard, remember)
	return &local{a, time.Now(), maphash.MakeSeed(), make([]shard, remember/width), width}
}

func (l *local) Take(_ context.Context, key string) (time.Duration, bool) {
	hash := maphash.String(l.seed, key)
	shard := &l.shards[hash%uint64(len(l.shards))]
	shard.Lock()
	defer shard.Unlock()
	now := time.Since(l.started) // under the lock, so that a key's time never runs backwards
	slot := findSlot(shard.slots[:l.width], hash, now)
	wait, ok := l.algorithm.take(&slot.state, now)
	slot.throttled = slot.throttled || !ok
	return wait, ok
}

// findSlot returns a key's slot. A new key gets an idle slot, or else the slot of the least limited key.
func findSlot(slots []slot, hash uint64, now time.Duration) *slot {
	for i := range slots {
		if s := &slots[i]; s.hash == hash && s.idleAt > now {
			return s
		}
	}
	spare := &slots[0]
	for i := 1; i < len(slots) && spare.idleAt > now; i++ {
		if s := &slots[i]; s.idleAt <= now || s.evictBefore(spare) {
			spare = s
		}
	}
	*spare = slot{hash: hash}
	return spare
}

func (s *slot) evictBefore(other *slot) bool {
	if s.throttled != other.throttled {
		return other.throttled
	}
	if mine, theirs := s.count+s.previous, other.count+other.previous; mine != theirs {
		return mine < theirs
	}
	return s.idleAt < other.idleAt
}
