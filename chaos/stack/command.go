package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	psnet "github.com/shirou/gopsutil/v4/net"

	"seckillctl/internal/service/part"
)

// declareCommand makes the node the part's run command.
func (p *Part) declareCommand(node *Node) error {
	for _, address := range p.Addresses { // or the load would go to another program
		if isListening(address) {
			return fmt.Errorf("%s is to listen on %s, and another program already does; stop that program, "+
				"or let seckillctl choose a free port with ${%s}", p.Name, address, p.Variable("PORT"))
		}
	}
	if p.FreePort {
		node.advice = fmt.Sprintf("; check that run, env or files pass it ${%s}, or raise command_timeout",
			p.Variable("PORT"))
	}
	shell := node.runAs("sh", "-c", p.Run)
	shell.customize, shell.isShell, shell.childrenLeaveGroup = p.prepareCommand, true, true
	p.location.Dir = node.dir
	p.reportExits(node, func() bool { return p.Restart })
	return nil
}

// prepareCommand fills in the variables at each start, and writes the part's files.
func (p *Part) prepareCommand(command *exec.Cmd) (err error) {
	lookUp := func(name string) (string, bool) {
		value, found, failure := p.stack.variableFor(p, name)
		err = cmp.Or(err, failure)
		return value, found
	}
	fill := func(template string) string {
		return part.Fill(template, func(name string) string {
			if value, found := lookUp(name); found {
				return value
			}
			return os.Getenv(name)
		})
	}
	for _, name := range part.NamedIn(p.Run) { // the shell fills these in, which keeps a value from being read as code
		if value, found := lookUp(name); found {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	for name, template := range p.Env {
		command.Env = append(command.Env, name+"="+fill(template))
	}
	files := map[string]string{}
	for path, template := range p.Files {
		files[path] = fill(template)
	}
	if command.Dir = fill(p.Dir); p.Dir == "" && len(files) > 0 {
		command.Dir = p.location.Dir
	} else if !filepath.IsAbs(command.Dir) {
		command.Dir = filepath.Join(p.stack.options.Dir, command.Dir)
	}
	if err == nil && len(files) > 0 {
		err = overlay(p.location.Dir, p.stack.options.Dir, files)
	}
	if info, missing := os.Stat(command.Dir); err == nil && (missing != nil || !info.IsDir()) {
		err = fmt.Errorf("there is no folder %s; correct parts.%s.dir", command.Dir, p.Name)
	}
	return err
}

// overlay writes files into scratch, and fills the folders on their paths with the other entries of original.
// A command such as ./writer then works in scratch too, and finds the written files in place of the user's.
func overlay(scratch, original string, files map[string]string) error {
	root, err := os.OpenRoot(scratch) // it follows no link out, so no file of the user's can be overwritten
	if err != nil {
		return err
	}
	defer root.Close()
	folders := map[string]bool{".": true}
	for path, text := range files {
		if err := root.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(path, []byte(text), 0o700); err != nil {
			return err
		}
		for folder := filepath.Dir(path); folder != "."; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	for folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(original, folder)) // the user need not have such a folder
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if _, err := root.Lstat(path); err == nil {
				continue
			}
			if err := standIn(root, path, filepath.Join(original, path)); err != nil {
				return err
			}
		}
	}
	return nil
}

var scriptEndings = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".php", ".rb", ".pl", ".sh", ".jar"}

// standIn links to a file, but copies a program. Through a link, a program would find the user's own config beside it.
func standIn(root *os.Root, path, original string) error {
	info, err := os.Stat(original)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0 && !slices.Contains(scriptEndings, filepath.Ext(path)) {
		return root.Symlink(original, path)
	}
	from, err := os.Open(original)
	if err != nil {
		return err
	}
	defer from.Close()
	// A child that another part forks meanwhile would hold the copy open for writing, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	to, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// IsOutOfReach reports whether a program that the part's command did not start answers at its address, as when the
// command starts a container. A kill or a pause of the command would then leave the part working.
func (p *Part) IsOutOfReach(ctx context.Context) bool {
	_, port, _ := net.SplitHostPort(p.Node().Address) // it has been checked
	if p.Run == "" || !p.Node().Awake() || !isListening(p.Node().Address) {
		return false
	}
	for _, member := range treeOf(p.Node().PID()) {
		sockets, err := member.ConnectionsWithContext(ctx)
		if err != nil || slices.ContainsFunc(sockets, func(s psnet.ConnectionStat) bool {
			return s.Status == "LISTEN" && fmt.Sprint(s.Laddr.Port) == port
		}) {
			return false
		}
	}
	return true
}

func isListening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	return err == nil && conn.Close() == nil
}
