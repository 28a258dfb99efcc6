package api

import (
	"bytes"
	"context"
	"crypto/subtle"
	"net/http"
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"seckillctl/server/internal/sale"
)

// call is one request. Its ctx is not the server's, since a shutdown must let a request finish.
type call struct {
	http  *fasthttp.RequestCtx
	ctx   context.Context
	sale  *servedSale // if the route names a sale
	buyer string      // if the route is for buyers
	id    string      // the route's other parameter
}

type access int

const (
	anyone access = iota
	buyers
	admins
)

type route struct {
	method, pattern string
	access          access
	handle          func(*Instance, call)
}

var routes = []route{
	{"POST", "/sales/{sale}/buy", buyers, (*Instance).buy},
	{"GET", "/sales/{sale}", anyone, (*Instance).showSale},
	{"GET", "/sales/{sale}/page", anyone, (*Instance).showPage},
	{"POST", "/sales/{sale}/registration", buyers, (*Instance).register},
	{"POST", "/sales/{sale}/link", buyers, (*Instance).newLink},
	{"GET", "/sales/{sale}/status", buyers, (*Instance).status},
	{"GET", "/sales/{sale}/tickets/{id}", buyers, (*Instance).ticket},
	{"POST", "/sales/{sale}/reorder", buyers, (*Instance).reorder},
	{"GET", "/sales/{sale}/orders/{id}", buyers, (*Instance).showOrder},
	{"POST", "/sales/{sale}/orders/{id}/payment", buyers, (*Instance).paymentLink},
	{"POST", "/sales/{sale}/orders/{id}/cancel", buyers, (*Instance).cancel},
	{"GET", "/orders", buyers, (*Instance).pastOrders},
	{"GET", "/items/{id}", anyone, (*Instance).showItem},
	{"POST", "/payments/callback", anyone, (*Instance).callback},
	{"POST", "/sandbox/pay", anyone, (*Instance).sandboxPay},
	{"GET", "/health", anyone, (*Instance).health},
	{"GET", "/ready", anyone, (*Instance).readiness},
	{"GET", "/metrics", admins, (*Instance).metrics},
	{"GET", "/openapi.yaml", anyone, (*Instance).describe},
}

// Handle routes one request.
func (in *Instance) Handle(request *fasthttp.RequestCtx) {
	request.SetContentType("application/json")
	path, _, _ := bytes.Cut(request.Request.Header.RequestURI(), []byte("?"))
	// This is the fast path: nearly every request of a sale is a buy after it has sold out.
	if rest, ok := bytes.CutPrefix(path, []byte("/sales/")); ok {
		if id, ok := bytes.CutSuffix(rest, []byte("/buy")); ok && request.IsPost() {
			if s := in.findSale(string(id)); s != nil && s.SoldOut() {
				refuse(request, sale.SoldOut)
				return
			}
		}
	}
	for i := range routes {
		r := &routes[i]
		saleID, id, ok := match(r.pattern, path)
		switch {
		case !ok:
			continue
		case string(request.Method()) != r.method && (!request.IsHead() || r.method != http.MethodGet):
			request.Response.Header.Set("Allow", r.method)
			reject(request, http.StatusMethodNotAllowed, "use "+r.method)
		default:
			in.serve(r, call{http: request, ctx: context.Background(), id: string(id)}, saleID)
		}
		return
	}
	reject(request, http.StatusNotFound, "no such route; see GET /openapi.yaml")
}

func (in *Instance) serve(r *route, c call, saleID []byte) {
	if saleID != nil {
		if c.sale = in.findSale(string(saleID)); c.sale == nil && !in.ready.Load() {
			tryAgain(c.http, http.StatusServiceUnavailable, "this instance is starting")
			return
		} else if c.sale == nil {
			reject(c.http, http.StatusNotFound, "no such sale")
			return
		}
	}
	bearer, named := bytes.CutPrefix(c.http.Request.Header.Peek("Authorization"), []byte("Bearer "))
	switch ok := false; r.access {
	case buyers:
		if c.buyer, ok = in.tokens.Buyer(bearer); !ok {
			reject(c.http, http.StatusUnauthorized, "the buyer's token is missing or not signed by this sale")
			return
		}
	case admins:
		if !named || subtle.ConstantTimeCompare(bearer, []byte(in.AdminToken)) != 1 {
			reject(c.http, http.StatusUnauthorized, "send the admin token as Authorization: Bearer TOKEN")
			return
		}
	}
	r.handle(in, c)
}

func (in *Instance) findSale(id string) *servedSale {
	number, _ := strconv.ParseInt(id, 10, 64) // no sale has the id 0
	return in.sales.All()[number]
}

// match returns the parts of the path that stand for {sale} and {id}.
func match(pattern string, path []byte) (saleID, id []byte, ok bool) {
	for more := true; more; {
		var want string
		var got []byte
		want, pattern, more = strings.Cut(pattern, "/")
		got, path, ok = bytes.Cut(path, []byte("/"))
		switch {
		case ok != more:
			return nil, nil, false
		case want == "{sale}" && len(got) > 0:
			saleID = got
		case want == "{id}" && isID(got):
			id = got
		case want != string(got):
			return nil, nil, false
		}
	}
	return saleID, id, true
}

// isID reports whether text is short, printable ASCII, which every store can hold.
func isID(text []byte) bool {
	const longest = 64
	return len(text) > 0 && len(text) <= longest &&
		!bytes.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
