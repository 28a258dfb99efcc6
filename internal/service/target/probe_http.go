package target

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// compileGet reads a path on the target's first address, or a whole URL.
func (c *compiler) compileGet(key string, spec probeSpec, maxBytes int64) textProbe {
	address, _ := c.expand(key+".http", spec.HTTP)
	transport := &http.Transport{TLSClientConfig: c.tls}
	if strings.HasPrefix(address, "/") && len(c.Endpoints) > 0 {
		first, scheme := c.Endpoints[0], "http://"
		if first.TLS != nil {
			scheme, transport.TLSClientConfig = "https://", first.TLS
		}
		address = scheme + first.Host + c.pathPrefix + address
	}
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if len(c.Endpoints) > 0 && (err != nil || defaultPorts[request.URL.Scheme] == "") {
		c.source.Problemf(key+".http", "write a path such as /stock, or a whole http:// or https:// URL")
	}
	if err != nil {
		return nil
	}
	return c.compileFetch(key, request, spec.Headers, transport, maxBytes)
}

// statusError is a reply other than 2xx.
type statusError struct {
	status  int
	excerpt string
}

func (e statusError) Error() string { return fmt.Sprintf("status %d: %s", e.status, e.excerpt) }

func (c *compiler) compileFetch(
	key string, request *http.Request, headers map[string]string, transport *http.Transport, maxBytes int64,
) textProbe {
	c.notePasswords(request.URL.String())
	secrets := requestCompiler{compiler: c}
	secrets.noteSecretPairs(request.URL.RawQuery, "&")
	if user := request.URL.User; user != nil { // a transport, unlike a client, ignores it
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
		c.Secrets.Add(request.Header.Get("Authorization"))
	}
	request.Header.Set("Accept-Encoding", "identity")
	for name, value := range headers {
		secrets.noteSecret(name, value)
		expanded, _ := c.expand(key+".headers."+name, value)
		request.Header.Set(name, expanded)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	c.Probes.closers = append(c.Probes.closers, idleCloser{transport})
	return func(ctx context.Context) (string, error) {
		response, err := transport.RoundTrip(request.Clone(ctx))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBytes))
		codings, contentType := response.Header.Get("Content-Encoding"), response.Header.Get("Content-Type")
		if err == nil && !isPlain(view(body), codings, contentType) {
			body, err = decodeBody(body, codings, contentType, int(maxBytes))
		}
		if err == nil && response.StatusCode/100 != 2 {
			err = statusError{response.StatusCode, c.Secrets.Excerpt(body, nil)}
		}
		return string(body), err
	}
}

type idleCloser struct{ *http.Transport }

func (c idleCloser) Close() error {
	c.CloseIdleConnections()
	return nil
}

// pickField narrows a probe's output to one JSON path, if one is given.
func pickField(probe textProbe, path jsonPath) textProbe {
	if path.written == "" {
		return probe
	}
	return func(ctx context.Context) (string, error) {
		output, err := probe(ctx)
		if err != nil {
			return "", err
		}
		value := path.in(output)
		if !gjson.Valid(output) || !value.Exists() {
			return "", fmt.Errorf("the output is not JSON with a field %s", path.written)
		}
		return value.Raw, nil
	}
}
