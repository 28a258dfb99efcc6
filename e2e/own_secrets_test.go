package e2e

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"seckillctl/e2e/internal/shop"
)

// wantNoSecret searches the run folders and the terminal. The masked text shows that there was something to hide.
func (k *shopkeeper) wantNoSecret(run *invocation, masked string, more ...string) {
	k.Helper()
	places := k.runFiles()
	places["stdout"], places["stderr"] = run.stdout.String(), run.stderr.String()
	seen := false
	for place, content := range places {
		seen = seen || strings.Contains(content, masked)
		for _, secret := range append(k.shop.Secrets(), more...) {
			if strings.Contains(content, secret) {
				k.Errorf("%s holds the secret %s", place, secret)
			}
		}
	}
	if !seen {
		k.Errorf("want %q somewhere; the terminal has:\n%s%s", masked, &run.stderr, &run.stdout)
	}
}

func TestOwnSecretsOfALoginAreMasked(t *testing.T) {
	t.Parallel()
	const dbPassword = "l3dger-s3cret"
	k := newShopkeeper(t, shop.Options{EchoesEvery: 4})
	k.env = append(k.env, "REPLICA_DB=mysql://auditor:"+dbPassword+"@127.0.0.1/shop")
	k.target(yamlKeys{
		"setup":    `'echo "$SHOP_PASSWORD $SHOP_ADMIN_TOKEN"; echo "$REPLICA_DB" >&2'`,
		"teardown": `'echo "$SHOP_PASSWORD"; exit 1'`,
	})
	run := k.rehearse(exitPass).complains("teardown", "exit status 1", "***")
	k.wantNoSecret(run, "for [Bearer ***] with ***", dbPassword)
	if log := k.read("runs/latest/logs/setup.log"); log != "*** ***\nmysql://auditor:***@127.0.0.1/shop\n" {
		t.Errorf("setup.log holds %q", log)
	}
}

func TestOwnSecretsOfATokenFileAreMasked(t *testing.T) {
	t.Parallel()
	tokens := make([]string, 100) // more than the run uses
	var rows strings.Builder
	for i := range tokens {
		tokens[i] = rand.Text()
		fmt.Fprintf(&rows, "%s,%d\r\n", tokens[i], 70_000+i) // the ids that the shop gives them
	}
	k := newShopkeeper(t, shop.Options{Tokens: tokens, EchoesEvery: 4})
	k.write("issued", rows.String())
	byFile := yamlKeys{
		"login": "", "users": "{file: tokens.csv, columns: [token, user]}", "setup": "tee tokens.csv < issued",
	}
	k.wantNoSecret(k.target(byFile).rehearse(exitPass), "for [Bearer ***] with ***")

	run := k.target(byFile.with(yamlKeys{"setup": "tee tokens.csv < issued; exit 1"})).rehearse(exitCannotRun)
	k.wantNoSecret(run.complains("setup", "exit status 1", "***"), "***")
}

func TestOwnOneTimeLinksAreMasked(t *testing.T) {
	t.Parallel()
	k := newLinkShopkeeper(t, shop.Options{EchoesEvery: 4})
	k.wantNoSecret(k.rehearse(exitPass), "panic at /sale/7/***/buy")
}

func TestOwnSecretsThatABuyCapturesAreMasked(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{EchoesEvery: 4}).scenario(yamlKeys{"crowd": "{users: 40, pays: 100%}"})
	k.target(yamlKeys{
		"buy": strings.Replace(shopTarget["buy"], "capture: {", "capture: {code: {json: data.pay_code}, ", 1),
		"pay": strings.Replace(shopTarget["pay"], "/pay", "/pay?code={{code}}", 1),
	})
	k.wantNoSecret(k.rehearse(exitPass), "/pay?code=***")
}

func TestOwnRefusedPasswordIsMasked(t *testing.T) {
	t.Parallel()
	k := newShopkeeper(t, shop.Options{})
	k.env = append(k.env, "SHOP_PASSWORD=mistyped")
	k.wantNoSecret(k.rehearse(exitCannotRun).complains("log in", "401"), "wrong: ***", "mistyped")
	k.wantNoLoad()
}
