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

// Unpack reads queue messages, which hold one sale.Message a line, and sorts their orders by sale.
// A line that is not such a message becomes a misfit, named by its hash so that a redelivery is recognised.
func Unpack(messages [][]byte) (bySale map[int64][]Entry, unreadable []Misfit) {
	bySale = map[int64][]Entry{}
	for _, body := range messages {
		for line := range bytes.Lines(body) {
			var message sale.Message
			if err := json.Unmarshal(line, &message); err != nil || message.Sale < 1 || message.Epoch < 1 {
				id := fmt.Sprintf("unreadable-%.12x", sha256.Sum256(line))
				unreadable = append(unreadable, Misfit{Entry{Order: sale.Order{ID: id}}, fmt.Sprintf("not a message of a sale: %q", line)})
				continue
			}
			entries := bySale[message.Sale]
			for _, order := range message.Orders {
				entries = append(entries, Entry{order, message.Epoch})
			}
			bySale[message.Sale] = entries
		}
	}
	return bySale, unreadable
}
