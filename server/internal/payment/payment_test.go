package payment

import (
	"errors"
	"strings"
	"testing"

	"seckillctl/server/internal/testbed"
)

const secret = Secret("secret")

var bill = Bill{Sale: 1, Order: "a", Amount: 1<<53 + 1}

func TestOnlyAnUntouchedTicketIsRead(t *testing.T) {
	good := secret.Ticket(bill)
	testbed.Equal(t, "bill", testbed.Got(secret.ReadTicket(good))(t), bill)
	text, signature, _ := strings.Cut(good, ".")
	cheaper, _, _ := strings.Cut(secret.Ticket(Bill{Sale: 1, Order: "a"}), ".")
	for _, ticket := range []string{
		"", text, good[:len(good)-1], cheaper + "." + signature, Secret("other").Ticket(bill),
	} {
		if _, err := secret.ReadTicket(ticket); !errors.Is(err, ErrForged) {
			t.Errorf("%q gave %v", ticket, err)
		}
	}
}

func TestACallbackNeedsTheSignatureOfItsBody(t *testing.T) {
	const body = `{"sale":1,"order":"a","amount":9007199254740993,"payment":"p"}`
	signature := secret.Sign([]byte(body))
	testbed.Equal(t, "callback", testbed.Got(secret.ReadCallback([]byte(body), strings.ToUpper(signature)))(t),
		Callback{bill, "p"})
	text, ticketSignature, _ := strings.Cut(secret.Ticket(bill), ".")
	for name, c := range map[string]struct {
		body, signature string
		want            error
	}{
		"unsigned":             {body, "", ErrForged},
		"changed":              {body + " ", signature, ErrForged},
		"a ticket's signature": {body, ticketSignature, ErrForged},
		"a whole ticket":       {text, ticketSignature, ErrMalformed},
	} {
		if _, err := secret.ReadCallback([]byte(c.body), c.signature); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Test case 2 of RFC 4231, so that any provider's library agrees.
func TestSignIsPlainHMAC(t *testing.T) {
	testbed.Equal(t, "signature", Secret("Jefe").Sign([]byte("what do ya want for nothing?")),
		"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843")
}
