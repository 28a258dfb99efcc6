// Package users holds the buyers. A Source says where they come from, a List is what was read from there,
// and Users is a List in one run, with that run's bots and logins.
package users

import (
	"math"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/secrets"
)

const (
	defaultLateBuyers = 20
	maxLateBuyers     = 10_000
)

// Spec is the buyers as the target file has them.
type Spec struct {
	File    string   `yaml:"file"`
	Columns []string `yaml:"columns"`
	ID      string   `yaml:"id"`
	From    int64    `yaml:"from"`
	Count   int      `yaml:"count"`
	Late    int      `yaml:"late"`
}

// DefaultSpec has the values of the keys that a target file leaves out.
func DefaultSpec() Spec { return Spec{From: 1, Late: defaultLateBuyers} }

// Source is where the buyers come from: a range of numbers, or a file. It is never changed, so runs may share it.
type Source struct {
	spec     Spec
	path     string         // of the users file, or ""
	target   *parse.Context // for the lines that messages name
	scope    *request.Scope
	hasSetup bool
}

// Compile checks the value of the key users, and defines the buyers' variables in scope. It reads no file.
func Compile(c *parse.Context, spec Spec, scope *request.Scope, hasSetup bool) *Source {
	spec.File, _ = c.Expand("users.file", spec.File)
	spec.ID, spec.Columns = strings.ToLower(spec.ID), lowered(spec.Columns)
	spec.validate(c)
	s := &Source{spec: spec, target: c, scope: scope, hasSetup: hasSetup}
	if scope.HeaderDecides = spec.File != "" && spec.Columns == nil; spec.File == "" {
		scope.Define("user")
	} else {
		s.path = c.Beside(spec.File)
	}
	for i, name := range spec.Columns {
		if request.IsReserved(name) || slices.Contains(spec.Columns[:i], name) {
			c.Problemf("users.columns", "{{%s}} is already a variable; give the column another name", name)
		}
		scope.Define(name)
	}
	if spec.idColumn(spec.Columns) >= 0 {
		scope.Define("user")
	} else if spec.ID != "" && len(spec.Columns) > 0 {
		c.Problemf("users.id", "%s", input.Unknown("column", spec.ID, spec.Columns))
	}
	return s
}

func (s Spec) validate(c *parse.Context) {
	switch {
	case s.File != "" && (c.Has("users.from") || c.Has("users.count")):
		c.Problemf("users", "buyers come from a file or from a range; keep file, or from and count")
	case s.File == "" && s.Columns != nil:
		c.Problemf("users.columns",
			"columns describe a file; add file, as in {file: tokens.csv, columns: [user, token]}")
	case s.File == "" && s.ID != "":
		c.Problemf("users.id", "id names a column of a file; add file, as in {file: tokens.csv, id: uid}")
	case s.Columns != nil && len(s.Columns) == 0:
		c.Problemf("users.columns", "the list is empty; name the columns, or remove the key if the file has a header")
	case s.From > math.MaxInt64/2:
		c.Problemf("users.from", "%d leaves no room to count up; list such ids in a file", s.From)
	case s.Late < 1 || s.Late > maxLateBuyers:
		c.Problemf("users.late", "%d is out of range; use 1 to %d", s.Late, maxLateBuyers)
	}
}

// usualIDs are the names of an id column that needs no users.id, the most likely first.
var usualIDs = []string{"user", "user_id", "userid", "user id", "user-id"}

// idColumn is the position of the buyers' ids among the columns, or -1.
func (s Spec) idColumn(names []string) int {
	if s.ID != "" {
		return slices.Index(names, s.ID)
	}
	for _, name := range usualIDs {
		if at := slices.Index(names, name); at >= 0 {
			return at
		}
	}
	return -1
}

// lowered is a copy in lower case, which is how all names of columns are compared.
func lowered(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	return names
}

// AwaitsSetup reports that Read must not come before the setup command, which may write the file.
func (s *Source) AwaitsSetup() bool { return s.hasSetup && s.path != "" }

// LearnSecrets reads the file only to add its tokens to known. Read is what reports its mistakes.
func (s *Source) LearnSecrets(known *secrets.Set) {
	if s.path != "" {
		_, _ = s.readFile(0, known)
	}
}
