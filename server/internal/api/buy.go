package api

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/google/uuid"

	"seckillctl/server/internal/guard"
	"seckillctl/server/internal/sale"
)

const maxQuantity = 1_000_000

func init() { uuid.EnableRandPool() } // order ids need to be unique, not secret

func (in *Instance) buy(c call) {
	in.inFlight.Add(1)
	defer in.inFlight.Add(-1)
	order, ok := readOrder(c)
	if !ok || !in.admit(c) || !in.checkRegistration(c) || !in.checkCoupon(c, order.Coupon) || !in.spendLink(c) {
		return
	}
	// The id is time-ordered, so that the ledger's index grows at its end. It does not come from Redis, which can lose
	// a counter.
	order.ID = uuid.Must(uuid.NewV7()).String()
	var outcome sale.Outcome
	if in.Tracer != nil {
		end := in.Tracer.Buy(string(c.http.Request.Header.Peek("Traceparent")), c.sale.ID, &order)
		defer func() { end(outcome) }()
	}
	outcome, err := c.sale.Buy(c.ctx, order)
	buySeconds.Observe(time.Since(c.http.Time()).Seconds())
	if err != nil {
		outcome = 0
		buysByOutcome[outcome].Inc()
		replyUnknown(c.http, err)
		return
	}
	replyToBuy(c, outcome, order.ID)
}

func replyToBuy(c call, outcome sale.Outcome, orderID string) {
	switch outcome {
	case sale.Won:
		c.http.SetBodyString(`{"outcome":"won","order":"`)
	case sale.Queued:
		c.http.SetStatusCode(http.StatusAccepted)
		c.http.SetBodyString(`{"outcome":"queued","ticket":"`)
	default:
		refuse(c.http, outcome)
		return
	}
	buysByOutcome[outcome].Inc()
	c.http.Response.AppendBodyString(orderID)
	c.http.Response.AppendBodyString(`"}`)
}

func readOrder(c call) (sale.Order, bool) {
	query := c.http.QueryArgs()
	order := sale.Order{Buyer: c.buyer, Quantity: 1, Coupon: string(query.Peek("coupon"))}
	if query.Has("quantity") {
		order.Quantity = int64(query.GetUintOrZero("quantity"))
	}
	switch {
	case order.Quantity < 1 || order.Quantity > maxQuantity || len(query.PeekMulti("quantity")) > 1:
		reject(c.http, http.StatusBadRequest, fmt.Sprintf("quantity must be one number from 1 to %d", maxQuantity))
	case len(c.http.Request.Body()) > 0:
		reject(c.http, http.StatusBadRequest, "a buy has no body; send quantity, coupon and link in the query")
	default:
		return order, true
	}
	return order, false
}

func (in *Instance) admit(c call) bool {
	header := &c.http.Request.Header
	caller := guard.Caller{
		Buyer: c.buyer, ForwardedFor: header.PeekAll("X-Forwarded-For"), Agent: header.UserAgent(),
		Device: header.Peek("X-Device-Id"),
	}
	if peer, ok := c.http.RemoteAddr().(*net.TCPAddr); ok {
		caller.Peer = peer.AddrPort().Addr()
	}
	return allowed(c, in.gate.Admit(c.ctx, caller))
}

func allowed(c call, refusal *guard.Refusal) bool {
	switch {
	case refusal == nil:
		return true
	case refusal.Status == http.StatusForbidden:
		reject(c.http, refusal.Status, refusal.Detail)
	default:
		tryAgain(c.http, refusal.Status, refusal.Detail)
	}
	return false
}

func (in *Instance) checkCoupon(c call, code string) bool {
	if code == "" {
		return true
	}
	var free bool
	var err error
	if isID([]byte(code)) {
		free, err = inPool(in.ledgerPool, func() (bool, error) { return in.Ledger.CouponIsFree(c.ctx, code, c.buyer) })
	}
	if err != nil {
		cannotRead(c.http, err)
	} else if !free {
		reject(c.http, http.StatusBadRequest, "the coupon is not this buyer's, or another order holds it")
	}
	return free && err == nil
}

func (in *Instance) newLink(c call) {
	switch {
	case c.sale.SoldOut():
		answer(c.http, sale.SoldOut)
	case !c.sale.Selling():
		answer(c.http, sale.Closed)
	default:
		send(c.http, http.StatusOK, map[string]string{"link": in.gate.NewLink(c.sale.ID, c.buyer)})
	}
}

func (in *Instance) spendLink(c call) bool {
	return !in.Settings.Guards.Links ||
		allowed(c, in.gate.SpendLink(c.ctx, c.sale.ID, c.buyer, c.http.QueryArgs().Peek("link")))
}
