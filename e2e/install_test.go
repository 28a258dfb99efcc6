package e2e

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"seckillctl/internal/platform/testenv"
)

// tool is the same user, with another program.
func (u *user) tool(program string) *user {
	other := *u
	other.program = program
	return &other
}

func (u *user) runMake(exit int, args ...string) *invocation {
	u.Helper()
	return u.tool(testenv.Program(u, "make", "make")).run(exit, append([]string{"-C", u.inRepository(".")}, args...)...)
}

func (u *user) inRepository(name string) string {
	u.Helper()
	path, err := filepath.Abs(filepath.Join("..", name))
	u.must(err)
	return path
}

func TestInstallFromAnArchive(t *testing.T) {
	t.Parallel()
	if err := exec.Command("git", "rev-parse", "HEAD").Run(); err != nil {
		t.Skip("make dist needs a git clone:", err)
	}
	u := newUser(t)
	u.runMake(2, "dist", "DIST="+u.dir, "PLATFORMS=windows").complains("windows", "linux/amd64")
	// Without -trimpath, the packages that were compiled for the other tests serve here too.
	u.runMake(0, "dist", "DIST="+u.dir, "VERSION=v1.2.3",
		"PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST_FLAGS=")

	name := fmt.Sprintf("seckillctl_v1.2.3_%s_%s", runtime.GOOS, runtime.GOARCH)
	archive := name + ".tar.gz"
	want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(u.read(archive))), archive)
	if got := u.read("checksums.txt"); got != want {
		t.Errorf("checksums.txt is %q, want %q", got, want)
	}
	u.tool("tar").run(0, "-xzf", archive)

	elsewhere := newUser(t).tool(u.path(name + "/seckillctl"))
	elsewhere.run(exitPass, "--version").prints("v1.2.3")
	elsewhere.run(exitPass, "run", elsewhere.untimed("flash-sale"),
		"--qps", "200", "--duration", "1s", "--users", "200", "--stock", "10").result().wantOrders(10, 10, 0)
}
