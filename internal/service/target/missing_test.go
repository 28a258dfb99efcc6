package target

import (
	"strings"
	"testing"
	"time"
)

func TestAVariableWithNoValueIsNamedWhereverItStands(t *testing.T) {
	for _, request := range []string{
		`{path: "/{{user}}/{{v}}"}`, `{path: "/?v={{v}}"}`, `{path: /, headers: {x: "{{v}}"}}`,
		`{path: /, json: {a: ["{{v|number}}"]}}`, `{path: /, form: {a: "{{v}}"}}`, `{path: /, body: "{{v}}"}`,
	} {
		step, vars := withCapture(t, request, "link")
		if name := step.Missing(vars); name != "" {
			t.Errorf("%s lacks %q after its capture", request, name)
		}
		vars.Set(1, 1, 43)
		if name := step.Missing(vars); name != "v" {
			t.Errorf("%s lacks %q in the next purchase, want v", request, name)
		}
		_, err := step.Do(t.Context(), vars.target.Pool.NewConn(0), vars, time.Second)
		wantRefusal(t, err, "buy was not sent, because {{v}} has no value")
	}
}

const queuedPurchase = sampleHead + `buy:
  request: {path: /}
  capture: {order: {json: order}, turn: {json: turn}}
  outcomes: &rules [{is: won, status: 200}, {is: queued, status: 202}, {is: sold_out, status: 410}]
poll: {request: {path: "/{{turn}}"}, capture: {order: {json: order}}, outcomes: *rules}
`

func TestOnlyACaptureThatAReplyShouldHaveHadIsNeverFound(t *testing.T) {
	target, vars := firstPurchase(t, queuedPurchase, "")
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
		target.ForgetCaptures()
		for _, reply := range c.replies {
			words := strings.Fields(reply)
			step := map[string]*Step{"buy": target.Buy, "poll": target.Poll}[words[0]]
			step.Read(sampleReply(t, words[1], words[2]), vars)
		}
		got := strings.Join(target.CapturesNeverFound(), " ")
		if strings.ReplaceAll(got, " was never found in a successful reply", "") != c.want {
			t.Errorf("%q: got %q, want %q", c.replies, got, c.want)
		}
	}
}

func TestReadingAPlainReplyAllocatesNothing(t *testing.T) {
	target, vars := firstPurchase(t, queuedPurchase, "")
	reply := sampleReply(t, "202", `{"turn":1}`, "Content-Type: application/json;charset=UTF-8")
	allocations := testing.AllocsPerRun(100, func() {
		target.Buy.Read(reply, vars)
		target.Poll.Missing(vars)
	})
	if allocations != 0 {
		t.Errorf("%v allocations for each reply", allocations)
	}
}
