package target

import (
	"strings"
	"testing"
)

func TestASecretIsMaskedHoweverItIsSpelled(t *testing.T) {
	var secrets Secrets
	for _, secret := range []string{"Bearer ab/cd+ef==", `pa"ss<word`, "inner", "an-inner-and-more", "abc"} {
		secrets.Add(secret)
	}
	for text, want := range map[string]string{
		"bad Bearer ab/cd+ef==.": "bad ***.",
		"ab/cd+ef==":             "***",
		"?t=ab%2Fcd%2Bef%3D%3D":  "?t=***",
		"/ab%2Fcd+ef==/":         "/***/",
		`"ab\/cd+ef=="`:          `"***"`,
		`"ab/cd+ef\u003d\u003d"`: `"***"`,
		"pa&#34;ss&lt;word":      "***",
		`"pa\"ss\u003cword"`:     `"***"`,
		"an-inner-and-more":      "***",
		"abc is too short":       "abc is too short",
	} {
		if got := secrets.Mask(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestAnExcerptIsOneShortLineWithNoPartOfASecret(t *testing.T) {
	var secrets Secrets
	secrets.Add("straddles-the-cut")
	start := strings.Repeat("x", excerptLength-5)
	for body, want := range map[string]string{
		start + "straddles-the-cut and on":      start + "***",
		start + "库存不足":                          start + "库",
		"two\r\n  lines":                        "two lines",
		`{"newToken": "unseen", "msg": "kept"}`: `{"newToken": "***", "msg": "kept"}`,
	} {
		if got := secrets.Excerpt([]byte(body), nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSecretsAreRecognisedWhereverTheyAreWritten(t *testing.T) {
	t.Setenv("SAMPLE_LONG", "long-variable")
	t.Setenv("SAMPLE_SHORT", "sale-7")
	t.Setenv("SAMPLE_PWD", "pin4")
	t.Setenv("SAMPLE_UNUSED_TOKEN", "for-a-script")
	t.Setenv("SAMPLE_UNUSED_DB", "mysql://shop:in-a-url@127.0.0.1:1/shop")
	target, _ := firstPurchase(t, sampleHead+"users: {file: users.csv}\n"+sampleBuy(`
    path: /${SAMPLE_SHORT}/${SAMPLE_LONG}/${SAMPLE_PWD}?api_key=in-query&page=front
    headers: {authorization: Basic in-header, cookie: "lang=en-GB; session=in-cookie", x-ticket: "{{ticket}}"}
    json: {password: 314159, nested: {secret: in-json}, colour: green}`),
		"user,ticket,password,city\n1001,ticket-1,unused-1,Lisbon\n1002,ticket-2,unused-2,Lisbon\n")
	for secret := range strings.FieldsSeq("long-variable pin4 for-a-script in-a-url in-query in-header in-cookie 314159 in-json ticket-2 unused-1") {
		if got := target.Secrets.Mask(secret); got != mask {
			t.Errorf("%s became %s", secret, got)
		}
	}
	if plain := "sale-7 front en-GB green 1001 Lisbon"; target.Secrets.Mask(plain) != plain {
		t.Errorf("too much is masked: %s", target.Secrets.Mask(plain))
	}
}

func TestAOneTimeLinkIsMaskedInTheRequestThatUsesIt(t *testing.T) {
	step, vars := withCapture(t, `{path: "/{{v}}?v={{v}}", json: {v: "{{v}}"}}`, `once/only+"=`)
	request := step.Render(vars, "shop.test")
	for _, shown := range []string{vars.Mask(string(request)), vars.target.Secrets.Excerpt(request, vars)} {
		if strings.Contains(shown, "once") || strings.Count(shown, mask) != 3 {
			t.Errorf("shown as %s", shown)
		}
	}
}
