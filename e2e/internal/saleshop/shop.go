// Package saleshop is a user's service for the tests of several items, seats, limits in units, stock that is taken at
// payment, and repeated requests. It can be given one flaw, and shares no code with the bundled server.
package saleshop

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// Flaw is a way to go wrong. Each follows from the logic, or from two requests that wait for each other.
type Flaw string

// The flaws. A sound shop has none.
const (
	ChecksTotalStock    Flaw = "checks-total-stock"    // and not the item's
	StoresWrongItem     Flaw = "stores-wrong-item"     // one order for "hot" holds "cold", so the counts agree
	ReturnsToWrongItem  Flaw = "returns-to-wrong-item" // every cancelled unit goes to "cold"
	OneSoldOutFlag      Flaw = "one-sold-out-flag"     // for all items
	IgnoresNewUnits     Flaw = "ignores-new-units"     // the limit is checked against earlier orders only
	SellsSeatTwice      Flaw = "sells-seat-twice"      // seat 7, and no more orders than seats
	StoresWrongSeat     Flaw = "stores-wrong-seat"     // seats 7 and 8 are swapped
	BlocksSeat          Flaw = "blocks-seat"           // seat 7 is taken, with no order
	KeepsCancelledSeat  Flaw = "keeps-cancelled-seat"  // its unit returns, and the seat stays taken
	PaysWithoutStock    Flaw = "pays-without-stock"
	RefusesPayments     Flaw = "refuses-payments" // of the first 20 orders, as sold out
	ForgetsKeys         Flaw = "forgets-keys"     // of requests, and that a link was used
	StoresKeyLater      Flaw = "stores-key-later" // than its order, in a second transaction
	DeductsTwice        Flaw = "deducts-twice"
	ChargesTwice        Flaw = "charges-twice"
	CancelsPaidOrders   Flaw = "cancels-paid-orders"
	PaysCancelledOrders Flaw = "pays-cancelled-orders"
	RacyBuy             Flaw = "racy-buy"     // checks, and then writes with no lock
	RacyPayment         Flaw = "racy-payment" // the same, in payments and cancellations
)

// Options are the shop's rules. What is on sale is given to /open.
type Options struct {
	Flaw                  Flaw
	PerUser, UnitsPerUser int           // 0 is no limit
	AtPayment             bool          // takes stock at payment
	PaysAfter             int64         // so many orders are placed, so that unpaid orders can exceed the stock
	Links                 bool          // a buy's key must come from /link, and works once
	Queues                bool          // a buy is answered 202, and /result tells the rest
	HangsUpEvery          int64         // so many changes, after making the change
	PayWithin             time.Duration // after which an unpaid order expires

	Redis   *redis.Client               `json:"-"` // holds the state, in place of memory
	OnStock func(item string, left int) `json:"-"` // copies the stock to other stores, if the state is in memory
}

type shop struct {
	Options
	store       store
	placed      atomic.Int64
	changes     atomic.Int64
	met         <-chan struct{}
	noteMeeting func()
	meetings    sync.Map // a channel for each key or order
	results     sync.Map // the answer for each key
}

// answer is a reply, and the change that goes with it, if any. A change returns the id of its order.
type answer struct {
	status int
	order  int
	change func(*sale) int
}

// New returns a shop with nothing on sale.
func New(options Options) http.Handler {
	met := make(chan struct{})
	s := &shop{
		Options: options, store: &memoryStore{onStock: options.OnStock},
		met: met, noteMeeting: sync.OnceFunc(func() { close(met) }),
	}
	if options.Redis != nil {
		s.store = redisStore{options.Redis}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/health", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/open", s.open)
	mux.HandleFunc("/buy", s.route(s.buy, RacyBuy, "key"))
	mux.HandleFunc("/pay", s.afterOrders(s.route(s.pay, RacyPayment, "order")))
	mux.HandleFunc("/cancel", s.route(s.cancel, RacyPayment, "order"))
	mux.HandleFunc("/result", s.result)
	mux.HandleFunc("/link", s.show(func(state *sale, _ *http.Request) any {
		link := rand.Text()
		state.Links[link] = true
		return link
	}))
	mux.HandleFunc("/orders", s.show(func(state *sale, _ *http.Request) any { return state.Orders }))
	mux.HandleFunc("/stock", s.show(func(state *sale, r *http.Request) any { return state.Stock[r.FormValue("item")] }))
	return mux
}

