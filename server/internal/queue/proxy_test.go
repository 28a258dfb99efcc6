package queue

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"seckillctl/server/internal/testbed"
)

// proxy is a proxy that can swallow what clients send, and tells neither side.
type proxy struct {
	net.Listener
	era  atomic.Int64 // raising it silences the connections that are open
	mute atomic.Bool  // silences new ones too, like a paused broker
}

func startProxy(t *testing.T, upstream string) *proxy {
	w := &proxy{Listener: testbed.Listen(t)}
	go func() {
		for client, err := w.Accept(); err == nil; client, err = w.Accept() {
			go w.carry(client, upstream)
		}
	}()
	return w
}

func (w *proxy) carry(client net.Conn, upstream string) {
	defer client.Close()
	era := w.era.Load()
	broker, err := net.Dial("tcp", upstream)
	if err != nil {
		return
	}
	defer broker.Close()
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, broker)
	}()
	buffer := make([]byte, 32<<10)
	for n, err := client.Read(buffer); err == nil; n, err = client.Read(buffer) {
		if w.mute.Load() || w.era.Load() != era {
			_, _ = io.Copy(io.Discard, client)
			return
		}
		_, _ = broker.Write(buffer[:n]) // the other direction sees a failure too
	}
}
