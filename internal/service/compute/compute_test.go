package compute_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
)

// computing has its first value on line 7, and sends the one called v.
func computing(values ...string) string {
	return sample.Head + sample.Buy(`{path: /, body: "{{v}}"}`) + "  compute:\n    " + strings.Join(values, "\n    ") + "\n"
}

func TestExpressions(t *testing.T) {
	t.Setenv("SAMPLE_SIGNER", "key")
	for values, want := range map[string]string{
		`v: urldecode("a%2Bb%3D+c")`:                      `a\+b= c`,
		`v: urlencode("a+b= 库")`:                          `a%2Bb%3D\+%E5%BA%93`,
		`v: base64("a?>~")`:                               `YT8\+fg==`,
		`v: unbase64("YT8+fg==") + unbase64("YT8-fg")`:    `a\?>~a\?>~`,
		`v: base64(unhex("00ff"))`:                        `AP8=`,
		`v: md5(user)`:                                    `c4ca4238a0b923820dcc509a6f75849b`,
		`v: md5(1)`:                                       `c4ca4238a0b923820dcc509a6f75849b`,
		`v: sha1("abc")`:                                  `a9993e364706816aba3e25717850c26c9cd0d89d`,
		`v: sha256("abc")`:                                `ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad`,
		`v: hmac_sha256(env("SAMPLE_SIGNER"), "a" + "b")`: `[0-9a-f]{64}`,
		`v: now_ms()`:                                     `\d{13}`,
		`v: int(now_ms() / 1000)`:                         `\d{10}`,
		`v: now().UTC().Format("20060102")`:               `\d{8}`,
		`v: uuid()`:                                       `[0-9a-f-]{36}`,
		`v: int(quantity) * 1.5`:                          `4\.5`,
		`v: upper(join(sort([Request_ID, "a"]), "&"))`:    `A&RUN-42`,
		`v: fromJSON("{\"a\":7}").a`:                      `7`,
		`v: 12`:                                           `12`,
		`z: 20|a: z + 1|v: user + ":" + string(a)`:        `1:21`, // in the order written
		`big: int(quantity) > 2|v: 'big ? "y" : "n"'`:     `y`,
		`uuid: uuid()|len: len(uuid)|v: len + len("ab")`:  `38`,
		`v: hmac_sha256(env("SAMPLE_SIGNER"), "The quick brown fox jumps over the lazy dog")`: `f7bc83f430538424b1.*`,
	} {
		shop, vars := sample.FirstPurchase(t, computing(strings.Split(values, "|")...), "")
		if err := shop.Buy.WorkOut(vars); err != nil {
			t.Fatalf("%s: %v", values, err)
		}
		if _, got := sample.AsReceived(t, shop.Buy, vars); !regexp.MustCompile("^" + want + "$").MatchString(got) {
			t.Errorf("%s gave %q, want %s", values, got, want)
		}
	}
}

func nested(function string, depth int, text string) string {
	return strings.Repeat(function+"(", depth) + text + strings.Repeat(")", depth)
}

func TestMistakesAreFoundWhenTheFileIsLoaded(t *testing.T) {
	for expression, want := range map[string]string{
		`md5(user`:                       "does not compile",
		`md5()`:                          "does not compile",
		`user + 1`:                       "does not compile",
		`later`:                          `unknown variable "later"`,
		`v`:                              `unknown variable "v"`,
		`order`:                          `unknown variable "order"`,
		`$env`:                           "unknown variable",
		`sha265(user)`:                   `the nearest is "sha256"`,
		`timezone("Asia/Shanghai")`:      `unknown function "timezone"`,
		`map([1], #)`:                    `unknown function "map"`,
		`len(1..1000000000)`:             "ranges are not offered",
		`let a = user; a + a`:            "let is not offered",
		`env("SAMPLE_UNSET")`:            "export SAMPLE_UNSET",
		`env(user)`:                      "one name in quotes",
		`md5("{{user}}")`:                "in place of {{name}}",
		`split(user, "")`:                "make text of it",
		`unbase64("!")`:                  "not Base64",
		`repeat(user, 1000000000)`:       "more than 64 KiB",
		`repeat(repeat(user, 999), 999)`: "more than 64 KiB",
		nested("base64", 90, "user"):     "more than 64 KiB",
		nested("toJSON", 90, "user"):     "more than 64 KiB",
		strings.Repeat("1+", 300) + "1":  "maximum allowed nodes",
		strings.Repeat("1", 3000):        "at most 2000",
	} {
		_, err := sample.Load(t, computing("first: 1", "v: "+strconv.Quote(expression), "later: 2"), "")
		sample.WantRefusal(t, err, "shop.yaml:8: buy.compute.v: ", want)
	}
	for _, name := range []string{"user", "order", "request_id", "quantity", "a-b"} {
		_, err := sample.Load(t, computing("v: 1", name+": 1"), "")
		sample.WantRefusal(t, err, "shop.yaml:8: buy.compute."+name)
	}
}

func TestAValueIsOfferedOnlyWhereItIsSureToHaveBeenComputed(t *testing.T) {
	const computes, uses = "compute: {v: 1}, request: {path: /}", `request: {path: "/{{v}}"}`
	step := func(key, text string) string {
		return fmt.Sprintf("%s: {%s, outcomes: {is: won, status: 200}}\n", key, text)
	}
	plainBuy := step("buy", "request: {path: /}")
	for text, want := range map[string]string{
		"view: {page: {" + computes + "}}\n" + step("buy", uses):                      "buy.request.path: unknown variable",
		step("prepare", uses) + step("buy", computes):                                 "3: prepare.request.path: unknown variable",
		plainBuy + step("poll", computes) + step("pay", uses):                         "pay.request.path: unknown variable",
		plainBuy + step("pay", computes) + step("cancel", uses):                       "cancel.request.path: unknown variable",
		step("buy", computes) + step("poll", "compute: {v: v+1}, request: {path: /}"): "this step may be repeated",
	} {
		_, err := sample.Load(t, sample.Head+text, "")
		sample.WantRefusal(t, err, want)
	}
}

func TestAFailureInARunNamesItsLineAndNoSecret(t *testing.T) {
	shop, vars := sample.FirstPurchase(t, computing(`token: '"hunter" + "two"'`, `v: int(token)`), "")
	err := shop.Buy.WorkOut(vars)
	sample.WantRefusal(t, err, "shop.yaml:8: buy.compute.v could not be computed")
	if strings.Contains(err.Error(), "hunter") || len(shop.Mistakes()) != 1 || vars.Mask("huntertwo") != "***" {
		t.Errorf("%v; the mistakes are %q", err, shop.Mistakes())
	}
}
