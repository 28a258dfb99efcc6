//go:build bench

package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"seckillctl/internal/platform/testenv"
	"seckillctl/reports"
)

const huntTarget = `url: http://127.0.0.1:${SECKILL_API_PORT}
sale: {stock: 100}
parts:
  db: {is: mysql, start: true, init: schema.sql}
  api: {is: server, run: %s shop.py api, env: {PORT: "${SECKILL_API_PORT}", DB: "${SECKILL_DB_URL}", MORE_READS: 12}}
setup: curl -fsS --noproxy '*' "$SECKILL_API_URL/open?v=$SECKILL_STOCK"
buy:
  request: {path: "/buy?v={{user}}"}
  outcomes: [{is: won, status: 201}, {is: duplicate, status: 409}, {is: sold_out, status: 410}]
audit:
  orders: {db: "${SECKILL_DB_URL}", sql: "SELECT id AS order_id, user_id FROM orders"}
  stock: {ledger: {db: "${SECKILL_DB_URL}", sql: SELECT units FROM stock}}
`

// TestHunt times a whole hunt in a sound Python shop whose purchase makes 15 calls. It has no peer.
func TestHunt(t *testing.T) {
	dir, target := t.TempDir(), fmt.Appendf(nil, huntTarget, testenv.Python(t, "pymysql"))
	err := errors.Join(os.CopyFS(dir, os.DirFS("../e2e/testdata/huntshop")),
		os.WriteFile(filepath.Join(dir, "target.yaml"), target, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	compare("seconds for a hunt", contender{"seckillctl", func() float64 {
		command := exec.Command("seckillctl", "hunt", "--target", "target.yaml")
		command.Dir = dir
		execute(t, command, 0)
		found, err := reports.OpenHunt(filepath.Join(dir, "runs", "latest"))
		if err != nil || len(found.Calls) != 15 {
			t.Fatalf("want 15 calls, got %+v (%v)", found.Calls, err)
		}
		t.Logf("%d trials", found.Trials.Run)
		return found.Seconds
	}})
}
