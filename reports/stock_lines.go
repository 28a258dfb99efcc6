package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
)

// itemsShown is how many items a report lists and charts. report.json has them all.
const itemsShown = 8

// sold is the units that the orders hold.
func (r *Report) sold() int64 { return *cmp.Or(r.Stock.Paid, &r.Orders.LiveUnits) }

func (r *Report) storeLines() (lines []string) {
	add := func(name string, item judge.ItemFigures) {
		for _, store := range slices.Sorted(maps.Keys(item.Remaining)) {
			left := item.Remaining[store]
			line := fmt.Sprintf("%s%s: %s left", store, name, phrase.Comma(left))
			if r.Orders.Read {
				line += fmt.Sprintf(" + %s sold = %s", phrase.Comma(item.Sold), phrase.Comma(left+item.Sold))
			}
			if r.Orders.Read && left+item.Sold != item.Initial {
				line += ", expected " + phrase.Comma(item.Initial)
			}
			lines = append(lines, line)
		}
	}
	if r.Stock.Items == nil {
		add("", judge.ItemFigures{Initial: r.Stock.Initial, Sold: r.sold(), Remaining: r.Stock.Remaining})
	}
	for _, id := range r.shownItems() {
		add("["+id+"]", r.Stock.Items[id])
	}
	if more := len(r.Stock.Items) - itemsShown; more > 0 && lines != nil {
		lines = append(lines, fmt.Sprintf("report.json has the other items (%d)", more))
	}
	return lines
}

// shownItems puts first the items whose counts are wrong, and then those that sold most.
func (r *Report) shownItems() []string {
	wrongBy := func(item judge.ItemFigures) (units int64) {
		for _, left := range item.Remaining {
			units = max(units, left+item.Sold-item.Initial, item.Initial-left-item.Sold, -left)
		}
		return units
	}
	ids := slices.SortedFunc(maps.Keys(r.Stock.Items), func(a, b string) int {
		first, second := r.Stock.Items[a], r.Stock.Items[b]
		return cmp.Or(cmp.Compare(wrongBy(second), wrongBy(first)), cmp.Compare(second.Sold, first.Sold), cmp.Compare(a, b))
	})
	return ids[:min(len(ids), itemsShown)]
}

// chartedStocks are the names in Series.Stock that the chart shows.
func (r *Report) chartedStocks() []string {
	names, shown := slices.Sorted(maps.Keys(r.Series.Stock)), r.shownItems()
	return slices.DeleteFunc(names, func(name string) bool {
		return len(r.Stock.Items) > itemsShown &&
			!slices.ContainsFunc(shown, func(id string) bool { return strings.HasSuffix(name, "["+id+"]") })
	})
}
