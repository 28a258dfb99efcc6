//go:build bench

package bench

import (
	"fmt"
	"path/filepath"
	"testing"
)

// checkoutNginx sets two cookies at the cart, and refuses a buy that lacks one.
const checkoutNginx = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; keepalive_requests 100000000; default_type application/json;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen %s;
    location = /cart {
      add_header Set-Cookie "sid=$request_id; Path=/; Max-Age=3600; HttpOnly";
      add_header Set-Cookie "XSRF-TOKEN=$request_id%%3D; Path=/";
      return 200 '{}';
    }
    location = /place {
      if ($cookie_sid = "") { return 403; }
      return 200 '{"success":false,"code":"sold_out","data":null}';
    }
    location / { return 200 '{"success":false,"code":"sold_out","data":null}'; }
  }
}`

const checkoutTarget = `url: http://%s
sale: {stock: 100}
cookies: true
prepare:
  - request: {path: /cart, form: {sku: 7}}
    capture: {csrf: {cookie: XSRF-TOKEN}}
  - request: {path: /address, form: {street: Main}}
  - request: {path: /confirm}
buy:
  compute:
    plain: urldecode(csrf)
    stamp: now_ms()
    sign: hmac_sha256("a key", user + ":" + string(stamp))
  request: {method: POST, path: /place, headers: {x-xsrf-token: "{{plain}}", x-stamp: "{{stamp}}", x-sign: "{{sign}}"}}
  capture: {order: {json: data}}
  outcomes:
    - {is: won, json: {success: true}}
    - {is: sold_out, json: {code: sold_out}}
`

// TestCheckout counts each of a purchase's four requests, so that it compares with a generator that sends plain ones.
func TestCheckout(t *testing.T) {
	const buyers = 100_000
	plain := newTestbedWith(t, checkoutNginx)
	checkout := plain
	checkout.target = filepath.Join(t.TempDir(), "checkout.yaml")
	write(t, checkout.target, fmt.Sprintf(checkoutTarget, plain.address))
	rehearsal := func(name string, f testbed, steps float64) contender {
		return contender{name, func() float64 {
			purchases, cpu, _ := f.rehearse("max", *length, buyers)
			return steps * purchases / cpu
		}}
	}
	compare("requests per CPU second", rehearsal("a checkout of four steps", checkout, 4), rehearsal("a plain buy", plain, 1),
		plain.wrk())
}
