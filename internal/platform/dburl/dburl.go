// Package dburl reads the URL of a MySQL, MariaDB or PostgreSQL database. Its errors never hold the password.
package dburl

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/redisurl"
)

// Address is the configuration for one of the two drivers. The other is nil.
type Address struct {
	MySQL    *mysql.Config
	Postgres *pgx.ConnConfig
}

// Parse connects to nothing. Callers must handle sqlite:PATH themselves.
func Parse(raw string) (address Address, err error) {
	scheme, rest, _ := strings.Cut(raw, "://")
	isMySQL := scheme == "mysql" || scheme == "mariadb"
	if !isMySQL && scheme != "postgres" && scheme != "postgresql" || raw == scheme {
		return address, errors.New("write the address as mysql://USER:PASSWORD@HOST:PORT/DB, " +
			"postgres://USER:PASSWORD@HOST:PORT/DB or sqlite:PATH")
	}
	parsed, err := url.Parse(raw)
	if err != nil || redisurl.SplitsPassword(rest) {
		return address, errors.New("the address is not a URL; " +
			"write the host as HOST:PORT, and percent-encode special characters in the password")
	}
	if isMySQL {
		address.MySQL, err = parseMySQL(parsed)
	} else {
		address.Postgres, err = parsePostgres(parsed)
	}
	if err != nil {
		return Address{}, fmt.Errorf("an option of the address is wrong: %w", err)
	}
	return address, nil
}

// Trust sets the certificate authorities for the server, if the address asks for TLS and names none of its own.
func (a Address) Trust(authorities *x509.CertPool) {
	var configs []*tls.Config
	if a.Postgres != nil {
		configs = append(configs, a.Postgres.TLSConfig)
		for _, fallback := range a.Postgres.Fallbacks {
			configs = append(configs, fallback.TLSConfig)
		}
	} else if a.MySQL.TLS == nil && a.MySQL.TLSConfig == "true" {
		a.MySQL.TLS = &tls.Config{} // the connector adds the server's name
		configs = append(configs, a.MySQL.TLS)
	}
	for _, config := range configs {
		if config != nil && config.RootCAs == nil {
			config.RootCAs = authorities
		}
	}
}

func parseMySQL(address *url.URL) (*mysql.Config, error) {
	options, err := url.ParseQuery(address.RawQuery)
	if err != nil { // going on without the option could mean going on without TLS
		return nil, errors.New("percent-encode its special characters")
	}
	take := func(name string) string { // the driver would send it to the server, as SET name = value
		defer options.Del(name)
		return options.Get(name)
	}
	password, _ := address.User.Password()
	socket, ca := take("socket"), take("ca")
	user, password := cmp.Or(address.User.Username(), take("user")), cmp.Or(password, take("password"))
	config, err := mysql.ParseDSN("/?" + options.Encode())
	if err != nil {
		return nil, err
	}
	host := cmp.Or(address.Hostname(), "127.0.0.1")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(address.Port(), "3306"))
	if socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	config.User, config.Passwd = user, password
	config.DBName, config.Logger = strings.TrimPrefix(address.Path, "/"), &mysql.NopLogger{}
	config.MultiStatements = false // a second statement could end a read-only transaction
	config.TLS = nil               // worked out again by the connector, now for the right host
	if ca == "" {
		return config, nil
	}
	if cmp.Or(config.TLSConfig, "true") != "true" || config.AllowFallbackToPlaintext {
		return nil, errors.New(
			"the option ca requires verified TLS; remove the options that allow an unverified or plain connection")
	}
	config.TLS, err = tlsConfigFor(ca, host)
	return config, err
}

func tlsConfigFor(ca, host string) (*tls.Config, error) {
	certificates, err := input.ReadFile(ca, input.MaxPEMBytes)
	if err != nil {
		return nil, fmt.Errorf("ca: %w", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("ca: %s holds no PEM certificate", ca)
	}
	return &tls.Config{RootCAs: authorities, ServerName: host}, nil
}

func parsePostgres(address *url.URL) (*pgx.ConnConfig, error) {
	// pgx reads these files without a size limit.
	for _, option := range []string{"sslrootcert", "sslcert", "sslkey", "passfile", "servicefile"} {
		if _, err := input.ReadFile(address.Query().Get(option), input.MaxPEMBytes); errors.Is(err, input.ErrTooLarge) {
			return nil, fmt.Errorf("%s: %w", option, err)
		}
	}
	config, err := pgx.ParseConfig(address.String())
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		failure.ConnString = address.Scheme + "://" + address.Host // pgx's own masking can miss a password
	}
	return config, err
}
