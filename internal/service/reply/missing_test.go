package reply_test

import (
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/target"
)

const queuedPurchase = sample.Head + `buy:
  request: {path: /}
  capture: {order: {json: order}, turn: {json: turn}}
  outcomes: &rules [{is: won, status: 200}, {is: queued, status: 202}, {is: sold_out, status: 410}]
poll: {request: {path: "/{{turn}}"}, capture: {order: {json: order}}, outcomes: *rules}
`

func TestOnlyACaptureThatAReplyShouldHaveHadIsNeverFound(t *testing.T) {
	first, vars := sample.FirstPurchase(t, queuedPurchase, "")
	for _, c := range []struct {
		replies []string
		want    string
	}{
		{nil, ""},
		{[]string{`buy 410 {}`, `buy 500 {}`}, ""},
		{[]string{`buy 200 {"order":7}`}, ""},
		{[]string{`buy 200 {}`, `buy 200 {"order":7}`, `buy 200 {}`}, ""},
		{[]string{`buy 202 {"turn":1}`, `poll 202 {}`, `poll 410 {}`}, ""},
		{[]string{`buy 202 {"turn":1}`, `poll 200 {"order":7}`}, ""},
		{[]string{`buy 200 {"id":7}`, `buy 410 {"order":7}`}, "buy.capture.order"},
		{[]string{`buy 200 {"order":0}`}, "buy.capture.order"},
		{[]string{`buy 202 {"turn":1}`, `poll 200 {}`}, "poll.capture.order"},
		{[]string{`buy 200 {}`, `buy 202 {}`}, "buy.capture.order buy.capture.turn"},
	} {
		shop := sample.Open(t, first.File)
		for _, reply := range c.replies {
			words := strings.Fields(reply)
			step := map[string]*target.Step{"buy": shop.Buy, "poll": shop.Poll}[words[0]]
			step.Read(sample.Reply(t, words[1], words[2]), vars)
		}
		got := strings.Join(shop.CapturesNeverFound(), " ")
		if strings.ReplaceAll(got, " was never found in a successful reply", "") != c.want {
			t.Errorf("%q: got %q, want %q", c.replies, got, c.want)
		}
	}
}

func TestReadingAPlainReplyAllocatesNothing(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, queuedPurchase, "")
	reply := sample.Reply(t, "202", `{"turn":1}`, "Content-Type: application/json;charset=UTF-8")
	allocations := testing.AllocsPerRun(100, func() {
		shop.Buy.Read(reply, vars)
		_ = shop.Poll.WorkOut(vars)
	})
	if allocations != 0 {
		t.Errorf("%v allocations for each reply", allocations)
	}
}
