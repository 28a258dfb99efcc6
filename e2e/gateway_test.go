package e2e

import (
	"strings"
	"testing"

	"seckillctl/internal/platform/testenv"
)

func TestAServerCrashBehindNginx(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "nginx", "nginx-light")
	u := userWithRedis(t)
	r := u.run(exitPass, "chaos", u.untimed("server-crash"), "--gateway", "nginx").result()
	r.wantNoneMissing().wantLanded()
	if r.Outcomes["unknown"] == 0 || r.Outcomes["duplicate"] > 0 || r.Orders.LiveUnits != r.Stock.Initial {
		t.Errorf("the purchases under way must end unknown, and not be sent again: %v, %+v", r.Outcomes, r.Orders)
	}
	if !strings.HasPrefix(r.Run.Parts["gateway"], "nginx 1.") {
		t.Errorf("the parts are %v", r.Run.Parts)
	}
	wantInOrder(t, u.read("runs/latest/logs/nginx.log"), []string{"upstream server temporarily disabled"})
}
