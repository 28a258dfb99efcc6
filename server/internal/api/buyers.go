// Package api serves the HTTP routes: the buyers' on each API instance, and the admin's on the worker.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/google/uuid"
	"github.com/valyala/fasthttp"

	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/token"
)

const maxQuantity = 1_000_000

func init() { uuid.EnableRandPool() } // order ids need to be unique, not secret

var refusals = func() (replies [sale.Unavailable + 1]cannedReply) {
	for outcome, status := range map[sale.Outcome]int{
		sale.SoldOut: http.StatusGone, sale.Duplicate: http.StatusConflict,
		sale.Closed: http.StatusForbidden, sale.Unavailable: http.StatusServiceUnavailable,
	} {
		replies[outcome] = cannedReply{status, fmt.Appendf(nil, `{"outcome":%q}`, outcome)}
	}
	return replies
}()

type cannedReply struct {
	status int
	body   []byte
}

// reply is any answer off the hot path.
type reply struct {
	Outcome string `json:"outcome"`
	Order   string `json:"order,omitempty"`
	Stored  *bool  `json:"stored,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

type buyers struct {
	seller sale.Seller
	tokens *token.Signer
}

// Buyers routes the buyers' requests for one sale.
func Buyers(saleID int64, seller sale.Seller, tokens *token.Signer) fasthttp.RequestHandler {
	b := buyers{seller, tokens}
	buyPath, statusPath := fmt.Sprintf("/sales/%d/buy", saleID), fmt.Sprintf("/sales/%d/status", saleID)
	return func(c *fasthttp.RequestCtx) {
		c.SetContentType("application/json")
		path, _, _ := bytes.Cut(c.Request.Header.RequestURI(), []byte("?"))
		switch {
		case string(path) == buyPath && c.IsPost():
			b.buy(c)
		case string(path) == statusPath && c.IsGet():
			b.status(c)
		case string(path) == "/health":
			c.SetBodyString(`{"alive":true}`)
		default:
			send(c, http.StatusNotFound, reply{Outcome: "rejected", Detail: "no such route; use POST " + buyPath + " or GET " + statusPath})
		}
	}
}

func (b buyers) buy(c *fasthttp.RequestCtx) {
	if b.seller.SoldOut() {
		refuse(c, sale.SoldOut)
		return
	}
	buyer, ok := b.identify(c)
	if !ok {
		return
	}
	quantity := 1
	if c.QueryArgs().Has("quantity") {
		if quantity = c.QueryArgs().GetUintOrZero("quantity"); quantity < 1 || quantity > maxQuantity {
			send(c, http.StatusBadRequest, reply{Outcome: "rejected", Detail: fmt.Sprintf("quantity must be 1 to %d", maxQuantity)})
			return
		}
	}
	// Time-ordered, so the ledger's index grows at its end; not from Redis, which can forget a counter.
	order := sale.Order{ID: uuid.Must(uuid.NewV7()).String(), Buyer: buyer, Quantity: int64(quantity)}
	// Not c as the context: a shutdown must let a purchase finish.
	switch outcome, err := b.seller.Buy(context.Background(), order); {
	case err != nil:
		notKnown(c, err)
	case outcome == sale.Won:
		c.SetBodyString(`{"outcome":"won","order":"`)
		c.Response.AppendBodyString(order.ID)
		c.Response.AppendBodyString(`"}`)
	default:
		refuse(c, outcome)
	}
}

func (b buyers) status(c *fasthttp.RequestCtx) {
	buyer, ok := b.identify(c)
	if !ok {
		return
	}
	switch status, err := b.seller.Status(context.Background(), buyer); {
	case err != nil:
		notKnown(c, err)
	case status.OrderID == "":
		send(c, http.StatusOK, reply{Outcome: "none"})
	default:
		send(c, http.StatusOK, reply{Outcome: "won", Order: status.OrderID, Stored: &status.Stored})
	}
}

func (b buyers) identify(c *fasthttp.RequestCtx) (string, bool) {
	buyer, ok := b.tokens.Buyer(bytes.TrimPrefix(c.Request.Header.Peek("Authorization"), []byte("Bearer ")))
	if !ok {
		send(c, http.StatusUnauthorized, reply{Outcome: "rejected", Detail: "the buyer's token is missing or not signed by this sale"})
	}
	return buyer, ok
}

func refuse(c *fasthttp.RequestCtx, outcome sale.Outcome) {
	c.SetStatusCode(refusals[outcome].status)
	c.Response.SetBodyRaw(refusals[outcome].body)
}

func notKnown(c *fasthttp.RequestCtx, err error) {
	send(c, http.StatusGatewayTimeout, reply{Outcome: "unknown", Detail: rootCause(err).Error()})
}

// rootCause leaves out the addresses that network errors are wrapped in.
func rootCause(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok { // Unwrap alone stops at an error that wraps two
		err = network
	}
	for inner := errors.Unwrap(err); inner != nil; inner = errors.Unwrap(err) {
		err = inner
	}
	return err
}

func send(c *fasthttp.RequestCtx, status int, body reply) {
	encoded, _ := json.Marshal(body) // strings and a bool always encode
	c.SetStatusCode(status)
	c.SetBody(encoded)
}
