package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Source remembers where each key got its value, and collects the mistakes found in those values.
// Keys are written as in "load[1].qps".
type Source struct {
	name        string
	lines       map[string]int
	flags       map[string]string
	unknownKeys []string // keys that the file has and should not
	problems    Problems
}

// NewSource starts an empty record for the file called name.
func NewSource(name string) *Source {
	return &Source{name: name, lines: map[string]int{}, flags: map[string]string{}}
}

// SetByFlag reports mistakes in key, and in the keys below it, at the flag instead of the file.
func (s *Source) SetByFlag(key, flag string) { s.flags[key] = flag }

// Has reports whether the file holds the key.
func (s *Source) Has(key string) bool { return s.lines[key] > 0 }

// Empty reports whether the file holds no key at all.
func (s *Source) Empty() bool { return len(s.lines) <= 1 } // the root has a line too

// HasStray reports whether the key was refused as unknown.
func (s *Source) HasStray(key string) bool { return slices.Contains(s.unknownKeys, key) }

// Problemf records a mistake in the value of key.
func (s *Source) Problemf(key, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	for scope := key; scope != ""; scope = parent(scope) {
		if flag, ok := s.flags[scope]; ok {
			s.problems = append(s.problems, Problem{Where: flag, Message: message})
			return
		}
	}
	if key != "" {
		message = key + ": " + message
	}
	s.problems = append(s.problems, Problem{Where: s.Where(key), Message: message})
}

// Where names the file and the line of key, or of the closest key above it that the file holds.
func (s *Source) Where(key string) string {
	for ; key != ""; key = parent(key) {
		if line := s.lines[key]; line > 0 {
			return fmt.Sprintf("%s:%d", s.name, line)
		}
	}
	return s.name
}

// Err returns the mistakes recorded so far, or nil.
func (s *Source) Err() error {
	if len(s.problems) == 0 {
		return nil
	}
	return s.problems
}

func parent(key string) string { return key[:max(strings.LastIndexAny(key, ".["), 0)] }

func child(key, name string) string {
	if key == "" {
		return name
	}
	return key + "." + name
}

// Item is the key of the i-th entry of a list.
func Item(key string, i int) string { return fmt.Sprintf("%s[%d]", key, i) }

// Unlist lets the only entry of the list at key, and the keys below it, be named without its position.
func (s *Source) Unlist(key string) {
	for listed, line := range maps.Clone(s.lines) {
		if rest, below := strings.CutPrefix(listed, Item(key, 0)); below {
			s.lines[key+rest] = line
		}
	}
}

// SetLine records the line of a key inside a Value.
func (s *Source) SetLine(key string, line int) { s.lines[key] = line }
