// Package input reads the files that users write, and says where each mistake is and how to fix it.
package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is one mistake in a file or flag.
type Problem struct {
	Where   string // "file:line" or a flag
	Message string
}

// Problems is the error for bad input. It lists every mistake found, so that one edit can fix them all.
type Problems []Problem

const maxProblemsShown = 20

func (p Problems) Error() string {
	lines := make([]string, 0, len(p))
	for _, problem := range p[:min(len(p), maxProblemsShown)] {
		lines = append(lines, problem.Where+": "+problem.Message)
	}
	if len(p) > maxProblemsShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(p)-maxProblemsShown))
	}
	return strings.Join(lines, "\n")
}

// Errorf reports a single mistake.
func Errorf(where, format string, args ...any) error {
	return Problems{{Where: where, Message: fmt.Sprintf(format, args...)}}
}

// Unknown returns the message for a name that is not valid, and suggests the nearest valid one.
func Unknown(what, name string, valid []string) string {
	if len(valid) == 1 {
		return fmt.Sprintf("unknown %s %q; use %q", what, name, valid[0])
	}
	return fmt.Sprintf("unknown %s %q; the nearest is %q (choose from %s)",
		what, name, Nearest(name, valid), strings.Join(valid, ", "))
}

// Nearest is the valid name that takes the fewest edits to reach. There must be at least one.
func Nearest(name string, valid []string) string {
	const longestCompared = 64
	typed := strings.ToLower(name[:min(len(name), longestCompared)])
	distance := func(candidate string) int { return levenshtein.ComputeDistance(typed, strings.ToLower(candidate)) }
	return slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
}
