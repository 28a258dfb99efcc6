package testenv

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	_ "github.com/go-sql-driver/mysql" // registers the driver
	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver
)

// maxConnections keeps a busy test within the servers' own limits, with room left for its probes.
const maxConnections = 32

// MariaDB starts a private server that ends with the test. The URL holds the random password of the user shop,
// who may do anything. The handle is on the empty database shop, and takes several statements at once.
func MariaDB(t testing.TB) (url string, db *sql.DB) {
	t.Helper()
	return newServer(t).mariaDB(noSyncOptions...)
}

var noSyncOptions = []string{
	"--innodb-log-file-size=8M", "--innodb-buffer-pool-size=32M", "--innodb-flush-log-at-trx-commit=0",
	"--debug-no-sync",
}

// DurableMariaDB syncs each commit to disk, and has the sizes of the reference stack's.
func DurableMariaDB(t testing.TB) (url string, db *sql.DB) {
	t.Helper()
	return newServer(t).mariaDB("--innodb-log-file-size=64M", "--innodb-buffer-pool-size=256M",
		"--innodb-flush-log-at-trx-commit=1")
}

// MariaDBWithTLS also accepts TLS. The PEM file ca is the authority for its certificate, which is for 127.0.0.1.
func MariaDBWithTLS(t testing.TB) (url, ca string, db *sql.DB) {
	t.Helper()
	s := newServer(t)
	ca, key := s.writeCertificate()
	url, db = s.mariaDB(append([]string{"--ssl-cert=" + ca, "--ssl-key=" + key}, noSyncOptions...)...)
	return url, ca, db
}

func (s *server) mariaDB(settings ...string) (url string, db *sql.DB) {
	t := s.TB
	t.Helper()
	const packages = "mariadb-server-core mariadb-client-core"
	install, program := Program(t, "mariadb-install-db", packages), Program(t, "mariadbd", packages)
	Program(t, "my_print_defaults", packages) // the installer runs it
	password := rand.Text()
	options := []string{"--no-defaults", "--datadir=" + s.path("data"), "--tmpdir=" + s.dir, "--skip-name-resolve"}
	s.run(install, slices.Concat(options, noSyncOptions, []string{"--skip-test-db"})...)
	grants := s.write("init.sql", fmt.Sprintf(`CREATE DATABASE shop CHARACTER SET utf8mb4;
CREATE USER shop@'127.0.0.1' IDENTIFIED BY '%s';
GRANT ALL ON *.* TO shop@'127.0.0.1' WITH GRANT OPTION;
`, password))
	s.start(syscall.SIGKILL, program, append(slices.Concat(options, settings),
		"--bind-address="+loopback, "--port="+s.port, "--socket=mariadb.sock", "--pid-file=mariadb.pid",
		"--init-file="+grants)...)
	db = s.connect("mysql", fmt.Sprintf("shop:%s@tcp(%s)/shop?multiStatements=true", password, s.address()))
	return fmt.Sprintf("mysql://shop:%s@%s/shop", password, s.address()), db
}

// PostgreSQL does the same as MariaDB. The empty database is postgres.
func PostgreSQL(t testing.TB) (url string, db *sql.DB) {
	t.Helper()
	return newServer(t).postgreSQL()
}

// PostgreSQLWithTLS does the same as MariaDBWithTLS.
func PostgreSQLWithTLS(t testing.TB) (url, ca string, db *sql.DB) {
	t.Helper()
	s := newServer(t)
	ca, key := s.writeCertificate()
	url, db = s.postgreSQL("--ssl=on", "--ssl_cert_file="+ca, "--ssl_key_file="+key)
	return url, ca, db
}

func (s *server) postgreSQL(settings ...string) (url string, db *sql.DB) {
	t := s.TB
	t.Helper()
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is well formed
	if installed == nil {
		installed = []string{Program(t, "initdb", "postgresql")}
	}
	initdb := installed[len(installed)-1]
	password := rand.Text()
	s.run(initdb, "--pgdata=data", "--username=shop", "--pwfile="+s.write("password", password),
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	// SIGQUIT ends it at once, and unlike SIGKILL lets it end its children and free its shared memory.
	s.start(syscall.SIGQUIT, filepath.Join(filepath.Dir(initdb), "postgres"),
		append(settings, "-D", "data", "-h", loopback, "-p", s.port,
			"-c", "unix_socket_directories=", "-c", "fsync=off", "-c", "shared_buffers=16MB")...)
	url = fmt.Sprintf("postgres://shop:%s@%s/postgres", password, s.address())
	return url, s.connect("pgx", url)
}

func (s *server) connect(driver, source string) *sql.DB {
	s.Helper()
	db, err := sql.Open(driver, source)
	s.must(err)
	s.Cleanup(func() { _ = db.Close() })
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	s.await(db.PingContext)
	return db
}

func (s *server) write(name, text string) (path string) {
	s.Helper()
	s.must(os.WriteFile(s.path(name), []byte(text), 0o644)) // the folder is what keeps others out
	return s.path(name)
}
