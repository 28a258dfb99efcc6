package api

import (
	"net/http"

	"seckillctl/server/internal/sale"
)

func (in *Instance) statusOf(c call) (sale.Status, error) {
	return inPool(in.redisPool, func() (sale.Status, error) { return c.sale.Status(c.ctx, c.buyer) })
}

func (in *Instance) status(c call) {
	switch status, err := in.statusOf(c); {
	case err != nil:
		fail(c.http, err)
	case status.OrderID == "":
		send(c.http, http.StatusOK, reply{Outcome: "none"})
	default:
		send(c.http, http.StatusOK, reply{Outcome: sale.Won.String(), Order: status.OrderID, Stored: &status.Stored})
	}
}

// ticket gives the result of a queued buy, in the same form as the reply to a buy.
func (in *Instance) ticket(c call) {
	var outcome sale.Outcome
	var err error
	if room, ok := c.sale.Seller.(sale.WaitingRoom); ok {
		outcome, err = inPool(in.redisPool, func() (sale.Outcome, error) { return room.Ticket(c.ctx, c.buyer, c.id) })
	}
	if err == nil && outcome == 0 { // the ticket may have expired although its order exists
		var status sale.Status
		if status, err = in.statusOf(c); status.OrderID == c.id {
			outcome = sale.Won
		}
	}
	switch c.http.Response.Header.Set("Cache-Control", "no-store"); {
	case err != nil:
		fail(c.http, err)
	case outcome == 0:
		reject(c.http, http.StatusNotFound, "this buyer has no such ticket")
	case outcome == sale.Won:
		send(c.http, http.StatusOK, reply{Outcome: outcome.String(), Order: c.id})
	case outcome == sale.Queued:
		send(c.http, http.StatusAccepted, reply{Outcome: outcome.String()})
	default:
		answer(c.http, outcome)
	}
}

func (in *Instance) reorder(c call) {
	seller, ok := c.sale.Seller.(sale.Reorderer)
	if !ok {
		reject(c.http, http.StatusNotFound, "this strategy cannot place an order again")
		return
	}
	status, err := in.statusOf(c)
	if err == nil && status.OrderID != "" && !status.Stored {
		status.OrderID, err = inPool(in.redisPool, func() (string, error) { return seller.Reorder(c.ctx, c.buyer) })
	}
	switch {
	case err != nil:
		fail(c.http, err)
	case status.OrderID == "":
		reject(c.http, http.StatusNotFound, "this buyer has not won")
	default:
		send(c.http, http.StatusOK, reply{Outcome: sale.Won.String(), Order: status.OrderID, Stored: &status.Stored})
	}
}
