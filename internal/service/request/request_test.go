package request_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/service/internal/sample"
	"seckillctl/internal/service/request"
)

func TestValuesArriveUnchangedAtEveryPlace(t *testing.T) {
	fromForm := func(_ *url.URL, body string) (string, error) {
		form, err := url.ParseQuery(body)
		return form.Get("v"), err
	}
	decoded := func(unmarshal func([]byte, any) error) func(*url.URL, string) (string, error) {
		return func(_ *url.URL, body string) (string, error) {
			var message struct{ V string }
			err := unmarshal([]byte(body), &message)
			return message.V, err
		}
	}
	places := map[string]func(address *url.URL, body string) (string, error){
		`{path: "/a/@/b"}`: func(address *url.URL, _ string) (string, error) {
			return url.PathUnescape(strings.Split(address.EscapedPath(), "/")[2])
		},
		`{path: "/a?v=@&w=1"}`: func(address *url.URL, _ string) (string,
			error) {
			return fromForm(nil, address.RawQuery)
		},
		`{path: /, form: {v: "@", w: "&"}}`: fromForm,
		`{path: /, json: {V: "@"}}`:         decoded(json.Unmarshal),
		`{path: /, body: "@"}`:              func(_ *url.URL, body string) (string, error) { return body, nil },

		`{path: /, body: "v=@&w=1", headers: {Content-Type: application/x-www-form-urlencoded}}`:                       fromForm,
		`{path: /, body: "v=@&w=1", headers: {Content-Type: "application/x-www-form-urlencoded; reply=json; or=xml"}}`: fromForm,
		`{path: /, body: '{"V": "@"}', headers: {content-type: application/json}}`:                                     decoded(json.Unmarshal),
		`{path: /, body: "<m><V>@</V></m>", headers: {content-type: text/xml}}`:                                        decoded(xml.Unmarshal),
	}
	for _, value := range []string{"plain", "a b+c&w=2#d?e/f%41", `"quoted" \ <b>'`, "库存 é", "one\ntwo\t",
		"{{user}} ${HOME}"} {
		t.Setenv("SAMPLE_VALUE", value)
		for place, read := range places {
			for _, reference := range []string{"{{v}}", "${SAMPLE_VALUE}"} {
				request := strings.Replace(place, "@", reference, 1)
				step, vars := sample.WithCapture(t, request, value)
				received, body := sample.AsReceived(t, step, vars)
				if got, err := read(received.URL, body); got != value || err != nil {
					t.Errorf("%s: sent %q, and %q arrived (%v)", request, value, got, err)
				}
			}
		}
	}
}

func TestALineBreakAddsNoHeader(t *testing.T) {
	for _, value := range []string{"abc\r\nX-Extra: 1", "abc\nX-Extra: 1", "abc\rX-Extra: 1",
		"abc\r\n\r\nGET /other HTTP/1.1\r\n\r\n"} {
		t.Setenv("SAMPLE_TOKEN", value)
		step, vars := sample.WithCapture(t,
			`{path: "/{{v}}?v={{v}}", headers: {a: "{{v}}", b: "${SAMPLE_TOKEN}", cookie: "s={{v}}", c: "x\r\ny: 1"}}`,
			value)
		received, _ := sample.AsReceived(t, step, vars)
		if len(received.Header) != 6 || !strings.HasPrefix(received.Header.Get("a"), "abc%0") ||
			received.URL.Query().Get("v") != value {
			t.Errorf("%q gave %v %v", value, received.URL, received.Header)
		}
	}
}

func TestJSONBodiesKeepTheirTypes(t *testing.T) {
	const request = `{path: /, json: {n: 1, f: 9.50, ok: True, none: null, text: "7", zip: 007, big: 12345678901234567890123, ` +
		`list: [1, {a: []}], 'k"': 抢购, user: "{{user}}", id: "{{ User | number }}", units: "{{quantity}}", note: "x{{quantity}}", ref: "{{request_id}}"}}`
	const want = `{"n":1,"f":9.50,"ok":true,"none":null,"text":"7","zip":"007","big":12345678901234567890123,` +
		`"list":[1,{"a":[]}],"k\"":"抢购","user":"9007199254740993","id":9007199254740993,"units":3,"note":"x3","ref":"run-42"}`
	shop, vars := sample.FirstPurchase(t, sample.Head+"users: {from: 9007199254740993}\n"+sample.Buy(request), "")
	if _, body := sample.AsReceived(t, shop.Buy, vars); body != want {
		t.Errorf("\n got %s\nwant %s", body, want)
	}
}

