package targetfile

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/url"
	"slices"
	"strings"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/input"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func (c compiler) compileEndpoints(spec fileSpec) {
	if len(spec.URL) == 0 {
		c.Problemf("url", "say where the service listens, as in url: http://127.0.0.1:8080")
	}
	c.TLS = c.compileTLS(spec.TLS)
	protocol := c.compileProtocol(spec)
	for i, raw := range spec.URL {
		key := input.Item("url", i)
		expanded, ok := c.Expand(key, raw)
		if !ok {
			continue
		}
		parsed, err := url.Parse(expanded)
		if err != nil || defaultPorts[parsed.Scheme] == "" || parsed.Hostname() == "" ||
			parsed.User != nil || parsed.RawQuery != "" {
			c.Problemf(key,
				"write it as http://HOST:PORT or https://HOST:PORT, and put credentials and queries in the requests")
			continue
		}
		host, prefix := parsed.Hostname(), strings.TrimSuffix(parsed.EscapedPath(), "/")
		allowed := c.allows(host)
		if !allowed && !transport.IsLoopback(host) {
			c.Problemf(key, "%s is not a loopback address; if it is yours to load, add --allow-host %s", host, host)
		}
		if i > 0 && prefix != c.PathPrefix {
			c.Problemf(key, "its path differs from that of the first url; make them the same")
		}
		c.PathPrefix = prefix
		port := cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme])
		endpoint := transport.NewEndpoint(parsed.Host, net.JoinHostPort(host, port))
		endpoint.AnyAddress, endpoint.Protocol, endpoint.Streams = allowed, protocol, spec.Streams
		if parsed.Scheme == "https" {
			endpoint.TLS = c.TLS.Clone()
			endpoint.TLS.ServerName = cmp.Or(spec.TLS.ServerName, host)
		}
		c.Endpoints = append(c.Endpoints, endpoint)
	}
}

func (c compiler) compileProtocol(spec fileSpec) transport.Protocol {
	const mostStreams = 1000
	protocol := cmp.Or(transport.Protocol(spec.Protocol), transport.HTTP1)
	switch known := transport.ProtocolNames(); {
	case !slices.Contains(known, string(protocol)):
		c.Problemf("protocol", "%s", input.Unknown("protocol", spec.Protocol, known))
	case c.Has("streams") && protocol != transport.HTTP2:
		c.Problemf("streams", "only HTTP/2 has streams; add protocol: http2, or remove this")
	case c.Has("streams") && (spec.Streams < 1 || spec.Streams > mostStreams):
		c.Problemf("streams", "%d is out of range; use 1 to %d", spec.Streams, mostStreams)
	}
	return protocol
}

func (c compiler) allows(host string) bool {
	return slices.ContainsFunc(c.file.allowedHosts, func(name string) bool { return strings.EqualFold(name, host) })
}

func (c compiler) compileTLS(spec tlsSpec) *tls.Config {
	config := &tls.Config{}
	path, ok := c.Expand("tls.ca", spec.CA)
	if path == "" || !ok {
		return config
	}
	bundle, err := input.ReadText(c.Beside(path), input.MaxPEMBytes)
	if config.RootCAs = x509.NewCertPool(); err != nil {
		c.Problemf("tls.ca", "%v", err)
	} else if !config.RootCAs.AppendCertsFromPEM(bundle) {
		c.Problemf("tls.ca",
			"%s holds no certificate in PEM form; it must have a line -----BEGIN CERTIFICATE-----", path)
	}
	// A store keeps the system's authorities too: a hosted one may stand beside a privately certified service.
	system, _ := x509.SystemCertPool() // a machine may have none
	c.StoreCAs = cmp.Or(system, x509.NewCertPool())
	c.StoreCAs.AppendCertsFromPEM(bundle)
	return config
}
