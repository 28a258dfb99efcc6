package server_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/platform/unit"
	"seckillctl/server"
	"seckillctl/server/internal/api/apitest"
	"seckillctl/server/internal/testbed"
)

func TestBadInputGetsAReasonAndChangesNothing(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5)
	api, order := shop.API, shop.Order("ann", "")
	for route, want := range map[string]int{
		buy + "?quantity=0": 400, buy + "?quantity=-1": 400, buy + "?quantity=1000001": 400,
		buy + "?quantity=99999999999999999999": 400,
		buy + "?coupon=%00%ff":                 400, buy + "?coupon=NONE": 400,
		"POST /sales/2/buy": 404, "POST /sales/-1/buy": 404, "POST /sales/one/buy": 404,
		"POST /sales//buy": 404, "GET /sales/2/page": 404,
		"GET " + order: 404, "POST " + order + "/cancel": 404, "POST " + order + "/payment": 404,
		"GET /sales/1/orders/" + strings.Repeat("a", 65): 404, "GET /sales/1/tickets/none": 404,
		"GET /items/2": 404, "GET /items/one": 404, "GET /": 404, "DELETE " + order: 405,
	} {
		api.As("bob", route).Is(want, `"outcome":"rejected","detail":"`)
	}
	api.As("bob", buy+"?quantity=5").Is(410)
	api.Ask(request{Route: buy, Bearer: apitest.Token("bob"), Body: `{"quantity":2}`}).Is(400, "no body")
	api.Ask(request{Route: buy, Bearer: "bob" + strings.TrimPrefix(apitest.Token("ann"), "ann")}).Is(401, "token")
	api.Ask(request{Route: "GET /metrics", Header: map[string]string{"Authorization": apitest.AdminToken}}).
		Is(401, "Bearer")

	head := buy + " HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer " + apitest.Token("bob") + "\r\n"
	for text, want := range map[string]int{
		"hello\r\n\r\n":                                           400,
		head + "Content-Length: many\r\n\r\n":                     400,
		head + "Content-Length: 65537\r\n\r\n":                    413,
		head + "Transfer-Encoding: chunked\r\n\r\n10001\r\n":      413,
		(head + "Padding: " + strings.Repeat("a", 8<<10))[:8<<10]: 431,
	} {
		sendRaw(t, api, text, want, `"detail":"`)
	}

	shop.AgreeOn(4)
	api.As("ann", "GET "+order).Is(200, `"state":"unpaid"`)
	api.As("bob", status).Is(200, "none")
}

func TestTheAdminsBadInputGetsAReasonAndChangesNothing(t *testing.T) {
	t.Parallel()
	worker := apitest.Open(t, 5).Worker
	before := worker.Admin("GET /admin/sales", "").Is(200).Body
	for _, body := range []string{
		``, `{`, `null`, `[]`, `{"stock":1}`, `{"stock":0,"price":1}`, `{"stock":-1,"price":1}`,
		`{"stock":1000000001,"price":1}`,
		`{"stock":1.5,"price":1}`, `{"stock":1,"price":1} {}`,
	} {
		worker.Admin("PUT /admin/sales/2", body).Is(400, `"error":"`)
	}
	for _, more := range []string{
		`"colour":1`, `"item":0`, `"item":9007199254740992`, `"pay_within":"-1s"`,
		`"pay_within":"1us"`, `"pay_within":5`,
		`"opens":"soon"`, `"opens":"1960-01-01T00:00:00Z"`, `"opens":"9999-12-31T23:00:00-10:00"`,
		`"closes":"2001-01-01T00:00:00Z"`,
		`"opens":"2999-01-02T00:00:00Z","closes":"2999-01-01T00:00:00Z"`,
	} {
		worker.Admin("PUT /admin/sales/2", `{"stock":1,"price":1,`+more+`}`).Is(400, `"error":"`)
	}
	worker.Admin("PUT /admin/items/1", `{"title":"`+strings.Repeat("a", 64<<10)+`"}`).Is(413, "larger")
	worker.Admin("PUT /admin/items/1", `{"title":""}`).Is(400, "title")
	worker.Admin("PUT /admin/items/1", `{"title":"\u0000"}`).Is(400, "NUL")
	for _, body := range []string{
		`{"code":"a b","buyer":"ann","discount":1}`, `{"code":"a","discount":1}`,
		`{"code":"a","buyer":"ann","discount":-1}`,
	} {
		worker.Admin("POST /admin/coupons", body).Is(400, `"error":"`)
	}
	for _, route := range []string{
		"PUT /admin/sales/0", "POST /admin/sales/2/stop", "GET /admin/sales/2/drift", "POST /admin/sales/two/repair",
		"POST /admin/parked/1/replay", "DELETE /admin/bans/%00",
	} {
		worker.Admin(route, "").Is(404, `"error":"`)
	}
	worker.Admin("GET /admin/sales", "").Is(200, before)
}

func TestSlowClientsTimeOut(t *testing.T) {
	t.Parallel()
	shop := apitest.Open(t, 5, func(c *server.Config) {
		c.Settings.Overload.ClientTimeout = unit.Duration(time.Second)
	})
	sendRaw(t, shop.API, buy+" HTTP/1.1\r\nHost: sh", 408, "too slowly")
	sendRaw(t, shop.API, "POST /payments/callback HTTP/1.1\r\nHost: shop\r\nContent-Length: 9\r\n\r\n{",
		408, "too slowly")
	sendRaw(t, shop.Worker, "PUT /admin/sales/2 HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer "+apitest.AdminToken+
		"\r\nContent-Length: 9\r\n\r\n{", 408, "too slowly")
	for _, node := range []*apitest.Node{shop.API, shop.Worker} {
		_, err := io.ReadAll(dial(t, node)) // a client that says nothing is hung up on
		testbed.Must(t, err)
	}
}

func dial(t *testing.T, node *apitest.Node) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", node.Addr().String())
	testbed.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	testbed.Must(t, conn.SetDeadline(time.Now().Add(15*time.Second)))
	return conn
}

// sendRaw sends what an HTTP client would refuse to, and expects the status and the reason.
func sendRaw(t *testing.T, node *apitest.Node, text string, status int, reason string) {
	t.Helper()
	conn := dial(t, node)
	_, err := io.WriteString(conn, text)
	testbed.Must(t, err)
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	testbed.Must(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != status || !strings.Contains(string(body), reason) {
		t.Errorf("%.200q: got %d %s (%v), want %d %s", text, reply.StatusCode, body, err, status, reason)
	}
}
