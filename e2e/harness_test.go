// Package e2e drives the built program as a user would, against real servers.
package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"seckillctl/internal/platform/testenv"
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

var buildWithRaceDetector = sync.OnceValues(func() (string, error) {
	return build("seckillctl-race", "CGO_ENABLED=1", "-race")
})

func build(name, env string, flags ...string) (string, error) {
	path := filepath.Join(binDir, name)
	args := slices.Concat([]string{"build", "-o", path}, flags, []string{"../cmd/seckillctl"})
	command := exec.Command("go", args...)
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
	docker   bool // otherwise no daemon answers, so that no container replaces a missing program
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
