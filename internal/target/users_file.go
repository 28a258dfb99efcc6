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

var (
	userIDColumn     = regexp.MustCompile(`^user[ _-]?id$`)
	spreadsheetFloat = regexp.MustCompile(`^[0-9][.,][0-9]+[Ee]\+[0-9]+$`)
)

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

// readUsersFile reads up to limit buyers.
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
	identity := t.identityColumns(shape.names)
	firstLine := map[string]int{}
	skip := shape.skip
	err = eachRow(path, text, shape.separator, func(line int, row []string) (bool, error) {
		if skip--; skip >= 0 {
			return true, nil
		}
		if problem := t.checkRow(shape.names, row); problem != "" {
			return false, input.Errorf(fmt.Sprintf("%s:%d", path, line), "%s", problem)
		}
		var buyer string
		for _, column := range identity {
			buyer += row[column] + "\x00"
		}
		if earlier := firstLine[buyer]; earlier > 0 {
			return false, input.Errorf(fmt.Sprintf("%s:%d", path, line), "this buyer is on line %d too; keep one row for each", earlier)
		}
		firstLine[buyer] = line
		for i, name := range shape.names {
			if t.needs(name) {
				table.columns[i] = append(table.columns[i], row[i])
			}
			if name != "user" && i < len(row) && (t.needs(name) || looksSecret(name)) {
				t.Secrets.Add(row[i])
			}
		}
		table.rows++
		return table.rows < limit, nil
	})
	return table, err
}

func (t *Target) needs(column string) bool {
	slot := slices.Index(t.scope.names, column)
	return slot == slotUser || slot > slotOrder && t.scope.used[slot] != ""
}

// identityColumns are those that tell buyers apart: the user id or, without one, all that requests use.
func (t *Target) identityColumns(names []string) (columns []int) {
	if user := slices.Index(names, "user"); user >= 0 {
		return []int{user}
	}
	for i, name := range names {
		if t.needs(name) {
			columns = append(columns, i)
		}
	}
	return columns
}

// checkRow never quotes a value, which may be a token.
func (t *Target) checkRow(names, row []string) (problem string) {
	if len(row) > len(names) {
		return fmt.Sprintf("%d values, but the columns are %s; quote a value that holds the separator", len(row), strings.Join(names, ", "))
	}
	for i, name := range names {
		switch {
		case !t.needs(name):
		case i >= len(row) || row[i] == "":
			return fmt.Sprintf("the column %q is empty; fill it in or remove the row", name)
		case strings.ContainsAny(row[i], "\n\x00"):
			return fmt.Sprintf("the column %q holds a line break or a NUL, which no request can carry; look for a stray quote", name)
		case name == "user" && spreadsheetFloat.MatchString(row[i]):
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
	for _, separator := range ",;\t|" {
		rows := 0
		_ = eachRow(path, text, separator, func(_ int, row []string) (bool, error) { // the real pass reports errors
			rows++
			names := headerNames(row, wanted)
			isHeader := !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
			if isHeader && (len(wanted) > 0 || slices.Contains(names, "user")) && len(names) > len(header.names) {
				header = layout{separator, rows, names}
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
	}
	return layout{}, input.Errorf(path+":1", "found no header with the columns that the requests use as variables (%s); "+
		"mend the header or the variable or, if the file has no header, set users.columns in %s", strings.Join(wanted, ", "), t.Path)
}

// headerNames also takes user_id for the user column, unless a request uses it under that name.
func headerNames(row, wanted []string) []string {
	names := make([]string, len(row))
	for i, cell := range row {
		names[i] = strings.ToLower(cell)
	}
	if alias := slices.IndexFunc(names, userIDColumn.MatchString); alias >= 0 && !slices.Contains(names, "user") && !slices.Contains(wanted, names[alias]) {
		names[alias] = "user"
	}
	return names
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
