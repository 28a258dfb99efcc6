// Package admin serves the operator's routes, on the worker.
package admin

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/supervisor"
)

const (
	maxBody        = 64 << 10
	requestTimeout = time.Minute // for a route that waits on a store
)

// API holds what the admin routes need.
type API struct {
	Supervisor *supervisor.Supervisor
	Ledger     *ledger.Ledger
	Redis      func() redis.UniversalClient // holds the item cache
	Token      string
}

// refusal is an error in the caller's request, with its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

type done struct {
	Done bool `json:"done"`
}

func (a API) routes() map[string]http.Handler {
	return map[string]http.Handler{
		"GET /metrics":                    promhttp.Handler(),
		"GET /admin/backlog":              asJSON(a.backlog),
		"GET /admin/sales":                asJSON(a.listSales),
		"PUT /admin/sales/{id}":           asJSON(a.createSale),
		"POST /admin/sales/{id}/stop":     asJSON(a.switchSale(true)),
		"POST /admin/sales/{id}/resume":   asJSON(a.switchSale(false)),
		"GET /admin/sales/{id}/drift":     asJSON(a.drift),
		"POST /admin/sales/{id}/repair":   asJSON(a.repair),
		"GET /admin/parked":               asJSON(a.listParked),
		"POST /admin/parked/{id}/replay":  asJSON(a.replay),
		"POST /admin/parked/{id}/release": asJSON(a.release),
		"PUT /admin/items/{id}":           asJSON(a.putItem),
		"POST /admin/coupons":             asJSON(a.issueCoupon),
		"GET /admin/bans":                 asJSON(a.listBans),
		"DELETE /admin/bans/{buyer}":      asJSON(a.unban),
	}
}

// Handler routes the requests. All but /health and /ready need the admin token.
func (a API) Handler() http.Handler {
	mux := http.NewServeMux()
	// A worker listens only once it has prepared its sales.
	for path, word := range map[string]string{"GET /health": "alive", "GET /ready": "ready"} {
		mux.Handle(path, asJSON(func(*http.Request) (map[string]bool, error) {
			return map[string]bool{word: true}, nil
		}))
	}
	for pattern, handler := range a.routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+a.Token)) != 1 {
				writeError(w, refuse(http.StatusUnauthorized, "send the admin token as Authorization: Bearer TOKEN"))
				return
			}
			handler.ServeHTTP(w, r)
		})
	}
	return http.MaxBytesHandler(mux, maxBody)
}

func asJSON[T any](handle func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		if body, err := handle(r.WithContext(ctx)); err != nil {
			writeError(w, err)
		} else {
			writeJSON(w, http.StatusOK, body)
		}
	}
}

func writeError(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	switch refused, ok := errors.AsType[refusal](err); {
	case ok:
		status = refused.status
	case errors.Is(err, ledger.ErrNotParked), errors.Is(err, ledger.ErrNoSale):
		status = http.StatusNotFound
	case errors.Is(err, ledger.ErrCannotStore):
		status = http.StatusConflict
	}
	writeJSON(w, status, map[string]string{"error": err.Error()})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a caller who has hung up cannot be told
}

func readJSON[T any](r *http.Request, into *T) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		}
		err = cmp.Or(err, errors.New("there is more data after the JSON value"))
	}
	if _, huge := errors.AsType[*http.MaxBytesError](err); huge {
		return refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes", maxBody)
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return refuse(http.StatusRequestTimeout, "the body arrived too slowly")
	}
	return refuse(http.StatusBadRequest, "the body is not the JSON that this route takes: %v", err)
}

func idOf(r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil || id < 1 || id > sale.MaxID {
		return 0, refuse(http.StatusNotFound, "an id is a number from 1 to %d", int64(sale.MaxID))
	}
	return id, nil
}

func (a API) backlog(r *http.Request) (map[string]int64, error) {
	backlog, err := a.Supervisor.Backlog(r.Context())
	return map[string]int64{"backlog": backlog}, err
}
