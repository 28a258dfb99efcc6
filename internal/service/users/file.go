package users

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/csvrows"
	"seckillctl/internal/service/secrets"
)

const maxUsersFile = 2 << 30

var (
	// noValue is what databases and spreadsheets export for a cell that has none.
	noValue = regexp.MustCompile(`^(?i:null|\\N|#?n/a|#(div/0|value|ref|num)!|#name\?)$`)

	spreadsheetFloat = regexp.MustCompile(`^[0-9][.,][0-9]+[Ee]\+[0-9]+$`)
	formattedNumber  = regexp.MustCompile(`^([0-9]{1,3}([,.'\p{Zs}][0-9]{3})+|[0-9]+[.,]0+|[０-９]+)$`)
)

// table is the buyers of a users file. Its messages never quote a value that may be a token.
type table struct {
	layout
	id      int // the column of the buyers' ids, or -1
	columns []column
	lineOf  map[string]int // for each buyer
}

type column struct {
	needed, secret bool
	sample         sample
	values         []string // only if it is needed
}

// readFile keeps up to limit buyers, and adds the secrets of all buyers to known.
func (s *Source) readFile(limit int, known *secrets.Set) (*table, error) {
	text, err := input.ReadText(s.path, maxUsersFile)
	if err != nil {
		return nil, err
	}
	t := &table{lineOf: map[string]int{}}
	if t.layout, err = s.findLayout(text); err != nil {
		return nil, err
	}
	if t.id = s.spec.idColumn(t.names); t.id < 0 && !slices.ContainsFunc(t.names, s.needs) {
		return nil, input.Errorf(s.target.Where("users"), "no request uses a column of %s, so the service cannot "+
			"tell the buyers apart; use one, as in {{%s}}", s.path, t.names[0])
	}
	for i, sample := range t.samples(text) {
		needed := i == t.id || s.needs(t.names[i])
		secret := i != t.id && (needed || secrets.IsSecretName(t.names[i]))
		t.columns = append(t.columns, column{needed: needed, secret: secret, sample: sample})
	}
	return t, t.readRows(s.path, text, limit, known)
}

func (t *table) readRows(path string, text []byte, limit int, known *secrets.Set) error {
	var last csvrows.Row // the last row of the file, if it was kept
	refuse := func(problem string) error { return input.Errorf(fmt.Sprintf("%s:%d", path, last.Line), "%s", problem) }
	position := -t.skip - 1
	for row, err := range csvrows.All(path, text, t.separator) {
		if err != nil {
			return err
		}
		// Without a header, a short row at the top is a title only if it does not look like a buyer who lacks a value.
		if position++; position < 0 && (t.hasHeader || t.columns[0].sample.excludes(row.Values[0])) {
			continue
		}
		for i, column := range t.columns {
			if column.secret && i < len(row.Values) {
				known.Add(row.Values[i])
			}
		}
		if last = row; len(t.lineOf) == limit {
			last.Values = nil
		} else if problem := t.add(row, position == 0); problem != "" {
			return refuse(problem)
		}
	}
	if last.Values != nil && t.isOdd(last.Values) {
		return refuse("this last row is unlike the buyers above it; " +
			"remove it if it is a total or a note, or move it up if it is a buyer")
	}
	return nil
}

// add keeps a buyer, or says why the row is not one.
func (t *table) add(row csvrows.Row, first bool) (problem string) {
	values, buyer := row.Values, "" // buyers differ in their id or, without one, in what the requests use
	if len(values) > len(t.names) {
		return fmt.Sprintf("%d values, but the columns are %s; name every column, "+
			"and quote a value that holds the separator", len(values), strings.Join(t.names, ", "))
	}
	if slices.EqualFunc(values, t.names, strings.EqualFold) {
		return "the header is here again; remove this row"
	}
	for i, name := range t.names {
		switch column := &t.columns[i]; {
		case !column.needed:
		case i >= len(values) || values[i] == "" || noValue.MatchString(values[i]):
			return fmt.Sprintf("the column %q has no value; fill it in or remove the row", name)
		case strings.ContainsFunc(values[i], unicode.IsControl):
			return fmt.Sprintf("the column %q holds a line break, a tab or another control character; "+
				"look for a stray quote or separator", name)
		case i == t.id && spreadsheetFloat.MatchString(values[i]):
			return fmt.Sprintf("the user id %s was rounded by a spreadsheet; export that column as text", values[i])
		case i == t.id && formattedNumber.MatchString(values[i]):
			return fmt.Sprintf("the user id %s is a formatted number, which no order would match; "+
				"write plain digits, or export that column as text", values[i])
		default:
			if column.values = append(column.values, values[i]); i == t.id || t.id < 0 {
				buyer += values[i] + "\x00"
			}
		}
	}
	if first && !t.hasHeader && (t.isOdd(values) || slices.ContainsFunc(lowered(values), t.isColumnName)) {
		return "this row looks like a title or a header, not a buyer; remove it or, if it is a buyer, " +
			"put the header " + strings.Join(t.names, string(t.separator)) + " above it"
	}
	if earlier := t.lineOf[buyer]; earlier > 0 {
		return fmt.Sprintf("this buyer is on line %d too; keep one row for each", earlier)
	}
	t.lineOf[buyer] = row.Line
	return ""
}

func (t *table) isColumnName(name string) bool {
	return slices.Contains(t.names, name) || isUsualID(name)
}

// isOdd reports whether a row, which has all its values, is unlike the buyers in a column that matters.
func (t *table) isOdd(values []string) bool {
	for i, column := range t.columns {
		if column.needed && column.sample.excludes(values[i]) {
			return true
		}
	}
	return false
}
