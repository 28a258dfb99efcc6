package stack

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/go-sql-driver/mysql"

	"seckillctl/internal/platform/dburl"
	"seckillctl/internal/platform/docker"
)

// mysqlPrograms are MariaDB's server and installer, or MySQL's server, which initializes its data folder itself.
type mysqlPrograms struct{ server, installer string }

func findMySQL() (mysqlPrograms, error) {
	missing := func(program string) (mysqlPrograms, error) {
		return mysqlPrograms{}, notInstalled("mysql", program, "mariadb-server-core mariadb-client-core", "mariadb")
	}
	folders := []string{"/usr/sbin", "/usr/libexec"}
	server, found := findProgram("mariadbd", folders...)
	if !found {
		if server, found = findProgram("mysqld", folders...); !found {
			return missing("mariadbd or mysqld")
		}
		if version, _ := exec.Command(server, "--version").Output(); !bytes.Contains(version, []byte("MariaDB")) {
			return mysqlPrograms{server: server}, nil
		}
	}
	installer, found := findProgram("mariadb-install-db")
	if !found {
		return missing("mariadb-install-db")
	}
	if _, found := findProgram("my_print_defaults"); !found { // the installer runs it
		return missing("my_print_defaults")
	}
	return mysqlPrograms{server, installer}, nil
}

// mysqlAccounts runs at every start. The user can reach nothing but its database, and root cannot log in.
const mysqlAccounts = `CREATE DATABASE IF NOT EXISTS %[1]s CHARACTER SET utf8mb4;
CREATE USER IF NOT EXISTS %[1]s@'127.0.0.1' IDENTIFIED BY '%[2]s';
GRANT ALL ON %[1]s.* TO %[1]s@'127.0.0.1';
ALTER USER IF EXISTS root@localhost ACCOUNT LOCK;
`

func (s *Stack) startMySQL(ctx context.Context, image string) error {
	const clientPort = 3306
	node, err := s.newNode("mysql")
	if err != nil {
		return err
	}
	password := rand.Text()
	settings := []string{
		"--innodb-flush-log-at-trx-commit=1", "--innodb-buffer-pool-size=256M",
		fmt.Sprint("--max-connections=", s.ledgerConnections()),
		"--skip-log-bin", "--performance-schema=OFF", "--loose-mysqlx=OFF",
	}
	if image != "" { // MariaDB's image takes these names too
		env := map[string]string{
			"MYSQL_DATABASE": ledgerName, "MYSQL_USER": ledgerName, "MYSQL_PASSWORD": password,
			"MYSQL_ROOT_PASSWORD": rand.Text(), "MYSQL_INITDB_SKIP_TZINFO": "yes",
		}
		args := append(slices.Clone(settings), "--skip-name-resolve")
		node.runIn(docker.Spec{Image: image, Args: args, Ports: node.publishing(clientPort), Env: env})
	} else if err := mysqlProcess(ctx, node, password, settings); err != nil {
		return err
	}

	s.ledgerAt = func(address string) string {
		return fmt.Sprintf("mysql://%s:%s@%s/%[1]s", ledgerName, password, address)
	}
	address, err := dburl.Parse(s.ledgerAt(node.Address))
	if err != nil {
		return err
	}
	connector, err := mysql.NewConnector(address.MySQL)
	if err != nil {
		return err
	}
	return s.startDatabase(ctx, node, image, connector,
		"SELECT CONCAT(IF(VERSION() LIKE '%MariaDB%', 'MariaDB ', 'MySQL '), SUBSTRING_INDEX(VERSION(), '-', 1))")
}

func mysqlProcess(ctx context.Context, node *Node, password string, settings []string) error {
	programs, err := findMySQL()
	if err != nil {
		return err
	}
	accounts := filepath.Join(node.dir, "accounts.sql")
	if err := os.WriteFile(accounts, fmt.Appendf(nil, mysqlAccounts, ledgerName, password), 0o600); err != nil {
		return err
	}
	// The paths are relative since the installer, a shell script, splits them at spaces.
	options := []string{"--no-defaults", "--datadir=./data", "--skip-name-resolve"}
	if programs.installer != "" { // MySQL 9.3 has removed this setting, and does not start with it
		options = append(options, "--innodb-log-file-size=64M")
	}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	server := node.runAs(programs.server, slices.Concat(options, settings, []string{
		"--bind-address=" + loopback, fmt.Sprint("--port=", node.port), "--socket=mysql.sock",
		"--pid-file=mysql.pid", "--init-file=" + accounts,
	})...)
	server.env = []string{"TMPDIR=" + node.dir}
	if programs.installer == "" {
		return server.prepare(ctx, programs.server, append(options, "--initialize-insecure")...)
	}
	return server.prepare(ctx, programs.installer,
		append(options, "--skip-test-db", "--innodb-flush-log-at-trx-commit=0", "--debug-no-sync")...)
}
