package api

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
	"seckillctl/server/internal/token"
)

var (
	signer = token.NewSigner("secret")
	ann    = signer.Sign("ann")
)

// fixedSeller gives set answers, and keeps the orders that reach it.
type fixedSeller struct {
	soldOut bool
	outcome sale.Outcome
	status  sale.Status
	err     error
	orders  []sale.Order

	instance *Instance
}

// open puts the seller behind an instance, as that of sale 1.
func (s *fixedSeller) open(t *testing.T) *fixedSeller {
	db, err := ledger.Open(testbed.LedgerURL(t), 2)
	testbed.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	testbed.Must(t, db.Migrate(t.Context()))
	testbed.Must(t, db.Initialize(t.Context(), settings.Preload{}, sale.Sale{ID: 1, Item: 1, Stock: 10}))
	testbed.Must(t, db.MarkInstalled(t.Context(), 1, 1))
	s.instance = New(t.Context(), Parts{
		Settings: settings.Default(), Ledger: db, Redis: testbed.StartRedis(t).Client,
		TokenSecret: "secret", AdminToken: "admin",
		NewSeller: func(*registry.Listing) sale.Seller { return s },
	})
	return s
}

func (s *fixedSeller) SoldOut() bool { return s.soldOut }

func (s *fixedSeller) Buy(_ context.Context, order sale.Order) (sale.Outcome, error) {
	s.orders = append(s.orders, order)
	return s.outcome, s.err
}

func (s *fixedSeller) Status(context.Context, string) (sale.Status, error) { return s.status, s.err }

// ask returns the status code and the body.
func (s *fixedSeller) ask(method, uri, bearer string) string {
	var c fasthttp.RequestCtx
	c.Request.Header.SetMethod(method)
	c.Request.SetRequestURI(uri)
	if bearer != "" {
		c.Request.Header.Set("Authorization", "Bearer "+bearer)
	}
	s.instance.Handle(&c)
	return fmt.Sprintf("%d %s", c.Response.StatusCode(), c.Response.Body())
}

func TestAWinNamesAFreshOrder(t *testing.T) {
	s := (&fixedSeller{outcome: sale.Won}).open(t)
	for i, c := range []struct {
		query    string
		quantity int64
	}{{"", 1}, {"?quantity=3", 3}, {"?quantity=1000000", maxQuantity}} {
		got := s.ask("POST", "/sales/1/buy"+c.query, ann)
		id := s.orders[i].ID
		testbed.Equal(t, "reply", got, `200 {"outcome":"won","order":"`+id+`"}`)
		testbed.Equal(t, "order", s.orders[i], sale.Order{ID: id, Buyer: "ann", Quantity: c.quantity})
	}
	if s.orders[0].ID == s.orders[1].ID {
		t.Error("an order id was used twice")
	}
}

func TestEachRefusalHasItsOwnReply(t *testing.T) {
	for outcome, want := range map[sale.Outcome]string{
		sale.SoldOut:     `410 {"outcome":"sold_out"}`,
		sale.Duplicate:   `409 {"outcome":"duplicate"}`,
		sale.Closed:      `403 {"outcome":"closed"}`,
		sale.Unavailable: `503 {"outcome":"throttled"}`,
		sale.TooBusy:     `503 {"outcome":"throttled","detail":"too busy"}`,
		sale.Rejected:    `423 {"outcome":"rejected","detail":"another buyer holds the sale's lock"}`,
	} {
		testbed.Equal(t, "reply", (&fixedSeller{outcome: outcome}).open(t).ask("POST", "/sales/1/buy", ann), want)
	}
}

func TestAnErrorIsNotKnownAndShowsNoAddress(t *testing.T) {
	cause := &net.OpError{
		Op: "dial", Net: "tcp", Addr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}, Err: errors.New("refused"),
	}
	for _, err := range []error{cause, fmt.Errorf("%w: %w", errors.New("no master"), cause)} {
		s := (&fixedSeller{outcome: sale.Duplicate, err: err}).open(t)
		const want = `504 {"outcome":"unknown","detail":"refused"}`
		testbed.Equal(t, "buy", s.ask("POST", "/sales/1/buy", ann), want)
		testbed.Equal(t, "status", s.ask("GET", "/sales/1/status", ann), want)
	}
}

func TestBadRequestsNeverReachTheSeller(t *testing.T) {
	s := (&fixedSeller{outcome: sale.Won}).open(t)
	expect := func(code, method, uri, bearer string) {
		t.Helper()
		testbed.Equal(t, method+" "+uri, s.ask(method, uri, bearer)[:3], code)
	}
	for _, quantity := range []string{
		"", "0", "-1", "1.5", "1e3", "two", "1000001", "1&quantity=2", "18446744073709551617",
	} {
		expect("400", "POST", "/sales/1/buy?quantity="+quantity, ann)
	}
	for _, bearer := range []string{"", "ann", token.NewSigner("other").Sign("ann")} {
		expect("401", "POST", "/sales/1/buy", bearer)
		expect("401", "GET", "/sales/1/status", bearer)
	}
	expect("405", "GET", "/sales/1/buy", ann)
	expect("404", "POST", "/sales/2/buy", ann)
	testbed.Equal(t, "orders", len(s.orders), 0)
}

func TestTheSoldOutFlagStopsBuyingButNotStatus(t *testing.T) {
	s := (&fixedSeller{soldOut: true, outcome: sale.Won}).open(t)
	testbed.Equal(t, "buy", s.ask("POST", "/sales/1/buy", ann), `410 {"outcome":"sold_out"}`)
	testbed.Equal(t, "orders", len(s.orders), 0)
	for status, want := range map[sale.Status]string{
		{}:                           `200 {"outcome":"none"}`,
		{OrderID: "a"}:               `200 {"outcome":"won","order":"a","stored":false}`,
		{OrderID: "a", Stored: true}: `200 {"outcome":"won","order":"a","stored":true}`,
	} {
		s.status = status
		testbed.Equal(t, "status", s.ask("GET", "/sales/1/status", ann), want)
	}
}

func TestASoldOutAnswerAllocatesNothing(t *testing.T) {
	s := (&fixedSeller{soldOut: true}).open(t)
	var c fasthttp.RequestCtx
	c.Request.Header.SetMethod("POST")
	c.Request.SetRequestURI("/sales/1/buy?quantity=1")
	testbed.Equal(t, "allocations", testing.AllocsPerRun(10_000, func() { s.instance.Handle(&c) }), 0)
	testbed.Equal(t, "status", c.Response.StatusCode(), 410)
}

func TestAnOrderThatIsStoredWithoutAStateIsNotAwaitedForEver(t *testing.T) {
	s := (&fixedSeller{status: sale.Status{OrderID: "a"}}).open(t)
	testbed.Equal(t, "on its way", s.ask("GET", "/sales/1/orders/a", ann)[:3], "425")
	s.status.Stored = true
	testbed.Equal(t, "stored", s.ask("GET", "/sales/1/orders/a", ann)[:3], "404")
}
