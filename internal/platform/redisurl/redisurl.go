// Package redisurl opens Redis clients from URLs whose scheme names the topology:
//
//	redis://HOST:PORT
//	redis+sentinel://HOST:PORT?master_name=NAME&addr=HOST:PORT
//	redis+cluster://HOST:PORT?addr=HOST:PORT
//	redis+independent://HOST:PORT?addr=HOST:PORT
//
// With rediss in place of redis, they use TLS.
package redisurl

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

func init() { logging.Disable() } // it would write over the progress bars; callers report their own errors

// Dialer opens a connection to a Redis node.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// Address is a parsed URL. Exactly one of the first three fields is set.
type Address struct {
	Standalone *redis.Options
	Sentinel   *redis.FailoverOptions
	Cluster    *redis.ClusterOptions

	Independent []redis.Options // unrelated masters, of which Standalone is the first
}

var errEncodePassword = errors.New("percent-encode special characters in the password")

// SplitsPassword reports a URL, given without its scheme, in which a bare / ? or # ends the host before the @.
// A parser would take part of the password for the port or the path, and quote it in its error.
func SplitsPassword(rest string) bool {
	end := strings.IndexAny(rest, "/?#")
	return end >= 0 && strings.Contains(rest[end:], "@")
}

// Parse reads a URL. Its errors never hold the password.
func Parse(raw string) (Address, error) {
	scheme, rest, hasScheme := strings.Cut(raw, "://")
	base, topology, _ := strings.Cut(scheme, "+")
	plain := base + "://" + rest
	var address Address
	var err error
	switch {
	case !hasScheme || base != "redis" && base != "rediss":
		err = errors.New("it must start with redis://, redis+sentinel:// or redis+cluster://")
	case SplitsPassword(rest):
		err = errEncodePassword
	case topology == "":
		address.Standalone, err = redis.ParseURL(plain)
	case topology == "sentinel":
		address.Sentinel, err = parseSentinel(plain)
	case topology == "cluster":
		address.Cluster, err = redis.ParseClusterURL(plain)
	case topology == "independent":
		address, err = parseIndependent(plain)
	default:
		err = fmt.Errorf("%q is not sentinel, cluster or independent", topology)
	}
	if _, quotesURL := errors.AsType[*url.Error](err); quotesURL {
		err = errEncodePassword
	}
	if err != nil {
		return Address{}, fmt.Errorf("not a Redis URL: %w", err)
	}
	return address, nil
}

// parseSentinel gives the URL's user and password to the master too, unless the option password names the master's own.
func parseSentinel(plain string) (*redis.FailoverOptions, error) {
	o, err := redis.ParseFailoverURL(plain)
	if err != nil {
		return nil, err
	}
	if o.MasterName == "" {
		return nil, errors.New("add ?master_name=NAME")
	}
	if parsed, _ := url.Parse(plain); !parsed.Query().Has("password") { // it was parsed above
		o.Username, o.Password = cmp.Or(o.Username, o.SentinelUsername), o.SentinelPassword
	}
	return o, nil
}

func parseIndependent(plain string) (address Address, _ error) {
	all, err := redis.ParseClusterURL(plain)
	if err != nil {
		return address, err
	}
	for _, node := range all.Addrs {
		options := redis.Options{
			Addr: node, Username: all.Username, Password: all.Password, TLSConfig: all.TLSConfig.Clone(),
		}
		if options.TLSConfig != nil {
			options.TLSConfig.ServerName, _, _ = net.SplitHostPort(node)
		}
		address.Independent = append(address.Independent, options)
	}
	address.Standalone = &address.Independent[0]
	return address, nil
}

// Trust sets the certificate authorities for the servers of a rediss URL. With nil, the system's are used.
func (a Address) Trust(authorities *x509.CertPool) {
	var configs []*tls.Config
	switch {
	case a.Sentinel != nil:
		configs = append(configs, a.Sentinel.TLSConfig)
	case a.Cluster != nil:
		configs = append(configs, a.Cluster.TLSConfig)
	default:
		configs = append(configs, a.Standalone.TLSConfig)
	}
	for i := range a.Independent {
		configs = append(configs, a.Independent[i].TLSConfig)
	}
	for _, config := range configs {
		if config != nil {
			config.RootCAs = authorities
		}
	}
}

// Client opens a client that follows the topology, gives up after timeout and never resends a command that may
// have run. A nil dial means the default.
func (a Address) Client(timeout time.Duration, dial Dialer) redis.UniversalClient {
	switch {
	case a.Sentinel != nil:
		o := *a.Sentinel
		o.Dialer, o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled, o.DisableIdentity = dial, -1, 1, true, true
		o.DialTimeout, o.ReadTimeout, o.WriteTimeout = timeout, timeout, timeout
		return redis.NewFailoverClient(&o)
	case a.Cluster != nil:
		o := *a.Cluster
		o.Dialer, o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled, o.DisableIdentity = dial, -1, 1, true, true
		o.DialTimeout, o.ReadTimeout, o.WriteTimeout = timeout, timeout, timeout
		o.ClusterStateReloadInterval, o.MaintNotificationsConfig = time.Second, noNotifications()
		return sendOnce(redis.NewClusterClient(&o))
	}
	client := Node(*a.Standalone, timeout, dial)
	client.AddHook(skipHello{}) // the address may be a proxy's
	return client
}

// Node opens a client for one node, which never sends a command twice.
func Node(o redis.Options, timeout time.Duration, dial Dialer) *redis.Client {
	o.Dialer, o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled, o.DisableIdentity = dial, -1, 1, true, true
	o.DialTimeout, o.ReadTimeout, o.WriteTimeout = timeout, timeout, timeout
	// After as many failed dials as the pool's size, go-redis dials only once a second, and would be slow to notice
	// that the node is back.
	const poolSize = 1024
	o.PoolSize, o.PipelinePoolSize = cmp.Or(o.PoolSize, poolSize), poolSize
	o.Protocol, o.MaintNotificationsConfig = 2, noNotifications()
	return redis.NewClient(&o)
}

func noNotifications() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}
