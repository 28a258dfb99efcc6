package request_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"seckillctl/internal/service/internal/sample"
)

// Whatever a target file may say, what is sent is one whole HTTP request.
func FuzzTemplate(f *testing.F) {
	f.Add("POST", "/buy/{{user}}?n={{quantity}}", "X-Id", "{{ request_id }}", `{"u": "{{user}}"}`)
	f.Add("GET", "/{{", "Host", "}}", "${")
	f.Add("put", "/a b#c", "Content-Length", "5", "")
	f.Fuzz(func(t *testing.T, method, path, name, value, body string) {
		beforeQuery, _, _ := strings.Cut(path, "?")
		if _, err := url.PathUnescape(beforeQuery); err != nil {
			return // sent as written, which net/http cannot read; see TestALonePercentSignIsLeftAsWritten
		}
		request, err := json.Marshal(struct {
			Method  string            `json:"method"`
			Path    string            `json:"path"`
			Headers map[string]string `json:"headers"`
			Body    string            `json:"body"`
		}{method, path, map[string]string{name: value}, body})
		if err != nil {
			t.Fatal(err)
		}
		text := sample.Head + sample.Buy(string(request))
		if _, err := sample.Load(t, text, ""); err != nil {
			return
		}
		shop, vars := sample.FirstPurchase(t, text, "")
		sample.AsReceived(t, shop.Buy, vars)
	})
}

func FuzzCapturedValue(f *testing.F) {
	f.Add("a b+c&w=2#d?e/f%41\"\\\r\n库存")
	f.Fuzz(func(t *testing.T, value string) {
		if value == "" || !utf8.ValidString(value) { // no JSON reply can hold these
			return
		}
		step, vars := sample.WithCapture(t, `{path: "/a/{{v}}/b?v={{v}}", headers: {x: "{{v}}"}, json: {V: "{{v}}"}}`,
			value)
		received, body := sample.AsReceived(t, step, vars)
		inPath, _ := url.PathUnescape(strings.Split(received.URL.EscapedPath(), "/")[2])
		var inBody struct{ V string }
		if err := json.Unmarshal([]byte(body), &inBody); err != nil || inPath != value ||
			received.URL.Query().Get("v") != value || inBody.V != value {
			t.Errorf("%q arrived as %s with %s", value, received.URL, body)
		}
	})
}
