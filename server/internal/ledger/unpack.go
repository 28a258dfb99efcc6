package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"seckillctl/server/internal/sale"
)

// NoSale is where the messages that name no sale are parked.
const NoSale = 0

// Unpack reads queue messages, which hold one sale.Message a line, and groups their orders by sale. A line that is not
// such a message is rejected under an id made from its hash, so that a redelivery is recognised. So is an order that a
// database would refuse, because it would fail its whole batch.
func Unpack(messages [][]byte) (bySale map[int64][]Entry, unreadable []Reject) {
	bySale = map[int64][]Entry{}
	for _, body := range messages {
		for line := range bytes.Lines(body) {
			var message sale.Message
			if err := json.Unmarshal(line, &message); err != nil || message.Sale < 1 || message.Epoch < 1 {
				unreadable = append(unreadable, rejectUnreadable("not a message of a sale", line))
				continue
			}
			entries := bySale[message.Sale]
			for _, order := range message.Orders {
				if isKey(order.ID) && isKey(order.Buyer) && isKey(order.Coupon) {
					entries = append(entries, Entry{order, message.Epoch})
					continue
				}
				only := sale.Message{Sale: message.Sale, Epoch: message.Epoch, Orders: []sale.Order{order}}
				single, _ := json.Marshal(only) // it was decoded from JSON, so it encodes
				unreadable = append(unreadable, rejectUnreadable("an order with text that no key can hold", single))
			}
			bySale[message.Sale] = entries
		}
	}
	return bySale, unreadable
}

func rejectUnreadable(why string, text []byte) Reject {
	id := fmt.Sprintf("unreadable-%.12x", sha256.Sum256(text))
	// The text is cut to fit MySQL's limit on a statement.
	return Reject{Entry{Order: sale.Order{ID: id}}, fmt.Sprintf("%s: %.100000q", why, text)}
}
