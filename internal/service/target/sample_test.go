package target

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"
)

// sampleHead takes lines 1 and 2 of a sample file. Nothing is ever sent to its address.
const sampleHead = "url: http://127.0.0.1:1\nsale: {stock: 5}\n"

func sampleBuy(request string) string {
	return "buy:\n  request: " + request + "\n  outcomes: {is: won, status: 200}\n"
}

// loadSample loads a target file that has users.csv beside it.
func loadSample(t *testing.T, text, users string, allowedHosts ...string) (*Target, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"shop.yaml": text, "users.csv": users} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	target, err := Load(filepath.Join(dir, "shop.yaml"), allowedHosts)
	if err == nil {
		t.Cleanup(target.Close)
	}
	return target, err
}

// firstPurchase loads a target file, and sets the variables for its first buyer, who wants 3 units.
func firstPurchase(t *testing.T, text, users string) (*Target, *Vars) {
	t.Helper()
	target, err := loadSample(t, text, users)
	if err == nil {
		err = target.ReadUsers(100, false)
	}
	if err != nil {
		t.Fatal(err)
	}
	vars := target.NewVars("run")
	vars.Set(0, 3, 42)
	return target, vars
}

// asReceived reads a step's request as a server would, and insists that no byte is left over.
func asReceived(t *testing.T, step *Step, vars *Vars) (*http.Request, string) {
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

func sampleReply(t *testing.T, status, body string, headers ...string) *fasthttp.Response {
	t.Helper()
	raw := strings.Join(append([]string{"HTTP/1.1 " + status + " X"}, headers...), "\r\n") + "\r\n\r\n" + body
	var response fasthttp.Response
	if err := response.Read(bufio.NewReader(strings.NewReader(raw))); err != nil {
		t.Fatal(err)
	}
	return &response
}

func wantRefusal(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want an error with %q, got: %v", text, err)
		}
	}
}
