package target

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	mostSampled   = 200
	fewestSampled = 3
)

var (
	// noValue is what databases and spreadsheets export for a cell that has none.
	noValue = regexp.MustCompile(`^(?i:null|\\N|#?n/a|#(div/0|value|ref|num)!|#name\?)$`)

	spreadsheetFloat = regexp.MustCompile(`^[0-9][.,][0-9]+[Ee]\+[0-9]+$`)
	formattedNumber  = regexp.MustCompile(`^([0-9]{1,3}([,.'\p{Zs}][0-9]{3})+|[0-9]+[.,]0+|[０-９]+)$`)
)

// rowCheck tells the rows of a users file that are buyers from those that are not.
// Its messages never quote a value that may be a token.
type rowCheck struct {
	layout
	id     int // the column of the buyers' ids, or -1
	needed []bool
	usual  []likeness // by column; nil if the file is too short to tell
}

// likeness is what all the sampled values of a column have in common.
type likeness struct {
	onlyDigits, someDigit, oneWord bool
	shortest, longest              int
}

func likenessOf(value string) likeness {
	return likeness{
		onlyDigits: strings.Trim(value, "0123456789") == "",
		someDigit:  strings.ContainsAny(value, "0123456789"),
		oneWord:    !strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII }),
		shortest:   len(value), longest: len(value),
	}
}

func (l likeness) and(other likeness) likeness {
	return likeness{
		l.onlyDigits && other.onlyDigits, l.someDigit && other.someDigit, l.oneWord && other.oneWord,
		min(l.shortest, other.shortest), max(l.longest, other.longest),
	}
}

// excludes lets a value without a digit pass if it has the usual length, since a random token may have none.
func (l likeness) excludes(value string) bool {
	it := likenessOf(value)
	return l.onlyDigits && !it.onlyDigits || l.oneWord && !it.oneWord ||
		l.someDigit && !it.someDigit && (len(value) < l.shortest || len(value) > l.longest)
}

// newRowCheck samples rows away from both ends, where titles and totals stand.
func newRowCheck(text []byte, shape layout, id int, needed []bool) rowCheck {
	var rows [][]string
	_ = eachRow("", text, shape.separator, func(_ int, row []string) (bool, error) { // the real pass reports errors
		rows = append(rows, append(slices.Clone(row), make([]string, len(shape.names))...))
		return len(rows) < mostSampled, nil
	})
	check := rowCheck{layout: shape, id: id, needed: needed}
	rows = rows[shape.skip:max(len(rows)-1, shape.skip)]
	if rows = rows[min(maxTitleRows, len(rows)/2):]; len(rows) < fewestSampled {
		return check
	}
	for i := range shape.names {
		usual := likenessOf(rows[0][i])
		for _, row := range rows[1:] {
			usual = usual.and(likenessOf(row[i]))
		}
		check.usual = append(check.usual, usual)
	}
	return check
}

// isTitle reports whether a row above the first whole buyer may be skipped, and is not a buyer who lacks a value.
func (c rowCheck) isTitle(row []string) bool {
	return c.hasHeader || c.usual != nil && c.usual[0].excludes(row[0])
}

// isOdd reports whether a row, which has no problem, is unlike the buyers in a column that matters.
func (c rowCheck) isOdd(row []string) bool {
	for i, usual := range c.usual {
		if c.needed[i] && usual.excludes(row[i]) {
			return true
		}
	}
	return false
}

func (c rowCheck) problem(row []string, first bool) string {
	if len(row) > len(c.names) {
		return fmt.Sprintf("%d values, but the columns are %s; name every column, and quote a value that holds the separator", len(row), strings.Join(c.names, ", "))
	}
	if slices.EqualFunc(row, c.names, strings.EqualFold) {
		return "the header is here again; remove this row"
	}
	for i, name := range c.names {
		switch {
		case !c.needed[i]:
		case i >= len(row) || row[i] == "" || noValue.MatchString(row[i]):
			return fmt.Sprintf("the column %q has no value; fill it in or remove the row", name)
		case strings.ContainsFunc(row[i], unicode.IsControl):
			return fmt.Sprintf("the column %q holds a line break, a tab or another control character; look for a stray quote or separator", name)
		case i == c.id && spreadsheetFloat.MatchString(row[i]):
			return fmt.Sprintf("the user id %s was rounded by a spreadsheet; export that column as text", row[i])
		case i == c.id && formattedNumber.MatchString(row[i]):
			return fmt.Sprintf("the user id %s is a formatted number, which no order would match; write plain digits, or export that column as text", row[i])
		}
	}
	if first && !c.hasHeader && (c.isOdd(row) || slices.ContainsFunc(row, c.isColumnName)) {
		return fmt.Sprintf("this row looks like a title or a header, not a buyer; remove it or, if it is a buyer, put the header %s above it", strings.Join(c.names, string(c.separator)))
	}
	return ""
}

func (c rowCheck) isColumnName(cell string) bool {
	name := strings.ToLower(cell)
	return slices.Contains(c.names, name) || hasUsualID([]string{name})
}
