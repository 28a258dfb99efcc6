package ledger

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// lossyLink loses the reply to the next request that holds a text.
type lossyLink struct {
	loseReplyTo atomic.Pointer[string]
	hangs       bool // and then says nothing, where it would else hang up
}

// open returns a ledger with a sale that is reached through the link, and the same one reached directly.
func (link *lossyLink) open(t *testing.T, address, options string) (linked, direct *Ledger) {
	direct = openAt(t, address)
	create(t, direct, sale.Sale{ID: saleID, Stock: 5})
	listener := testbed.Listen(t)
	return openAt(t, changed(t, address, func(u *url.URL) {
		go func(upstream string) {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				go link.carry(client, upstream)
			}
		}(u.Host)
		u.Host, u.RawQuery = listener.Addr().String(), strings.Trim(u.RawQuery+"&"+options, "&")
	})), direct
}

func (link *lossyLink) carry(client net.Conn, upstream string) {
	defer client.Close()
	server, err := net.Dial("tcp", upstream)
	if err != nil {
		return
	}
	var doomed atomic.Bool
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, io.TeeReader(client, writerFunc(func(request []byte) (int, error) {
			if text := link.loseReplyTo.Load(); text != nil && bytes.Contains(bytes.ToLower(request), []byte(*text)) {
				doomed.Store(link.loseReplyTo.CompareAndSwap(text, nil))
			}
			return len(request), nil
		})))
	}()
	_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
		switch {
		case !doomed.Load():
			return client.Write(reply)
		case link.hangs:
			return len(reply), nil
		}
		return 0, io.ErrClosedPipe
	}), server)
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }

func (db serverContract) TestALostReplyIsAnErrorAndNothingIsSentAgain(t *testing.T) {
	var link lossyLink
	l, direct := link.open(t, db.newDatabase(t), "")
	link.loseReplyTo.Store(new("commit"))
	_, err := l.StoreOrPark(t.Context(), saleID, crowd(2))
	wantError(t, err, ErrCommitUnknown)
	testbed.Equal(t, "new on the next try", testbed.Got(l.StoreOrPark(t.Context(), saleID, crowd(2)))(t).New, 0)
	testbed.Equal(t, "stock", state(t, direct).Stock, 3)

	link.loseReplyTo.Store(new("once"))
	if l.AutoCommit(saleID).AddOrders(t.Context(), entry("once", "ann", 1).Order) == nil {
		t.Error("a statement whose reply was lost gave no error")
	}
	var orders int
	testbed.Must(t, direct.reads.QueryRow("SELECT COUNT(*) FROM unkeyed_orders").Scan(&orders))
	testbed.Equal(t, "orders", orders, 1)
}

func (db serverContract) TestAHungDatabaseIsAnError(t *testing.T) {
	const timeout = 500 * time.Millisecond
	address, options := db.newDatabase(t), ""
	steps := []string{"begin", "once", "commit"}
	if strings.HasPrefix(address, "mysql") {
		steps[0], options = "start transaction", "readTimeout="+(4*timeout).String()
	}
	link := lossyLink{hangs: true}
	l, _ := link.open(t, address, options)
	l.timeout = timeout
	for _, step := range steps {
		link.loseReplyTo.Store(&step)
		wantError(t, l.Transact(t.Context(), saleID, func(tx Statements) error {
			return tx.AddOrders(t.Context(), entry("once", "ann", 1).Order)
		}), context.DeadlineExceeded)
	}
}

func (db serverContract) TestPasswordsAndCertificatesAreChecked(t *testing.T) {
	address := db.newDatabase(t)
	openAt(t, changed(t, address, func(u *url.URL) { u.RawQuery = db.verified }))
	for want, change := range map[string]func(*url.URL){
		"unknown authority": func(u *url.URL) { u.RawQuery = db.stranger },
		"localhost":         func(u *url.URL) { u.RawQuery, u.Host = db.verified, "localhost:"+u.Port() },
		"shop":              func(u *url.URL) { u.User = url.UserPassword("shop", "not-the-password") },
	} {
		wrong := changed(t, address, change)
		password, _ := testbed.Got(url.Parse(wrong))(t).User.Password()
		l := testbed.Got(Open(wrong, 1))(t)
		if err := l.Migrate(t.Context()); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), password) {
			t.Errorf("got %v, want %q and no password", err, want)
		}
		testbed.Must(t, l.Close())
	}
}
