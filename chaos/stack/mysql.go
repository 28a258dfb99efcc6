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
	"strings"

	"seckillctl/internal/platform/docker"
	"seckillctl/internal/service/part"
)

// mysqlPrograms are MariaDB's server and installer, or MySQL's server, which initializes its data folder itself.
type mysqlPrograms struct{ server, installer string }

func findMySQL() (mysqlPrograms, error) {
	missing := func(program string) (mysqlPrograms, error) {
		return mysqlPrograms{}, notInstalled("MySQL", program, "mariadb-server-core mariadb-client-core", "mariadb")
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

// mysqlAccounts runs at every start. Only the user root can reach other databases, and nobody logs in without the
// password.
func mysqlAccounts(account part.Account) string {
	const statements = "CREATE DATABASE IF NOT EXISTS `%[1]s`;\n" +
		"CREATE USER IF NOT EXISTS '%[2]s'@'127.0.0.1';\n" +
		"ALTER USER '%[2]s'@'127.0.0.1' IDENTIFIED BY '%[3]s';\n" +
		"GRANT ALL ON %[4]s TO '%[2]s'@'127.0.0.1';\n" +
		"ALTER USER IF EXISTS root@localhost ACCOUNT LOCK;\n"
	scope := "`" + account.Database + "`.*"
	if account.User == "root" {
		scope = "*.*"
	}
	password := strings.NewReplacer(`\`, `\\`, "'", "''").Replace(account.Password)
	return fmt.Sprintf(statements, account.Database, account.User, password, scope)
}

func (p *Part) startMySQL(ctx context.Context, image string) error {
	node, err := p.newNode("mysql")
	if err != nil {
		return err
	}
	settings := []string{
		"--innodb-flush-log-at-trx-commit=1", "--innodb-buffer-pool-size=256M", "--character-set-server=utf8mb4",
		fmt.Sprint("--max-connections=", p.stack.maxConnections()),
		"--skip-log-bin", "--performance-schema=OFF", "--loose-mysqlx=OFF",
	}
	if image != "" { // MariaDB's image takes these names too
		env := map[string]string{
			"MYSQL_DATABASE": p.Database, "MYSQL_ROOT_PASSWORD": p.Password, "MYSQL_INITDB_SKIP_TZINFO": "yes",
		}
		if p.User != "root" {
			env["MYSQL_USER"], env["MYSQL_PASSWORD"], env["MYSQL_ROOT_PASSWORD"] = p.User, p.Password, rand.Text()
		}
		args := append(slices.Clone(settings), "--skip-name-resolve")
		node.runIn(docker.Spec{Image: image, Args: args, Ports: node.publishing(p.Is.UsualPort()), Env: env})
	} else if err := mysqlProcess(ctx, node, p.Account, settings); err != nil {
		return err
	}
	return p.startVersioned(ctx, node, image, p.asker(p.Database,
		"SELECT CONCAT(IF(VERSION() LIKE '%MariaDB%', 'MariaDB ', 'MySQL '), SUBSTRING_INDEX(VERSION(), '-', 1))"))
}

func mysqlProcess(ctx context.Context, node *Node, account part.Account, settings []string) error {
	programs, err := findMySQL()
	if err != nil {
		return err
	}
	accounts := filepath.Join(node.dir, "accounts.sql")
	if err := os.WriteFile(accounts, []byte(mysqlAccounts(account)), 0o600); err != nil {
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
