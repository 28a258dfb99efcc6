package reports

import (
	"strings"
	"testing"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/ratesearch"
)

func TestTheSizingSaysWhenMoreInstancesCannotHelp(t *testing.T) {
	for part, want := range map[string]bool{judge.ServerPart: false, judge.RedisPart: true} {
		c := &Capacity{QPS: 1000, Bottleneck: part, Sizing: new(ratesearch.Size(10_000, 1000, 1))}
		if lines := c.sizingLines(); strings.Contains(strings.Join(lines, " "), "will not help") != want {
			t.Errorf("%s: %q", part, lines)
		}
	}
}
