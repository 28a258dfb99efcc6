package draft

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// har writes exchanges as Firefox does. Each is "METHOD PATH|HEADER...|BODY => STATUS|HEADER...|BODY".
func har(exchanges ...string) string {
	type object = map[string]any
	split := func(text string) (first string, headers []object, body string) {
		parts := strings.Split(text, "|")
		for _, header := range parts[1 : len(parts)-1] {
			name, value, _ := strings.Cut(header, ": ")
			headers = append(headers, object{"name": name, "value": value})
		}
		return parts[0], headers, parts[len(parts)-1]
	}
	entries := []object{}
	for i, exchange := range exchanges {
		sent, got, _ := strings.Cut(exchange, " => ")
		line, headers, body := split(sent)
		method, address, _ := strings.Cut(line, " ")
		if address[0] == '/' {
			address = "https://shop.test" + address
		}
		request := object{"method": method, "url": address, "headers": headers, "postData": object{"text": body}}
		line, headers, body = split(got)
		status, _ := strconv.Atoi(line)
		content := object{"encoding": "base64", "text": base64.StdEncoding.EncodeToString([]byte(body))}
		entries = append(entries, object{"startedDateTime": fmt.Sprintf("2026-01-01T10:00:00.%06d+08:00", i),
			"request": request, "response": object{"status": status, "headers": headers, "content": content}})
	}
	slices.Reverse(entries)
	text, _ := json.MarshalIndent(object{"log": object{"entries": entries}}, "", " ")
	return string(text)
}

const (
	asForm = "|Content-Type: application/x-www-form-urlencoded"
	asPage = "|Content-Type: text/html"
)

var browserPurchase = []string{
	"GET /login|Cookie: _ga=GA1.SECRET| => 200|Set-Cookie: sid=SECRET1\nXSRF-TOKEN=SECRET%3D%3D2" + asPage +
		`|<meta content='SECRETmeta3' name='csrf-token'>`,
	"GET /app.js| => 200|x",
	"POST /login" + asForm + "|email=a%40b.test&password=wrongSECRET&_token=SECRETmeta3 => 200" + asPage + "|",
	"POST /login" + asForm + "|email=a%40b.test&password=SECRET&_token=SECRETmeta3 => 302|Location: /|",
	"GET /| => 200" + asPage + "|",
	"OPTIONS /cart| => 204|",
	"POST https://stats.test/collect/order|a=1 => 204|",
	"POST /cart|:authority: shop.test|User-Agent: Firefox|Sec-Fetch-Mode: cors|Cookie: sid=SECRET1" +
		"|X-XSRF-TOKEN: SECRET==2" + asForm + "|sku=7&qty=2 => 302|Location: /checkout|",
	"GET /checkout| => 200" + asPage + `|<form action="/search"><input type="hidden" name="t" value="SECRETother4"></form>` +
		`<form action="/place"><input type="hidden" name="t" value="SECRETform5"><input type="hidden" name="sku" value="7">`,
	"POST /place" + asForm + "|t=SECRETform5&sku=7 => 302|Location: https://shop.test/orders/81?key=SECRET|",
	"GET /orders/81| => 200" + asPage + `|<script>pay({payToken: "SECRETpay6"})</script>`,
	"POST /orders/81/pay" + asForm + "|payToken=SECRETpay6&card=4111SECRET => 200|",
}

func TestABrowsersPurchaseBecomesSteps(t *testing.T) {
	from(t, har(browserPurchase...)).has("other hosts: https://stats.test", "--allow-host", "header email,password,card",
		"url: https://shop.test", "cookies: true",
		"login:", "path: /login", "csrf_token: {matches:", "xsrf_token: {cookie: XSRF-TOKEN}",
		`form: {email: "{{email}}", password: "{{password}}", _token: "{{csrf_token}}"}`, "{is: won, status: 302}",
		"prepare:", `xsrf_token_decoded: "urldecode(xsrf_token)"`, "path: /cart", `x-xsrf-token: "{{xsrf_token_decoded}}"`,
		`form: {sku: "7", qty: "{{quantity}}"} follow: true`, `t: {matches: '(?s)action="/place"`,
		"buy:", `form: {t: "{{t}}", sku: "7"}`, `order: {header: Location, matches: '/orders/(\w+)'}`,
		"# - {is: won, status: 302, header: {Location: /orders/}}",
		"pay: prepare:", `path: "/orders/{{order}}"`, "pay_token: {matches:", `path: "/orders/{{order}}/pay"`,
	).lacks("app.js", "OPTIONS", "Firefox", "sec-fetch", "authority", "cookie: \"")
}

const bearer = "|Authorization: Bearer SECRETjwt1|Content-Type: application/json"

var apiPurchase = []string{
	`POST /api/login|{"mobile":"13800000000","code":"123456"} => 200|{"data":{"token":"SECRETjwt1","userId":42}}`,
	`GET /api/goods` + bearer + `| => 200|{"goods":[{"id":1},{"id":7}]}`,
	`GET /api/addresses|Cookie: token=SECRETjwt1` + bearer + `| => 200|[{"id":5}]`,
	`GET /api/seckill/path?goodsId=7&_=1767225600000` + bearer + `| => 200|{"data":"SECRET0link2"}`,
	`POST /api/seckill/SECRET0link2/go|Idempotency-Key: SECRET3|X-Sign: SECRET4` + bearer +
		`|{"goodsId":7,"addressId":5,"userId":42,"big":12345678901234567890123} => 200|{"code":0,"data":{"ticket":"SECRETt5"}}`,
	`GET /api/seckill/result?ticket=SECRETt5` + bearer + `| => 200|{"code":1}`,
	`GET /api/seckill/result?ticket=SECRETt5` + bearer + `| => 200|{"code":0,"data":{"orderId":1}}`,
	`POST /api/order/cancel/1` + bearer + `| => 200|{"success":true}`,
}

func TestAnAPIsValuesBecomeCaptures(t *testing.T) {
	from(t, har(apiPurchase...)).has("Reads that no step needs: /api/goods", "${SHOP_SIGN} stands for a signature",
		"login:", `json: {mobile: "{{mobile}}", code: "{{code}}"}`, "token: {json: data.token}", "user_id: {json: data.userId}",
		"prepare:", `cookie: "token={{token}}"`, `addresses_id: {json: "0.id"}`,
		`path: "/api/seckill/path?goodsId=7&_={{time_ms}}"`, "path: {json: data}",
		"buy:", `path: "/api/seckill/{{path}}/go"`, `authorization: "Bearer {{token}}"`, `idempotency-key: "{{request_id}}"`,
		`{goodsId: 7, addressId: "{{addresses_id|number}}", userId: "{{user_id|number}}", big: 12345678901234567890123}`,
		"ticket: {json: data.ticket}", "{is: queued, status: 200, json: {code: 0}}",
		"poll:", "result?ticket={{ticket}}", "order: {json: data.orderId}", "cancel:", `path: "/api/order/cancel/{{order}}"`)
}

func TestWithoutALoginTheSessionBecomesAColumn(t *testing.T) {
	from(t, har(`POST /buy|Cookie: _ga=1; JSESSIONID=SECRET|{"uid":3} => 200|{"data":1}`)).
		has(`The cookie "_ga"`, "header user,jsessionid", `cookie: "JSESSIONID={{jsessionid}}"`,
			`{uid: "{{user|number}}"}`).lacks("capture:")
}

func TestAHARWithoutCookiesSaysWhy(t *testing.T) {
	from(t, har("POST /buy| => 200|ok")).has("with sensitive data")
}
