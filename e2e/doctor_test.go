package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// finds expects a finding of doctor with this status and subject, and the tokens in it or in the advice below it.
func (i *invocation) finds(status, subject string, tokens ...string) *invocation {
	i.Helper()
	finding := regexp.MustCompile(`(?m)^` + status + ` +` + regexp.QuoteMeta(subject) + `\b(.*(?:\n +->.*)?)`)
	holds := func(found []string) bool { return mentions(found[1], tokens...) }
	if !slices.ContainsFunc(finding.FindAllStringSubmatch(i.stdout.String(), -1), holds) {
		i.Errorf("want %s for %s, with %q, in:\n%s", status, subject, tokens, &i.stdout)
	}
	return i
}

func TestDoctorOnTheReferenceServer(t *testing.T) {
	t.Parallel()
	for topology, wantOfRedis := range map[string][][]string{
		"sentinel": {{"replicas of redis", "in sync"}},
		"cluster":  {{"slots of redis", "16384"}, {"replicas of redis", "3 masters", "in sync"}},
	} {
		t.Run(topology, func(t *testing.T) {
			serving := userWithRedis(t).start("serve", "--stock", "20", "--users", "400", "--redis", topology)
			target := serving.awaitTargetFile()
			defer func() {
				serving.must(serving.command.Process.Signal(syscall.SIGINT))
				serving.wait(exitPass)
			}()

			u := newUser(t)
			tried := u.run(exitPass, "doctor", "--target", target, "--try").
				finds("ok", "orders", "none").finds("ok", "stock in ledger", "20").finds("ok", "stock in redis", "20").
				finds("ok", "backlog", "0").finds("ok", "unique order id").finds("ok", "unique buyer").
				prints("> authorization: Bearer ***").printsLine("won", "rule 2").printsLine("used", "unit").
				printsLine("0 fail", "0 not readable")
			for _, finding := range wantOfRedis {
				tried.finds("ok", finding[0], finding[1:]...)
			}
			beside := &user{T: t, dir: filepath.Dir(target)}
			for row := range strings.Lines(beside.read("tokens.csv")) {
				_, token, _ := strings.Cut(strings.TrimSpace(row), ",")
				if strings.Contains(tried.stdout.String(), token) {
					t.Fatalf("a token shows in:\n%s", &tried.stdout)
				}
			}
			u.run(exitFail, "doctor", "--target", target).finds("fail", "stock in redis", "19", "sale.stock", "20")
		})
	}
}

func TestDoctorExitCodes(t *testing.T) {
	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	file := "url: " + service.URL + "\nsale: {stock: 5}\n" +
		"buy: {request: {path: /buy}, outcomes: [{is: won, status: 200}]}\n"
	u := newUser(t)
	doctor := func(exit int, more string, flags ...string) *invocation {
		t.Helper()
		u.write("shop.yaml", file+more)
		return u.run(exit, append([]string{"doctor", "--target", "shop.yaml"}, flags...)...)
	}
	const withSetup = "setup: echo $SECKILL_STOCK > stock\naudit: {stock: {file: {run: cat stock}}}"
	u.write("stock", "0")
	doctor(exitPass, withSetup).finds("warn", "stock in file", "0", "--setup")
	doctor(exitPass, withSetup, "--setup").finds("ok", "stock in file", "5")
	doctor(exitFail, "", "--try").prints("> GET /buy", "< 404", "no rule")
	doctor(exitBadInput, "audti: {}").complains("audti")
	doctor(exitBadInput, "users: {file: absent.csv}").finds("fail", "users", "absent.csv")
	doctor(exitCannotRun, "ready: {path: /health}").finds("fail", "service", "404")
	service.Close()
	doctor(exitCannotRun, "").finds("fail", "service", "connection refused", "start")
	u.run(exitBadInput, "doctor", "--try").complains("--try", "--target")
}

func TestDoctorWithoutATarget(t *testing.T) {
	u := userWithRedis(t)
	u.run(exitPass, "doctor").finds("ok", "open files").finds("ok", "installed Redis")
	u.env = []string{"PATH=" + u.dir}
	u.run(exitPass, "doctor").finds("warn", "installed Redis", "install redis-server")
}
