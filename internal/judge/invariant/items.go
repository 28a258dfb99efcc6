package invariant

import (
	"fmt"
	"slices"

	"seckillctl/internal/evidence/history"
)

// itemIndex is the position among Sale.AllItems of what a request chose. All seats are of one item.
func (f *facts) itemIndex(choice int) int {
	if f.Run.Sale.Items() == nil {
		return 0
	}
	return choice
}

func (f *facts) itemID(choice int) string {
	if f.Run.Sale.Items() == nil {
		return ""
	}
	return f.Run.Sale.Items()[choice].ID
}

// splitByItem comes after the matching, which looks at the whole sale so that it can see an order for the wrong item.
func (f *facts) splitByItem() {
	f.excuseTakenSeats()
	if f.demand.tally = f.tallies[0]; f.Late != nil {
		f.lateUnits = f.Late.Units
	}
	f.items = []*facts{f}
	if f.Run.Sale.Items() != nil {
		f.items = f.factsOfItems()
	}
	for i, item := range f.items {
		if f.Run.Sale.AtPayment {
			f.items[i] = item.withPaymentsAsWins()
		}
		if f.items[i].takings = f.items[i].listTakings(); f.Run.Sale.AtPayment {
			item.noteShortage(f.items[i])
		}
	}
}

func (f *facts) factsOfItems() (items []*facts) {
	byID := map[string]*facts{}
	for i, listed := range f.Run.Sale.Items() {
		item := new(*f)
		item.item, item.stock, item.demand = listed.ID, int64(listed.Stock), demand{tally: f.tallies[i]}
		item.promises, item.orders, item.late, item.samples, item.audit.Stock = nil, nil, nil, nil, nil
		if item.attempts = map[attemptKey]*attempt{}; f.Late != nil {
			item.lateUnits = f.LeftOfItems[listed.ID]
		}
		items, byID[listed.ID] = append(items, item), item
	}
	for _, p := range f.promises {
		items[p.choice].promises = append(items[p.choice].promises, p)
	}
	for key, a := range f.attempts {
		items[a.choice].attempts[key] = a
	}
	for _, r := range f.late {
		items[r.Choice].late = append(items[r.Choice].late, r)
	}
	for _, buyer := range f.demand.buyers {
		if d := &items[buyer.choice].demand; buyer != (buyerDemand{}) {
			d.buyers = append(d.buyers, buyer)
		}
	}
	for _, o := range f.orders {
		if item := byID[o.Item]; item != nil {
			item.orders = append(item.orders, o)
		}
	}
	byReading := map[string]*facts{}
	for _, reading := range f.audit.Stock {
		for id, item := range byID {
			if reading.Item == id || reading.Item == "" { // an audit that is missing has one error for all
				item.audit.Stock, byReading[reading.Name()] = append(item.audit.Stock, reading), item
			}
		}
	}
	for _, sample := range f.samples {
		for name := range sample.Stock {
			if item := byReading[name]; item != nil {
				item.samples = append(item.samples, sample)
			}
		}
	}
	return items
}

var worstFirst = []Status{Violated, Unknown, Held, Skipped}

// forEachItem judges every item by itself. The result is that of the worst, with the cases of all.
func forEachItem(judge func(*facts) Result) func(*facts) Result {
	return func(f *facts) Result {
		if f.Run.Sale.Items() == nil {
			return judge(f.items[0])
		}
		var worst Result
		var found evidence
		var worstItem string
		alike := 0
		for i, item := range f.items {
			result := judge(item)
			found.count, found.times = found.count+result.Count, append(found.times, result.Times...)
			for _, c := range result.Cases {
				c.Detail = "item " + item.item + ": " + c.Detail
				found.keep(c)
			}
			if i == 0 || slices.Index(worstFirst, result.Status) < slices.Index(worstFirst, worst.Status) {
				worst, worstItem, alike = result, item.item, 1
			} else if result.Status == worst.Status {
				alike++
			}
		}
		if worst.Count, worst.Cases, worst.Times = found.count, found.cases, found.times; worst.Note == "" ||
			worst.Status == Skipped {
			return worst
		}
		if worst.Note = "item " + worstItem + ": " + worst.Note; alike > 1 && worst.Status != Held {
			worst.Note += fmt.Sprintf(" (and %s)", plural(alike-1, "other item"))
		}
		return worst
	}
}

// choices is what the buys asked for that may have made an order.
type choices struct {
	ids     []string      // nil if there is nothing to choose
	byBuyer map[int][]int // without repeats

	// By position in ids.
	inLoad  []bool
	held    []bool // by the load or a late buyer
	refused []bool // to a person, as sold out
}

func newChoices(sale history.Sale) choices {
	ids := sale.Choices()
	return choices{ids, map[int][]int{}, make([]bool, len(ids)), make([]bool, len(ids)), make([]bool, len(ids))}
}

func (c *choices) add(r *history.Request) {
	if c.ids == nil {
		return
	}
	if !r.Final.MayHaveEffect() {
		c.refused[r.Choice] = c.refused[r.Choice] || r.Final == history.SoldOut && !r.Bot
		return
	}
	c.held[r.Choice] = true
	if c.inLoad[r.Choice] = c.inLoad[r.Choice] || !r.Late; !slices.Contains(c.byBuyer[r.Buyer], r.Choice) {
		c.byBuyer[r.Buyer] = append(c.byBuyer[r.Buyer], r.Choice)
	}
}
