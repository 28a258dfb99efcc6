package target

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/input"
)

const (
	maxUsersFile = 2 << 30
	maxTitleRows = 10
)

var spreadsheetFloat = regexp.MustCompile(`^[0-9][.,][0-9]+[Ee]\+[0-9]+$`)

// usersTable is the columns of a users file that the target needs.
type usersTable struct {
	names   []string
	columns [][]string
	rows    int
}

// layout is how a users file is written.
type layout struct {
	separator rune
	skip      int // rows before the first buyer
	names     []string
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
	table := &usersTable{names: shape.names, columns: make([][]string, len(shape.names))}
	user, needed, secret := userColumn(shape.names), make([]bool, len(shape.names)), make([]bool, len(shape.names))
	for i, name := range shape.names {
		needed[i], secret[i] = i == user || t.needs(name), i != user && (t.needs(name) || looksSecret(name))
	}
	firstLine, skip := map[string]int{}, shape.skip
	err = eachRow(path, text, shape.separator, func(line int, row []string) (bool, error) {
		if skip--; skip >= 0 {
			return true, nil
		}
		for i, value := range row[:min(len(row), len(secret))] {
			if secret[i] {
				t.Secrets.Add(value)
			}
		}
		if table.rows == limit {
			return true, nil
		}
		problem := checkRow(shape.names, needed, row)
		if problem == "" {
			problem = table.add(row, needed, firstLine, line)
		}
		if problem != "" {
			return false, input.Errorf(fmt.Sprintf("%s:%d", path, line), "%s", problem)
		}
		return true, nil
	})
	return table, err
}

// add tells buyers apart by their user id or, without one, by all that requests use of them.
func (u *usersTable) add(row []string, needed []bool, firstLine map[string]int, line int) (problem string) {
	user, buyer := userColumn(u.names), ""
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

// userColumn is the position of the buyers' ids, or -1.
func userColumn(names []string) int {
	for _, name := range []string{"user", "user_id", "userid", "user id", "user-id"} {
		if at := slices.Index(names, name); at >= 0 {
			return at
		}
	}
	return -1
}

// checkRow never quotes a value that may be a token.
func checkRow(names []string, needed []bool, row []string) (problem string) {
	if len(row) > len(names) {
		return fmt.Sprintf("%d values, but the columns are %s; quote a value that holds the separator", len(row), strings.Join(names, ", "))
	}
	for i, name := range names {
		switch {
		case !needed[i]:
		case i >= len(row) || row[i] == "":
			return fmt.Sprintf("the column %q is empty; fill it in or remove the row", name)
		case strings.ContainsAny(row[i], "\n\x00"):
			return fmt.Sprintf("the column %q holds a line break or a NUL, which no request can carry; look for a stray quote", name)
		case i == userColumn(names) && spreadsheetFloat.MatchString(row[i]):
			return fmt.Sprintf("the user id %s was rounded by a spreadsheet; export that column as text", row[i])
		}
	}
	return ""
}

// findLayout looks for the header, under each separator that spreadsheets and JMeter write.
// A file with declared columns needs none, and starts at its first row of that many values.
func (t *Target) findLayout(path string, text []byte) (layout, error) {
	wanted := t.users.Columns
	if wanted == nil {
		wanted = t.scope.columns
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
			absent := lacking(names, wanted)
			switch resembles := len(absent) < len(wanted) || userColumn(names) >= 0; {
			case resembles && len(absent) == 0 && len(names) > len(header.names):
				header = layout{separator, rows, names}
			case resembles && len(absent) > 0:
				nearMiss = names
			}
			if len(row) == len(t.users.Columns) && headless.names == nil && (rows == 1 || len(row) > 1) {
				headless = layout{separator, rows - 1, t.users.Columns}
			}
			return rows <= maxTitleRows, nil
		})
	}
	switch {
	case header.names != nil:
		return header, nil
	case headless.names != nil:
		return headless, nil
	case t.users.Columns != nil:
		return layout{',', 0, t.users.Columns}, nil
	case nearMiss != nil:
		name := lacking(nearMiss, wanted)[0]
		known := append(slices.DeleteFunc(slices.Clone(t.scope.defined), func(defined string) bool { return slices.Contains(wanted, defined) }), nearMiss...)
		return layout{}, input.Errorf(t.source.Where(t.scope.used[t.scope.slot(name)]), "%s; it is no column of %s either", input.Unknown("variable", name, known), path)
	}
	return layout{}, input.Errorf(path+":1", "found no header with the columns that the requests use as variables (%s); "+
		"mend the header or the variable or, if the file has no header, set users.columns in %s", strings.Join(wanted, ", "), t.Path)
}

// lacking lists the wanted columns that a row, taken as the header, does not have.
func lacking(names, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool {
		return slices.Contains(names, name) || name == "user" && userColumn(names) >= 0
	})
}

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
