// Package e2e drives the built program as a user would, against real servers.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"seckillctl/internal/platform/testenv"
	"seckillctl/reports"
)

const (
	exitPass = iota
	exitFail
	exitBadInput
	exitInconclusive
	exitCannotRun
)

var binDir, binary string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "seckillctl-e2e-"); err == nil {
		binary, err = build("seckillctl", "CGO_ENABLED=0")
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Println(err)
	}
	_ = os.RemoveAll(binDir)
	os.Exit(code)
}

var buildWithRaceDetector = sync.OnceValues(func() (string, error) { return build("seckillctl-race", "CGO_ENABLED=1", "-race") })

func build(name, env string, flags ...string) (string, error) {
	path := filepath.Join(binDir, name)
	command := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{"../cmd/seckillctl"})...)
	command.Env = append(os.Environ(), env)
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
}

// user has a working folder and a temporary folder of their own, so that whatever a run leaves behind shows.
type user struct {
	*testing.T
	program  string
	dir, tmp string
	env      []string
	docker   bool // otherwise no daemon answers, so that no container stands in for a missing program
}

func newUser(t *testing.T) *user {
	return &user{T: t, program: binary, dir: t.TempDir(), tmp: t.TempDir()}
}

func userWithRedis(t *testing.T) *user {
	testenv.Program(t, "redis-server", "redis-server")
	return newUser(t)
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) write(name, text string) {
	u.Helper()
	u.must(os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	u.must(os.WriteFile(u.path(name), []byte(text), 0o700))
}

func (u *user) read(name string) string {
	u.Helper()
	text, err := os.ReadFile(u.path(name))
	u.must(err)
	return string(text)
}

// report reads runs/latest.
func (u *user) report() (report reports.Report) {
	u.Helper()
	u.must(json.Unmarshal([]byte(u.read("runs/latest/report.json")), &report))
	return report
}

func (u *user) wantInvariant(id, status string) {
	u.Helper()
	for _, invariant := range u.report().Invariants {
		if invariant.ID == id && invariant.Status == status {
			return
		}
	}
	u.Errorf("want %s %s, got %+v", id, status, u.report().Invariants)
}

// output is written by a running program while the test reads it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// invocation is one start of the program.
type invocation struct {
	*user
	command        *exec.Cmd
	stdout, stderr output
}

func (u *user) start(args ...string) *invocation {
	u.Helper()
	i := &invocation{user: u, command: exec.CommandContext(u.Context(), u.program, args...)}
	i.command.Dir, i.command.Stdout, i.command.Stderr = u.dir, &i.stdout, &i.stderr
	i.command.Env = append(os.Environ(), "TMPDIR="+u.tmp)
	if !u.docker {
		i.command.Env = append(i.command.Env, "DOCKER_HOST=unix://"+filepath.Join(binDir, "no-docker.sock"))
	}
	i.command.Env = append(i.command.Env, u.env...)
	u.must(i.command.Start())
	return i
}

// run expects the program to end with the exit code, and to leave nothing behind.
func (u *user) run(exit int, args ...string) *invocation {
	u.Helper()
	i := u.start(args...).wait(exit)
	if left := u.leftovers(); left != nil {
		u.Errorf("left behind: %v", left)
	}
	return i
}

func (i *invocation) wait(exit int) *invocation {
	i.Helper()
	_ = i.command.Wait()
	if code := i.command.ProcessState.ExitCode(); code != exit {
		i.Fatalf("%v exited with %d, want %d\n%s\n%s", i.command.Args[1:], code, exit, &i.stderr, &i.stdout)
	}
	return i
}

// prints expects the texts on stdout, in this order.
func (i *invocation) prints(texts ...string) *invocation {
	i.Helper()
	wantInOrder(i.T, i.stdout.String(), texts)
	return i
}

// complains expects the texts on stderr, in this order.
func (i *invocation) complains(texts ...string) *invocation {
	i.Helper()
	wantInOrder(i.T, i.stderr.String(), texts)
	return i
}

func wantInOrder(t *testing.T, all string, texts []string) {
	t.Helper()
	rest := all
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("want %q, in the order of %q, in:\n%s", text, texts, all)
		}
	}
}

// awaitProgress returns once stderr holds the text.
func (i *invocation) awaitProgress(text string) *invocation {
	i.Helper()
	i.eventually(func() string { return fmt.Sprintf("%q in:\n%s", text, &i.stderr) }, func() bool { return strings.Contains(i.stderr.String(), text) })
	return i
}

func (u *user) eventually(what func() string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("waited a minute for %s", what())
		}
	}
}

// nodes finds the processes that work in the user's temporary folder, by the name of their own folder.
func (u *user) nodes() map[string]*process.Process {
	all, err := process.Processes()
	u.must(err)
	found := map[string]*process.Process{}
	for _, p := range all {
		if dir, err := p.Cwd(); err == nil && strings.HasPrefix(dir, u.tmp) {
			found[filepath.Base(dir)] = p
		}
	}
	return found
}

func (u *user) leftovers() (names []string) {
	for name := range u.nodes() {
		names = append(names, "process "+name)
	}
	entries, err := os.ReadDir(u.tmp)
	u.must(err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
