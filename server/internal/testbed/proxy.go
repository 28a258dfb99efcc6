package testbed

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands in front of a Redis, to lose or hold replies and to cut the link.
type Proxy struct {
	Address string
	// Cut ends all connections, and refuses new ones for good.
	Cut func()

	onScriptReply atomic.Pointer[func() bool]
}

// StartProxy passes everything on to upstream, until told otherwise.
func StartProxy(t testing.TB, upstream string) *Proxy {
	t.Helper()
	listener := Listen(t)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	p := &Proxy{Address: listener.Addr().String(), Cut: func() {
		cancel()
		_ = listener.Close()
		running.Wait()
	}}
	t.Cleanup(p.Cut)
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.serve(ctx, client, upstream) })
		}
	})
	return p
}

// OnScriptReply has pass called whenever Redis has answered a script. The reply is held until pass returns;
// on false it is lost, and the connection with it.
func (p *Proxy) OnScriptReply(pass func() bool) { p.onScriptReply.Store(&pass) }

func (p *Proxy) serve(ctx context.Context, client net.Conn, upstream string) {
	defer client.Close()
	server, err := net.Dial("tcp", upstream)
	if err != nil {
		return
	}
	hangUp := func() { _, _ = client.Close(), server.Close() }
	defer context.AfterFunc(ctx, hangUp)()

	var scriptSent atomic.Bool
	var copying sync.WaitGroup
	copying.Go(func() {
		defer hangUp()
		copyWhile(server, client, func(request []byte) bool {
			if bytes.Contains(request, []byte("\r\neval")) {
				scriptSent.Store(true)
			}
			return true
		})
	})
	copyWhile(client, server, func([]byte) bool {
		pass := p.onScriptReply.Load()
		return !scriptSent.Swap(false) || pass == nil || (*pass)()
	})
	hangUp()
	copying.Wait()
}

func copyWhile(to io.Writer, from io.Reader, pass func([]byte) bool) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
