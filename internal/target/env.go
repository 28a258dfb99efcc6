package target

import (
	"os"
	"regexp"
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
	return value, set
}
