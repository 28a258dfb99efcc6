package load

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"seckillctl/internal/evidence/history"
)

// resolveTo answers every look-up from memory, with 127.0.0.N for each N that hosts then holds.
func resolveTo(t *testing.T, hosts *atomic.Pointer[[]byte]) {
	usual := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = usual })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answerLookUp(server, *hosts.Load())
		return client, nil
	}}
}

func answerLookUp(conn net.Conn, hosts []byte) {
	defer conn.Close()
	var length uint16
	_ = binary.Read(conn, binary.BigEndian, &length)
	query := make([]byte, length)
	var m dnsmessage.Message
	if _, err := io.ReadFull(conn, query); err != nil || m.Unpack(query) != nil {
		return
	}
	m.Response, m.Authoritative = true, true
	for _, host := range hosts {
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
			m.Answers = append(m.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
				Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, host}},
			})
		}
	}
	reply, _ := m.Pack()
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
}

// instances serves at 127.0.0.1 and the addresses after it, on one port, and counts the buys at each.
func instances(t *testing.T, count int) (servers []*httptest.Server, buys []atomic.Int64, url string) {
	buys, port := make([]atomic.Int64, count), 0
	for i := range count {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.%d:%d", i+1, port))
		must(t, err)
		port = listener.Addr().(*net.TCPAddr).Port
		server := &httptest.Server{Listener: listener, Config: &http.Server{}}
		server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if buys[i].Add(1); "http://"+r.Host == url {
				soldOut(w, r)
			}
		})
		servers = append(servers, server)
		url = fmt.Sprintf("http://%s:%d", allowedHost, port)
	}
	for _, server := range servers {
		server.Start()
		t.Cleanup(server.Close)
	}
	return servers, buys, url
}

// buyOnEach sends one buy on each connection.
func (r *rig) buyOnEach() {
	r.clock = history.Clock{Start: time.Now()}
	for _, s := range r.senders {
		if outcome := s.buy(r.t.Context(), job{timeout: time.Minute}); outcome != history.SoldOut {
			r.t.Errorf("a buy was %s", outcome)
		}
	}
}

func TestAHostNameSpreadsTheLoadOverItsAddressesThatAnswer(t *testing.T) {
	var hosts atomic.Pointer[[]byte]
	hosts.Store(&[]byte{1, 2, 3, 4})
	resolveTo(t, &hosts)
	servers, buys, url := instances(t, 5)
	want := func(counts string) {
		t.Helper()
		var got []int64
		for i := range buys {
			got = append(got, buys[i].Swap(0))
		}
		if fmt.Sprint(got) != counts {
			t.Errorf("buys by address: %v, want %s", got, counts)
		}
	}

	servers[1].Close()
	r := newRig(t, burstOf(1, 12), url)
	defer r.finish()
	r.buyOnEach()
	want("[4 0 4 4 0]")

	r.Close()
	servers[2].Close()
	r.buyOnEach()
	want("[4 0 0 8 0]")

	r.Close()
	hosts.Store(&[]byte{5}) // the service has moved
	r.buyOnEach()
	want("[0 0 0 0 12]")
}
