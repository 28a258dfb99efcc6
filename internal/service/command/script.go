// Package command runs the user's shell commands, and keeps their output.
package command

import (
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/service/internal/parse"
)

// Script is one of the user's shell commands, as the target file has it.
// Its text may hold a password, so messages name it by its key alone.
type Script struct{ key, text string }

var shellVariable = regexp.MustCompile(`\$\{([A-Z_][A-Z0-9_]*)\}`)

// Compile returns nil for an empty text. It leaves ${NAME} to the shell, which keeps a value from being read as code,
// but checks that the variable is set.
func Compile(c *parse.Context, key, text string) *Script {
	if text == "" {
		return nil
	}
	for _, reference := range shellVariable.FindAllStringSubmatch(text, -1) {
		name := reference[1]
		setsIt := regexp.MustCompile(`\b` + name + `=|\b(for|read) +` + name + `\b`)
		ofRun := slices.Contains(parse.RunVariables, name) || name == "SECKILL_OPENS_MS" || name == "SECKILL_CLOSES_MS" ||
			len(c.Variables) == 0 && strings.HasPrefix(name, "SECKILL_")
		if !ofRun && !setsIt.MatchString(text) {
			c.LookupEnv(key, name)
		}
	}
	return &Script{key, text}
}
