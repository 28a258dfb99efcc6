package scenarios

import (
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"seckillctl/internal/platform/input"
)

const (
	maxSaleItems = 1_000
	maxSeats     = 20_000

	// NoLimit is the PerUser of a sale that limits only the units of a buyer.
	NoLimit = maxStock
)

// The values of Sale.TakesStock.
const (
	AtOrder   = "order"
	AtPayment = "payment"
)

// Sale is what is on offer. Its times count from the start of the load; zero means none.
type Sale struct {
	Stock int     `yaml:"stock,omitempty"` // with Items or Seats, FillIn makes it their total
	Items *Stocks `yaml:"items,omitempty"`
	Seats *Seats  `yaml:"seats,omitempty"`

	PerUser      int    `yaml:"per_user,omitempty"`
	UnitsPerUser int    `yaml:"units_per_user,omitempty"` // zero means that only PerUser applies
	TakesStock   string `yaml:"takes_stock,omitempty"`    // empty means AtOrder

	PayWithin Duration `yaml:"pay_within,omitempty"`
	Opens     Duration `yaml:"opens,omitempty"`
	Closes    Duration `yaml:"closes,omitempty"`
	// PaidElsewhere says that an order can become paid without the pay step, as from a balance or a gateway's notice.
	PaidElsewhere bool `yaml:"paid_elsewhere,omitempty"`
}

// Stocks is the stock of each item, by its id.
type Stocks map[string]int

// Seats are the ids of the seats on sale.
type Seats []string

// ItemIDs lists the items in sorted order. It is nil for a sale of one item.
func (s Sale) ItemIDs() []string {
	if s.Items == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(*s.Items))
}

// SeatIDs is nil unless buyers choose a seat.
func (s Sale) SeatIDs() []string {
	if s.Seats == nil {
		return nil
	}
	return *s.Seats
}

// MostOrders is how many orders of this quantity one buyer may hold.
func (s Sale) MostOrders(quantity int) int {
	if s.UnitsPerUser == 0 {
		return s.PerUser
	}
	return min(s.PerUser, s.UnitsPerUser/quantity)
}

// WithStock is the same sale with only this many units: of its first item, or its first seats.
func (s Sale) WithStock(units int) Sale {
	if ids := s.ItemIDs(); len(ids) > 0 {
		s.Items = &Stocks{ids[0]: units}
	}
	if seats := Seats(s.SeatIDs()); seats != nil {
		s.Seats = new(seats[:min(units, len(seats))])
	}
	s.Stock = units
	return s
}

// FillIn sets the keys that the file leaves out, and that follow from those which it has.
func (s *Sale) FillIn(source *input.Source) {
	if (s.Items != nil || s.Seats != nil) && !source.Has("sale.stock") {
		s.Stock = s.listedStock()
	}
	if s.UnitsPerUser > 0 && !source.Has("sale.per_user") {
		s.PerUser = NoLimit
	}
}

// asWritten undoes FillIn.
func (s Sale) asWritten() Sale {
	if s.Items != nil || s.Seats != nil {
		s.Stock = 0
	}
	if s.UnitsPerUser > 0 && s.PerUser == NoLimit {
		s.PerUser = 0
	}
	return s
}

func (s Sale) listedStock() int {
	total := len(s.SeatIDs())
	for _, id := range s.ItemIDs() {
		total += min((*s.Items)[id], maxStock+1) // so that the sum cannot overflow
	}
	return total
}

// Validate records in source what is wrong with the sale, which a target file describes too.
func (s Sale) Validate(source *input.Source) {
	switch {
	case s.Items != nil && s.Seats != nil:
		source.Problemf("sale.seats", "seats belong to one item; rehearse one item, and remove sale.items")
	case s.Items != nil:
		s.validateItems(source)
	case s.Seats != nil:
		s.validateSeats(source)
	default:
		within(source, "sale.stock", s.Stock, 1, maxStock)
	}
	within(source, "sale.per_user", s.PerUser, 1, maxStock)
	if s.UnitsPerUser != 0 || source.Has("sale.units_per_user") {
		within(source, "sale.units_per_user", s.UnitsPerUser, 1, maxStock)
	}
	if moments := []string{AtOrder, AtPayment}; s.TakesStock != "" && !slices.Contains(moments, s.TakesStock) {
		source.Problemf("sale.takes_stock", "%s", input.Unknown("value", s.TakesStock, moments))
	}
	if s.Closes > 0 && s.Closes <= s.Opens {
		source.Problemf("sale.closes", "the sale closes at %s, which is not after it opens at %s", s.Closes, s.Opens)
	}
}

func (s Sale) validateItems(source *input.Source) {
	switch ids := s.ItemIDs(); {
	case len(ids) == 0 || len(ids) > maxSaleItems:
		source.Problemf("sale.items", "list 1 to %d items with their stock, as in {phone: 100, case: 500}", maxSaleItems)
		return
	case s.Stock != s.listedStock():
		source.Problemf("sale.stock", "each item has its own stock; remove this, and change the numbers in sale.items")
	case s.Stock > maxStock:
		source.Problemf("sale.items", "the items have more than the limit of %d units in all", maxStock)
	}
	for _, id := range s.ItemIDs() {
		validateID(source, "sale.items."+id, id)
		within(source, "sale.items."+id, (*s.Items)[id], 1, maxStock)
	}
}

func (s Sale) validateSeats(source *input.Source) {
	switch seats := len(*s.Seats); {
	case seats == 0 || seats > maxSeats:
		source.Problemf("sale.seats", "list 1 to %d seats, as in [A1, A2, A3]", maxSeats)
		return
	case s.Stock != seats:
		source.Problemf("sale.stock", "the stock is the %d seats; remove this, or change the list in sale.seats", seats)
	}
	listed := map[string]bool{}
	for i, id := range *s.Seats {
		if validateID(source, input.Item("sale.seats", i), id); listed[id] {
			source.Problemf(input.Item("sale.seats", i), "seat %s is listed twice; remove one", id)
		}
		listed[id] = true
	}
}

// plainID has no character that means anything to a shell, or inside a quoted SQL string, since probes put it there.
// Its length is checked apart: a counted repeat of these classes takes longer to compile than the program to start.
var plainID = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.:/-]*$`)

const maxIDLength = 200

func validateID(source *input.Source, key, id string) {
	if !plainID.MatchString(id) || utf8.RuneCountInString(id) > maxIDLength {
		source.Problemf(key, "%q cannot be an id; use up to %d letters, digits and _ . : / -, "+
			"starting with a letter or a digit", id, maxIDLength)
	}
}
