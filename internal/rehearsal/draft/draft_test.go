package draft

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/targetfile"
)

// drafted is a draft in a folder of its own. Every secret in a test's input contains SECRET.
type drafted struct {
	*testing.T
	dir, text string
}

func write(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func from(t *testing.T, texts ...string) drafted { return fromIn(t, t.TempDir(), texts...) }

func fromIn(t *testing.T, dir string, texts ...string) drafted {
	t.Helper()
	var paths []string
	for i, text := range texts {
		paths = append(paths, write(t, dir, "in"+strings.Repeat("2", i), text))
	}
	result, err := From(paths, dir)
	if err != nil {
		t.Fatal(err)
	}
	d := drafted{t, dir, strings.ReplaceAll(string(result.Target), dir+"/", "")}
	d.lacks("SECRET").load()
	return d
}

// load fills in the draft's TODOs with their examples, after which it must be a valid target file.
func (d drafted) load() *targetfile.File {
	d.Helper()
	text := regexp.MustCompile(`(?m)^( *)# (url:|sale:|buy:|outcomes:|  request:|  outcomes:|  - \{is)`).ReplaceAllString(d.text, "$1$2")
	for _, name := range regexp.MustCompile(`\$\{(SHOP_\w+)\}`).FindAllStringSubmatch(text, -1) {
		d.Setenv(name[1], "exported")
	}
	file, err := targetfile.Load(write(d.T, d.dir, "target.yaml", text), []string{"shop.test"})
	if err != nil {
		d.Fatalf("%v\n%s", err, text)
	}
	return file
}

// has looks for the pieces in this order, whatever the spaces in them.
func (d drafted) has(pieces ...string) drafted {
	d.Helper()
	rest := strings.Join(strings.Fields(d.text), " ")
	for _, piece := range pieces {
		_, after, found := strings.Cut(rest, piece)
		if rest = after; !found {
			d.Fatalf("the draft lacks %s, or has it too early:\n%s", piece, d.text)
		}
	}
	return d
}

func (d drafted) lacks(pieces ...string) drafted {
	d.Helper()
	for _, piece := range pieces {
		if strings.Contains(d.text, piece) {
			d.Fatalf("the draft has %s:\n%s", piece, d.text)
		}
	}
	return d
}

const compose = `x-a: &a {restart: always}
services:
  cache: {image: "bitnami/redis:7.2", <<: *a}
  db: {image: "${DB_IMAGE:-mariadb:11}", ports: !override ["3306:3306"]}
  mq: {image: "registry.test:5000/rabbitmq@sha256:00"}
  ui: {image: rediscommander/redis-commander, ports: ["8081:8081"]}
  shop.api: {build: ., ports: ["8080:8080"]}
  writer:
    <<: [*a, *a]
    build: .
  migrate: {build: .}
  debug: {image: busybox, profiles: [debug]}
`

func TestAComposeFileGivesTheParts(t *testing.T) {
	from(t, compose).has(`"migrate" is no part`, `"debug" is no part`, "url: http://127.0.0.1:${SECKILL_SHOP_API_PORT}",
		"compose: in", "cache: {is: redis", "db: {is: mysql", "mq: {is: rabbitmq", "ui: {is: other",
		"shop-api: {is: server, service: shop.api}", "writer: {is: worker", "# buy:")
	from(t, "curl -d a=1 localhost:8080/buy", compose).has("url: http://localhost:8080", "compose: in2", "path: /buy")
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, text := range []string{compose, plainPlan(t), bashCurl, cmdCurl, har(browserPurchase...)} {
		want := from(t, text).text
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := utf16.String(crlf)
		for _, saved := range []string{"\ufeff" + text, crlf, wide} {
			if got := from(t, saved).text; got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
	}
}

func TestBadInputNamesTheLineAndTheFix(t *testing.T) {
	whole := har(browserPurchase...)
	for text, want := range map[string]string{
		"":                     "in: this is not a HAR file",
		"user,token\n1,SECRET": "in: this is not a HAR file",
		whole[:len(whole)/2]:   "not valid JSON",
		`{"item": []}`:         "in:1: this JSON has no list log.entries",
		har():                  "no answered request",
		"{\"log\": {\"entries\": [\n{\"request\": {\"url\": 7}}]}}": "in:2: ",
		"\ncurl 'http://localhost/SECRET":                           "in:2: this is not a command",
		"curl ^\"http://localhost/SECRET":                           "in:1: a quote",
		"curl -H a:b":                                               "in:1: this curl command has no address",
		"curl localhost \\ \n -H a:SECRET":                          "in:2: this line starts with an option",
		"curl " + strings.Repeat("$(", 1<<20):                       "limit",
		"<html></html>":                                             "in:1: this is XML or HTML",
		strings.Repeat("<a>", 1000):                                 "limit",
		"<!DOCTYPE a [<!ENTITY e SYSTEM \"in\">]>\n<a>&e;</a>":      "in:2: not valid XML",
		"services:\n  api: 7":                                       "in:2: a service needs keys",
		strings.Repeat("curl -d a=1 localhost/cart\n", 300) + "curl -d a=1 localhost/buy": "in:201: the purchase has more",
	} {
		dir := t.TempDir()
		_, err := From([]string{write(t, dir, "in", text)}, dir)
		if !input.IsBad(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzDraft checks that no input crashes a reader, or gives a draft that is not YAML.
func FuzzDraft(f *testing.F) {
	for _, seed := range []string{compose, plainPlan(f), bashCurl, cmdCurl, har(browserPurchase...), har(apiPurchase...)} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		result, err := From([]string{write(t, dir, "in", text)}, dir)
		if err != nil {
			return
		}
		if _, err := input.DecodeYAML("draft", result.Target, new(input.Value)); err != nil {
			t.Fatalf("%v\n%s", err, result.Target)
		}
	})
}
