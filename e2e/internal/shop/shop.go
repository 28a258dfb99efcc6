// Package shop is a small flash-sale service that tests use in place of a user's own. It has the APIs of the three
// example target files, and can be given one flaw or unusual behaviour. It shares no code with the bundled server.
package shop

import (
	"crypto/rand"
	"database/sql"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	_ "modernc.org/sqlite" // registers the driver
)

// The credentials that the shop takes.
const (
	Password   = "c0rrect-horse+battery"
	AdminToken = "adm1n-7f3c9a52e1"
)

// Flaw is a way to go wrong. Each happens at a fixed count, or when two requests meet, and never by chance.
type Flaw int

// The flaws.
const (
	Sound              Flaw = iota
	LastUnitSoldTwice       // two checkouts both read a stock of one
	ClicksDrainCache        // the stock is taken before the buyer is found to be a repeat
	CrashBeforePublish      // one request takes a unit, and dies before it queues the order or answers
	PublishLost             // the same, after the buyer was told won
	DeductedTwice           // one order lowers the ledger's stock twice
	CancelReturnsExtra      // a cancellation returns a unit that its order never took
	StickySoldOut           // the sold-out flag stays set when stock returns
	RefusedYetStored        // one buyer is told sold out, and gets the order
	StoredForAnother        // one order is stored under another user, so the totals agree
	PaymentNotStored        // the first payment is acknowledged and forgotten
	ResultNeverTold         // polls say "queued" forever
	OneIDForAll             // every winner is told the order id 1
	CancelIgnored           // a cancellation is acknowledged and forgotten
)

// Gateway sees each request first, and reports whether it has answered it.
type Gateway func(http.ResponseWriter, *http.Request) bool

// Options make a shop differ from a sound one that stores each order in SQLite before it answers.
type Options struct {
	Stock int
	Flaw  Flaw

	Ledger *sql.DB       // an empty MariaDB database
	Redis  *redis.Client // holds the cached stock, which then goes below zero by design
	Tokens []string      // of buyers who are logged in already
	TLS    bool
	HTTP2  bool // in cleartext, beside HTTP/1.1

	Gateway Gateway

	StoreEvery  time.Duration // a writer stores one order in this time, after the reply
	IdleTimeout time.Duration
	PayWithin   time.Duration // after which an unpaid order expires

	// Every so many times, the shop...
	HangsUpEvery   int // stores a win and drops the connection
	EchoesEvery    int // fails a buy, payment or cancellation with a page that quotes the credentials
	LinkFailsEvery int // gives no link
}

// Shop is a running service.
type Shop struct {
	*httptest.Server
	Options
	LedgerURL string // if it is SQLite

	t                  testing.TB
	lastSold, soldOut  chan struct{}
	stopped, writerEnd chan struct{}
	sweeping           sync.WaitGroup

	mu       sync.Mutex
	cache    int
	flagged  bool // as sold out
	racing   bool
	paused   bool
	holders  map[string]int64 // the live order of each buyer
	stored   map[int64]bool
	queue    []order
	lost     []order
	unpaid   map[int64]order   // if they expire
	sessions map[string]string // user, by token
	links    map[string]string // user, by link or pay code
	secrets  []string
	counts   map[string]int
}

// Start serves on a free loopback port until the test ends.
func Start(t testing.TB, options Options) *Shop {
	t.Helper()
	s := &Shop{
		Options: options, t: t, sessions: map[string]string{}, links: map[string]string{},
		counts: map[string]int{}, unpaid: map[int64]order{},
		lastSold: make(chan struct{}), soldOut: make(chan struct{}),
		stopped: make(chan struct{}), writerEnd: make(chan struct{}),
		secrets: append([]string{Password, AdminToken}, options.Tokens...),
	}
	for i, token := range options.Tokens {
		s.sessions[token] = strconv.Itoa(70_000 + i)
	}
	if s.Ledger == nil {
		s.openSQLite()
	}
	s.createTables()
	s.reset(options.Stock)

	s.Server = httptest.NewUnstartedServer(s.routes())
	s.Config.IdleTimeout = options.IdleTimeout
	s.Config.ConnState = s.countIdleCloses()
	if options.HTTP2 {
		s.Config.Protocols = new(http.Protocols)
		s.Config.Protocols.SetHTTP1(true)
		s.Config.Protocols.SetUnencryptedHTTP2(true)
	}
	if options.TLS {
		s.Config.ErrorLog = log.New(io.Discard, "", 0) // a client that distrusts the certificate is part of a test
		s.StartTLS()
	} else {
		s.Start()
	}
	go s.write()
	s.sweeping.Go(s.sweep)
	t.Cleanup(func() {
		close(s.stopped)
		<-s.writerEnd
		s.sweeping.Wait()
		s.Close()
	})
	return s
}

// countIdleCloses tells the shop's closes from a client's by how long the connection had been idle.
func (s *Shop) countIdleCloses() func(net.Conn, http.ConnState) {
	idleSince := map[net.Conn]time.Time{}
	return func(conn net.Conn, state http.ConnState) {
		s.mu.Lock()
		defer s.mu.Unlock()
		since, wasIdle := idleSince[conn]
		delete(idleSince, conn)
		if state == http.StateIdle {
			idleSince[conn] = time.Now()
		} else if state == http.StateClosed && wasIdle && s.IdleTimeout > 0 && time.Since(since) >= s.IdleTimeout {
			s.counts["idle closes"]++
		}
	}
}

func (s *Shop) openSQLite() {
	path := filepath.Join(s.t.TempDir(), "shop.db")
	const settings = "?_pragma=journal_mode(wal)&_pragma=synchronous(off)&_pragma=busy_timeout(30000)"
	db, err := sql.Open("sqlite", "file:"+path+settings)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = db.Close() })
	s.Ledger, s.LedgerURL = db, "sqlite:"+path
}

// Count is how many "logins", "buys", "links", "wins", "item reads" or "idle closes" the shop has seen.
func (s *Shop) Count(what string) (n int) {
	s.locked(func() { n = s.counts[what] })
	return n
}

// Secrets lists every password, token and link that the shop knows.
func (s *Shop) Secrets() (secrets []string) {
	s.locked(func() { secrets = slices.Clone(s.secrets) })
	return secrets
}

// PauseWriter stops or resumes the storing of queued orders.
func (s *Shop) PauseWriter(paused bool) { s.locked(func() { s.paused = paused }) }

// WriterPaused reports whether queued orders are held back.
func (s *Shop) WriterPaused() (paused bool) {
	s.locked(func() { paused = s.paused })
	return paused
}

// Repair stores the orders whose publishing was lost, as an operator would.
func (s *Shop) Repair() {
	s.locked(func() {
		for _, o := range s.lost {
			s.store(o)
		}
	})
}

func (s *Shop) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// nth counts an event, and reports whether it is an every-th one.
func (s *Shop) nth(what string, every int) (hit bool) {
	s.locked(func() {
		s.counts[what]++
		hit = every > 0 && s.counts[what]%every == 0
	})
	return hit
}

// issue makes a token or a link for a user.
func (s *Shop) issue(into map[string]string, user string) string {
	secret := rand.Text()
	s.locked(func() { into[secret], s.secrets = user, append(s.secrets, secret) })
	return secret
}
