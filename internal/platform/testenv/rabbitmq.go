package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"testing"
	"time"

	"seckillctl/internal/platform/rabbitnode"
)

// RabbitMQ starts a private broker that ends with the test. The URLs hold its random password. Its management API uses
// HTTPS. The PEM file ca is the authority for its certificate, which is for 127.0.0.1.
func RabbitMQ(t testing.TB) (amqpURL, managementURL, ca string) {
	t.Helper()
	program, err := rabbitnode.Program()
	if err != nil {
		Missing(t, "rabbitmq-server", "rabbitmq-server")
	}
	d := NewDaemon(t)
	s, management := d.server, d.Port()
	node := rabbitnode.Node{Program: program, Dir: d.Dir, User: "seckill", Password: rand.Text()}
	node.Port, _ = strconv.Atoi(s.port)
	node.UnusedPort, _ = strconv.Atoi(d.Port())
	node.Management = fmt.Sprintf(`{ssl_config, [{ip, %q}, {port, %s}, {certfile, %q}, {keyfile, %q}]}`,
		loopback, management, d.CertificateFile, d.KeyFile)
	args, env, err := node.Prepare()
	s.must(err)
	d.Start(program, args, env)
	Eventually(t, "RabbitMQ to start", func() bool { // it listens for AMQP last
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		_, err := node.Version(ctx)
		return err == nil
	})
	managementURL = fmt.Sprintf("https://%s:%s@%s:%s", node.User, node.Password, loopback, management)
	return node.URL(s.address()), managementURL, d.CertificateFile
}
