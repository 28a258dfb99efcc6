package parse

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/secrets"
)

var envReference = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)

// Placeholder matches a {{variable}}, whose name is group 1, or an ${ENVIRONMENT} reference, whose name is group 2.
var Placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}|` + envReference.String())

// RunVariables are what commands and parts are told of a rehearsal.
var RunVariables = []string{"SECKILL_STOCK", "SECKILL_USERS", "SECKILL_RUN_ID", "SECKILL_ITEMS", "SECKILL_SEATS"}

// Expand replaces each ${NAME} in the value of key.
func (c *Context) Expand(key, text string) (expanded string, ok bool) {
	ok = true
	return envReference.ReplaceAllStringFunc(text, func(reference string) string {
		value, set := c.LookupEnv(key, envReference.FindStringSubmatch(reference)[1])
		ok = ok && set
		return value
	}), ok
}

// LookupEnv reads a variable that the value of key names. It is a mistake if the variable is not set.
func (c *Context) LookupEnv(key, name string) (string, bool) {
	if value, isPart := c.Variables[name]; isPart {
		return value, true
	}
	value, set := os.LookupEnv(name)
	if !set && len(c.Variables) > 0 && strings.HasPrefix(name, "SECKILL_") {
		c.Problemf(key, "no part gives ${%s} here; the nearest is ${%s}",
			name, input.Nearest(name, slices.Sorted(maps.Keys(c.Variables))))
	} else if !set {
		c.Problemf(key, "${%s} is not set; export %s before the run", name, name)
	}
	if secrets.IsSecretName(name) {
		c.Secrets.Add(value)
	}
	c.NotePasswords(value)
	return value, set
}

// noteEnvironmentSecrets covers what a script reads for itself, and may print.
func (c *Context) noteEnvironmentSecrets() {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		c.NotePasswords(value)
		if secrets.IsSecretName(name) && len(value) >= secrets.ShortestToken && !filepath.IsAbs(value) {
			c.Secrets.Add(value)
		}
	}
}

// NotePasswords remembers the password in a URL, if it has one.
func (c *Context) NotePasswords(address string) {
	if parsed, err := url.Parse(address); err == nil {
		password, _ := parsed.User.Password()
		c.Secrets.Add(password)
		c.Secrets.Add(parsed.Query().Get("password"))
	}
}

// NoteSecret remembers the fixed part of a field whose name says that it is a credential.
func (c *Context) NoteSecret(name, value string) {
	if !secrets.IsSecretName(name) {
		return
	}
	for _, reference := range envReference.FindAllStringSubmatch(value, -1) {
		c.Secrets.Add(os.Getenv(reference[1]))
	}
	if !Placeholder.MatchString(value) {
		c.Secrets.Add(value)
	}
}

// NoteSecretPairs is NoteSecret for each name=value of a query, a form or a cookie.
func (c *Context) NoteSecretPairs(pairs, separator string) {
	for pair := range strings.SplitSeq(pairs, separator) {
		name, value, _ := strings.Cut(pair, "=")
		c.NoteSecret(name, strings.TrimSpace(value))
	}
}
