package users

import (
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/csvrows"
	"seckillctl/internal/service/request"
)

const maxTitleRows = 10

// layout is how a users file is written.
type layout struct {
	separator rune
	skip      int // rows before the first buyer
	names     []string
	hasHeader bool
}

// findLayout looks for the widest header, under each separator that spreadsheets and JMeter write.
// A file with declared columns needs none, and starts at its first row of that many values.
func (s *Source) findLayout(text []byte) (layout, error) {
	declared, wanted := s.spec.Columns, s.wanted()
	best := layout{separator: ',', names: declared}
	var nearMiss []string // a row that seems to be a header, and lacks a column
	found := false
	for _, separator := range ",;\t|" {
		for i, row := range csvrows.First(text, separator, maxTitleRows+1) {
			names := lowered(row)
			absent := s.lacking(names, wanted)
			isHeader := len(absent) < len(wanted) || slices.ContainsFunc(names, isUsualID) ||
				slices.ContainsFunc(names, s.needs)
			if isHeader && len(absent) > 0 {
				nearMiss = names
			} else if isHeader && (!best.hasHeader || len(names) > len(best.names)) {
				best, found = layout{separator, i + 1, names, true}, true
			}
			// Any row is one value under some separator, so a single column says nothing about which is in use.
			if !found && len(row) == len(declared) && len(row) > 1 {
				best, found = layout{separator, i, declared, false}, true
			}
		}
	}
	if best.names == nil {
		return best, s.noHeader(nearMiss, wanted)
	}
	for i, name := range best.names {
		if slices.Contains(best.names[:i], name) && (s.needs(name) || s.spec.idColumn([]string{name}) == 0) {
			return best, input.Errorf(s.path, "the header has two columns called %q; rename one", name)
		}
	}
	return best, nil
}

// noHeader says why no row will do as the header.
func (s *Source) noHeader(nearMiss, wanted []string) error {
	switch id, atID := s.spec.ID, s.target.Where("users.id"); {
	case id != "" && nearMiss == nil:
		return input.Errorf(atID, "users.id: %s has no header with a column %q; "+
			"correct the name or, if the file has no header, set users.columns", s.path, id)
	case id != "" && !slices.Contains(nearMiss, id):
		return input.Errorf(atID, "users.id: %s has no column %q; its columns are %s",
			s.path, id, strings.Join(nearMiss, ", "))
	case nearMiss == nil:
		return input.Errorf(s.path+":1", "found no header with the columns that the requests use as variables (%s); "+
			"correct the header or the variable or, if the file has no header, set users.columns in %s",
			strings.Join(wanted, ", "), s.target.Path)
	}
	name := s.lacking(nearMiss, wanted)[0]
	known := slices.DeleteFunc(s.scope.Defined(), func(name string) bool { return slices.Contains(wanted, name) })
	return input.Errorf(s.target.Where(s.scope.UsedBy(name)), "%s; it is not a column of %s either",
		input.Unknown("variable", name, append(known, nearMiss...)), s.path)
}

// wanted lists the columns that a header must have. The target file declares them, or else its requests imply them.
func (s *Source) wanted() []string {
	names := append(s.scope.Columns(), s.spec.Columns...)
	if id := s.spec.ID; id != "" && !slices.Contains(names, id) {
		return append(names, id)
	}
	return names
}

// lacking lists the wanted columns that a row, taken as the header, does not have.
func (s *Source) lacking(names, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool {
		return slices.Contains(names, name) || name == "user" && s.spec.idColumn(names) >= 0
	})
}

// needs reports whether a request uses the column as a variable.
func (s *Source) needs(name string) bool {
	return !request.IsReserved(name) && s.scope.UsedBy(name) != ""
}

func isUsualID(name string) bool { return slices.Contains(usualIDs, name) }
