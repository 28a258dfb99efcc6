package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

func (k *shopkeeper) capturesOrderAt(path string) *shopkeeper {
	return k.target(yamlKeys{"buy": strings.Replace(shopTarget["buy"], "data.id", path, 1)})
}

func TestOwnCaptureThatIsNeverFoundKeepsTheRunFromPassing(t *testing.T) {
	t.Parallel()
	never := []string{"buy.capture.order", "never"}
	k := newShopkeeper(t, shop.Options{}).capturesOrderAt("$.id")
	k.rehearse(exitInconclusive).result().wantReason(never...)
	k.run(exitInconclusive, "report").printsLine(never...)

	k = newShopkeeper(t, shop.Options{}).capturesOrderAt("$.id")
	k.run(exitFail, "doctor", "--target", k.file, "--try").printsLine(never...)
}

func TestOwnJSONPathsAsJMeterWritesThem(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{}).capturesOrderAt("$..id")
	k.rehearse(exitBadInput).complains("target.yaml:2", "buy.capture.order.json", "$..id", "every step")
	k.wantNoLoad()

	withDollars := strings.NewReplacer("data.id", "$.data.id", "contains: sold_out", "json: {$.error: sold_out}")
	k.scenario(yamlKeys{"crowd": "{users: 40, pays: 100%}"}).target(yamlKeys{
		"login": strings.Replace(shopTarget["login"], "data.token", `"$['data']['token']"`, 1),
		"buy":   withDollars.Replace(shopTarget["buy"]),
		"audit": strings.ReplaceAll(shopTarget["audit"], "json: ", "json: $."),
	}).rehearse(exitPass)
	k.wantSoldOutAndSound("ledger", "cache")
	k.wantInvariant("payment-final", "held")
}

// rewriting puts a server before the shop that changes each of its replies.
func (k *shopkeeper) rewriting(rewrite func(header http.Header, body []byte) []byte) string {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		k.shop.Config.Handler.ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		body := rewrite(w.Header(), reply.Body.Bytes())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(body)
	}))
	k.Cleanup(front.Close)
	return front.URL
}

func TestOwnRepliesAreDecodedAsTheyDeclare(t *testing.T) {
	t.Parallel()
	soldOutAs := func(body []byte, words string) []byte {
		return bytes.ReplaceAll(body, []byte("sold_out"), []byte(words))
	}
	for name, rewrite := range map[string]func(http.Header, []byte) []byte{
		"GBK": func(header http.Header, body []byte) []byte {
			header.Set("Content-Type", "application/json;charset=GBK")
			return soldOutAs(body, "\xbf\xe2\xb4\xe6\xb2\xbb\xd7\xe3")
		},
		"BOM": func(_ http.Header, body []byte) []byte {
			return slices.Concat([]byte("\xef\xbb\xbf"), soldOutAs(body, "库存不足"))
		},
		"gzip": func(header http.Header, body []byte) []byte {
			header.Set("Content-Encoding", "gzip")
			var packed bytes.Buffer
			packer := gzip.NewWriter(&packed)
			_, _ = packer.Write(soldOutAs(body, "库存不足")) // a buffer takes every write
			_ = packer.Close()
			return packed.Bytes()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newShopkeeper(t, shop.Options{})
			buy := strings.Replace(shopTarget["buy"], "contains: sold_out", "contains: 库存不足", 1)
			k.target(yamlKeys{"url": k.rewriting(rewrite), "buy": buy}).rehearse(exitPass)
			k.wantSoldOutAndSound("ledger", "cache")
		})
	}
}

// The outer server asks the inner one for gzip whatever its client accepts, as a badly set up cache does.
const alwaysCompressingNginx = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  proxy_http_version 1.1;
  server { listen %[1]s; location / { proxy_pass http://%[2]s; proxy_set_header Accept-Encoding gzip; } }
  server { listen %[2]s; gzip on; gzip_types *; gzip_min_length 1; location / { proxy_pass %[3]s; } }
}`

func TestOwnServiceBehindAnNginxThatAlwaysCompresses(t *testing.T) {
	t.Parallel()
	program, nginx := testenv.Program(t, "nginx", "nginx-light"), testenv.NewDaemon(t)
	k := newShopkeeper(t, shop.Options{})
	outer, inner := net.JoinHostPort("127.0.0.1", nginx.Port()), net.JoinHostPort("127.0.0.1", nginx.Port())
	settings := fmt.Appendf(nil, alwaysCompressingNginx, outer, inner, k.shop.URL)
	k.must(os.WriteFile(filepath.Join(nginx.Dir, "nginx.conf"), settings, 0o600))
	nginx.Start(program, []string{"-p", nginx.Dir, "-c", "nginx.conf", "-e", "stderr"}, nil)
	client := http.Client{Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true}}
	k.eventually(func() string { return "a compressed reply from nginx" }, func() bool {
		reply, err := client.Get("http://" + outer + "/no-such-page")
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		return reply.Header.Get("Content-Encoding") == "gzip"
	})
	k.target(yamlKeys{"url": "http://" + outer}).rehearse(exitPass)
	k.wantSoldOutAndSound("ledger", "cache")
}
