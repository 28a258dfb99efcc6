package secrets

import (
	"strings"
	"testing"
)

func TestASecretIsMaskedHoweverItIsSpelled(t *testing.T) {
	var secrets Set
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

func TestASecretIsMaskedAsCommonLibrariesEscapeIt(t *testing.T) {
	var secrets Set
	secrets.Add(`it's/密&"😀`)
	for library, text := range map[string]string{
		"htmlspecialchars":   `it&#039;s/密&amp;&quot;😀`,
		"html.escape":        `it&#x27;s/密&amp;&quot;😀`,
		"HtmlUtils":          `it&#39;s/密&amp;&quot;😀`,
		"json_encode":        `it's\/\u5bc6&\"\ud83d\ude00`,
		"json.dumps":         `it's/\u5bc6&\"\ud83d\ude00`,
		"Jackson, for ASCII": `it's/\u5BC6&\"\uD83D\uDE00`,
		"encoding/json":      `it's/密\u0026\"😀`,
	} {
		if got := secrets.Mask(text); got != mask {
			t.Errorf("from %s: got %s", library, got)
		}
	}
}

func TestAnExcerptIsOneShortLineWithNoPartOfASecret(t *testing.T) {
	var secrets Set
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

func TestTheLongestSecretWinsAcrossIncludedSets(t *testing.T) {
	var run, file, list Set
	run.Add("abcd")
	run.Add("wxyz-and-more")
	file.Add("abcd-and-more")
	list.Add("wxyz")
	run.Include(&file)
	run.Include(&list)
	if got := run.Mask("abcd abcd-and-more wxyz wxyz-and-more"); got != "*** *** *** ***" {
		t.Errorf("got %s", got)
	}
	if got := file.Mask("wxyz"); got != "wxyz" {
		t.Errorf("an included set has learnt a secret of another: %s", got)
	}
}
