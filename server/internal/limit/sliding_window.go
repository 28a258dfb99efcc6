package limit

import (
	_ "embed"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
)

//go:embed sliding_window.lua
var slidingWindowLua string

var slidingWindowScript = redis.NewScript(slidingWindowLua)

// slidingWindow estimates the requests of the last per from two fixed windows: all of this one, and the share of the
// one before that still overlaps. A log of times would be exact, but its memory would grow with the rate.
type slidingWindow struct {
	rate int32
	per  time.Duration
}

func newSlidingWindow(config settings.Limit) algorithm {
	return slidingWindow{int32(config.Rate), config.Per.Std()}
}

func (w slidingWindow) take(s *state, now time.Duration) (time.Duration, bool) {
	// A window's count matters until the next window ends, so the current window ends one period before the key is
	// idle.
	ends, count, previous := s.idleAt-w.per, s.count, s.previous
	if count == 0 {
		ends = now + w.per
	} else if now >= ends {
		ends, count, previous = ends+w.per, 0, count
	}
	overlap := float64(ends-now) / float64(w.per)
	if float64(count)+float64(previous)*overlap >= float64(w.rate) {
		return 0, false
	}
	*s = state{idleAt: ends + w.per, count: count + 1, previous: previous}
	return 0, true
}

func (w slidingWindow) script() (*redis.Script, []any) {
	return slidingWindowScript, []any{w.rate, w.per.Microseconds()}
}
