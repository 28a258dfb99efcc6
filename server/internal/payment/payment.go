// Package payment is the server's side of the protocol with a payment provider: signed tickets go out in payment links,
// and signed callbacks come back.
package payment

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
)

// Why a ticket or a callback is refused.
var (
	ErrForged    = errors.New("the signature is missing or wrong")
	ErrMalformed = errors.New("send JSON with sale, order, amount and a payment id of 1 to 64 characters")
)

// Bill is what a buyer owes for an order.
type Bill struct {
	Sale   int64  `json:"sale"`
	Order  string `json:"order"`
	Amount int64  `json:"amount"`
}

// Callback is the provider's notice that a bill is paid.
type Callback struct {
	Bill
	Payment string `json:"payment"`
}

// Secret is shared with the provider.
type Secret string

// Sign is the hexadecimal HMAC-SHA256 of the message.
func (s Secret) Sign(message []byte) string {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write(message)
	return hex.EncodeToString(mac.Sum(nil))
}

func (s Secret) signed(message []byte, signature string) bool {
	return hmac.Equal([]byte(strings.ToLower(signature)), []byte(s.Sign(message)))
}

// Ticket is the bill in base64url, a dot, and the signature of that text. Since base64 is no JSON, the signature
// that a buyer sees is of no use in a callback.
func (s Secret) Ticket(bill Bill) string {
	encoded, _ := json.Marshal(bill) // strings and numbers always encode
	text := base64.RawURLEncoding.EncodeToString(encoded)
	return text + "." + s.Sign([]byte(text))
}

// ReadTicket is the provider's inverse of Ticket.
func (s Secret) ReadTicket(ticket string) (bill Bill, err error) {
	text, signature, _ := strings.Cut(ticket, ".")
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || !s.signed([]byte(text), signature) || json.Unmarshal(encoded, &bill) != nil {
		return bill, ErrForged
	}
	return bill, nil
}

// ReadCallback checks the signature before it reads the body.
func (s Secret) ReadCallback(body []byte, signature string) (callback Callback, err error) {
	if !s.signed(body, signature) {
		return callback, ErrForged
	}
	if json.Unmarshal(body, &callback) != nil {
		return callback, ErrMalformed
	}
	return callback, nil
}
