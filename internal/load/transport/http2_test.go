package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckillctl/internal/platform/testenv"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func http2At(address string, config *tls.Config) Endpoint {
	return Endpoint{Host: "shop.test", Address: address, Protocol: HTTP2, TLS: config}
}

func open(t testing.TB, pool Pool) *Conn {
	t.Helper()
	conn := pool.NewConn(0)
	t.Cleanup(conn.Close)
	must(t, conn.Open(t.Context(), time.Now(), time.Minute))
	return conn
}

func post(path, body string) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nConnection: keep-alive\r\nX-Long: %s\r\nHost: shop.test\r\n"+
		"Content-Length: %d\r\n\r\n%s", path, strings.Repeat("v", 300), len(body), body)
}

func inAMinute() time.Time { return time.Now().Add(time.Minute) }

// goServer is the standard library's, which allows so many streams on a connection.
func goServer(t *testing.T, secure bool, streams int, handler http.HandlerFunc) Endpoint {
	server := httptest.NewUnstartedServer(handler)
	t.Cleanup(server.Close)
	server.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: streams, MaxReceiveBufferPerStream: 1 << 16}
	if server.EnableHTTP2 = secure; secure {
		server.StartTLS()
		config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
		config.RootCAs.AddCert(server.Certificate())
		return http2At(server.Listener.Addr().String(), config)
	}
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	return http2At(server.Listener.Addr().String(), nil)
}

