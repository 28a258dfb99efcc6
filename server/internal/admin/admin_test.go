package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

const adminToken = "admin-token"

// fixedWorker gives a set error, and keeps the calls that reach it.
type fixedWorker struct {
	sale.Worker
	err   error
	calls string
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

func (w *fixedWorker) ask(route, authorization string) int {
	method, path, _ := strings.Cut(route, " ")
	request, reply := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	Admin(1, w, nil, adminToken).ServeHTTP(reply, request)
	return reply.Code
}

func TestAdminRoutesNeedTheAdminToken(t *testing.T) {
	w := &fixedWorker{}
	for _, route := range []string{"GET /admin/backlog", "GET /admin/parked", "POST /admin/parked/1/replay", "POST /admin/parked/1/release"} {
		for _, authorization := range []string{"", "Bearer ", "Bearer " + ann, "Bearer " + adminToken + "x", adminToken} {
			testbed.Equal(t, route+" with "+authorization, w.ask(route, authorization), http.StatusUnauthorized)
		}
	}
	testbed.Equal(t, "calls", w.calls, "")
	testbed.Equal(t, "health", w.ask("GET /health", ""), http.StatusOK)
}

func TestAdminRepliesSayWhatHappened(t *testing.T) {
	for _, c := range []struct {
		route string
		err   error
		code  int
		calls string
	}{
		{"POST /admin/parked/7/replay", nil, http.StatusOK, "replay 7"},
		{"POST /admin/parked/7/release", nil, http.StatusOK, "release 7"},
		{"POST /admin/parked/7/release", ledger.ErrNotParked, http.StatusNotFound, "release 7"},
		{"POST /admin/parked/7/replay", fmt.Errorf("%w: sold out", ledger.ErrDoesNotFit), http.StatusConflict, "replay 7"},
		{"POST /admin/parked/seven/replay", nil, http.StatusNotFound, ""},
		{"GET /admin/parked/7/release", nil, http.StatusMethodNotAllowed, ""},
		{"GET /admin/backlog", errors.New("down"), http.StatusServiceUnavailable, "backlog"},
	} {
		w := &fixedWorker{err: c.err}
		testbed.Equal(t, c.route, w.ask(c.route, "Bearer "+adminToken), c.code)
		testbed.Equal(t, "calls of "+c.route, w.calls, c.calls)
	}
}
