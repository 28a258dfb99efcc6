package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"seckillctl/server/internal/sale"
)

// Unpack reads queue messages, which hold one sale.Message a line.
// A line that is not an order of this sale becomes a misfit, named by its hash so that a redelivery is recognised.
func Unpack(saleID int64, messages [][]byte) (entries []Entry, unreadable []Misfit) {
	for _, body := range messages {
		for line := range bytes.Lines(body) {
			var message sale.Message
			if err := json.Unmarshal(line, &message); err != nil || message.Sale != saleID || message.Epoch < 1 {
				id := fmt.Sprintf("unreadable-%.12x", sha256.Sum256(line))
				unreadable = append(unreadable, Misfit{Entry{Order: sale.Order{ID: id}}, fmt.Sprintf("not a message of this sale: %q", line)})
				continue
			}
			for _, order := range message.Orders {
				entries = append(entries, Entry{order, message.Epoch})
			}
		}
	}
	return entries, unreadable
}
