package reply_test

import (
	"testing"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/internal/sample"
)

func TestTheFirstRuleThatHoldsGivesTheOutcome(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, sample.Head+`buy:
  request: {path: /}
  outcomes:
    - {is: unknown, contains: try later}
    - {is: won, status: [200, 201], json: {success: true, data: {error: null}}}
    - {is: queued, json: {data: 0}}
    - {is: closed, json: {items.0.id: 9007199254740993}}
    - {is: sold_out, contains: 库存不足}
    - {is: duplicate, status: 500, matches: "重复|限购"}
    - {is: throttled, status: 429}
`, "")
	for _, c := range []struct {
		status, body string
		want         history.Outcome
		rule         int
	}{
		{"200", `{"success":true}`, history.Won, 1},
		{"201", `{"success":"true","data":{"error":null}}`, history.Won, 1},
		{"200", `{"success":true,"note":"try later"}`, history.Unknown, 0},
		{"202", `{"success":true}`, history.Unknown, -1},
		{"200", `{"success":true,"data":{"error":"no"}}`, history.Unknown, -1},
		{"200", `{"success":true,"data":`, history.Unknown, -1},
		{"200", `<html>{"success":true}</html>`, history.Unknown, -1},
		{"200", `{"data":0}`, history.Queued, 2},
		{"200", `{"data":"0"}`, history.Queued, 2},
		{"200", `{"data":null}`, history.Unknown, -1},
		{"200", `{"data":false}`, history.Unknown, -1},
		{"200", `{"items":[{"id":9007199254740993}]}`, history.Closed, 3},
		{"200", `{"items":[{"id":9007199254740992}]}`, history.Unknown, -1},
		{"400", `商品库存不足`, history.SoldOut, 4},
		{"200", `{"msg":"\u5e93\u5B58\u4e0d\u8db3"}`, history.SoldOut, 4},
		{"500", `{"msg":"\u91cd\u590d"}`, history.Duplicate, 5},
		{"200", `重复`, history.Unknown, -1},
		{"429", ``, history.Throttled, 6},
	} {
		got := shop.Buy.Read(sample.Reply(t, c.status, c.body), vars)
		if got.Outcome != c.want || got.Rule != c.rule || (got.Cause == history.ReplyUnmatched) != (c.rule < 0) {
			t.Errorf("%s %s: got %+v, want %s by rule %d", c.status, c.body, got, c.want, c.rule)
		}
	}
}

func TestCapturedOrderIDsAreExact(t *testing.T) {
	headers := []string{"X-Order: h-17", "Set-Cookie: other=1", "Set-Cookie: order=c-17==; Path=/; HttpOnly"}
	for _, c := range []struct{ capture, status, body, want string }{
		{"json: data", "200", `{"data":9007199254740993}`, "9007199254740993"},
		{"json: data", "200", `{"data":12345678901234567890123}`, "12345678901234567890123"},
		{"json: data.id", "200", `{"data":{"id":"007"}}`, "007"},
		{"json: data", "200", `{"data":"\u8ba2\u5355-1"}`, "订单-1"},
		{"json: data", "200", `{"data":0}`, ""},
		{"json: data", "200", `{"data":null}`, ""},
		{"json: data", "200", `{"data":{"id":1}}`, ""},
		{"json: data", "200", `{"data":17`, ""},
		{"json: data", "409", `{"data":17}`, ""},
		{"header: x-order", "200", ``, "h-17"},
		{"header: absent", "200", ``, ""},
		{"cookie: order", "200", ``, "c-17=="},
		{"cookie: absent", "200", ``, ""},
		{`matches: "订单(\\d+)"`, "200", `{"msg":"\u8ba2\u53559007199254740993"}`, "9007199254740993"},
	} {
		shop, vars := sample.FirstPurchase(t,
			sample.Head+sample.Buy("{path: /}")+"  capture: {order: {"+c.capture+"}}\n", "")
		reading := shop.Buy.Read(sample.Reply(t, c.status, c.body, headers...), vars)
		if vars.Order() != c.want || (reading.Outcome == history.Won) != (c.status == "200") {
			t.Errorf("%+v: got %q and %+v", c, vars.Order(), reading)
		}
	}
}

func TestAPrepareSucceedsOnlyWithItsCaptures(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, sample.Head+sample.Buy("{path: /}")+`prepare:
  request: {path: /}
  capture: {link: {json: link}}
  outcomes: {is: sold_out, contains: gone}
`, "")
	for _, c := range []struct {
		status, body, lacking string
		want                  history.Outcome
	}{
		{"200", `{"link":"abc"}`, "", history.Won},
		{"302", `{"link":0}`, "", history.Won},
		{"200", `{"link":""}`, "link", history.Unknown},
		{"500", `{"link":"abc"}`, "", history.Unknown},
		{"200", `gone`, "", history.SoldOut},
	} {
		if got := shop.Prepare[0].Read(sample.Reply(t, c.status, c.body), vars); got.Outcome != c.want ||
			got.Lacking != c.lacking {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAViewIsOkUnder400UnlessItsRulesSayWhatIs(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, sample.Head+sample.Buy("{path: /}")+`view:
  page: {request: {path: /}}
  item: {request: {path: "/{{item}}"}, outcomes: [{is: ok, status: [200, 404]}, {is: throttled, status: 503}]}`, "")
	for ask, want := range map[[2]string]history.Outcome{
		{"page", "304"}: history.Won, {"page", "404"}: history.Unknown,
		{"item", "404"}: history.Won, {"item", "503"}: history.Throttled, {"item", "204"}: history.Unknown,
	} {
		if got := shop.Views[ask[0]].Read(sample.Reply(t, ask[1], "", "Content-Length: 0"), vars).Outcome; got != want {
			t.Errorf("%v reads as %s, want %s", ask, got, want)
		}
	}
}
