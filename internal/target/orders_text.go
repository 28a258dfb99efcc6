package target

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonRows reads a list of objects. The first one decides which columns there are.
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
		list.ForEach(func(_, object gjson.Result) bool {
			if names == nil {
				names = slices.Sorted(maps.Keys(object.Map()))
				err = header(names)
			}
			values = values[:0]
			for _, name := range names {
				values = append(values, scalarText(object.Get(gjson.Escape(name))))
			}
			if err == nil {
				err = row(values)
			}
			return err == nil
		})
		return err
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
		return eachRow("the output", []byte(output), separator, func(_ int, values []string) (bool, error) {
			if width == 0 {
				width, err = len(values), header(values)
			} else {
				err = row(append(values, make([]string, max(width-len(values), 0))...))
			}
			return err == nil, err
		})
	}
}
