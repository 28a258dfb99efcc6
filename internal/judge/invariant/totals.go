package invariant

import "time"

func (f *facts) totals() Findings {
	totals := Findings{StockLastsUntil: never, buyers: f.demand.buyers}
	for _, p := range f.promises {
		if p.repeat {
			continue
		}
		totals.Wins = append(totals.Wins, p.told)
		if p.order == nil && !p.cancelled && f.audit.Orders.Readable() {
			totals.Missing++
		}
	}
	for _, o := range f.orders {
		if o.wasRecovered() {
			totals.Recovered++
		}
	}
	var lastSoldOut time.Duration
	for _, item := range f.items {
		lastsUntil := item.firstShortage(item.fewHeld())
		if totals.StockLastsUntil = min(totals.StockLastsUntil, lastsUntil); item.item != "" {
			totals.Items = append(totals.Items, ItemFindings{lastsUntil, len(item.demand.buyers)})
		}
		lastSoldOut = max(lastSoldOut, item.soldOut())
	}
	if lastSoldOut != never {
		totals.SoldOut = &lastSoldOut
	}
	return totals
}

func (o *order) wasRecovered() bool { return o.attempt != nil && o.attempt.answered == never }

// soldOut is when the wins first added up to the stock, or never.
func (f *facts) soldOut() time.Duration {
	var units int64
	lastWin := never
	for _, p := range f.promises {
		if p.repeat {
			continue
		}
		if units, lastWin = units+int64(p.quantity), p.told; units >= f.stock {
			return p.told
		}
	}
	for _, o := range f.orders {
		if o.wasRecovered() {
			units += int64(o.Quantity)
		}
	}
	if units >= f.stock {
		return lastWin
	}
	return never
}
