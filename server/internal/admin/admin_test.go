package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/consumer"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/openapi/openapitest"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/supervisor"
	"seckillctl/server/internal/testbed"
	"seckillctl/server/internal/token"
)

const adminToken = "admin-token"

// fixedWorker gives a set error, and keeps the calls that reach it.
type fixedWorker struct {
	sale.Reconciler
	err   error
	calls string
}

func (*fixedWorker) Prepare(context.Context) error { return nil }

func (*fixedWorker) Run(context.Context) {}

// newAPI has the worker run sale 1, of which seven orders are parked.
func newAPI(t *testing.T, w *fixedWorker) API {
	db, err := ledger.Open(testbed.LedgerURL(t), 2)
	testbed.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	testbed.Must(t, db.Migrate(t.Context()))
	testbed.Must(t, db.Initialize(t.Context(), settings.Preload{}, sale.Sale{ID: 1, Item: 1, Stock: 10}))
	for i := range 7 {
		order := sale.Order{ID: fmt.Sprint(i), Buyer: "ann", Quantity: 1}
		testbed.Must(t, db.Park(t.Context(), 1, []ledger.Reject{{Entry: ledger.Entry{Order: order}}}))
	}
	backOffice := supervisor.Start(t.Context(), func(*registry.Listing) sale.Worker {
		return w
	}, &consumer.Consumer{Ledger: db}, true)
	t.Cleanup(backOffice.Wait)
	testbed.Must(t, backOffice.Sales.Refresh(t.Context()))
	return API{Supervisor: backOffice, Ledger: db, Token: adminToken}
}

func (w *fixedWorker) note(call string) error {
	w.calls += call
	return w.err
}

func (w *fixedWorker) Backlog(context.Context) (int64, error) { return 3, w.note("backlog") }

func (w *fixedWorker) Replay(_ context.Context, id int64) error {
	return w.note(fmt.Sprint("replay ", id))
}

func (w *fixedWorker) Release(_ context.Context, id int64) error {
	return w.note(fmt.Sprint("release ", id))
}

func (a API) ask(route, authorization string) int {
	method, path, _ := strings.Cut(route, " ")
	request, reply := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	a.Handler().ServeHTTP(reply, request)
	return reply.Code
}

func TestAdminRoutesNeedTheAdminToken(t *testing.T) {
	w := &fixedWorker{}
	api, ann := newAPI(t, w), token.NewSigner(adminToken).Sign("ann")
	for pattern := range api.routes() {
		route := strings.NewReplacer("{id}", "1", "{buyer}", "ann").Replace(pattern)
		for _, authorization := range []string{
			"", "Bearer ", "Bearer " + ann, "Bearer " + adminToken + "x", adminToken,
		} {
			testbed.Equal(t, route+" with "+authorization, api.ask(route, authorization), http.StatusUnauthorized)
		}
	}
	testbed.Equal(t, "calls", w.calls, "")
	testbed.Equal(t, "health", api.ask("GET /health", ""), http.StatusOK)
}

func TestAdminRepliesSayWhatHappened(t *testing.T) {
	w := &fixedWorker{}
	api := newAPI(t, w)
	for _, c := range []struct {
		route string
		err   error
		code  int
		calls string
	}{
		{"POST /admin/parked/7/replay", nil, http.StatusOK, "replay 7"},
		{"POST /admin/parked/7/release", nil, http.StatusOK, "release 7"},
		{"POST /admin/parked/7/release", ledger.ErrNotParked, http.StatusNotFound, "release 7"},
		{
			"POST /admin/parked/7/replay", fmt.Errorf("%w: sold out", ledger.ErrCannotStore), http.StatusConflict,
			"replay 7",
		},
		{"POST /admin/parked/seven/replay", nil, http.StatusNotFound, ""},
		{"POST /admin/parked/8/replay", nil, http.StatusNotFound, ""},
		{"GET /admin/parked/7/release", nil, http.StatusMethodNotAllowed, ""},
		{"GET /admin/backlog", errors.New("down"), http.StatusServiceUnavailable, "backlog"},
	} {
		w.err, w.calls = c.err, ""
		testbed.Equal(t, c.route, api.ask(c.route, "Bearer "+adminToken), c.code)
		testbed.Equal(t, "calls of "+c.route, w.calls, c.calls)
	}
}

func TestTheDescriptionHasTheWorkersRoutes(t *testing.T) {
	want := map[string]string{"GET /health": "", "GET /ready": ""}
	for route := range (API{}).routes() {
		want[route] = "admin"
	}
	openapitest.Describes(t, "worker", want)
}
