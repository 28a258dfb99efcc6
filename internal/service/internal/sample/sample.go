// Package sample makes small target files, for the tests of the packages that read them.
package sample

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/service/users"
	"seckillctl/scenarios"
)

// Head takes lines 1 and 2 of a sample file. Nothing is ever sent to its address.
const Head = "url: http://127.0.0.1:1\nsale: {stock: 5}\n"

// Buy takes three lines: a buy with the given request, which wins on status 200.
func Buy(request string) string {
	return "buy:\n  request: " + request + "\n  outcomes: {is: won, status: 200}\n"
}

// Load opens a target file that has users.csv beside it.
func Load(t *testing.T, text, usersFile string, allowedHosts ...string) (*target.Target, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"shop.yaml": text, "users.csv": usersFile} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file, err := targetfile.Load(filepath.Join(dir, "shop.yaml"), allowedHosts)
	if err != nil {
		return nil, err
	}
	return Open(t, file), nil
}

// Open starts another run of a file.
func Open(t *testing.T, file *targetfile.File) *target.Target {
	shop := target.Open(file, target.Run{})
	t.Cleanup(shop.Close)
	return shop
}

// ReadUsers gives the target its buyers, none of whom is a bot.
func ReadUsers(shop *target.Target, crowd int, exactly bool) error {
	list, err := shop.File.ReadUsers(users.Want{Crowd: crowd, Exactly: exactly})
	if err != nil {
		return err
	}
	return shop.UseUsers(list, scenarios.Bots{})
}

// FirstPurchase loads a target file, and sets the variables for its first buyer, who wants 3 units.
func FirstPurchase(t *testing.T, text, usersFile string) (*target.Target, *target.Vars) {
	t.Helper()
	shop, err := Load(t, text, usersFile)
	if err == nil {
		err = ReadUsers(shop, 100, false)
	}
	if err != nil {
		t.Fatal(err)
	}
	vars := shop.NewVars("run")
	vars.Set(0, 3, 42)
	return shop, vars
}

// AsReceived reads a step's request as a server would, and insists that no byte is left over.
func AsReceived(t *testing.T, step *target.Step, vars *target.Vars) (*http.Request, string) {
	t.Helper()
	raw := string(step.Render(vars, "shop.test:80"))
	reader := bufio.NewReader(strings.NewReader(raw))
	request, err := http.ReadRequest(reader)
	if err != nil {
		t.Fatalf("%v\n%s", err, raw)
	}
	body, err := io.ReadAll(request.Body)
	if rest, _ := io.ReadAll(reader); err != nil || len(rest) > 0 {
		t.Fatalf("%v, and %q is left over of\n%s", err, rest, raw)
	}
	return request, string(body)
}

// Reply is a response as the transport would have read it.
func Reply(t *testing.T, status, body string, headers ...string) *fasthttp.Response {
	t.Helper()
	raw := strings.Join(append([]string{"HTTP/1.1 " + status + " X"}, headers...), "\r\n") + "\r\n\r\n" + body
	var response fasthttp.Response
	if err := response.Read(bufio.NewReader(strings.NewReader(raw))); err != nil {
		t.Fatal(err)
	}
	return &response
}

// WantRefusal fails the test unless the error holds all the texts.
func WantRefusal(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want an error with %q, got: %v", text, err)
		}
	}
}

// WithCapture gives the buy a variable v, which prepare has captured from a reply.
func WithCapture(t *testing.T, request, value string) (*target.Step, *target.Vars) {
	t.Helper()
	shop, vars := FirstPurchase(t, Head+"prepare: {request: {path: /}, capture: {v: {json: v}}}\n"+Buy(request), "")
	body, err := json.Marshal(map[string]string{"v": value})
	if err != nil {
		t.Fatal(err)
	}
	if reading := shop.Prepare[0].Read(Reply(t, "200", string(body)), vars); reading.Lacking != "" {
		t.Fatalf("nothing was captured: %+v", reading)
	}
	return shop.Buy, vars
}

// LoadWith loads a plain target file that has some more keys.
func LoadWith(t *testing.T, keys string) *target.Target {
	t.Helper()
	shop, err := Load(t, Head+Buy("{path: /}")+keys, "")
	if err != nil {
		t.Fatal(err)
	}
	return shop
}
