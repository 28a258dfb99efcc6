package e2e

import (
	"strings"
	"testing"

	"seckillctl/e2e/internal/webshop"
	"seckillctl/internal/platform/testenv"
)

// Tests name the lines of webTarget, whose buy starts on line 20.
const webTarget = `url: ${SHOP_URL}
sale: {stock: 5}
users: {count: 14, late: 2}
setup: curl -fsS --noproxy '*' -d stock=$SECKILL_STOCK $SHOP_URL/admin
audit: {orders: {http: /admin, json: orders}, stock: {shop: {http: /admin, json: left}}}
cookies: true
login:
  - request: {path: /code, form: {phone: "{{user}}"}}
    capture: {code: {redis: "${SHOP_REDIS}", command: [GET, "login:code:{{user}}"]}}
  - request: {path: /login, form: {phone: "{{user}}", code: "{{code}}"}, follow: true}
prepare:
  - name: cart
    request: {path: /cart, form: {sku: 7}, follow: true}
    capture: {csrf: {cookie: XSRF-TOKEN}}
    outcomes: {is: won, contains: Your cart}
  - request: {path: /checkout/address, form: {street: Main}}
  - name: confirm
    request: {method: POST, path: /checkout/confirm}
    outcomes: [{is: won, status: 200}, {is: sold_out, header: {Location: ^/cart}}]
buy:
  compute:
    plain: urldecode(csrf)
    stamp: now_ms()
    sign: hmac_sha256(env("SHOP_KEY"), user + ":" + string(stamp))
  request: {path: /checkout/place, headers: {x-xsrf-token: "{{plain}}", x-sign: "{{sign}}"}, form: {stamp: "{{stamp}}"}}
  capture: {order: {header: Location, matches: "/orders/(\\w+)"}}
  outcomes:
    - {is: won, status: 302, header: {Location: "^/orders/"}}
    - {is: sold_out, status: 302, header: {Location: "^/cart"}}
    - {is: duplicate, status: 409}
`

// followingBuy changes webTarget so that the buy is judged by the page that it ends on.
var followingBuy = []string{
	"{path: /checkout/place,", "{follow: true, path: /checkout/place,",
	`header: Location, matches: "/orders/`, `matches: "order `,
	`status: 302, header: {Location: "^/orders/"}`, "contains: Thank you",
	`status: 302, header: {Location: "^/cart"}`, "contains: Your cart",
}

var keepingLogins = []string{
	"prepare:", "keep_logins: {lasts: 8h, request: {path: /me}, outcomes: {is: ok, status: 200}}\nprepare:",
}

// webKeeper is a user whose service is a webshop. Twelve buyers come at once, on eight connections, for five units.
type webKeeper struct {
	*shopkeeper
	web *webshop.Shop
}

// newWebKeeper takes pairs of texts to replace in webTarget.
func newWebKeeper(t *testing.T, options webshop.Options, changes ...string) webKeeper {
	testenv.Program(t, "curl", "curl")
	url, client := testenv.Redis(t)
	options.Stock, options.Redis = 5, client
	k := webKeeper{&shopkeeper{user: newUser(t), file: "target.yaml"}, webshop.Start(t, options)}
	k.env = []string{
		"SHOP_URL=" + k.web.URL, "SHOP_REDIS=" + url, "SHOP_KEY=" + webshop.SigningKey,
		"HOME=" + k.path("home"), "XDG_CACHE_HOME=",
	}
	k.scenario(yamlKeys{"crowd": "{users: 12}", "load": "[{burst: 12}]", "settle": "{quiet: 500ms}"})
	return k.change(changes...)
}

func (k webKeeper) change(pairs ...string) webKeeper {
	k.write(k.file, strings.NewReplacer(pairs...).Replace(webTarget))
	return k
}

func (k webKeeper) try(exit int) *invocation {
	k.Helper()
	return k.run(exit, "doctor", "--target", k.file, "--try")
}

func (k webKeeper) wantNoSecrets(invocations ...*invocation) {
	k.Helper()
	texts := k.runFiles()
	for _, i := range invocations {
		texts["the output of "+i.command.Args[1]] += i.stdout.String() + i.stderr.String()
	}
	for name, text := range texts {
		for _, secret := range append(k.web.Secrets(), webshop.SigningKey) {
			if strings.Contains(text, secret) {
				k.Errorf("%s holds the secret %s", name, secret)
			}
		}
	}
}

func TestASecondSessionFindsWhatASessionsLockHides(t *testing.T) {
	t.Parallel()
	twoClicks := yamlKeys{"crowd": "{users: 2, clicks: 2}", "load": "[{burst: 4}]", "settle": "{quiet: 500ms}"}
	twoSessions := []string{"cookies: true", "cookies: true\nsessions: 2", keepingLogins[0], keepingLogins[1]}

	k := newWebKeeper(t, webshop.Options{Flaw: webshop.LimitsEachSession})
	k.scenario(twoClicks).rehearse(exitPass).printsLine("same cookies")
	k.change(twoSessions...).rehearse(exitFail).result().wantViolations("one-order-per-user", 2)

	sound := newWebKeeper(t, webshop.Options{}, twoSessions...)
	for range 2 {
		sound.scenario(twoClicks).rehearse(exitPass).result().wantOutcome("duplicate", 2).wantOutcome("unknown", 0)
	}
	if got := sound.web.Logins(); got != 2*(2+2) {
		t.Errorf("2 buyers and 2 late ones logged in %d times, although their sessions were kept", got)
	}
}

