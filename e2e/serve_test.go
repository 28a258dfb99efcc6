package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"seckillctl/internal/platform/testenv"
)

func TestServeOnAnExistingRedisWithAPasswordAndTLS(t *testing.T) {
	t.Parallel()
	u, place := newUser(t), testenv.NewDaemon(t)
	secure, api, worker := place.Port(), "127.0.0.1:"+place.Port(), "127.0.0.1:"+place.Port()
	plain, _ := testenv.Redis(t, "--tls-port", secure, "--tls-cert-file", place.CertificateFile,
		"--tls-key-file", place.KeyFile, "--tls-auth-clients", "no")
	redis, err := url.Parse(plain)
	u.must(err)
	redis.Scheme, redis.Host = "rediss", "127.0.0.1:"+secure
	u.env = []string{
		"SECKILL_TOKEN_SECRET=" + strings.Repeat("t", 32), "SECKILL_ADMIN_TOKEN=" + strings.Repeat("a", 32),
		"SSL_CERT_FILE=" + place.CertificateFile,
		"SECKILL_REDIS_URL=" + redis.String(), "SECKILL_QUEUE_URL=" + redis.String(),
		"SECKILL_DB_URL=sqlite:" + u.path("ledger.db"),
	}
	serving := []*invocation{
		u.start("serve", "--stock", "20", "--role", "worker", "--listen", worker),
		u.start("serve", "--stock", "20", "--role", "api", "--listen", api),
	}
	u.run(exitPass, "serve", "--stock", "20", "--role", "describe", "--users", "400",
		"--api-url", "http://"+api, "--worker-url", "http://"+worker)
	u.eventually(serving[0].stderr.String, func() bool {
		reply, err := http.Get("http://" + api + "/ready")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	u.run(exitCannotRun, "serve", "--role", "api", "--listen", api).complains("address already in use", "--listen")
	u.write("small.yaml", small)
	u.run(exitPass, "run", "small.yaml", "--target", "target.yaml").
		result().wantOrders(20, 20, 0).wantStock("redis", 0, 20)
	password, _ := redis.User.Password()
	for _, process := range serving {
		u.must(process.command.Process.Signal(syscall.SIGINT))
		if strings.Contains(process.wait(exitPass).stderr.String(), password) {
			t.Errorf("the password is in the log:\n%s", &process.stderr)
		}
	}
}
