package queue

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/redisurl"
)

var tlsOptions = []string{"ca", "cert", "key"}

// address is a broker's URL, with its options set apart.
type address struct {
	url.URL
	options url.Values
	tls     *tls.Config // nil for plain text
}

func parse(raw string) (at address, _ error) {
	if err := at.read(raw); err != nil {
		return at, fmt.Errorf("cannot use the queue's URL: %w", err)
	}
	return at, nil
}

// read quotes no part of the URL in its errors, since a mistyped password can end up in any.
func (a *address) read(raw string) error {
	scheme, rest, _ := strings.Cut(raw, "://")
	driver, known := drivers[scheme]
	if !known {
		return errors.New("it must start with nats://, tls://, amqp://, amqps://, redis://, rediss:// or kafka://")
	}
	parsed, err := url.Parse(raw)
	if err != nil || redisurl.SplitsPassword(rest) {
		return errors.New("it is malformed; percent-encode special characters in the password")
	}
	if a.URL = *parsed; a.Hostname() == "" {
		return errors.New("it names no host")
	}
	if err := a.takeOptions(slices.Concat(driver.options, tlsOptions)); err != nil || driver.check == nil {
		return err
	}
	return driver.check(*a)
}

func (a *address) takeOptions(known []string) (err error) {
	if a.options, err = url.ParseQuery(a.RawQuery); err != nil {
		return errors.New("its options are malformed")
	}
	a.RawQuery = ""
	for option := range a.options {
		if !slices.Contains(known, option) {
			return fmt.Errorf("it has an unknown option; %s:// takes %s", a.Scheme, strings.Join(known, ", "))
		}
	}
	switch {
	case a.options.Has("tls") && a.options.Get("tls") != "true":
		err = errors.New("write tls=true, or leave it out")
	case a.options.Has("tls") || slices.Contains([]string{"tls", "amqps", "rediss"}, a.Scheme):
		a.tls, err = loadTLS(a.options)
	case slices.ContainsFunc(tlsOptions, a.options.Has):
		err = errors.New(
			"it names certificates but not TLS; use tls://, amqps://, rediss://, or kafka:// with tls=true")
	}
	return err
}

func loadTLS(options url.Values) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if options.Has("ca") {
		bundle, err := input.ReadFile(options.Get("ca"), input.MaxPEMBytes)
		if err != nil {
			return nil, fmt.Errorf("ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(bundle) {
			return nil, errors.New("ca holds no PEM certificate")
		}
	}
	if options.Has("cert") || options.Has("key") {
		cert, certErr := input.ReadFile(options.Get("cert"), input.MaxPEMBytes)
		key, keyErr := input.ReadFile(options.Get("key"), input.MaxPEMBytes)
		pair, err := tls.X509KeyPair(cert, key)
		if err = cmp.Or(certErr, keyErr, err); err != nil {
			return nil, fmt.Errorf("cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// hosts lists the URL's own, and those of its addr options.
func (a address) hosts() []string { return append([]string{a.Host}, a.options["addr"]...) }