// open takes the values of SECKILL_STOCK, SECKILL_ITEMS and SECKILL_SEATS.
func (s *shop) open(w http.ResponseWriter, r *http.Request) {
	fresh := sale{Stock: map[string]int{}, Free: map[string]bool{}, Links: map[string]bool{}, Orders: []order{}}
	for item := range strings.FieldsSeq(r.FormValue("items")) {
		id, units, _ := strings.Cut(item, "=")
		fresh.Stock[id] = number(units)
	}
	if len(fresh.Stock) == 0 {
		fresh.Stock[""] = number(r.FormValue("stock"))
	}
	for seat := range strings.FieldsSeq(r.FormValue("seats")) {
		fresh.Free[seat] = s.Flaw != BlocksSeat || seat != flawedSeat
	}
	if err := s.store.update(r.Context(), func(state *sale) { *state = fresh }); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// route decides and changes in one transaction, or with the flaw in two. Rivals have the same value of a parameter.
func (s *shop) route(decide func(*sale, *http.Request) answer, racy Flaw, parameter string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var a answer
		apply := func(state *sale) {
			if a.change != nil {
				a.order = a.change(state)
			}
		}
		err := s.store.update(r.Context(), func(state *sale) {
			s.expire(state)
			if a = decide(state, r); s.Flaw != racy {
				apply(state)
			}
		})
		if err == nil && s.Flaw == racy && a.change != nil {
			s.awaitRival(r.FormValue(parameter))
			err = s.store.update(r.Context(), apply)
		}
		if err == nil && s.Flaw == StoresKeyLater && r.URL.Path == "/buy" && a.change != nil {
			err = s.store.update(r.Context(), func(state *sale) { state.Orders[a.order-1].Key = r.FormValue("key") })
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		if s.Queues && r.URL.Path == "/buy" {
			s.remember(r.FormValue("key"), a)
			a.status, a.order = http.StatusAccepted, 0
		}
		if a.change != nil && s.HangsUpEvery > 0 && s.changes.Add(1)%s.HangsUpEvery == 0 {
			panic(http.ErrAbortHandler)
		}
		a.write(w)
	}
}

func (s *shop) afterOrders(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for s.placed.Load() < s.PaysAfter && r.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		handle(w, r)
	}
}

// awaitRival gives up in the end, because some buyers repeat a request only after its reply. One meeting is enough.
func (s *shop) awaitRival(key string) {
	if s.Redis != nil {
		return // a hunt holds the call itself
	}
	stored, _ := s.meetings.LoadOrStore(key, make(chan struct{}))
	meeting := stored.(chan struct{})
	select {
	case meeting <- struct{}{}:
		s.noteMeeting()
	case <-meeting:
	case <-s.met:
	case <-time.After(500 * time.Millisecond):
	}
}

// remember keeps a key's first answer, unless a later one made an order.
func (s *shop) remember(key string, a answer) {
	if _, known := s.results.LoadOrStore(key, a); known && a.order != 0 {
		s.results.Store(key, a)
	}
}

func (s *shop) result(w http.ResponseWriter, r *http.Request) {
	if a, known := s.results.Load(r.FormValue("key")); known {
		a.(answer).write(w)
	} else {
		w.WriteHeader(http.StatusAccepted)
	}
}

func (a answer) write(w http.ResponseWriter) {
	w.WriteHeader(a.status)
	fmt.Fprintf(w, `{"order": %d}`, a.order)
}

func (s *shop) show(value func(*sale, *http.Request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		err := s.store.update(r.Context(), func(state *sale) {
			s.expire(state)
			body, _ = json.Marshal(value(state, r)) // plain data
		})
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_, _ = w.Write(body) // a client may have gone
	}
}

// number is 0 for what is none, which no order, stock or quantity of a test is.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
