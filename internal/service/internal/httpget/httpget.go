// Package httpget fetches a page off the clock, for probes and metrics.
package httpget

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/secrets"
)

// Request is a GET that has been checked. It is never changed, so runs may share it.
type Request struct {
	request  *http.Request
	tls      *tls.Config
	maxBytes int64
}

// Compile checks the address at key.http, which is a path on the target's first address or a whole URL.
func Compile(c *parse.Context, key, address string, headers map[string]string, maxBytes int64) Request {
	address, _ = c.Expand(key+".http", address)
	config := c.TLS
	if strings.HasPrefix(address, "/") && len(c.Endpoints) > 0 {
		first, scheme := c.Endpoints[0], "http://"
		if first.TLS != nil {
			scheme, config = "https://", first.TLS
		}
		address = scheme + first.Host + c.PathPrefix + address
	}
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if len(c.Endpoints) > 0 && (err != nil || !IsHTTP(request.URL)) {
		c.Problemf(key+".http", "write a path such as /stock, or a whole http:// or https:// URL")
	}
	if err != nil {
		return Request{}
	}
	return From(c, key, request, headers, config, maxBytes)
}

// IsHTTP reports whether the scheme is http or https.
func IsHTTP(address *url.URL) bool { return address.Scheme == "http" || address.Scheme == "https" }

// From completes a request whose URL the caller has checked, with the headers at key.headers.
func From(
	c *parse.Context, key string, request *http.Request, headers map[string]string, config *tls.Config, maxBytes int64,
) Request {
	c.NotePasswords(request.URL.String())
	c.NoteSecretPairs(request.URL.RawQuery, "&")
	if user := request.URL.User; user != nil { // a transport, unlike a client, ignores it
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
		c.Secrets.Add(request.Header.Get("Authorization"))
	}
	request.Header.Set("Accept-Encoding", "identity")
	for name, value := range headers {
		c.NoteSecret(name, value)
		expanded, _ := c.Expand(key+".headers."+name, value)
		request.Header.Set(name, expanded)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return Request{request, config, maxBytes}
}

// Client sends one Request, as often as a run needs.
type Client struct {
	get       Request
	transport *http.Transport
	secrets   *secrets.Set
}

// Open makes no connection yet. Close the client at the end.
func (r Request) Open(known *secrets.Set) *Client {
	return &Client{r, &http.Transport{TLSClientConfig: r.tls}, known}
}

// StatusError is a reply other than 2xx.
type StatusError struct {
	status  int
	excerpt string
}

func (e StatusError) Error() string { return fmt.Sprintf("status %d: %s", e.status, e.excerpt) }

// Get returns the decoded body of a 2xx reply. It follows no redirect.
func (c *Client) Get(ctx context.Context) (string, error) {
	response, err := c.transport.RoundTrip(c.get.request.Clone(ctx))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, c.get.maxBytes))
	if err == nil {
		codings, contentType := response.Header.Get("Content-Encoding"), response.Header.Get("Content-Type")
		body, err = reply.DecodeBody(body, codings, contentType, int(c.get.maxBytes))
	}
	if err == nil && response.StatusCode/100 != 2 {
		err = StatusError{response.StatusCode, c.secrets.Excerpt(body, nil)}
	}
	return string(body), err
}

// Close drops the connections. It never fails.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}
