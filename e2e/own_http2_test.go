package e2e

import (
	"net/http"
	"strings"
	"testing"

	"seckillctl/e2e/internal/shop"
)

func TestOwnServiceOverHTTP2(t *testing.T) {
	t.Parallel()
	onlyHTTP2 := func(w http.ResponseWriter, r *http.Request) bool {
		refused := strings.HasPrefix(r.URL.Path, "/api/") && r.ProtoMajor != 2
		if refused {
			w.WriteHeader(http.StatusHTTPVersionNotSupported)
		}
		return refused
	}
	http2, burst := yamlKeys{"protocol": "http2", "streams": "5"}, yamlKeys{"load": "[{burst: 40}]"}

	sound := newShopkeeper(t, shop.Options{HTTP2: true, Gateway: onlyHTTP2}).target(http2).scenario(burst)
	sound.rehearse(exitPass)
	sound.wantSoldOutAndSound("ledger", "cache")

	flawed := newShopkeeper(t, shop.Options{HTTP2: true, Gateway: onlyHTTP2, Flaw: shop.LastUnitSoldTwice})
	flawed.target(http2).scenario(burst).rehearse(exitFail)
	flawed.wantInvariant("no-oversell", "violated")

	older := newShopkeeper(t, shop.Options{}).target(http2)
	older.rehearse(exitCannotRun).complains("does not speak HTTP/2")
	older.wantNoLoad()
}
