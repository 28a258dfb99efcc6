package probe

import (
	"fmt"
	"regexp"
	"strings"
)

// An item's id comes from the target file, and has no quote, space or backslash, so a probe can take it as text.
var itemVariable = regexp.MustCompile(`\{\{\s*(?i:item)\s*\}\}`)

// compileStock returns a gauge for each item, or the one gauge of a sale without items.
func (c compiler) compileStock(store string, floor bool, items []string) (gauges []gaugePlan) {
	switch namesItem := itemVariable.MatchString(fmt.Sprint(c.spec.kinds, c.spec.JSON)); {
	case items == nil && namesItem:
		c.Problemf(c.key, "{{item}} has no value, because the sale has one item; list the items in sale.items")
	case items == nil:
		return []gaugePlan{c.compileGauge(store, floor)}
	case !namesItem:
		c.Problemf(c.key, "each item has its own stock, so the probe must name it with {{item}}, "+
			"as in [GET, \"stock:{{item}}\"] or WHERE id = {{item}}")
	default:
		for _, c.item = range items {
			if gauges = append(gauges, c.compileGauge(store, floor)); c.Err() != nil {
				break // every item would have the same mistake
			}
		}
	}
	return gauges
}

func (c compiler) withItem(text string) string {
	if c.item == "" {
		return text
	}
	return itemVariable.ReplaceAllLiteralString(text, c.item)
}

// sqlWithItem makes {{item}} a quoted string, unless it stands in one. Databases compare such a string with a number.
func (c compiler) sqlWithItem(statement string) string {
	var result strings.Builder
	pieces := itemVariable.Split(statement, -1)
	for _, piece := range pieces[:len(pieces)-1] {
		result.WriteString(piece)
		if before := result.String(); strings.Count(before, "'")%2 == 1 || strings.Count(before, `"`)%2 == 1 {
			result.WriteString(c.item)
		} else {
			result.WriteString("'" + c.item + "'")
		}
	}
	return result.String() + pieces[len(pieces)-1]
}
