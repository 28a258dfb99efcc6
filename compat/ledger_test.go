package compat

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"seckillctl/internal/platform/testenv"
)

// serverSecrets are those that signed the tokens in the archive.
var serverSecrets = []string{
	"SECKILL_TOKEN_SECRET=release-1-token-secret",
	"SECKILL_ADMIN_TOKEN=release-1-admin-token",
	"SECKILL_PAYMENT_SECRET=release-1-payment-secret",
}

// Redis starts empty, so all that the server knows comes from the ledger.
func TestTheServerCarriesOnFromALedgerOfRelease1(t *testing.T) {
	t.Parallel()
	root := release1(t)
	ledger, original := filepath.Join(root, "ledger.db"), filepath.Join(release1(t), "ledger.db")
	api, worker := serve(t, ledger)

	var exchanges []struct {
		Path, Token string
		Reply       json.RawMessage
	}
	must(t, json.Unmarshal(read(t, root, "replies.json"), &exchanges))
	for _, e := range exchanges {
		address := api
		if strings.HasPrefix(e.Path, "/admin/") {
			address = worker
		}
		_, reply := ask(t, http.MethodGet, address+e.Path, e.Token)
		wantKept(t, e.Reply, reply)
	}
	wantRowsKept(t, original, ledger)

	// Sale 2 has one unit left, which the cancelled order gave back. Buyer 3 has an order there.
	tokens := strings.Fields(string(read(t, root, "shards/tokens.csv")))
	for _, buy := range []struct{ buyer, sale, status int }{
		{3, 2, http.StatusConflict}, {5, 2, http.StatusOK}, {6, 2, http.StatusGone}, {20, 1, http.StatusGone},
	} {
		_, token, _ := strings.Cut(tokens[buy.buyer-1], ",")
		status, reply := ask(t, http.MethodPost, fmt.Sprintf("%s/sales/%d/buy", api, buy.sale), token)
		if status != buy.status {
			t.Errorf("%+v got %d %s", buy, status, reply)
		}
	}
}

// serve starts an API instance and a worker with the flags that the ledger was written with, and returns their URLs.
func serve(t *testing.T, ledger string) (api, worker string) {
	redisURL, _ := testenv.Redis(t)
	program, err := build()
	must(t, err)
	place := testenv.NewDaemon(t)
	env := append([]string{
		"SECKILL_REDIS_URL=" + redisURL, "SECKILL_QUEUE_URL=" + redisURL, "SECKILL_DB_URL=sqlite:" + ledger,
	}, serverSecrets...)
	start := func(role string) string {
		address := "127.0.0.1:" + place.Port()
		// ask repeats a buy while its sale is loading, which the limit for each buyer would refuse.
		flags := "serve --stock 8 --pay-within 0s --set orders.sandbox=true --set guards.per_buyer.rate=0" +
			" --role " + role + " --listen " + address
		place.Start(program, strings.Fields(flags), env)
		testenv.Eventually(t, "the "+role+" to be ready", func() bool {
			reply, err := http.Get("http://" + address + "/ready")
			return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
		})
		return "http://" + address
	}
	worker = start("worker")
	return start("api"), worker
}

// ask waits while the server answers 503, which it does for a sale that it has yet to load into Redis.
func ask(t *testing.T, method, url, token string) (status int, body []byte) {
	t.Helper()
	testenv.Eventually(t, "an answer from "+url, func() bool {
		request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		reply, err := http.DefaultClient.Do(request)
		must(t, err)
		defer reply.Body.Close()
		body, err = io.ReadAll(reply.Body)
		must(t, err)
		status = reply.StatusCode
		return status != http.StatusServiceUnavailable
	})
	return status, body
}

// wantRowsKept expects every row of every table of the original in the ledger, which may have further columns.
func wantRowsKept(t *testing.T, original, ledger string) {
	t.Helper()
	db, err := sql.Open("sqlite", "file:"+ledger+"?_pragma=busy_timeout(30000)")
	must(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1) // ATTACH holds for one connection
	_, err = db.Exec("ATTACH ? AS original", original)
	must(t, err)
	one := func(query string, args ...any) (value string) {
		must(t, db.QueryRow(query, args...).Scan(&value))
		return value
	}
	tables := one("SELECT group_concat(name) FROM original.sqlite_schema WHERE type = 'table'")
	for table := range strings.SplitSeq(tables, ",") {
		// Each load of a sale into Redis changes its epoch and installed.
		columns := one("SELECT group_concat(name) FROM pragma_table_info(?, 'original') "+
			"WHERE name NOT IN ('epoch', 'installed')", table)
		lost := one(fmt.Sprintf("SELECT count(*) FROM "+
			"(SELECT %[1]s FROM original.%[2]s EXCEPT SELECT %[1]s FROM main.%[2]s)", columns, table))
		if lost != "0" {
			t.Errorf("%s rows of the table %s were lost or changed", lost, table)
		}
	}
}
