package queue

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"
	"github.com/twmb/franz-go/pkg/kfake"

	"seckillctl/internal/platform/rabbitnode"
	"seckillctl/internal/platform/testenv"
	"seckillctl/server/internal/testbed"
)

const password = "Open5esame"

// site is where a broker is to run. It listens on port with TLS and a password, and its clients come through front.
type site struct {
	*testenv.Daemon
	port  int
	front net.Addr
}

func (s site) tls(t *testing.T) *tls.Config {
	pair := testbed.Got(tls.LoadX509KeyPair(s.CertificateFile, s.KeyFile))(t)
	return &tls.Config{Certificates: []tls.Certificate{pair}}
}

type kind struct {
	name string
	url  string // a format for the password and the address, to which an option can be added
	// prepare returns how to start the broker on the data that it has. Those in this process cannot get SIGKILL.
	prepare func(*testing.T, site) (start func() (stop func()))
}

var kinds = []kind{
	{"rabbitmq", "amqps://seckill:%s@%s/?", prepareRabbitMQ},
	{"nats", "tls://seckill:%s@%s?", prepareNATS},
	{"redis-streams", "rediss://:%s@%s?", prepareRedis},
	{"kfake", "kafka://seckill:%s@%s?tls=true&sasl=scram-sha-512&session_timeout=2s&", prepareKfake},
}

func prepareNATS(t *testing.T, at site) func() func() {
	return func() func() {
		broker := testbed.Got(nats.NewServer(&nats.Options{
			Host: "127.0.0.1", Port: at.port, JetStream: true, StoreDir: at.Dir, NoLog: true, NoSigs: true,
			Username: "seckill", Password: password, TLSConfig: at.tls(t),
		}))(t)
		broker.Start()
		return func() {
			broker.Shutdown()
			broker.WaitForShutdown()
		}
	}
}

func prepareRedis(t *testing.T, at site) func() func() {
	program := testenv.Program(t, "redis-server", "redis-server")
	return func() func() {
		return at.Start(program, []string{
			"--bind", "127.0.0.1", "--port", "0", "--tls-port", strconv.Itoa(at.port), "--requirepass", password,
			"--tls-cert-file", at.CertificateFile, "--tls-key-file", at.KeyFile, "--tls-auth-clients", "no",
			"--save", "", "--appendonly", "yes", "--appendfsync", "always",
		}, nil)
	}
}

func prepareRabbitMQ(t *testing.T, at site) func() func() {
	program, err := rabbitnode.Program()
	if err != nil {
		testenv.Missing(t, "rabbitmq-server", "rabbitmq-server")
	}
	port := func() int { return testbed.Got(strconv.Atoi(at.Port()))(t) }
	node := rabbitnode.Node{Program: program, Dir: at.Dir, Port: port(), UnusedPort: port(),
		User: "seckill", Password: password, Settings: []string{
			fmt.Sprintf(`{ssl_listeners, [{"127.0.0.1", %d}]}`, at.port),
			fmt.Sprintf(`{ssl_options, [{certfile, %q}, {keyfile, %q}]}`, at.CertificateFile, at.KeyFile),
		}}
	args, env, err := node.Prepare()
	testbed.Must(t, err)
	return func() func() {
		kill := at.Start(program, args, env)
		deadline := time.Now().Add(2 * time.Minute) // longer than Await waits
		for ; time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err = node.Version(ctx)
			if cancel(); err == nil {
				break
			}
		}
		testbed.Must(t, err)
		return kill
	}
}

func prepareKfake(t *testing.T, at site) func() func() {
	return func() func() {
		return sync.OnceFunc(testbed.Got(kfake.NewCluster(
			kfake.NumBrokers(1), kfake.DefaultNumPartitions(3), kfake.DataDir(at.Dir),
			kfake.GroupMinSessionTimeout(time.Second),
			kfake.TLS(at.tls(t)), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "seckill", password),
			kfake.ListenFn(func(network, _ string) (net.Listener, error) {
				listener, err := net.Listen(network, fmt.Sprint("127.0.0.1:", at.port))
				return advertising{listener, at.front}, err
			}),
		))(t).Close)
	}
}

type advertising struct {
	net.Listener
	address net.Addr
}

func (a advertising) Addr() net.Addr { return a.address }
