package target

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
)

const (
	maxUsersFile = 2 << 30
	maxTitleRows = 10
)

// usersTable is the columns of a users file that the target needs.
type usersTable struct {
	names   []string
	id      int // the column of the buyers' ids, or -1
	columns [][]string
	rows    int
}

// layout is how a users file is written.
type layout struct {
	separator rune
	skip      int // rows before the first buyer
	names     []string
	hasHeader bool
}

// readUsersFile keeps up to limit buyers, and learns the secrets of all.
func (t *Target) readUsersFile(limit int) (*usersTable, error) {
	path := t.beside(t.users.File)
	text, err := input.ReadText(path, maxUsersFile)
	if err != nil {
		return nil, err
	}
	shape, err := t.findLayout(path, text)
	if err != nil {
		return nil, err
	}
	user := t.users.idColumn(shape.names)
	table := &usersTable{names: shape.names, id: user, columns: make([][]string, len(shape.names))}
	needed, secret := make([]bool, len(shape.names)), make([]bool, len(shape.names))
	for i, name := range shape.names {
		needed[i], secret[i] = i == user || t.needs(name), i != user && (t.needs(name) || looksSecret(name))
	}
	if !slices.Contains(needed, true) {
		return nil, input.Errorf(t.source.Where("users"), "no request uses a column of %s, so the service cannot tell the buyers apart; use one, as in {{%s}}", path, shape.names[0])
	}
	check := newRowCheck(text, shape, user, needed)
	firstLine, position := map[string]int{}, -shape.skip-1
	var strayLast error
	err = eachRow(path, text, shape.separator, func(line int, row []string) (bool, error) {
		refuse := func(problem string) error {
			if problem == "" {
				return nil
			}
			return input.Errorf(fmt.Sprintf("%s:%d", path, line), "%s", problem)
		}
		if position++; position < 0 && check.isTitle(row) {
			return true, nil
		}
		for i, value := range row[:min(len(row), len(secret))] {
			if secret[i] {
				t.Secrets.Add(value)
			}
		}
		if strayLast = nil; table.rows == limit {
			return true, nil
		}
		problem := check.problem(row, position == 0)
		if problem == "" {
			problem = table.add(row, needed, firstLine, line)
		}
		if problem == "" && check.isOdd(row) {
			strayLast = refuse("this last row is unlike the buyers above it; remove it if it is a total or a note, or move it up if it is a buyer")
		}
		return problem == "", refuse(problem)
	})
	return table, cmp.Or(err, strayLast)
}

// add tells buyers apart by their user id or, without one, by all that requests use of them.
func (u *usersTable) add(row []string, needed []bool, firstLine map[string]int, line int) (problem string) {
	user, buyer := u.id, ""
	for i := range u.names {
		if needed[i] {
			u.columns[i] = append(u.columns[i], row[i])
		}
		if i == user {
			buyer = row[i]
		} else if user < 0 && needed[i] {
			buyer += row[i] + "\x00"
		}
	}
	if earlier := firstLine[buyer]; earlier > 0 {
		return fmt.Sprintf("this buyer is on line %d too; keep one row for each", earlier)
	}
	firstLine[buyer], u.rows = line, u.rows+1
	return ""
}

// needs reports whether a request uses the column as a variable.
func (t *Target) needs(column string) bool {
	slot := slices.Index(t.scope.names, column)
	return (slot == slotUser || slot > slotOrder) && t.scope.used[slot] != ""
}

// findLayout looks for the header, under each separator that spreadsheets and JMeter write.
// A file with declared columns needs none, and starts at its first row of that many values.
func (t *Target) findLayout(path string, text []byte) (layout, error) {
	wanted := t.users.Columns
	if wanted == nil {
		wanted = t.scope.columns
	}
	if id := t.users.ID; id != "" && !slices.Contains(wanted, id) {
		wanted = append(slices.Clone(wanted), id)
	}
	var header, headless layout
	var nearMiss []string
	for _, separator := range ",;\t|" {
		rows := 0
		_ = eachRow(path, text, separator, func(_ int, row []string) (bool, error) { // the real pass reports errors
			rows++
			names := make([]string, len(row))
			for i, cell := range row {
				names[i] = strings.ToLower(cell)
			}
			absent := t.users.lacking(names, wanted)
			switch resembles := len(absent) < len(wanted) || hasUsualID(names) || slices.ContainsFunc(names, t.needs); {
			case resembles && len(absent) == 0 && len(names) > len(header.names):
				header = layout{separator, rows, names, true}
			case resembles && len(absent) > 0:
				nearMiss = names
			}
			// Any row is one value under some separator, so a single column says nothing about which is in use.
			if len(row) == len(t.users.Columns) && len(row) > 1 && headless.names == nil {
				headless = layout{separator, rows - 1, t.users.Columns, false}
			}
			return rows <= maxTitleRows, nil
		})
	}
	switch {
	case header.names != nil:
		for i, name := range header.names {
			if slices.Contains(header.names[:i], name) && (t.needs(name) || t.users.idColumn([]string{name}) == 0) {
				return layout{}, input.Errorf(path, "the header has two columns called %q; rename one", name)
			}
		}
		return header, nil
	case headless.names != nil:
		return headless, nil
	case t.users.Columns != nil:
		return layout{',', 0, t.users.Columns, false}, nil
	case t.users.ID != "" && nearMiss == nil:
		return layout{}, input.Errorf(t.source.Where("users.id"), "users.id: %s has no header with a column %q; "+
			"correct the name or, if the file has no header, set users.columns", path, t.users.ID)
	case t.users.ID != "" && t.users.idColumn(nearMiss) < 0:
		return layout{}, input.Errorf(t.source.Where("users.id"), "users.id: %s has no column %q; its columns are %s",
			path, t.users.ID, strings.Join(nearMiss, ", "))
	case nearMiss != nil:
		name := t.users.lacking(nearMiss, wanted)[0]
		known := append(slices.DeleteFunc(slices.Clone(t.scope.defined), func(defined string) bool { return slices.Contains(wanted, defined) }), nearMiss...)
		return layout{}, input.Errorf(t.source.Where(t.scope.used[t.scope.slot(name)]), "%s; it is no column of %s either", input.Unknown("variable", name, known), path)
	}
	return layout{}, input.Errorf(path+":1", "found no header with the columns that the requests use as variables (%s); "+
		"mend the header or the variable or, if the file has no header, set users.columns in %s", strings.Join(wanted, ", "), t.Path)
}

// lacking lists the wanted columns that a row, taken as the header, does not have.
func (s usersSpec) lacking(names, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool {
		return slices.Contains(names, name) || name == "user" && s.idColumn(names) >= 0
	})
}

// hasUsualID reports whether a row holds a name that is taken for the id column where users.id names none.
func hasUsualID(names []string) bool { return usersSpec{}.idColumn(names) >= 0 }

// eachRow visits the rows that are not blank, trimmed, until visit returns false.
func eachRow(name string, text []byte, separator rune, visit func(line int, row []string) (bool, error)) error {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return input.Errorf(fmt.Sprintf("%s:%d", name, parseErr.StartLine), "%v; double a quote inside a quoted value", parseErr.Err)
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		if len(row) == 0 {
			continue
		}
		line, _ := reader.FieldPos(0)
		if more, err := visit(line, row); !more {
			return err
		}
	}
}
