package reply

import (
	"context"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/internal/jsonpath"
	"seckillctl/internal/service/lookup"
	"seckillctl/internal/service/request"
)

const askAgainAfter = 25 * time.Millisecond

// LookUp completes what Read made of a reply with the captures that come from a store. A service may store a value
// after it has replied, so one that is missing is waited for as long as patience says. The error is that of a store,
// and may hold a secret. The reading is valid even then.
func (s *Reader) LookUp(
	ctx context.Context, reading Reading, vars *request.Vars, patience time.Duration,
) (_ Reading, err error) {
	for i, store := range s.stores {
		if store == nil || !reading.captures() {
			continue
		}
		value, failure := s.spec.Captures[i].fromStore(ctx, store, vars, patience)
		if failure != nil {
			err = fmt.Errorf("%s: %w", s.spec.Captures[i].key, failure)
		}
		s.keep(i, value, &reading, vars)
		s.failIfLacking(&reading)
	}
	return reading, err
}

func (c *Capture) fromStore(
	ctx context.Context, store *lookup.Client, vars *request.Vars, patience time.Duration,
) (string, error) {
	for deadline := time.Now().Add(patience); ; {
		value, err := store.Read(ctx, vars)
		if c.spec.JSON != "" && gjson.Valid(value) {
			value = jsonpath.Text(c.path.In(value))
		} else if c.spec.JSON != "" {
			value = ""
		}
		if value = c.narrow(value); value != "" || err != nil || !time.Now().Before(deadline) ||
			!wait.Sleep(ctx, askAgainAfter) {
			return value, err
		}
	}
}

// Close drops the connections to the stores.
func (s *Reader) Close() {
	for _, store := range s.stores {
		if store != nil {
			store.Close()
		}
	}
}
