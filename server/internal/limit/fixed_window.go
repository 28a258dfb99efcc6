package limit

import (
	_ "embed"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
)

//go:embed fixed_window.lua
var fixedWindowLua string

var fixedWindowScript = redis.NewScript(fixedWindowLua)

// fixedWindow allows rate requests in a window that opens with the key's first one, so that keys do not all reset at
// once.
type fixedWindow struct {
	rate int32
	per  time.Duration
}

func newFixedWindow(config settings.Limit) algorithm {
	return fixedWindow{int32(config.Rate), config.Per.Std()}
}

func (w fixedWindow) take(s *state, now time.Duration) (time.Duration, bool) {
	if s.count >= w.rate {
		return 0, false
	}
	if s.count == 0 {
		s.idleAt = now + w.per
	}
	s.count++
	return 0, true
}

func (w fixedWindow) script() (*redis.Script, []any) {
	return fixedWindowScript, []any{w.rate, w.per.Milliseconds()}
}
