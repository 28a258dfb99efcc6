// Package parse holds what all parts of a target file need while they are checked: the record of mistakes,
// the environment, and the secrets found so far.
package parse

import (
	"crypto/tls"
	"crypto/x509"
	"path/filepath"
	"slices"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/secrets"
)

// Context is one target file while it is checked. Mistakes are recorded in its Source, so that all are found at once.
type Context struct {
	*input.Source
	Path    string
	Secrets *secrets.Set // that the file and the environment give

	Variables map[string]string // of the parts

	// These are set from url and tls, before anything else is checked.
	Endpoints  []transport.Endpoint
	PathPrefix string
	TLS        *tls.Config
	StoreCAs   *x509.CertPool // the authorities for the probes' stores; nil means the system's
}

// NewContext starts to check the file at path.
func NewContext(path string, source *input.Source) *Context {
	c := &Context{Source: source, Path: path, Secrets: &secrets.Set{}}
	c.noteEnvironmentSecrets()
	return c
}

// Beside resolves a path that is relative to the target file.
func (c *Context) Beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.Path), path)
}

// CountTrue is for keys of which only one may be given.
func CountTrue(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(condition bool) bool { return !condition }))
}
