package queue

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"seckillctl/internal/redisurl"
)

var tlsOptions = []string{"ca", "cert", "key"}

// address is a broker's URL, with its options set apart.
type address struct {
	url.URL
	options url.Values
	tls     *tls.Config // nil for plain text
}

// parse quotes no part of the URL in its errors, since a mistyped password can end up in any.
func parse(raw string) (address, error) {
	scheme, rest, _ := strings.Cut(raw, "://")
	if openers[scheme] == nil {
		return address{}, errors.New("it must start with nats://, tls://, amqp://, amqps://, redis://, rediss:// or kafka://")
	}
	parsed, err := url.Parse(raw)
	if err != nil || redisurl.SplitsPassword(rest) {
		return address{}, errors.New("it is malformed; percent-encode special characters in the password")
	}
	if parsed.Hostname() == "" {
		return address{}, errors.New("it names no host")
	}
	at := address{URL: *parsed}
	if at.options, err = url.ParseQuery(at.RawQuery); err != nil {
		return address{}, errors.New("its options are malformed")
	}
	at.RawQuery = ""
	if at.options.Has("tls") && at.options.Get("tls") != "true" {
		return address{}, errors.New("write tls=true, or leave it out")
	}
	if slices.Contains([]string{"tls", "amqps", "rediss"}, scheme) || at.options.Has("tls") {
		at.tls, err = loadTLS(at.options)
	} else if slices.ContainsFunc(tlsOptions, at.options.Has) {
		err = errors.New("it names certificates but not TLS; use tls://, amqps://, rediss://, or kafka:// with tls=true")
	}
	return at, err
}

func loadTLS(options url.Values) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if options.Has("ca") {
		bundle, err := os.ReadFile(options.Get("ca"))
		if err != nil {
			return nil, fmt.Errorf("ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(bundle) {
			return nil, errors.New("ca holds no PEM certificate")
		}
	}
	if options.Has("cert") || options.Has("key") {
		pair, err := tls.LoadX509KeyPair(options.Get("cert"), options.Get("key"))
		if err != nil {
			return nil, fmt.Errorf("cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// allow refuses all options but these and those of TLS, so that a mistyped one does not go unnoticed.
func (a address) allow(own ...string) error {
	known := slices.Concat(own, tlsOptions)
	for option := range a.options {
		if !slices.Contains(known, option) {
			return fmt.Errorf("it has an unknown option; %s:// takes %s", a.Scheme, strings.Join(known, ", "))
		}
	}
	return nil
}

// hosts lists the URL's own, and those of its addr options.
func (a address) hosts() []string { return append([]string{a.Host}, a.options["addr"]...) }
