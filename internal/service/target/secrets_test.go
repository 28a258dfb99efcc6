package target_test

import (
	"strings"
	"testing"

	"seckillctl/internal/service/internal/sample"
)

func TestSecretsAreRecognisedWhereverTheyAreWritten(t *testing.T) {
	t.Setenv("SAMPLE_LONG", "long-variable")
	t.Setenv("SAMPLE_SHORT", "sale-7")
	t.Setenv("SAMPLE_PWD", "pin4")
	t.Setenv("SAMPLE_UNUSED_TOKEN", "for-a-script")
	t.Setenv("SAMPLE_UNUSED_DB", "mysql://shop:in-a-url@127.0.0.1:1/shop")
	shop, _ := sample.FirstPurchase(t, sample.Head+"users: {file: users.csv}\n"+sample.Buy(`
    path: /${SAMPLE_SHORT}/${SAMPLE_LONG}/${SAMPLE_PWD}?api_key=in-query&page=front
    headers: {authorization: Basic in-header, cookie: "lang=en-GB; session=in-cookie", x-ticket: "{{ticket}}"}
    json: {password: 314159, nested: {secret: in-json}, colour: green}`),
		"user,ticket,password,city\n1001,ticket-1,unused-1,Lisbon\n1002,ticket-2,unused-2,Lisbon\n")
	for secret := range strings.FieldsSeq("long-variable pin4 for-a-script in-a-url in-query in-header in-cookie 314159 in-json ticket-2 unused-1") {
		if got := shop.Secrets.Mask(secret); got != "***" {
			t.Errorf("%s became %s", secret, got)
		}
	}
	if plain := "sale-7 front en-GB green 1001 Lisbon"; shop.Secrets.Mask(plain) != plain {
		t.Errorf("too much is masked: %s", shop.Secrets.Mask(plain))
	}
}

func TestAOneTimeLinkIsMaskedInTheRequestThatUsesIt(t *testing.T) {
	step, vars := sample.WithCapture(t, `{path: "/{{v}}?v={{v}}", json: {v: "{{v}}"}}`, `once/only+"=`)
	request := step.Render(vars, "shop.test")
	for _, shown := range []string{vars.Mask(string(request)), vars.Excerpt(request)} {
		if strings.Contains(shown, "once") || strings.Count(shown, "***") != 3 {
			t.Errorf("shown as %s", shown)
		}
	}
}