func TestNumberLeavesOtherValuesQuoted(t *testing.T) {
	for value, want := range map[string]string{"0": "0", "12": "12", "007": `"007"`, "-1": `"-1"`,
		`1,"a":2`: `"1,\"a\":2"`} {
		step, vars := sample.WithCapture(t, `{path: /, json: ["{{v|number}}"]}`, value)
		if _, body := sample.AsReceived(t, step, vars); body != "["+want+"]" {
			t.Errorf("%q gave %s, want [%s]", value, body, want)
		}
	}
}

// Some servers have escapes of their own, so the template must not correct it.
func TestALonePercentSignIsLeftAsWritten(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, sample.Head+sample.Buy(`{path: "/5%é/%u4E2D"}`), "")
	if line, _, _ := strings.Cut(string(shop.Buy.Render(vars, "shop.test")),
		"\r\n"); line != "GET /5%%C3%A9/%u4E2D HTTP/1.1" {
		t.Errorf("sent %q", line)
	}
}

func TestWhatARequestLeavesUnsaid(t *testing.T) {
	for request, want := range map[string][]string{
		`{path: /a}`: {"GET", "/shop/a", "shop.test:80", "seckillctl", "", ""},
		`{path: "/a b/抢?q=%41 #"}`: {"GET", "/shop/a%20b/%E6%8A%A2?q=%41%20%23", "shop.test:80", "seckillctl", "",
			""},
		`{path: /a, method: delete}`: {"DELETE", "/shop/a", "shop.test:80", "seckillctl", "", "0"},
		`{path: /a, json: {}}`:       {"POST", "/shop/a", "shop.test:80", "seckillctl", "application/json", "2"},
		`{path: /a, form: {}}`: {"POST", "/shop/a", "shop.test:80", "seckillctl",
			"application/x-www-form-urlencoded", "0"},
		`{path: /a, form: {name: 抢}}`: {"POST", "/shop/a", "shop.test:80", "seckillctl",
			"application/x-www-form-urlencoded", "14"},
		`{path: /a, json: 1, headers: {Host: own.test, User-Agent: mine, Content-Type: a/b, Accept-Encoding: gzip}}`: {
			"POST", "/shop/a", "own.test", "mine", "a/b", "1",
		},
	} {
		shop, vars := sample.FirstPurchase(t, "url: http://127.0.0.1:1/shop/\nsale: {stock: 5}\n"+sample.Buy(request),
			"")
		received, _ := sample.AsReceived(t, shop.Buy, vars)
		all := func(name string) string { return strings.Join(received.Header.Values(name), ",") }
		got := []string{received.Method, received.RequestURI, received.Host, all("User-Agent"), all("Content-Type"),
			all("Content-Length")}
		encoding := map[bool]string{false: "identity", true: "gzip"}[strings.Contains(request, "gzip")]
		if !slices.Equal(got, want) || all("Accept-Encoding") != encoding {
			t.Errorf("%s\n got %q, %v\nwant %q", request, got, received.Header, want)
		}
	}
}

func TestACloneOutlivesTheNextPurchase(t *testing.T) {
	step, vars := sample.WithCapture(t, `{path: "/{{user}}/{{v}}"}`, "link")
	clone := vars.Clone()
	vars.Set(1, 1, 43)
	kept, _ := sample.AsReceived(t, step, clone)
	if !errors.Is(step.WorkOut(vars), request.Missing("v")) || kept.URL.Path != "/1/link" {
		t.Errorf("the next purchase says %v, and the clone asks for %s", step.WorkOut(vars), kept.URL)
	}
}

func TestAVariableWithNoValueIsNamedWhereverItStands(t *testing.T) {
	for _, spec := range []string{
		`{path: "/{{user}}/{{v}}"}`, `{path: "/?v={{v}}"}`, `{path: /, headers: {x: "{{v}}"}}`,
		`{path: /, json: {a: ["{{v|number}}"]}}`, `{path: /, form: {a: "{{v}}"}}`, `{path: /, body: "{{v}}"}`,
	} {
		step, vars := sample.WithCapture(t, spec, "link")
		if err := step.WorkOut(vars); err != nil {
			t.Errorf("%s: %v after its capture", spec, err)
		}
		vars.Set(1, 1, 43)
		if err := step.WorkOut(vars); !errors.Is(err, request.Missing("v")) {
			t.Errorf("%s: %v in the next purchase, want v", spec, err)
		}
		_, err := step.Do(t.Context(), sample.LoadWith(t, "").Pool.NewConn(0), vars, time.Second)
		sample.WantRefusal(t, err, "buy was not sent, because {{v}} has no value")
	}
}
