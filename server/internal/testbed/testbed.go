// Package testbed gives the server's tests real stores to run against. All of them end with the test.
package testbed

import (
	"path/filepath"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"
)

const (
	timeout   = 15 * time.Second
	pollEvery = 2 * time.Millisecond
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal ends the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

// Await ends the test unless the condition comes to hold.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeout); !holds(); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// LedgerURL names a new SQLite file.
func LedgerURL(t testing.TB) string { return "sqlite:" + filepath.Join(t.TempDir(), "ledger.db") }

// StartNATS runs a JetStream broker in this process, and returns its URL.
func StartNATS(t testing.TB) string {
	t.Helper()
	broker, err := nats.NewServer(&nats.Options{
		Host: "127.0.0.1", Port: nats.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true,
	})
	Must(t, err)
	broker.Start()
	t.Cleanup(func() {
		broker.Shutdown()
		broker.WaitForShutdown()
	})
	if !broker.ReadyForConnections(timeout) {
		t.Fatal("NATS did not start")
	}
	return broker.ClientURL()
}
