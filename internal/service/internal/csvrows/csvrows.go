// Package csvrows reads the rows of a text whose values are separated by commas or by another sign.
package csvrows

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"strings"

	"seckillctl/internal/platform/input"
)

// Row is the trimmed values of one row, without the empty ones at its end.
type Row struct {
	Line   int
	Values []string
}

// All yields the rows that are not blank. An error names its line in the file called name, and ends the rows.
func All(name string, text []byte, separator rune) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		reader := csv.NewReader(bytes.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		values, err := reader.Read()
		for ; err == nil; values, err = reader.Read() {
			for i := range values {
				values[i] = strings.TrimSpace(values[i])
			}
			for len(values) > 0 && values[len(values)-1] == "" {
				values = values[:len(values)-1]
			}
			if line, _ := reader.FieldPos(0); len(values) > 0 && !yield(Row{line, values}, nil) {
				return
			}
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok { // the only other error is the end of the text
			where := fmt.Sprintf("%s:%d", name, bad.StartLine)
			yield(Row{}, input.Errorf(where, "%v; double a quote inside a quoted value", bad.Err))
		}
	}
}

// First returns the values of up to n rows, as far as they can be read.
func First(text []byte, separator rune, n int) (rows [][]string) {
	for row, err := range All("", text, separator) {
		if err != nil || len(rows) == n {
			break
		}
		rows = append(rows, row.Values)
	}
	return rows
}
