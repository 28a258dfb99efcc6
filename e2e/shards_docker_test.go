package e2e

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/e2e/internal/shop"
	"seckillctl/internal/platform/testenv"
)

// dockerUser marks all that it makes with a label of its own, and removes that when the test ends.
type dockerUser struct {
	*user
	label string
}

func newDockerUser(t *testing.T) *dockerUser {
	d := &dockerUser{newUser(t), "seckillctl-test=" + rand.Text()}
	d.program, d.docker = testenv.Docker(t), true
	t.Cleanup(func() {
		for _, kind := range []string{"container", "image"} {
			ids := strings.Fields(d.call(nil, kind, "ls", "--all", "--quiet", "--filter", "label="+d.label))
			if len(ids) > 0 {
				d.call(nil, append([]string{kind, "rm", "--force"}, ids...)...)
			}
		}
	})
	return d
}

func (d *dockerUser) call(stdin io.Reader, args ...string) string {
	d.Helper()
	var stderr bytes.Buffer
	command := exec.Command(d.program, args...)
	command.Stdin, command.Stderr = stdin, &stderr
	stdout, err := command.Output()
	if err != nil {
		d.Fatalf("docker %v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// image holds these files and nothing else, so nothing is pulled.
func (d *dockerUser) image(files map[string]string) (id string) {
	d.Helper()
	var archive bytes.Buffer
	packer := tar.NewWriter(&archive)
	for name, content := range files {
		d.must(packer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
		_, err := io.WriteString(packer, content)
		d.must(err)
	}
	d.must(packer.Close())
	return d.call(&archive, "import", "--change", "LABEL "+d.label, "-")
}

func TestShardsInContainersCatchAnOversellThatNoneCanSee(t *testing.T) {
	t.Parallel()
	docker := newDockerUser(t)
	k := newShopkeeper(t, shop.Options{Stock: 20, Flaw: shop.LastUnitSoldTwice})
	program, err := os.ReadFile(binary)
	k.must(err)
	// The ledger is out of the containers' reach, and the cache that they do see never goes below zero.
	const cacheOnly = "{stock: {cache: {http: /admin/cache, json: stock, " + shopAdmin + "}}}"
	image := docker.image(map[string]string{
		"seckillctl": string(program), "sale.yaml": k.read("sale.yaml"),
		"shards.yaml": shopTarget.with(yamlKeys{"sale": "{stock: 20}", "audit": cacheOnly}).String(),
	})

	create := []string{"create", "--label", docker.label, "--network", "host"}
	for _, variable := range k.env {
		create = append(create, "--env", variable)
	}
	create = append(create, image, "/seckillctl", "run", "sale.yaml", "--target", "shards.yaml", "--out", "/out")
	start := startIn(timeToGetReady + 8*time.Second) // for the daemon to make the containers
	var ids []string
	var shards []*invocation
	for index := range threeShards {
		ids = append(ids, docker.call(nil, slices.Concat(create, shardFlags(index, start))...))
		shards = append(shards, docker.start("start", "--attach", ids[index]))
	}
	awaitShards(shards)
	for index, dir := range threeShards {
		docker.call(nil, "cp", ids[index]+":/out", k.path(dir))
		if shard := k.reportIn(dir); shard.Orders.Won >= 20 {
			t.Fatalf("%s had %d wins, so the oversell is not hidden from it", dir, shard.Orders.Won)
		}
	}

	r := k.mergeAll(exitFail, "--target", k.file).result()
	r.wantOrders(21, 21, 0).wantStock("ledger", -1, 21).wantViolations("no-oversell", 1, "21", "20")
	k.wantSumOfShards(40)

	// The shards' replies prove it together, with no ledger to help.
	r = k.target(yamlKeys{"audit": cacheOnly}).mergeAll(exitFail, "--target", k.file).result()
	r.wantViolations("no-oversell", 1, "21", "20").want(!r.Orders.Read && r.Orders.Won == 21, "21 wins alone", r.Orders)
	// And the ledger proves it with a shard missing, whose orders are no phantoms.
	r = k.target(nil).merge(exitFail, "shard-0", "shard-2", "--target", k.file).result()
	r.wantInvariant("no-oversell", "violated").wantShards("whole", "missing", "whole").wantReason("shard 1", "missing")
	k.wantInvariant("no-phantom-order", "unknown")
}
