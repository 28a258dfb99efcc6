package ledger

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/server/internal/testbed"
)

// contract is a kind of database. Its Test methods say what every ledger does.
type contract struct {
	newDatabase func(*testing.T) (address string) // an empty one
}

// serverContract adds the Test methods for the databases that are reached over a link.
type serverContract struct {
	contract
	verified string // the options of a URL that ask for TLS with the server's authority
	stranger string // and with the system's, which do not know it
}

func TestContract(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		runMethods(t, contract{func(t *testing.T) string { return testbed.LedgerURL(t) }})
	})
	t.Run("mysql", func(t *testing.T) {
		t.Parallel()
		address, ca, admin := testenv.MariaDBWithTLS(t)
		runMethods(t, serverContract{onServer(address, admin), "ca=" + ca, "tls=true"})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		address, ca, admin := testenv.PostgreSQLWithTLS(t)
		// The ledger must ask for its own.
		testbed.Got(admin.Exec("ALTER ROLE shop SET default_transaction_isolation = 'serializable'"))(t)
		runMethods(t, serverContract{
			onServer(address+"?sslmode=disable", admin), "sslmode=verify-full&sslrootcert=" + ca, "sslmode=verify-full",
		})
	})
}

func runMethods[Suite contract | serverContract](t *testing.T, suite Suite) {
	for method, test := range reflect.ValueOf(suite).Methods() {
		t.Run(strings.TrimPrefix(method.Name, "Test"), test.Interface().(func(*testing.T)))
	}
}

func onServer(address string, admin *sql.DB) contract {
	return contract{func(t *testing.T) string {
		name := "ledger_" + strings.ToLower(rand.Text())
		testbed.Got(admin.Exec("CREATE DATABASE " + name))(t)
		return changed(t, address, func(u *url.URL) { u.Path = name })
	}}
}

func changed(t *testing.T, address string, change func(*url.URL)) string {
	t.Helper()
	parsed := testbed.Got(url.Parse(address))(t)
	change(parsed)
	return parsed.String()
}
