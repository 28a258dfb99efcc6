package target

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var envReference = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)

// expand replaces each ${NAME} in the value of key.
func (c *compiler) expand(key, text string) (expanded string, ok bool) {
	ok = true
	return envReference.ReplaceAllStringFunc(text, func(reference string) string {
		value, set := c.lookupEnv(key, envReference.FindStringSubmatch(reference)[1])
		ok = ok && set
		return value
	}), ok
}

func (c *compiler) lookupEnv(key, name string) (string, bool) {
	value, set := os.LookupEnv(name)
	if !set {
		c.source.Problemf(key, "${%s} is not set; export %s before the run", name, name)
	}
	if looksSecret(name) {
		c.Secrets.Add(value)
	}
	c.notePasswords(value)
	return value, set
}

// longEnoughForAToken keeps a port or an id from being taken for a secret on no better ground than where it came from.
const longEnoughForAToken = 8

// noteEnvironmentSecrets covers what a script reads for itself, and may print.
func (c *compiler) noteEnvironmentSecrets() {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if c.notePasswords(value); looksSecret(name) && len(value) >= longEnoughForAToken && !filepath.IsAbs(value) {
			c.Secrets.Add(value)
		}
	}
}

func (c *compiler) notePasswords(address string) {
	if parsed, err := url.Parse(address); err == nil {
		password, _ := parsed.User.Password()
		c.Secrets.Add(password)
		c.Secrets.Add(parsed.Query().Get("password"))
	}
}
