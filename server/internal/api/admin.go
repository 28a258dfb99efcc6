package api

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

// Admin routes the operator's requests. All but /health need the admin token.
func Admin(saleID int64, worker sale.Worker, books *ledger.Ledger, adminToken string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { respond(w, map[string]bool{"alive": true}, nil) })
	route := func(pattern string, handle http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+adminToken)) != 1 {
				writeJSON(w, http.StatusUnauthorized, map[string]string{"error": "send the admin token as Authorization: Bearer TOKEN"})
				return
			}
			handle(w, r)
		})
	}
	route("GET /admin/backlog", func(w http.ResponseWriter, r *http.Request) {
		backlog, err := worker.Backlog(r.Context())
		respond(w, map[string]int64{"backlog": backlog}, err)
	})
	route("GET /admin/parked", func(w http.ResponseWriter, r *http.Request) {
		parked, err := books.ListParked(r.Context(), saleID)
		respond(w, map[string][]ledger.Parked{"parked": parked}, err)
	})
	if repairer, ok := worker.(sale.Repairer); ok {
		route("POST /admin/parked/{id}/replay", repair(repairer.Replay))
		route("POST /admin/parked/{id}/release", repair(repairer.Release))
	}
	return mux
}

func repair(act func(context.Context, int64) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
		if err != nil {
			err = ledger.ErrNotParked
		} else {
			err = act(r.Context(), id)
		}
		respond(w, map[string]bool{"done": true}, err)
	}
}

func respond[T any](w http.ResponseWriter, body T, err error) {
	status := http.StatusServiceUnavailable
	switch {
	case err == nil:
		writeJSON(w, http.StatusOK, body)
		return
	case errors.Is(err, ledger.ErrNotParked):
		status = http.StatusNotFound
	case errors.Is(err, ledger.ErrDoesNotFit):
		status = http.StatusConflict
	}
	writeJSON(w, status, map[string]string{"error": err.Error()})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a caller who has hung up cannot be told
}
