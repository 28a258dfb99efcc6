package api

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"

	"github.com/valyala/fasthttp"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/pool"
	"seckillctl/server/internal/sale"
)

// reply is the answer to a buy, and every refusal.
type reply struct {
	Outcome string `json:"outcome"`
	Order   string `json:"order,omitempty"`
	Stored  *bool  `json:"stored,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

type cannedReply struct {
	status int
	body   []byte
}

var refusals = func() (replies [sale.OutcomeCount]cannedReply) {
	add := func(outcome sale.Outcome, status int, detail string) {
		body, _ := json.Marshal(reply{Outcome: outcome.String(), Detail: detail})
		replies[outcome] = cannedReply{status, body}
	}
	add(sale.SoldOut, http.StatusGone, "")
	add(sale.Duplicate, http.StatusConflict, "")
	add(sale.Closed, http.StatusForbidden, "")
	add(sale.Rejected, http.StatusLocked, "another buyer holds the sale's lock")
	add(sale.Unavailable, http.StatusServiceUnavailable, "")
	add(sale.TooBusy, http.StatusServiceUnavailable, "too busy")
	return replies
}()

func refuse(c *fasthttp.RequestCtx, outcome sale.Outcome) {
	buysByOutcome[outcome].Inc()
	answer(c, outcome)
}

// answer is refuse without counting a buy.
func answer(c *fasthttp.RequestCtx, outcome sale.Outcome) {
	if refusals[outcome].status == http.StatusServiceUnavailable {
		c.Response.Header.Set("Retry-After", "1")
	}
	c.SetStatusCode(refusals[outcome].status)
	c.Response.SetBodyRaw(refusals[outcome].body)
}

func reject(c *fasthttp.RequestCtx, status int, why string) {
	send(c, status, reply{Outcome: sale.Rejected.String(), Detail: why})
}

func tryAgain(c *fasthttp.RequestCtx, status int, why string) {
	c.Response.Header.Set("Retry-After", "1")
	send(c, status, reply{Outcome: sale.Unavailable.String(), Detail: why})
}

// fail says "try again" if nothing can have changed, and otherwise that the outcome is not known.
func fail(c *fasthttp.RequestCtx, err error) {
	if errors.Is(err, pool.ErrExhausted) || errors.Is(err, ledger.ErrRebuilding) {
		tryAgain(c, http.StatusServiceUnavailable, err.Error())
		return
	}
	replyUnknown(c, err)
}

// cannotRead is for a store that failed before anything was changed.
func cannotRead(c *fasthttp.RequestCtx, err error) {
	if !errors.Is(err, pool.ErrExhausted) { // that error keeps its wrapping, which names the pool
		err = rootCause(err)
	}
	tryAgain(c, http.StatusServiceUnavailable, err.Error())
}

func replyUnknown(c *fasthttp.RequestCtx, err error) {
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

func send[T any](c *fasthttp.RequestCtx, status int, body T) {
	encoded, _ := json.Marshal(body) // the replies are strings, numbers and times
	c.Response.Header.Set("Cache-Control", "no-store")
	c.SetStatusCode(status)
	c.SetBody(encoded)
}

// HandleReadError answers a request that could not be read or parsed.
func HandleReadError(c *fasthttp.RequestCtx, err error) {
	c.SetContentType("application/json")
	_, hugeHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch network, _ := errors.AsType[net.Error](err); {
	case hugeHeader:
		reject(c, http.StatusRequestHeaderFieldsTooLarge, "the headers are too large")
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		reject(c, http.StatusRequestEntityTooLarge, "the body is too large")
	case network != nil && network.Timeout():
		reject(c, http.StatusRequestTimeout, "the request arrived too slowly")
	default:
		reject(c, http.StatusBadRequest, "this is not an HTTP request")
	}
}

// inPool runs a read or a write of a store in that store's pool.
func inPool[T any](p *pool.Pool, use func() (T, error)) (result T, err error) {
	err = p.Do(func() (err error) {
		result, err = use()
		return err
	})
	return result, err
}
