package stack

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"seckillctl/internal/service/part"
)

// The checks by which a node whose program is the user's counts as ready.

var errNotRunning = errors.New("it is not running")

// readyCheck chooses the check for the part's node.
func (p *Part) readyCheck(node *Node, hasAddress bool) func(context.Context) error {
	check := func(context.Context) error { return hasSurvived(node) }
	switch {
	case p.ReadyLog != nil:
		check = (&logWatch{node: node, pattern: p.ReadyLog, skipFirst: p.Container != ""}).check
	case p.ReadyPath != "":
		check = func(ctx context.Context) error { return getOK(ctx, node.Address, p.ReadyPath) }
	case !hasAddress || p.HasProcess() && (p.Is == part.Worker || p.Is == part.Other):
	case p.Is.IsSQL() && p.User != "":
		check = func(ctx context.Context) error {
			_, err := p.asker(p.Database, "SELECT 'ready'")(ctx)
			return err
		}
	default:
		check = func(ctx context.Context) error { return listens(ctx, node.Address, p.Is) }
	}
	return func(ctx context.Context) error {
		if node.runner != nil && node.execution() == nil {
			return errNotRunning
		}
		return check(ctx)
	}
}

// hasSurvived gives a command that cannot run at all the moment that it needs to say so.
func hasSurvived(node *Node) error {
	if run := node.execution(); node.runner != nil && (run == nil || time.Since(run.began) < 100*time.Millisecond) {
		return errors.New("it has only just started")
	}
	return nil
}

// hellos are what makes a store of each type say something. MySQL and NATS speak first.
var hellos = map[part.Type]string{
	part.Redis: "PING\r\n", part.Postgres: "\x00\x00\x00\x08\x04\xd2\x16\x2f", part.RabbitMQ: "AMQP\x00\x00\x09\x01",
	part.MySQL: "", part.NATS: "",
}

// listens wants more than a connection, since Docker accepts one for a container that does not listen yet. A store must
// answer, and any other part must keep the connection open.
func listens(ctx context.Context, address string, is part.Type) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("nothing listens on %s", address)
	}
	defer conn.Close()
	hello, answers := hellos[is]
	deadline := time.Now().Add(100 * time.Millisecond)
	if answers {
		deadline, _ = ctx.Deadline()
	}
	_ = conn.SetDeadline(deadline)     // it is open
	_, _ = io.WriteString(conn, hello) // the read reports a failure
	said := make([]byte, len("-LOADING"))
	n, err := conn.Read(said)
	switch {
	case string(said) == "-LOADING":
		return errors.New("it is still loading its data")
	case n > 0 || !answers && errors.Is(err, os.ErrDeadlineExceeded) || answers && speaksTLS(ctx, address):
		return nil
	}
	return fmt.Errorf("%s takes a connection, but does not answer on it", address)
}

// speaksTLS sends and trusts nothing, so it need not know the certificate.
func speaksTLS(ctx context.Context, address string) bool {
	conn, err := (&tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}

// logWatch looks for a line in what a node has logged since its last start.
type logWatch struct {
	node    *Node
	pattern *regexp.Regexp

	mu        sync.Mutex
	skipFirst bool // the node was running before we came
	run       *execution
	offset    int64
	found     bool
}

func (w *logWatch) check(context.Context) error {
	const mostAtOnce, overlap = 16 << 20, 64 << 10 // a line may have been only partly written at the last look
	w.mu.Lock()
	defer w.mu.Unlock()
	run := w.node.execution()
	if run == nil {
		return errNotRunning
	}
	if run != w.run {
		w.run, w.offset, w.found, w.skipFirst = run, run.logFrom, w.skipFirst, false
	}
	if !w.found {
		var text []byte
		text, w.offset = w.node.readLog(max(run.logFrom, w.offset-overlap), mostAtOnce)
		w.found = w.pattern.Match(text)
	}
	if !w.found {
		return fmt.Errorf("no line of its log matches %q", strings.TrimPrefix(w.pattern.String(), "(?m)"))
	}
	return nil
}

func getOK(ctx context.Context, address, path string) error {
	_, err := get(ctx, address, path)
	return err
}

func get(ctx context.Context, address, path string) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return nil, err
	}
	header, _, err := exchange(request)
	return header, err
}

// exchange fails unless the status is 2xx.
func exchange(request *http.Request) (_ http.Header, body []byte, _ error) {
	const maxBody = 64 << 20
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, nil, fmt.Errorf("%s returned status %d", request.URL.Path, response.StatusCode)
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxBody))
	return response.Header, body, err
}
