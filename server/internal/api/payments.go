package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/payment"
	"seckillctl/server/internal/sale"
)

const sandboxPath = "/sandbox/pay"

type paymentLink struct {
	orderReply
	URL    string `json:"url"`
	Ticket string `json:"ticket"`
}

func (in *Instance) takesPayments(c call) bool {
	if in.PaymentSecret == "" {
		reject(c.http, http.StatusNotFound, "this server does not accept payments")
	}
	return in.PaymentSecret != ""
}

func (in *Instance) paymentLink(c call) {
	if !in.takesPayments(c) {
		return
	}
	record, ok := in.ownOrder(c)
	if !ok {
		return
	}
	if record.State != sale.Unpaid {
		reject(c.http, http.StatusConflict, "the order is "+string(record.State))
		return
	}
	ticket := in.PaymentSecret.Ticket(payment.Bill{Sale: record.Sale, Order: record.ID, Amount: record.Amount()})
	provider, _ := url.Parse(cmp.Or(in.Settings.Orders.PaymentURL, sandboxPath)) // validated with the settings
	query := provider.Query()
	query.Set("ticket", ticket)
	provider.RawQuery = query.Encode()
	send(c.http, http.StatusOK, paymentLink{toOrderReply(record), provider.String(), ticket})
}

func (in *Instance) callback(c call) {
	if in.takesPayments(c) {
		in.applyPayment(c, c.http.Request.Body(), string(c.http.Request.Header.Peek("X-Signature")))
	}
}

// sandboxPay is the fake payment provider. It treats any valid ticket as paid, and makes the callback that a real
// provider would.
func (in *Instance) sandboxPay(c call) {
	if !in.Settings.Orders.Sandbox {
		reject(c.http, http.StatusNotFound, "the sandbox is off")
		return
	}
	bill, err := in.PaymentSecret.ReadTicket(string(c.http.QueryArgs().Peek("ticket")))
	if err != nil {
		reject(c.http, http.StatusUnauthorized, err.Error())
		return
	}
	body, _ := json.Marshal(payment.Callback{Bill: bill, Payment: "sandbox-" + bill.Order}) // cannot fail
	in.applyPayment(c, body, in.PaymentSecret.Sign(body))
}

// applyPayment answers 200 only once the payment is committed, and gives the same answer to a repeated callback. A 409
// tells the provider to refund the payment.
func (in *Instance) applyPayment(c call, body []byte, signature string) {
	paid, err := in.PaymentSecret.ReadCallback(body, signature)
	var record ledger.Record
	if err == nil && (paid.Sale < 1 || paid.Amount < 0 || !isID([]byte(paid.Order)) || !isID([]byte(paid.Payment))) {
		err = payment.ErrMalformed
	}
	if err == nil {
		record, err = in.record(c, paid.Sale, paid.Order)
	}
	if err == nil && record.State == sale.Unpaid && paid.Amount == record.Amount() {
		record, err = inPool(in.ledgerPool, func() (ledger.Record, error) {
			return in.Ledger.Pay(c.ctx, paid.Sale, paid.Order, paid.Payment)
		})
	}
	refund := func(why string) {
		paymentsRefused.Inc()
		reject(c.http, http.StatusConflict, why+"; refund this payment")
	}
	switch {
	case errors.Is(err, payment.ErrForged):
		reject(c.http, http.StatusUnauthorized, err.Error())
	case errors.Is(err, payment.ErrMalformed):
		reject(c.http, http.StatusBadRequest, err.Error())
	case errors.Is(err, ledger.ErrNoOrder):
		tryAgain(c.http, http.StatusTooEarly, "no such order is stored")
	case err != nil:
		fail(c.http, err)
	case record.State == sale.Paid && record.Payment == paid.Payment:
		paymentsTaken.Inc()
		send(c.http, http.StatusOK, toOrderReply(record))
	case record.State == sale.Unpaid:
		refund(fmt.Sprintf("the order costs %d", record.Amount()))
	case record.State == sale.Paid:
		refund("another payment has paid the order")
	default:
		refund("the order is " + string(record.State))
	}
}
