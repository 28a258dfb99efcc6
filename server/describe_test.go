package server

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"seckillctl/server/internal/testbed"
	"seckillctl/server/internal/token"
)

func TestDescribeWritesPrivateFilesThatFitTheServer(t *testing.T) {
	const buyers = 3
	dir := t.TempDir()
	// It is replaced, and tokens.csv is new.
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "target.yaml"), nil, 0o644))
	config := Config{
		Strategy: "reference", Stock: 7, LedgerURL: `sqlite:/a "b": #c.db`, TokenSecret: tokenSecret,
		AdminToken: adminToken,
	}
	testbed.Must(t,
		Describe(config, dir, Addresses{APIs: []string{"http://api.invalid"}, Worker: "http://worker.invalid"}, buyers))
	read := func(name string) []byte {
		info, err := os.Stat(filepath.Join(dir, name))
		testbed.Must(t, err)
		testbed.Equal(t, "mode of "+name, info.Mode().Perm(), 0o600)
		content, err := os.ReadFile(filepath.Join(dir, name))
		testbed.Must(t, err)
		return content
	}

	var target struct {
		Sale  struct{ Stock int64 }
		Audit struct{ Orders struct{ DB string } }
	}
	testbed.Must(t, yaml.Unmarshal(read("target.yaml"), &target))
	testbed.Equal(t, "stock", target.Sale.Stock, config.Stock)
	testbed.Equal(t, "ledger", target.Audit.Orders.DB, config.LedgerURL)

	signer, seen := token.NewSigner(tokenSecret), map[string]bool{}
	for line := range strings.FieldsSeq(string(read("tokens.csv"))) {
		buyer, signed, _ := strings.Cut(line, ",")
		named, _ := signer.Buyer([]byte(signed))
		testbed.Equal(t, "buyer", named, buyer)
		seen[buyer] = true
	}
	testbed.Equal(t, "buyers", len(seen), buyers+lateBuyers)
}

func TestDescribeNamesTheServersLedgerFromAnyFolder(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	config := Config{Strategy: "reference", Stock: 1, LedgerURL: "sqlite:ledger.db", TokenSecret: tokenSecret}
	for dir, want := range map[string]string{".": "ledger.db", "not/there/yet": filepath.Join(here, "ledger.db")} {
		testbed.Must(t, Describe(config, dir, Addresses{}, 1))
		var target struct {
			Audit struct{ Orders struct{ DB string } }
		}
		testbed.Must(t, yaml.Unmarshal(testbed.Got(os.ReadFile(filepath.Join(dir, "target.yaml")))(t), &target))
		testbed.Equal(t, "ledger from "+dir, target.Audit.Orders.DB, "sqlite:"+want)
	}
}