func TestCheckoutStepsCatchABrokenShopAndPassItsTwin(t *testing.T) {
	t.Parallel()
	for name, changes := range map[string][]string{"by the redirect": nil, "by the page after it": followingBuy} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newWebKeeper(t, webshop.Options{Together: 8, Flaw: webshop.ChecksEarly}, changes...).rehearse(exitFail).
				result().wantOrders(8, 8, 0).wantInvariant("no-oversell", "violated")
			lost := newWebKeeper(t, webshop.Options{Together: 8, Flaw: webshop.LosesOrder}, changes...).rehearse(exitFail).
				result().wantViolations("no-lost-order", 1)
			examples := lost.Invariants[lost.invariant("no-lost-order")].Examples
			lost.want(len(examples) == 1 && examples[0].Order == "82", "the id that the redirect gave", examples)

			k := newWebKeeper(t, webshop.Options{Together: 8}, changes...)
			run := k.rehearse(exitPass)
			for _, r := range []*runReport{run.result(), k.runJSON(exitPass, "report", "runs/latest", "--recheck").result()} {
				r.wantOrders(5, 5, 0).wantOutcome("sold_out", 7).wantRoutes("cart", "link 2", "confirm", "buy")
				for _, route := range r.Routes {
					r.want(route.Count == 12 && route.Latency.Count == 12, "12 timed requests", route)
				}
			}
			k.wantNoSecrets(run)
		})
	}
}

func TestCheckoutStepsShowWhichOneFailsAndNoSecret(t *testing.T) {
	t.Parallel()
	k := newWebKeeper(t, webshop.Options{})
	tried := k.try(exitPass).prints("prepare[0]: cart", "302, followed to", "Location: /orders/81", "won order 81")
	k.change("street: Main", "road: Main")
	run := k.rehearse(exitInconclusive)
	r := run.result().wantRoutes("cart", "link 2")
	r.want(r.told("cart", "ok") == 12 && r.told("link 2", "unknown") == 12, "a failure at the second step", r.Routes)

	k.change("+ string(stamp)", "")
	k.wantNoSecrets(tried, run, k.rehearse(exitInconclusive))
}

func TestCheckoutStepsRefuseMistakesBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	k := newWebKeeper(t, webshop.Options{})
	for _, c := range []struct{ from, to, where, what string }{
		{"{sku: 7}", `{sku: "{{sign}}"}`, "target.yaml:13", `"sign"`},
		{"urldecode(csrf)", "urldecode(sign)", "target.yaml:22", `"sign"`},
		{"now_ms()", "now_ms(", "target.yaml:23", "does not compile"},
		{"now_ms()", "len(1..999999999)", "target.yaml:23", "ranges"},
		{"SHOP_KEY", "SHOP_UNSET", "target.yaml:24", "SHOP_UNSET"},
		{`"^/orders/"`, `"(/orders/"`, "target.yaml:28", "RE2"},
		{"[GET,", "[GETDEL,", "target.yaml:9", "only read"},
		{"name: confirm", "name: cart", "target.yaml:17", `"cart"`},
	} {
		k.change(c.from, c.to).rehearse(exitBadInput).complains(c.where, c.what)
	}
	// Only a header says which columns there are, so this one is found when the users file is read.
	k.write("users.csv", "user\n1\n2\n3\n")
	k.change("{count: 14, late: 2}", "{file: users.csv}", "urldecode(csrf)", "urldecode(sign)").rehearse(exitBadInput).complains("sign")
	if made := k.web.Secrets(); len(made) > 0 {
		t.Errorf("the shop got %d requests", len(made))
	}
}

func TestCheckoutStepsWithARedirectThatCannotBeFollowedNeverPass(t *testing.T) {
	t.Parallel()
	for to, what := range map[string]string{"/loop": "loop", "http://forbidden.invalid/": "--allow-host"} {
		k := newWebKeeper(t, webshop.Options{SoldOutTo: to}, followingBuy...)
		k.scenario(yamlKeys{
			"crowd": "{users: 6}", "load": "[{burst: 6}]", "settle": "{quiet: 500ms}",
			"thresholds": "{min_rate: 0%, error_rate: 100%}",
		})
		k.rehearse(exitInconclusive).result().wantOrders(5, 5, 0).wantOutcome("unknown", 1).
			wantReason("target.yaml:25", what)
		k.wantViolated()
	}
	k := newWebKeeper(t, webshop.Options{})
	k.change(`{path: /login, form: {phone: "{{user}}", code: "{{code}}"},`, "{path: /loop,")
	k.rehearse(exitCannotRun).complains("target.yaml:10", "loop")
	k.try(exitFail).prints("target.yaml:10")
}

func TestCheckoutStepsKeepLoginsWhileTheyWork(t *testing.T) {
	t.Parallel()
	const buyers = 14
	for flaw, exit := range map[webshop.Flaw]int{"": exitPass, webshop.LosesOrder: exitFail} {
		k := newWebKeeper(t, webshop.Options{Flaw: flaw}, keepingLogins...)
		for i, logins := range []int{buyers, buyers, 2 * buyers} {
			if i == 2 {
				k.web.ForgetSessions()
			}
			run := k.rehearse(exit)
			if errors := run.result().Errors; k.web.Logins() != logins || len(errors) > 0 {
				t.Errorf("%d logins after run %d, want %d; the errors are %v", k.web.Logins(), i+1, logins, errors)
			}
			k.wantNoSecrets(run)
		}
	}
}