func TestBodiesLargerThanEveryWindowGoBothWays(t *testing.T) {
	for _, secure := range []bool{false, true} {
		conn := open(t, NewPool([]Endpoint{goServer(t, secure, 10, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.WriteHeader(http.StatusEarlyHints)
			w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
			w.Header().Set("Seen", fmt.Sprint(r.Proto, " ", r.Host, r.URL, " ", len(r.Header.Get("X-Long"))))
			w.Header().Set(http.TrailerPrefix+"Checksum", "none")
			w.WriteHeader(http.StatusCreated)
			_, _ = w.Write(body)
		})}))
		for _, size := range []int{0, 1, maxFrame, MaxBody, 3, MaxBody} {
			body := strings.Repeat("b", size)
			_, err := conn.Exchange(post("/buy?id=7", body), inAMinute())
			must(t, err)
			header, cookies := &conn.Reply.Header, 0
			for range header.Cookies() {
				cookies++
			}
			if header.StatusCode() != http.StatusCreated || string(conn.Reply.Body()) != body || cookies != 2 ||
				string(header.Peek("seen")) != "HTTP/2.0 shop.test/buy?id=7 300" || len(header.Peek("Date")) == 0 {
				t.Fatalf("for %d bytes, got %d and\n%s", size, len(conn.Reply.Body()), header)
			}
		}
		if _, err := conn.Exchange(post("/", strings.Repeat("b", MaxBody+1)), inAMinute()); !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

// No request is answered until all are in the server.
func TestConnectionsAreSharedUpToTheLowerLimit(t *testing.T) {
	const requests = 12
	for _, c := range []struct{ server, ours, want int }{{3, 0, 4}, {100, 6, 2}, {100, 0, 1}} {
		var arrived sync.WaitGroup
		var peers sync.Map
		var connections atomic.Int64
		arrived.Add(requests)
		endpoint := goServer(t, false, c.server, func(_ http.ResponseWriter, r *http.Request) {
			if _, seen := peers.Swap(r.RemoteAddr, true); !seen {
				connections.Add(1)
			}
			arrived.Done()
			arrived.Wait()
		})
		endpoint.Streams = c.ours
		var sending sync.WaitGroup
		pool := NewPool([]Endpoint{endpoint})
		for range requests {
			conn := open(t, pool)
			sending.Go(func() {
				if _, err := conn.Exchange(post("/", "x"), inAMinute()); err != nil {
					t.Error(err)
				}
			})
		}
		if sending.Wait(); connections.Load() != int64(c.want) {
			t.Errorf("%+v: got %d connections", c, connections.Load())
		}
	}
}

func TestATimeoutCancelsOnlyItsOwnStream(t *testing.T) {
	cancelled := make(chan struct{})
	pool := NewPool([]Endpoint{goServer(t, false, 10, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/silent" {
			<-r.Context().Done()
			close(cancelled)
		}
		<-cancelled
	})})
	silent, patient := open(t, pool), open(t, pool)
	var sending sync.WaitGroup
	sending.Go(func() {
		if _, err := patient.Exchange(post("/", ""), inAMinute()); err != nil {
			t.Error(err)
		}
	})
	testenv.Eventually(t, "the first request to begin", func() bool {
		s := patient.open.(*http2).session
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.streams) == 1
	})
	if _, err := silent.Exchange(post("/silent", ""), time.Now().Add(50*time.Millisecond)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	sending.Wait()
}

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  log_format uri $request_uri; access_log served.log uri; keepalive_requests %d;
  server {
    listen 127.0.0.1:%s http2; listen 127.0.0.1:%s ssl http2; listen 127.0.0.1:%s; listen 127.0.0.1:%s ssl;
    ssl_certificate %s; ssl_certificate_key %s;
    return 200 $request_uri;
  }
}`

type nginx struct {
	plain, secure, oldPlain, oldSecure Endpoint
	log                                string
}

func startNginx(t *testing.T, requestsPerConnection int) nginx {
	program, d := testenv.Program(t, "nginx", "nginx-light"), testenv.NewDaemon(t)
	ports := [...]string{d.Port(), d.Port(), d.Port(), d.Port()}
	must(t, os.WriteFile(filepath.Join(d.Dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, requestsPerConnection,
		ports[0], ports[1], ports[2], ports[3], d.CertificateFile, d.KeyFile), 0o600))
	d.Start(program, []string{"-p", d.Dir, "-c", "nginx.conf", "-e", "stderr"}, nil)
	certificate, err := os.ReadFile(d.CertificateFile)
	must(t, err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	config.RootCAs.AppendCertsFromPEM(certificate)
	at := func(i int, config *tls.Config) Endpoint { return http2At("127.0.0.1:"+ports[i], config) }
	testenv.Eventually(t, "nginx to listen", func() bool {
		conn, err := net.Dial("tcp", at(3, nil).Address)
		return err == nil && conn.Close() == nil
	})
	return nginx{at(0, nil), at(1, config), at(2, nil), at(3, config), filepath.Join(d.Dir, "served.log")}
}

// nginx sends GOAWAY after every 20 requests, while others are on their way.
func TestNginxServesNoRequestTwiceAndNoneThatItRefused(t *testing.T) {
	server := startNginx(t, 20)
	var results sync.Map
	var sending sync.WaitGroup
	for n, endpoint := range []Endpoint{server.plain, server.secure} {
		pool := NewPool([]Endpoint{endpoint})
		for sender := range 30 {
			conn := open(t, pool)
			sending.Go(func() {
				for i := range 10 {
					path := fmt.Sprintf("/%d-%d-%d", n, sender, i)
					if err := conn.Open(t.Context(), time.Now(), time.Minute); err != nil {
						t.Error(err)
						return
					}
					_, err := conn.Exchange(post(path, ""), inAMinute())
					if results.Store(path, err); err == nil && string(conn.Reply.Body()) != path {
						t.Errorf("%s got the reply to %s", path, conn.Reply.Body())
					}
				}
			})
		}
	}
	sending.Wait()
	_, err := open(t, NewPool([]Endpoint{server.plain})).Exchange(post("/last", ""), inAMinute()) // after all logging
	must(t, err)
	log, err := os.ReadFile(server.log)
	must(t, err)
	counts := map[string]int{}
	for path, result := range results.Range {
		err, _ := result.(error)
		switch served := strings.Count(string(log), path.(string)+"\n"); {
		case err == nil && served == 1:
			counts["answered"]++
		case errors.Is(err, ErrRefused) && served == 0:
			counts["refused"]++
		default:
			t.Errorf("%s was served %d times, and ended with %v", path, served, err)
		}
	}
	if counts["answered"] < 40 || counts["refused"] == 0 {
		t.Errorf("got %v", counts)
	}
}

func TestAServerWithTheOtherProtocolIsNamed(t *testing.T) {
	server := startNginx(t, 1000)
	for _, endpoint := range []Endpoint{server.oldPlain, server.oldSecure} {
		err := NewPool([]Endpoint{endpoint}).NewConn(0).Open(t.Context(), time.Now(), time.Minute)
		if !errors.Is(err, errNotHTTP2) {
			t.Errorf("got %v", err)
		}
	}
	server.plain.Protocol = HTTP1
	if _, err := open(t, NewPool([]Endpoint{server.plain})).Exchange(post("/", ""), inAMinute()); !errors.Is(err, errOnlyHTTP2) {
		t.Errorf("got %v", err)
	}
}

func TestAnHTTP2ExchangeAllocatesNothing(t *testing.T) {
	conn := open(t, NewPool([]Endpoint{startNginx(t, 1_000_000).plain}))
	request := post("/a", "")
	if allocations := testing.AllocsPerRun(500, func() {
		_, err := conn.Exchange(request, inAMinute())
		must(t, err)
	}); allocations > 0 {
		t.Errorf("got %v", allocations)
	}
}
