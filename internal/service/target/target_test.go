package target_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

// loginShop gives each login a new user id and a new token.
func loginShop(t *testing.T) *targetfile.File {
	var logins atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"id": "id-%d", "token": "renewed-%[1]d"}`, logins.Add(1))
	}))
	t.Cleanup(server.Close)
	shop, err := sample.Load(t, "url: "+server.URL+`
sale: {stock: 5}
users: {file: users.csv}
setup: echo $SECKILL_RUN_ID $SECKILL_STOCK; cat users.csv
login: {request: {path: "/{{user}}/{{token}}"}, capture: {user: {json: id}, token: {json: token}}}
`+sample.Buy(`{path: "/{{user}}/{{token}}"}`), "user,token\nann,token-1\nbob,token-2\ncat,token-3\n")
	must(t, err)
	return shop.File
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestARunLeavesNothingInTheFileOrTheList(t *testing.T) {
	file := loginShop(t)
	list, err := file.ReadUsers(users.Want{Crowd: 1})
	must(t, err)
	for n := 1; n <= 2; n++ {
		run := target.Run{ID: fmt.Sprint("run-", n)}
		run.Scenario.Sale.Stock = 10 * n
		shop := target.Open(file, run)
		must(t, shop.UseUsers(list, scenarios.Bots{}))
		firstBuyer := func() string {
			vars := shop.NewVars(run.ID)
			vars.Set(0, 1, 0)
			sent, _ := sample.AsReceived(t, shop.Buy, vars)
			return shop.Users.Roster.Name(0) + " " + sent.URL.Path
		}
		expect := func(what, got, want string) {
			t.Helper()
			if got != want {
				t.Errorf("%s in %s: got %q, want %q", what, run.ID, got, want)
			}
		}
		expect("the first buyer", firstBuyer(), "ann /ann/token-1")
		expect("the secrets", shop.Secrets.Mask("token-3 renewed-1"), "*** renewed-1")

		must(t, shop.SetUp(t.Context()))
		everyone := func(int) bool { return true }
		must(t, shop.LogIn(t.Context(), run.ID, everyone, 1, time.Minute, new(atomic.Int64)))
		expect("the first buyer after login", firstBuyer(), fmt.Sprintf("id-%d /id-%[1]d/renewed-%[1]d", 3*n-2))

		logs := t.TempDir()
		must(t, shop.WriteLogs(logs))
		log, err := os.ReadFile(filepath.Join(logs, "setup.log"))
		must(t, err)
		expect("the log", string(log), fmt.Sprintf("run-%d %d\nuser,token\nann,***\nbob,***\ncat,***\n", n, 10*n))
		shop.Close()
	}
}
