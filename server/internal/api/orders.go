package api

import (
	"errors"
	"net/http"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

type orderReply struct {
	Sale     int64      `json:"sale"`
	Order    string     `json:"order"`
	Quantity int64      `json:"quantity"`
	State    sale.State `json:"state"`
	Amount   int64      `json:"amount"`
	Coupon   string     `json:"coupon,omitempty"`
	Expires  time.Time  `json:"expires,omitzero"`
}

func toOrderReply(r ledger.Record) orderReply {
	return orderReply{r.Sale, r.ID, r.Quantity, r.State, r.Amount(), r.Coupon, r.Expires}
}

func (in *Instance) record(c call, saleID int64, orderID string) (ledger.Record, error) {
	return inPool(in.ledgerPool, func() (ledger.Record, error) { return in.Ledger.Order(c.ctx, saleID, orderID) })
}

// ownOrder returns the order if it is stored and belongs to the buyer. Otherwise it sends the reply itself. Another
// buyer's order gets the same reply as a missing one.
func (in *Instance) ownOrder(c call) (ledger.Record, bool) {
	record, err := in.record(c, c.sale.ID, c.id)
	var status sale.Status
	if errors.Is(err, ledger.ErrNoOrder) {
		status, err = in.statusOf(c)
	}
	if status.OrderID == c.id && status.Stored { // it was stored just now, or by a strategy without order states
		if record, err = in.record(c, c.sale.ID, c.id); errors.Is(err, ledger.ErrNoOrder) {
			err = nil
		}
	}
	switch {
	case err != nil:
		cannotRead(c.http, err)
	case status.OrderID == c.id && !status.Stored:
		tryAgain(c.http, http.StatusTooEarly, "the order is not stored yet")
	case record.Buyer != c.buyer:
		reject(c.http, http.StatusNotFound, "this buyer has no such order")
	default:
		return record, true
	}
	return record, false
}

func (in *Instance) showOrder(c call) {
	if record, ok := in.ownOrder(c); ok {
		send(c.http, http.StatusOK, toOrderReply(record))
	}
}

func (in *Instance) pastOrders(c call) {
	records, err := inPool(in.ledgerPool, func() ([]ledger.Record, error) {
		return in.Ledger.PastOrders(c.ctx, c.buyer)
	})
	if err != nil {
		fail(c.http, err)
		return
	}
	orders := make([]orderReply, len(records))
	for i, record := range records {
		orders[i] = toOrderReply(record)
	}
	send(c.http, http.StatusOK, map[string][]orderReply{"orders": orders})
}

func (in *Instance) cancel(c call) {
	record, ok := in.ownOrder(c)
	if !ok {
		return
	}
	seller, ok := c.sale.Seller.(sale.Canceller)
	if !ok {
		reject(c.http, http.StatusNotFound, "this strategy cannot cancel orders")
		return
	}
	err := in.ledgerPool.Do(func() (err error) {
		if err = seller.Cancel(c.ctx, c.id); err == nil {
			record, err = in.Ledger.Order(c.ctx, c.sale.ID, c.id)
		}
		return err
	})
	switch {
	case err != nil:
		fail(c.http, err)
	case record.State != sale.Cancelled:
		reject(c.http, http.StatusConflict, "the order is "+string(record.State))
	default:
		send(c.http, http.StatusOK, toOrderReply(record))
	}
}
