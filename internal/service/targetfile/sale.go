package targetfile

import (
	"strings"

	"seckillctl/internal/service/request"
	"seckillctl/scenarios"
)

func (c compiler) compileSale(sale scenarios.Sale) {
	sale.FillIn(c.Source)
	if c.file.Sale = sale; c.Has("sale.stock") || c.file.choiceName() != "" {
		sale.Validate(c.Source)
	} else {
		c.Problemf("sale", "say how many units are on sale, as in sale: {stock: 100}")
	}
	if name := c.file.choiceName(); name != "" {
		c.file.Scope.Define(name)
	}
}

// lateBuyersFor is enough to try every item, and the seats of a hall.
func lateBuyersFor(sale scenarios.Sale) int {
	const perItem, mostSeats = 2, 1000
	return perItem*len(sale.ItemIDs()) + min(len(sale.SeatIDs()), mostSeats)
}

// choiceName is the variable that holds what a buyer has chosen, or "" if there is nothing to choose.
func (f *File) choiceName() string {
	switch {
	case f.Sale.Items != nil:
		return "item"
	case f.Sale.Seats != nil:
		return "seat"
	}
	return ""
}

// Choice is the slot of {{item}} or {{seat}}. It is negative if the sale has neither items nor seats.
func (f *File) Choice() request.Slot { return f.Scope.Slot(f.choiceName()) }

// requireStepsOfSale checks that the steps can tell the service what the sale describes.
func (c compiler) requireStepsOfSale() {
	f := c.file
	switch name := f.choiceName(); {
	case name == "" || f.Buy == nil:
	case strings.HasPrefix(f.Scope.UsedBy(name), "login"):
		c.Problemf(f.Scope.UsedBy(name), "buyers choose their %s after the login; move this request to prepare", name)
	case f.Scope.UsedBy(name) == "":
		c.Problemf("sale."+name+"s", "no request uses {{%s}}, so the service would never learn what a buyer wants; "+
			"add it to the buy request", name)
	}
	if f.Sale.TakesStock == scenarios.AtPayment && f.Buy != nil && !f.HasPay() {
		c.Problemf("sale.takes_stock", "no stock would ever be taken, because the file has no pay step; add one")
	}
}

// CanTellResends reports whether the service can tell a buy that is sent again from a new one.
func (f *File) CanTellResends() bool {
	return f.Buy.Request.Uses(request.SlotRequestID) || len(f.Buy.Compute) > 0 || len(f.Prepare) > 0
}
