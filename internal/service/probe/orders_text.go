package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"seckillctl/internal/service/internal/csvrows"
	"seckillctl/internal/service/internal/jsonpath"
)

// rowsFrom reads the orders out of a probe's text, in the given format.
func rowsFrom(open opener, format func(reader) rowSource) ordersOpener {
	return func(run *Probes) (rowSource, reader) { return format(open(run)), nil }
}

// jsonRows reads a list of objects. A field that any of them has is a column, so none is overlooked.
func jsonRows(read reader) rowSource {
	return func(ctx context.Context, header func([]string) error, row func([]string) error) error {
		output, err := read(ctx)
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
				values = append(values, jsonpath.Text(object.Get(gjson.Escape(name))))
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
func tableRows(read reader) rowSource {
	return func(ctx context.Context, header func([]string) error, row func([]string) error) error {
		output, err := read(ctx)
		if err != nil {
			return err
		}
		separator := ','
		if first, _, _ := strings.Cut(output, "\n"); strings.Contains(first, "\t") {
			separator = '\t'
		}
		width := 0
		for line, err := range csvrows.All("the output", []byte(output), separator) {
			switch values := line.Values; {
			case err != nil:
			case width == 0:
				width, err = len(values), header(values)
			case len(values) > width:
				err = fmt.Errorf("line %d of the output has %d values under %d columns; print one order a line",
					line.Line, len(values), width)
			default:
				err = row(append(values, make([]string, width-len(values))...))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}
