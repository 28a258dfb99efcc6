package reply_test

import (
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
)

const cookieSteps = "prepare: {request: {path: /}, capture: {sid: {cookie: sid}}}\n"

func TestACookieIsSentBackAsABrowserWould(t *testing.T) {
	const past, future = "; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "; expires=Fri, 01 Jan 2100 00:00:00 GMT"
	for _, c := range []struct{ lines, want string }{
		{"sid=first; Path=/|other=1|sid=last; Path=/; HttpOnly", "last"},
		{`sid="a b,c"; Path=/`, `"a b,c"`},
		{`sid="a\054b\"c"`, `"a\054b\"c"`},
		{`sid=DOMAIN\ann`, `DOMAIN\ann`},
		{`sid={"id":7}`, `{"id":7}`},
		{"sid = a%3Db== ;Secure", "a%3Db=="},
		{"sid=mine|SID=other|sid2=other|sid", "mine"},
		{"sid=deleted" + past + "|sid=new" + future, "new"},
		{"sid=new; Max-Age=60" + past, "new"},
		{"sid=new; Path=/|sid=deleted; Path=/old; Max-Age=0", "new"},
		{"sid=new|sid=deleted; Domain=shop.test" + past, "new"},
		{"sid=old; Path=/|sid=deleted; Path=/; Max-Age=0", ""},
		{"sid=old|sid=deleted" + past, ""},
		{"sid=old|sid=", ""},
	} {
		buy := sample.Buy(`{path: /, headers: {cookie: "sid={{sid}}"}}`)
		shop, vars := sample.FirstPurchase(t, sample.Head+cookieSteps+buy, "")
		headers := "Set-Cookie: " + strings.ReplaceAll(c.lines, "|", "\r\nSet-Cookie: ")
		reading := shop.Prepare[0].Read(sample.Reply(t, "200", "", headers), vars)
		sent, _ := sample.AsReceived(t, shop.Buy, vars)
		if got := sent.Header.Get("Cookie"); got != "sid="+c.want || (reading.Lacking != "") != (c.want == "") {
			t.Errorf("%s: sent %s after %+v, want %s", c.lines, got, reading, c.want)
		}
	}
}

func TestTheQuotesOfACookieAreNoPartOfAnIDOrASecret(t *testing.T) {
	text := sample.Head + sample.Buy("{path: /}") + "  capture: {order: {cookie: order}, sid: {cookie: sid}}"
	shop, vars := sample.FirstPurchase(t, text, "")
	shop.Buy.Read(sample.Reply(t, "200", "", `Set-Cookie: order="17"`, `Set-Cookie: sid="sesame"`), vars)
	if masked := vars.Mask("no session sesame"); vars.Order() != "17" || masked != "no session ***" {
		t.Errorf("order %s, and %q", vars.Order(), masked)
	}
}
