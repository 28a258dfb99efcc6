// Package rabbitnode prepares a private RabbitMQ node, which shares no file, port or daemon with the machine's own.
package rabbitnode

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"
)

// ErrMissing is the error for a machine without RabbitMQ.
var ErrMissing = errors.New("this needs RabbitMQ, which is not installed; " +
	"install it with `sudo apt-get install rabbitmq-server` or `brew install rabbitmq`")

// Program finds the start script, which needs erl on PATH.
func Program() (string, error) {
	if _, err := exec.LookPath("erl"); err != nil {
		return "", ErrMissing
	}
	// What Linux packages put on PATH is a wrapper, which switches to the system's user and folders.
	for _, name := range []string{"/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", ErrMissing
}

// Node listens on one loopback port, and keeps everything in Dir.
type Node struct {
	Program    string
	Dir        string
	Port       int
	UnusedPort int      // a port on which nothing will listen
	User       string   // the one account
	Password   string   // in ASCII
	Settings   []string // more of the application `rabbit`, as Erlang terms
	// Management is the settings of the management plugin, as Erlang terms. Without them the plugin is off.
	Management string
}

// Prepare writes the node's settings. It returns Program's arguments, and what to add to its environment.
func (n Node) Prepare() (args, env []string, _ error) {
	settings := fmt.Sprintf(`{tcp_listeners, [{"127.0.0.1", %d}]}, {default_user, <<%q>>}, {default_pass, <<%q>>}`,
		n.Port, n.User, n.Password)
	settings = strings.Join(append([]string{settings}, n.Settings...), ", ")
	in := func(name string) string { return filepath.Join(n.Dir, name) }
	// This format needs no translation at the start.
	config := fmt.Appendf(nil, "[{rabbit, [%s]}, {rabbitmq_management, [%s]}].\n", settings, n.Management)
	err := os.WriteFile(in("rabbitmq.config"), config, 0o600)
	// Erlang's distribution gets a name but no listener, so there is no epmd, which would outlive the node.
	// RabbitMQ insists on knowing a port for it all the same.
	args = []string{"-noinput", "-sname", "seckill@localhost", "-erl_epmd_port", strconv.Itoa(n.UnusedPort)}
	env = []string{
		"ERL_FLAGS=-start_epmd false -dist_listen false", // also for the helpers that RabbitMQ starts
		fmt.Sprint("ERL_EPMD_PORT=", n.UnusedPort),       // so that it never asks the machine's epmd
		"ERL_CRASH_DUMP_SECONDS=0",
		"HOME=" + n.Dir,
		"RABBITMQ_ALLOW_INPUT=true", // the script then becomes the broker, instead of its parent
		"RABBITMQ_NODENAME=seckill@localhost",
		"RABBITMQ_SERVER_ERL_ARGS=+sbwt none +sbwtdcpu none +sbwtdio none", // without the default pinning to cores
		"RABBITMQ_CONF_ENV_FILE=" + in("none"),
		"RABBITMQ_CONFIG_FILE=" + in("rabbitmq.config"),
		"RABBITMQ_CONFIG_FILES=" + in("none"),
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + in("none.config"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + in("enabled_plugins"),
		"RABBITMQ_MNESIA_BASE=" + in("data"),
		"RABBITMQ_LOG_BASE=" + n.Dir,
		"RABBITMQ_LOGS=-",
	}
	if n.Management != "" {
		env = append(env, "RABBITMQ_ENABLED_PLUGINS=rabbitmq_management")
	} else if broker := n.brokerApplication(); err == nil && broker != "" {
		// Searching the other plugins, though none is enabled, would take nearly half of the start.
		err = errors.Join(os.Mkdir(in("plugins"), 0o700),
			os.Symlink(broker, filepath.Join(in("plugins"), filepath.Base(broker))))
		env = append(env, "RABBITMQ_PLUGINS_DIR="+in("plugins"))
	}
	return args, env, err
}

// brokerApplication is the folder of the broker among its plugins, or "" for an unknown layout.
func (n Node) brokerApplication() string {
	script, _ := filepath.EvalSymlinks(n.Program)
	found, _ := filepath.Glob(filepath.Join(filepath.Dir(script), "..", "plugins", "rabbit-[0-9]*"))
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// URL is the node's, as reached at address.
func (n Node) URL(address string) string {
	return (&url.URL{Scheme: "amqp", User: url.UserPassword(n.User, n.Password), Host: address}).String()
}

// Version logs in, which works once the node has recovered its queues. ctx must have a deadline.
func (n Node) Version(ctx context.Context) (string, error) {
	deadline, _ := ctx.Deadline()
	conn, err := amqp.DialConfig(n.URL(fmt.Sprint("127.0.0.1:", n.Port)),
		amqp.Config{Dial: func(network, address string) (net.Conn, error) {
			socket, err := new(net.Dialer).DialContext(ctx, network, address)
			if err == nil {
				err = socket.SetDeadline(deadline)
			}
			return socket, err
		}})
	if err != nil {
		return "", err
	}
	_ = conn.CloseDeadline(deadline) // it has answered
	return fmt.Sprint(conn.Properties["version"]), nil
}
