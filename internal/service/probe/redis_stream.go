package probe

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
)

const streamPage = 500

// streamGroup is a consumer group of a Redis stream.
type streamGroup struct {
	client        redis.UniversalClient
	stream, group string
}

func (k RedisKind) compileStream(c compiler) opener {
	if k.Redis == "" || k.Stream == "" || k.Group == "" || k.Command != nil || k.Sum != nil {
		c.Problemf(c.key, "give redis, stream and group, and no command, "+
			`as in {redis: "redis://127.0.0.1:6379", stream: orders, group: writers}`)
		return nil
	}
	stream, _ := c.Expand(c.key+".stream", k.Stream)
	group, _ := c.Expand(c.key+".group", k.Group)
	server := compileServer(c, k.Redis, []string{stream})
	return func(run *Probes) reader { return streamGroup{server.open(run), stream, group}.backlog }
}

// backlog counts the entries that are pending or unread. One command gives both the number of the first
// and where the second start, so an entry that is delivered meanwhile is still counted once.
func (s streamGroup) backlog(ctx context.Context) (string, error) {
	groups, err := s.client.XInfoGroups(ctx, s.stream).Result()
	if err != nil && !redis.HasErrorPrefix(err, "no such key") {
		return "", err
	}
	at := slices.IndexFunc(groups, func(group redis.XInfoGroup) bool { return group.Name == s.group })
	if at < 0 {
		const advice = "correct the names, or create both in setup with XGROUP CREATE and MKSTREAM"
		return "", probeError{fmt.Sprintf("there is no stream %s with a group %s; %s", s.stream, s.group, advice), true}
	}
	unread, err := s.unread(ctx, groups[at])
	return strconv.FormatInt(groups[at].Pending+unread, 10), err
}

// unread counts entries, and trusts the group's lag only to spare it a long count. Redis 6 has no lag, and Redis 7
// has none after XDEL, and may go on counting entries that were trimmed away.
func (s streamGroup) unread(ctx context.Context, group redis.XInfoGroup) (count int64, _ error) {
	for after := group.LastDeliveredID; ; {
		page, err := s.client.XRangeN(ctx, s.stream, after, "+", streamPage).Result() // "(" needs Redis 6.2
		if err != nil {
			return 0, err
		}
		if count += int64(len(page)); len(page) > 0 && page[0].ID == after {
			count--
		}
		if len(page) < streamPage {
			return count, nil
		}
		if group.Lag >= count {
			return group.Lag, nil
		}
		after = page[len(page)-1].ID
	}
}
