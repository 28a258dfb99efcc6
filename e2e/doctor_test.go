package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestDoctorOnTheReferenceServer(t *testing.T) {
	t.Parallel()
	for topology, wantOfRedis := range map[string][]string{
		"sentinel": {"ok            replicas of redis: a replica is in sync"},
		"cluster":  {"ok            slots of redis: all 16384", "ok            replicas of redis: all 3 masters: a replica is in sync"},
	} {
		t.Run(topology, func(t *testing.T) {
			serving := userWithRedis(t).start("serve", "--stock", "20", "--users", "400", "--redis", topology)
			command := regexp.MustCompile(`--target (\S+)\n`)
			serving.eventually(serving.stderr.String, func() bool { return command.MatchString(serving.stdout.String()) })
			defer func() {
				serving.must(serving.command.Process.Signal(syscall.SIGINT))
				serving.wait(exitPass)
			}()
			target := command.FindStringSubmatch(serving.stdout.String())[1]

			u := newUser(t)
			tried := u.run(exitPass, "doctor", "--target", target, "--try").
				prints("orders: none yet", "ledger: 20 units", "redis: 20 units", "backlog: 0", "ok            unique order id", "ok            unique buyer").
				prints(wantOfRedis...).
				prints("> authorization: Bearer ***", "= won, by rule 2", "used up a unit", " 0 fail, 0 not readable")
			beside := &user{T: t, dir: filepath.Dir(target)}
			for row := range strings.Lines(beside.read("tokens.csv")) {
				if _, token, _ := strings.Cut(strings.TrimSpace(row), ","); strings.Contains(tried.stdout.String(), token) {
					t.Fatalf("a token shows in:\n%s", &tried.stdout)
				}
			}
			u.run(exitFail, "doctor", "--target", target).prints("fail          stock in redis: 19 units, and sale.stock is 20")
		})
	}
}

func TestDoctorExitCodes(t *testing.T) {
	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	file := "url: " + service.URL + "\nsale: {stock: 5}\nbuy: {request: {path: /buy}, outcomes: [{is: won, status: 200}]}\n"
	u := newUser(t)
	doctor := func(exit int, more string, flags ...string) *invocation {
		t.Helper()
		u.write("shop.yaml", file+more)
		return u.run(exit, append([]string{"doctor", "--target", "shop.yaml"}, flags...)...)
	}
	const withSetup = "setup: echo $SECKILL_STOCK > stock\naudit: {stock: {file: {run: cat stock}}}"
	u.write("stock", "0")
	doctor(exitPass, withSetup).prints("warn          stock in file: 0 units", "--setup")
	doctor(exitPass, withSetup, "--setup").prints("ok            stock in file: 5 units")
	doctor(exitFail, "", "--try").prints("> GET /buy", "< 404", "no rule matches")
	doctor(exitBadInput, "audti: {}").complains("audti")
	doctor(exitBadInput, "users: {file: absent.csv}").prints("fail          users: absent.csv")
	doctor(exitCannotRun, "ready: {path: /health}").prints("fail          service", "404")
	service.Close()
	doctor(exitCannotRun, "").prints("connection refused", "start it")
	u.run(exitBadInput, "doctor", "--try").complains("add --target")
}

func TestDoctorWithoutATarget(t *testing.T) {
	u := userWithRedis(t)
	u.run(exitPass, "doctor").prints("ok            descriptors", "ok            installed Redis")
	u.env = []string{"PATH=" + u.dir}
	u.run(exitPass, "doctor").prints("warn          installed Redis", "install redis-server")
}
