package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"seckillctl/server/internal/items"
	"seckillctl/server/internal/ledger"
)

func (in *Instance) showItem(c call) {
	inFlight := in.inFlight.Add(1)
	defer in.inFlight.Add(-1)
	id, err := strconv.ParseInt(c.id, 10, 64)
	if err != nil {
		reject(c.http, http.StatusNotFound, "no such item")
		return
	}
	if why := in.reasonToShed(id, inFlight); why != "" {
		readsShed.WithLabelValues(why).Inc()
		tryAgain(c.http, http.StatusServiceUnavailable, "item details are turned off for now: "+why)
		return
	}
	switch body, err := in.items.Get(c.ctx, id); {
	case errors.Is(err, items.ErrNoItem):
		reject(c.http, http.StatusNotFound, "no such item")
	case err != nil:
		cannotRead(c.http, err)
	default:
		in.Visits.Record(id)
		c.http.SetBody(body)
	}
}

// reasonToShed says why an item read must be shed, or "" to serve it. Reads are shed to protect the buys when the
// instance is busy, and when the item's last units are being sold.
func (in *Instance) reasonToShed(item, inFlight int64) string {
	limits := in.Settings.Overload
	if limits.ShedAbove > 0 && inFlight > int64(limits.ShedAbove) {
		return "high load"
	}
	for _, s := range in.sales.All() {
		if s.Item != item {
			continue
		}
		if left := 100 * s.shareLeft(); left > 0 && left < float64(limits.ShedBelow) && s.Selling() {
			return "low stock"
		}
	}
	return ""
}

// itemSource is the ledger, as the item cache sees it.
type itemSource struct{ *Instance }

func (s itemSource) ItemIDs(ctx context.Context) ([]int64, error) { return s.Ledger.ItemIDs(ctx) }

func (s itemSource) Item(ctx context.Context, id int64) (body []byte, found bool, err error) {
	item, err := inPool(s.ledgerPool, func() (ledger.Item, error) { return s.Ledger.Item(ctx, id) })
	if errors.Is(err, ledger.ErrNoItem) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	if s.ready.Load() { // warming the cache gets no simulated delay
		time.Sleep(s.Work)
	}
	body, err = json.Marshal(item)
	return body, true, err
}
