//go:build bench

package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

var earlierCommit = flag.String("commit", "eb4fb87", "an earlier commit, to compare the first run with")

// TestColdRun times a newcomer's first `make run`, with the modules downloaded and nothing compiled. It has only one
// round, because that takes minutes.
func TestColdRun(t *testing.T) {
	if err := exec.Command("git", "cat-file", "-e", *earlierCommit+"^{commit}").Run(); err != nil {
		t.Skipf("this needs a git clone that has the commit %s: %v", *earlierCommit, err)
	}
	// A copy has no binary that would spare it the linking.
	now := coldRun(t, unpack(t, "git ls-files -z --cached --others --exclude-standard | tar -c --null -T - -f -"))
	before := coldRun(t, unpack(t, `git archive "$1"`, *earlierCommit))

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\na cold make run\tthis tree\t%s\tthis tree is\n", *earlierCommit)
	row := func(unit string, now, before float64) {
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.2f times\n", unit, now, before, now/before)
	}
	row("seconds", now.seconds, before.seconds)
	row("CPU seconds", now.cpuSeconds, before.cpuSeconds)
	row("MB of binary", now.megabytes, before.megabytes)
	fmt.Fprintln(table)
	_ = table.Flush()
}

// unpack runs a script at the top of the repository, and returns a folder with the archive that it printed.
func unpack(t *testing.T, script string, args ...string) string {
	pack := exec.Command("sh", append([]string{"-c", script, "sh"}, args...)...)
	pack.Dir = ".."
	archive, _ := execute(t, pack, 0)
	dir := t.TempDir()
	extract := exec.Command("tar", "-x", "-f", "-", "-C", dir)
	extract.Stdin = strings.NewReader(archive)
	execute(t, extract, 0)
	return dir
}

type coldCost struct{ seconds, cpuSeconds, megabytes float64 }

func coldRun(t *testing.T, dir string) coldCost {
	// `make bench` passes on its own arguments and this tree's compiler flags, which a newcomer would not have.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"ARGS", "GOFLAGS", "MAKEFLAGS", "MAKELEVEL", "MFLAGS"}, name)
	})
	env = append(env, "GOCACHE="+t.TempDir())
	run := func(program string, args ...string) (cpuSeconds float64) {
		command := exec.Command(program, args...)
		command.Dir, command.Env = dir, env
		_, cpuSeconds = execute(t, command, 0)
		return cpuSeconds
	}
	run("go", "mod", "download")
	began := time.Now()
	cpuSeconds := run("make", "run")
	seconds := time.Since(began).Seconds()
	binary, err := os.Stat(filepath.Join(dir, "bin", "seckillctl"))
	if err != nil {
		t.Fatal(err)
	}
	return coldCost{seconds, cpuSeconds, float64(binary.Size()) / 1e6}
}
