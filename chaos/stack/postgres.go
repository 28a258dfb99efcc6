package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sys/unix"

	"seckillctl/internal/platform/dburl"
	"seckillctl/internal/platform/docker"
)

const (
	postgresNode = "postgres"
	nobody       = 65534
)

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
	return "", notInstalled("postgres", "postgres with initdb", "postgresql", "postgresql")
}

func debianVersion(bin string) float64 {
	version, _ := strconv.ParseFloat(filepath.Base(filepath.Dir(bin)), 64) // any other name comes last
	return version
}

func (s *Stack) startPostgres(ctx context.Context, image string) error {
	const clientPort = 5432
	node, err := s.newNode(postgresNode)
	if err != nil {
		return err
	}
	password := rand.Text()
	settings := []string{
		"--fsync=on", "--synchronous_commit=on", "--shared_buffers=128MB",
		fmt.Sprint("--max_connections=", s.ledgerConnections()),
		"--dynamic_shared_memory_type=mmap", // keeps it out of /dev/shm, where a kill would leave it behind
	}
	if image != "" {
		node.runIn(docker.Spec{Image: image, Args: settings, Ports: node.publishing(clientPort), Env: map[string]string{
			"POSTGRES_USER": ledgerName, "POSTGRES_PASSWORD": password, "POSTGRES_DB": "postgres",
		}})
	} else if err := postgresProcess(ctx, node, password, settings); err != nil {
		return err
	}

	s.ledgerAt = func(address string) string {
		return fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", ledgerName, password, address)
	}
	address, err := dburl.Parse(s.ledgerAt(node.Address))
	if err != nil {
		return err
	}
	return s.startDatabase(ctx, node, image, stdlib.GetConnector(*address.Postgres),
		"SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)")
}

func postgresProcess(ctx context.Context, node *Node, password string, settings []string) error {
	programs, err := findPostgres()
	if err != nil {
		return err
	}
	passwordFile := filepath.Join(node.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(password), 0o600); err != nil {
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
	return server.prepare(ctx, filepath.Join(programs, "initdb"), "--pgdata="+data, "--username="+ledgerName,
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
func freePostgresMemory(stackDir string) {
	const segmentLine = 6
	lock, _ := os.ReadFile(filepath.Join(stackDir, postgresNode, "data", "postmaster.pid")) // none after a clean end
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
