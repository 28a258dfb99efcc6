package server

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/sale"
)

const (
	firstSale = 1
	unitPrice = 9900
)

// MaxItems is the most items that the server sells at once.
const MaxItems = registry.MaxSales

// ErrRegistrationForItems is why Describe refuses a sale that has both. The server itself can run it.
var ErrRegistrationForItems = errors.New("buyers register for one item, but in a rehearsal they choose it only " +
	"after that; remove guards.registration, or sell one item")

// Items maps the id of each item on offer to its stock. Each item is sold by a sale of its own, with the same id.
type Items map[int64]int64

// ParseItemID accepts an id only as the server writes it, so that the item column of an order equals it.
func ParseItemID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id < 1 || id > sale.MaxID || strconv.FormatInt(id, 10) != text {
		return 0, fmt.Errorf("the reference server cannot use %q as an item id; "+
			"use a whole number from 1 to %d, without leading zeros", text, int64(sale.MaxID))
	}
	return id, nil
}

// ParseItems reads pairs of the form ID=STOCK.
func ParseItems(pairs []string) (Items, error) {
	if len(pairs) == 0 {
		return nil, errors.New("no item is named; write the items as in 1=100,2=20")
	}
	items := Items{}
	for _, pair := range pairs {
		name, units, found := strings.Cut(strings.TrimSpace(pair), "=")
		if !found {
			return nil, fmt.Errorf("%q is not ID=STOCK; write the items as in 1=100,2=20", pair)
		}
		id, err := ParseItemID(name)
		if err != nil {
			return nil, err
		}
		if _, listed := items[id]; listed {
			return nil, fmt.Errorf("item %d is listed twice; remove one", id)
		}
		if items[id], err = input.ParseCount(units); err != nil {
			return nil, fmt.Errorf("the stock of item %d: %w", id, err)
		}
	}
	return items, items.validate()
}

// IDs lists the items in ascending order.
func (items Items) IDs() []int64 { return slices.Sorted(maps.Keys(items)) }

func (items Items) validate() error {
	if len(items) > MaxItems {
		return fmt.Errorf("%d items are more than the reference server's limit of %d", len(items), MaxItems)
	}
	for _, id := range items.IDs() {
		if _, err := ParseItemID(strconv.FormatInt(id, 10)); err != nil {
			return err
		}
		if stock := items[id]; stock < 1 || stock > sale.MaxStock {
			return fmt.Errorf("item %d has a stock of %d; use 1 to %d", id, stock, sale.MaxStock)
		}
	}
	return nil
}

// sales lists the sales that the config describes, in ascending order.
func (c Config) sales() (sales []sale.Sale) {
	items := c.Items
	if len(items) == 0 {
		items = Items{firstSale: c.Stock}
	}
	for _, id := range items.IDs() {
		sales = append(sales, sale.Sale{
			ID: id, Item: id, Price: unitPrice, Stock: items[id], Opens: c.Opens, Closes: c.Closes,
			PayWithin: c.PayWithin,
		})
	}
	return sales
}
