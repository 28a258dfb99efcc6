package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonRows reads a list of objects. A field that any of them has is a column, so none is overlooked.
func jsonRows(probe textProbe) rowSource {
	return func(ctx context.Context, header func([]string) error, row func([]string) error) error {
		output, err := probe(ctx)
		if err != nil {
			return err
		}
		list := gjson.Parse(output)
		if !gjson.Valid(output) || !list.IsArray() {
			return errors.New("the output is not a JSON list; say where the list is with json")
		}
		var names, values []string
		empty := true
		for _, object := range list.ForEach {
			empty = false
			for name := range object.ForEach {
				if object.IsObject() && !slices.Contains(names, name.Str) {
					names = append(names, name.Str)
				}
			}
		}
		if empty {
			return nil
		}
		if err := header(names); err != nil {
			return err
		}
		for _, object := range list.ForEach {
			values = values[:0]
			for _, name := range names {
				values = append(values, scalarText(object.Get(gjson.Escape(name))))
			}
			if err := row(values); err != nil {
				return err
			}
		}
		return nil
	}
}

// tableRows reads a header and rows, separated by tabs or commas, as the databases' own clients print them.
// They print no header where there is no row.
func tableRows(probe textProbe) rowSource {
	return func(ctx context.Context, header func([]string) error, row func([]string) error) error {
		output, err := probe(ctx)
		if err != nil {
			return err
		}
		separator := ','
		if first, _, _ := strings.Cut(output, "\n"); strings.Contains(first, "\t") {
			separator = '\t'
		}
		width := 0
		return eachRow("the output", []byte(output), separator, func(line int, values []string) (bool, error) {
			switch {
			case width == 0:
				width, err = len(values), header(values)
			case len(values) > width:
				err = fmt.Errorf("line %d of the output has %d values under %d columns; print one order a line", line, len(values), width)
			default:
				err = row(append(values, make([]string, width-len(values))...))
			}
			return err == nil, err
		})
	}
}
