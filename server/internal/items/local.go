package items

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// local is the tier in memory. It does not use the library's expiring LRU, which has one TTL for all entries and a
// goroutine that never ends.
type local struct{ entries *lru.Cache[int64, localEntry] }

type localEntry struct {
	entry
	until time.Time
}

func newLocal(size int) local {
	entries, _ := lru.New[int64, localEntry](size) // fails only on a size that validation refuses
	return local{entries}
}

func (l local) get(id int64) (entry, bool) {
	k, ok := l.entries.Get(id)
	return k.entry, ok && time.Now().Before(k.until)
}

func (l local) put(id int64, e entry, ttl time.Duration) {
	if ttl > 0 {
		l.entries.Add(id, localEntry{e, time.Now().Add(ttl)})
	}
}
