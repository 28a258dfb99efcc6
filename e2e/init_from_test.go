package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"seckillctl/internal/platform/testenv"
)

// draftDjangoShop starts the example's shop, and drafts its target file from the browser's recording.
func draftDjangoShop(t *testing.T, flags ...string) *user {
	python := testenv.Python(t, "django")
	u, shop := newUser(t), testenv.NewDaemon(t)
	u.dir = shop.Dir
	port := shop.Port()
	for _, name := range []string{"shop.py", "page.html", "purchase.har", "by-hand.yaml", "rush.yaml"} {
		text, err := os.ReadFile(examplePath(t, "django-shop", name))
		u.must(err)
		u.write(name, strings.ReplaceAll(string(text), "127.0.0.1:8000", "127.0.0.1:"+port))
	}
	shop.Start(python, append([]string{"shop.py", "serve", port}, flags...), nil)
	printed := u.run(exitPass, "init", "--from", "purchase.har").prints("POST /place", "users.csv").stdout.String()
	if strings.Contains(printed+u.read("target.yaml"), "made-up-1") {
		t.Error("the recorded password was copied")
	}
	testenv.Eventually(t, "the shop listens", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
	return u
}

func (u *user) finishDraft() { u.write("target.yaml", u.read("target.yaml")+u.read("by-hand.yaml")) }

func TestInitFromARecordingCatchesTheBrokenDjangoShop(t *testing.T) {
	t.Parallel()
	u := draftDjangoShop(t, "--broken")
	u.finishDraft()
	u.run(exitFail, "run", "rush.yaml", "--target", "target.yaml").result().wantInvariant("no-oversell", "violated")
}

func TestInitFromARecordingPassesTheRepairedDjangoShop(t *testing.T) {
	t.Parallel()
	u := draftDjangoShop(t)
	u.run(exitBadInput, "doctor", "--target", "target.yaml").complains("sale: {stock", "buy.outcomes")
	u.finishDraft()
	r := u.run(exitPass, "run", "rush.yaml", "--target", "target.yaml").result()
	r.wantOrders(10, 10, 0).wantOutcome("unknown", 0).wantStock("db", 0, 10)
	for _, id := range []string{"no-oversell", "one-order-per-user", "no-lost-order", "no-phantom-order", "no-undersell"} {
		r.wantInvariant(id, "held")
	}
}

func TestInitFromSendsImportedTextAsItWas(t *testing.T) {
	const text = "{{user}} ${HOME} {{ \"a\": [*b, &c]} #\n- d: \\ 库存\u2028\x7f"
	var got atomic.Value
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body map[string]string
		_ = json.NewDecoder(r.Body).Decode(&body)
		got.Store([3]string{r.FormValue("q"), r.Header.Get("X-Note"), body[text]})
	}))
	defer shop.Close()
	u := newUser(t)
	body, _ := json.Marshal(map[string]string{text: text})
	u.write("buy.txt", shellescape.QuoteCommand([]string{
		"curl", shop.URL + "/buy", "--url-query", "q=" + text, "-H", "X-Note: ${HOME}{{user}}", "--json", string(body)}))
	u.run(exitPass, "init", "--from", "buy.txt")
	u.write("target.yaml", u.read("target.yaml")+"  outcomes: [{is: won, status: 200}]\nsale: {stock: 1}\n")
	u.run(exitPass, "doctor", "--target", "target.yaml", "--try").prints("add audit.orders", "add audit.stock")
	if want := [3]string{text, "${HOME}{{user}}", text}; got.Load() != want {
		t.Errorf("the service got %q, want %q", got.Load(), want)
	}
}

func TestInitFromWritesNothingAfterAMistakeOrOverAFile(t *testing.T) {
	u := newUser(t)
	u.write("cut.har", "{\"log\": {\n\"entries\": [")
	u.run(exitBadInput, "init", "new", "--from", "cut.har").complains("cut.har:2", "export")
	u.write("buy.txt", "curl -d a=1 localhost:8080/buy")
	u.write("target.yaml", "mine")
	u.run(exitBadInput, "init", "--from", "buy.txt").complains("target.yaml", "exists")
	if entries, _ := os.ReadDir(u.dir); len(entries) != 3 || u.read("target.yaml") != "mine" {
		t.Errorf("the folder became %v", entries)
	}
}
