package stack

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"seckillctl/internal/platform/docker"
	"seckillctl/internal/service/part"
)

const nobody = 65534

// findPostgres returns the folder of PostgreSQL's programs: the one in PATH, or else the newest in /usr/lib/postgresql.
func findPostgres() (folder string, err error) {
	folders, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // the pattern is well formed
	slices.SortFunc(folders, func(a, b string) int { return cmp.Compare(debianVersion(b), debianVersion(a)) })
	if server, found := findProgram("postgres", folders...); found {
		if server, err = filepath.EvalSymlinks(server); err != nil {
			return "", err
		}
		if _, err := exec.LookPath(filepath.Join(filepath.Dir(server), "initdb")); err == nil {
			return filepath.Dir(server), nil
		}
	}
	return "", notInstalled("PostgreSQL", "postgres with initdb", "postgresql", "postgresql")
}

func debianVersion(bin string) float64 {
	version, _ := strconv.ParseFloat(filepath.Base(filepath.Dir(bin)), 64) // any other name comes last
	return version
}

func (p *Part) startPostgres(ctx context.Context, image string) error {
	const firstDatabase = "postgres"
	node, err := p.newNode("postgres")
	if err != nil {
		return err
	}
	settings := []string{
		"--fsync=on", "--synchronous_commit=on", "--shared_buffers=128MB",
		fmt.Sprint("--max_connections=", p.stack.maxConnections()),
		"--dynamic_shared_memory_type=mmap", // keeps it out of /dev/shm, where a kill would leave it behind
	}
	if image != "" {
		env := map[string]string{"POSTGRES_USER": p.User, "POSTGRES_PASSWORD": p.Password, "POSTGRES_DB": firstDatabase}
		node.runIn(docker.Spec{Image: image, Args: settings, Ports: node.publishing(p.Is.UsualPort()), Env: env})
	} else if err := postgresProcess(ctx, node, p.Account, settings); err != nil {
		return err
	}
	err = p.startVersioned(ctx, node, image,
		p.asker(firstDatabase, "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)"))
	if err != nil || p.Database == firstDatabase {
		return err
	}
	return p.inDatabase(ctx, firstDatabase, func(conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, `CREATE DATABASE "`+p.Database+`"`) // the name has no quotes
		return err
	})
}

func postgresProcess(ctx context.Context, node *Node, account part.Account, settings []string) error {
	programs, err := findPostgres()
	if err != nil {
		return err
	}
	passwordFile := filepath.Join(node.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(account.Password), 0o600); err != nil {
		return err
	}
	home := node.dir
	if os.Geteuid() == 0 {
		if err := errors.Join(os.Chown(passwordFile, nobody, nobody), os.Chown(home, nobody, nobody)); err != nil {
			return fmt.Errorf("PostgreSQL refuses to run as root, and its folder cannot be given to another user: %w",
				err)
		}
		home = passedFolder(home)
	}
	data := filepath.Join(home, "data")
	place := []string{"-D", data, "-h", loopback, "-p", strconv.Itoa(node.port), "--unix_socket_directories="}
	server := node.runAs(filepath.Join(programs, "postgres"), append(place, settings...)...)
	server.customize, server.childrenLeaveGroup = customizePostgres, true
	return server.prepare(ctx, filepath.Join(programs, "initdb"), "--pgdata="+data, "--username="+account.User,
		"--pwfile="+filepath.Join(home, "password"), "--auth=scram-sha-256", "--encoding=UTF8",
		"--no-locale", "--no-sync",
		"--no-clean") // cleaning would remove the lock file that freePostgresMemory reads
}

func customizePostgres(command *exec.Cmd) error {
	signalAtDeath(command, syscall.SIGQUIT) // after SIGKILL, its children could no longer be found
	if os.Geteuid() != 0 {
		return nil
	}
	command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return passFolder(command)
}

// freePostgresMemory removes the System V segment that a killed PostgreSQL leaves, and names in its lock file.
func freePostgresMemory(nodeDir string) {
	const segmentLine = 6
	lock, _ := os.ReadFile(filepath.Join(nodeDir, "data", "postmaster.pid")) // none after a clean end
	lines := strings.Split(string(lock), "\n")
	if len(lines) <= segmentLine {
		return
	}
	var pid, key, id int
	if _, err := fmt.Sscan(lines[0]+" "+lines[segmentLine], &pid, &key, &id); err != nil {
		return
	}
	var segment unix.SysvShmDesc
	// The id may have gone to another program since. The backends of initdb write their pid as a negative number.
	if _, err := unix.SysvShmCtl(id, unix.IPC_STAT, &segment); err == nil && int(segment.Cpid) == max(pid, -pid) {
		_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil)
	}
}
