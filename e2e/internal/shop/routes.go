package shop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

type object = map[string]any

func (s *Shop) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", health)

	mux.HandleFunc("POST /api/login", s.logIn)
	mux.HandleFunc("POST /api/sales/7/orders", s.byToken(s.buyJSON))
	mux.HandleFunc("POST /api/orders/{id}/pay", s.byToken(s.finishAs(paid)))
	mux.HandleFunc("POST /api/orders/{id}/cancel", s.byToken(s.finishAs(cancelled)))

	mux.HandleFunc("GET /api/orders/{id}/ticket", s.byToken(s.link))
	mux.HandleFunc("GET /api/sales/7", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /api/items/{id}", s.item)

	mux.HandleFunc("POST /seckill/7", s.byToken(s.buyAlways200))

	mux.HandleFunc("GET /sale/7/link", byGateway(s.link))
	mux.HandleFunc("POST /sale/7/{link}/buy", byGateway(s.buyByLink))
	mux.HandleFunc("GET /sale/7/result", byGateway(s.result))

	s.adminRoutes(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Gateway == nil || !s.Gateway(w, r) {
			mux.ServeHTTP(w, r)
		}
	})
}

// health takes ?clock=DURATION, and then dates its reply as a caller whose clock is so far behind would see it.
// With ?clock=none it gives no date.
func health(w http.ResponseWriter, r *http.Request) {
	if offset, err := time.ParseDuration(r.FormValue("clock")); err == nil {
		w.Header().Set("Date", time.Now().Add(offset).UTC().Format(http.TimeFormat))
	} else if r.FormValue("clock") == "none" {
		w.Header()["Date"] = nil
	}
}

func (s *Shop) adminRoutes(mux *http.ServeMux) {
	admin := func(pattern string, handle http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if bearer(r) != AdminToken {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			handle(w, r)
		})
	}
	admin("POST /admin/sales/7/reset", func(_ http.ResponseWriter, r *http.Request) {
		stock, err := strconv.Atoi(r.FormValue("stock"))
		s.check(err)
		s.reset(stock)
	})
	admin("GET /admin/queue", func(w http.ResponseWriter, _ *http.Request) {
		s.locked(func() {
			reply(w, http.StatusOK, object{"depth": len(s.queue) + len(s.overdue()), "paused": s.paused})
		})
	})
	admin("GET /admin/cache", func(w http.ResponseWriter, _ *http.Request) {
		s.locked(func() { reply(w, http.StatusOK, object{"stock": s.cache}) })
	})
	admin("GET /admin/metrics", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "# TYPE shop_item_reads_total counter\n")
		fmt.Fprintf(w, "shop_item_reads_total{store=\"sqlite\"} %d\n", s.Count("item reads"))
	})
	admin("POST /admin/writer/pause", func(http.ResponseWriter, *http.Request) { s.PauseWriter(true) })
	admin("POST /admin/writer/unpause", func(http.ResponseWriter, *http.Request) { s.PauseWriter(false) })
	admin("POST /admin/crash", func(http.ResponseWriter, *http.Request) { go s.Close() }) // which waits for this reply
}

type buyerHandler func(w http.ResponseWriter, r *http.Request, user string)

func (s *Shop) byToken(handle buyerHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var user string
		if s.locked(func() { user = s.sessions[bearer(r)] }); user == "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handle(w, r, user)
	}
}

func byGateway(handle buyerHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { handle(w, r, r.Header.Get("X-User-Id")) }
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client may have gone
}

// buy sells. The function say writes the reply, in the form that the route has.
func (s *Shop) buy(w http.ResponseWriter, r *http.Request, user string, say func(answer, int64)) {
	if s.nth("buys", s.EchoesEvery) {
		page := fmt.Sprintf("panic at %s for [%s] with %s", r.URL.Path, r.Header.Get("Authorization"), Password)
		http.Error(w, page, http.StatusInternalServerError)
		return
	}
	told, id := s.sell(user)
	if told == noAnswer {
		panic(http.ErrAbortHandler)
	}
	if s.Flaw == OneIDForAll {
		id = 1
	}
	say(told, id)
}

func (s *Shop) logIn(w http.ResponseWriter, r *http.Request) {
	var form struct{ Account, Password string }
	if err := json.NewDecoder(r.Body).Decode(&form); err != nil || form.Password != Password {
		reply(w, http.StatusUnauthorized, object{"error": "wrong: " + form.Password})
		return
	}
	s.locked(func() { s.counts["logins"]++ })
	reply(w, http.StatusOK, object{"data": object{"token": s.issue(s.sessions, form.Account), "user": form.Account}})
}

// item knows the ids up to 10.
func (s *Shop) item(w http.ResponseWriter, r *http.Request) {
	s.locked(func() { s.counts["item reads"]++ })
	if id, err := strconv.Atoi(r.PathValue("id")); err != nil || id > 10 {
		w.WriteHeader(http.StatusNotFound)
	}
}

func (s *Shop) buyJSON(w http.ResponseWriter, r *http.Request, user string) {
	s.buy(w, r, user, func(told answer, id int64) {
		if told == accepted {
			reply(w, http.StatusCreated, object{"data": object{"id": id, "pay_code": s.issue(s.links, user)}})
		} else {
			refusals := map[answer]string{noStock: "sold_out", repeated: "already_bought"}
			reply(w, http.StatusConflict, object{"error": refusals[told]})
		}
	})
}

func (s *Shop) finishAs(status int) buyerHandler {
	return func(w http.ResponseWriter, r *http.Request, user string) {
		if s.nth("finishes", s.EchoesEvery) {
			http.Error(w, "panic at "+r.URL.RequestURI(), http.StatusInternalServerError)
		} else if id, err := strconv.ParseInt(r.PathValue("id"), 10, 64); err != nil || !s.finish(user, id, status) {
			w.WriteHeader(http.StatusConflict)
		}
	}
}

func (s *Shop) buyAlways200(w http.ResponseWriter, r *http.Request, user string) {
	s.buy(w, r, user, func(told answer, id int64) {
		if told == accepted {
			reply(w, http.StatusOK, object{"success": true, "data": id})
		} else {
			refusals := map[answer]string{noStock: "库存不足", repeated: "不能重复下单"}
			reply(w, http.StatusOK, object{"success": false, "errorMsg": refusals[told]})
		}
	})
}

func (s *Shop) link(w http.ResponseWriter, _ *http.Request, user string) {
	if s.nth("links", s.LinkFailsEvery) {
		reply(w, http.StatusServiceUnavailable, object{"code": 5000, "msg": "no link today"})
		return
	}
	reply(w, http.StatusOK, object{"code": 0, "data": s.issue(s.links, user)})
}

func (s *Shop) buyByLink(w http.ResponseWriter, r *http.Request, user string) {
	var owner string
	s.locked(func() {
		owner = s.links[r.PathValue("link")]
		delete(s.links, r.PathValue("link"))
	})
	if owner != user {
		reply(w, http.StatusOK, object{"code": 5003})
		return
	}
	s.buy(w, r, user, func(told answer, _ int64) {
		reply(w, http.StatusOK, object{"code": map[answer]int{accepted: 0, noStock: 5001, repeated: 5002}[told]})
	})
}

func (s *Shop) result(w http.ResponseWriter, _ *http.Request, user string) {
	var data int64
	s.locked(func() {
		if id := s.holders[user]; id == 0 {
			data = -1
		} else if s.stored[id] && s.Flaw != ResultNeverTold {
			data = id
		}
	})
	reply(w, http.StatusOK, object{"code": 0, "data": data})
}
