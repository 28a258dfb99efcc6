package apitest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"seckillctl/server/internal/openapi"
	"seckillctl/server/internal/testbed"
	"seckillctl/server/internal/token"
)

// Request has a route of the form "GET /path".
type Request struct {
	Route, Bearer, Body string
	Header              map[string]string
}

// Token is a buyer's.
func Token(buyer string) string { return token.NewSigner(TokenSecret).Sign(buyer) }

// As is a buyer's request.
func As(buyer, route string) Request { return Request{Route: route, Bearer: Token(buyer)} }

// Reply has the fields of all routes' replies.
type Reply struct {
	Code   int         `json:"-"`
	Header http.Header `json:"-"`
	Body   string      `json:"-"`

	Outcome, Order, State, Ticket, Link, URL, Detail, Error string
	Stored, Settled, Agree                                  bool
	Amount, Backlog                                         int64
	LedgerStock                                             int64 `json:"ledger_stock"`
	Parked                                                  []struct{ ID int }

	t     *testing.T
	route string
}

// Is ends the test unless the reply has the status, and its body all the texts.
func (r Reply) Is(status int, texts ...string) Reply {
	r.t.Helper()
	if !r.has(status, texts) {
		r.t.Fatalf("%.200s: got %d %s, want %d %q", r.route, r.Code, r.Body, status, texts)
	}
	return r
}

func (r Reply) has(status int, texts []string) bool {
	for _, text := range texts {
		if !strings.Contains(r.Body, text) {
			return false
		}
	}
	return r.Code == status
}

var client = &http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// Ask sends one request.
func (n *Node) Ask(r Request) Reply {
	n.t.Helper()
	method, path, _ := strings.Cut(r.Route, " ")
	request, err := http.NewRequestWithContext(n.t.Context(), method, "http://"+n.Addr().String()+path,
		strings.NewReader(r.Body))
	testbed.Must(n.t, err)
	if r.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+r.Bearer)
	}
	for name, value := range r.Header {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	testbed.Must(n.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(n.t, err)
	got := Reply{Code: response.StatusCode, Header: response.Header, Body: string(body), t: n.t, route: r.Route}
	if got.Header.Get("Content-Type") == "application/json" && len(body) > 0 {
		testbed.Must(n.t, json.Unmarshal(body, &got))
	}
	got.conformTo(request)
	return got
}

// As sends a buyer's request.
func (n *Node) As(buyer, route string) Reply {
	n.t.Helper()
	return n.Ask(As(buyer, route))
}

// Admin sends the admin's request.
func (n *Node) Admin(route, body string) Reply {
	n.t.Helper()
	return n.Ask(Request{Route: route, Bearer: AdminToken, Body: body})
}

// Await repeats a request until the reply has the status, and its body all the texts.
func (n *Node) Await(r Request, status int, texts ...string) (got Reply) {
	n.t.Helper()
	defer func() {
		if n.t.Failed() {
			n.t.Logf("the last reply: %d %s", got.Code, got.Body)
		}
	}()
	testbed.Await(n.t, r.Route, func() bool {
		if got = n.Ask(r); got.has(status, texts) {
			return true
		}
		time.Sleep(20 * time.Millisecond) // a request costs more than the conditions that Await is paced for
		return false
	})
	return got
}

var described = sync.OnceValues(func() (routers.Router, error) {
	document, err := openapi3.NewLoader().LoadFromData(openapi.YAML)
	if err != nil {
		return nil, err
	}
	return gorillamux.NewRouter(document)
})

func (r Reply) conformTo(request *http.Request) {
	r.t.Helper()
	router, err := described()
	testbed.Must(r.t, err)
	route, _, err := router.FindRoute(request)
	if err != nil {
		return // the route tables have tests of their own
	}
	err = openapi3filter.ValidateResponse(r.t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 r.Code, Header: r.Header, Body: io.NopCloser(strings.NewReader(r.Body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
	if err != nil {
		r.t.Fatalf("%s: openapi.yaml does not allow %d %.300s: %v", r.route, r.Code, r.Body, err)
	}
}
