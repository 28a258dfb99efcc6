package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestInitWritesFilesThatRunOnceTheURLIsSet(t *testing.T) {
	u := newUser(t)
	u.run(exitPass, "init", "my sale").prints("my sale/scenario.yaml", "my sale/target.schema.json",
		"seckillctl doctor --target 'my sale/target.yaml'",
		"seckillctl run 'my sale/scenario.yaml' --target 'my sale/target.yaml'")
	for _, kind := range []string{"scenario", "target"} {
		first, _, _ := strings.Cut(u.read("my sale/"+kind+".yaml"), "\n")
		schema, tied := strings.CutPrefix(first, "# yaml-language-server: $schema=")
		if !tied || !strings.Contains(u.read("my sale/"+schema), `"title": "seckillctl `+kind+`"`) {
			t.Errorf("%s.yaml is not tied to its schema: %s", kind, first)
		}
	}

	var mu sync.Mutex
	winners := map[int]bool{}
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var buy struct {
			User int `json:"user_id"`
		}
		err := json.NewDecoder(r.Body).Decode(&buy)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		case winners[buy.User]:
			fmt.Fprint(w, `{"code": 1, "message": "already bought"}`)
		case len(winners) == 100:
			fmt.Fprint(w, `{"code": 2, "message": "sold out"}`)
		default:
			winners[buy.User] = true
			fmt.Fprintf(w, `{"code": 0, "data": {"order_id": %d}}`, len(winners))
		}
	}))
	defer shop.Close()
	const target = "my sale/target.yaml"
	u.write(target, strings.Replace(u.read(target), "http://127.0.0.1:8080", shop.URL, 1))
	r := u.run(exitPass, "run", "my sale/scenario.yaml", "--target", target, "--qps", "150", "--duration", "2s").
		result()
	r.want(r.Orders.Won == 100, "100 wins", r.Orders)
}

func TestInitOverwritesNothing(t *testing.T) {
	for _, name := range []string{"scenario.yaml", "target.yaml", "scenario.schema.json", "target.schema.json"} {
		u := newUser(t)
		u.write(name, "mine")
		u.run(exitBadInput, "init").complains(name, "exists", "nothing")
		entries, err := os.ReadDir(u.dir)
		if u.must(err); len(entries) != 1 || u.read(name) != "mine" {
			t.Errorf("with %s there, the folder became %v", name, entries)
		}
	}
}

func TestInitRefusesAFileForItsFolder(t *testing.T) {
	u := newUser(t)
	u.write("notes", "mine")
	u.run(exitBadInput, "init", "notes").complains("notes", "not a directory")
}
