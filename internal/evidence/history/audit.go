package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Audit is what the stores held at the end. A part is nil where the target has no probe for it.
type Audit struct {
	At      time.Duration `json:"at"`
	Orders  *Orders       `json:"orders,omitempty"`
	Stock   []Reading     `json:"stock,omitempty"`
	Backlog *Reading      `json:"backlog,omitempty"`
	Settled bool          `json:"settled"`        // the stores had stopped moving
	Down    string        `json:"down,omitempty"` // why the target is not alive

	// CancelledBy is when an earlier reading of the same run already found an order cancelled.
	CancelledBy Sightings `json:"cancelled_by,omitempty"`
}

// Orders is the ledger's list of orders, or the reason why it could not be read.
type Orders struct {
	Rows []Order `json:"rows"`
	// HasState tells an empty ledger with a state column from one without.
	HasState   bool   `json:"has_state,omitempty"`
	HasSeat    bool   `json:"has_seat,omitempty"`
	HasCharges bool   `json:"has_charges,omitempty"`
	Error      string `json:"error,omitempty"`
}

// Order is one row of the ledger.
type Order struct {
	ID       string `json:"order_id"`
	Buyer    string `json:"user_id"`
	Quantity int    `json:"quantity"`
	State    State  `json:"state,omitempty"`
	Item     string `json:"item,omitempty"` // empty in a sale of one item
	Seat     string `json:"seat,omitempty"`
	Charges  int    `json:"charges,omitempty"` // how many times the buyer was charged for it
}

// State is where an order stands. It is empty when the probe has no state column.
type State string

// The states. An expired order is Cancelled.
const (
	Unpaid    State = "unpaid"
	Paid      State = "paid"
	Cancelled State = "cancelled"
)

// Reading is one store's number, or the reason why it could not be read.
type Reading struct {
	Store string `json:"store"`
	Item  string `json:"item,omitempty"` // empty in a sale of one item
	Value int64  `json:"value"`
	Error string `json:"error,omitempty"`
}

// Name tells the readings of one audit apart, as in cache or cache[phone]. It is also the key in Sample.Stock.
func (r Reading) Name() string {
	if r.Item == "" {
		return r.Store
	}
	return r.Store + "[" + r.Item + "]"
}

// StockKey is the key of the target file that gives the initial stock of what was read.
func (r Reading) StockKey() string {
	if r.Item == "" {
		return "sale.stock"
	}
	return "sale.items." + r.Item
}

// Live counts the orders that are not cancelled, and their units.
func (o *Orders) Live() (orders, units int64) {
	for _, order := range o.Rows {
		if order.State != Cancelled {
			orders, units = orders+1, units+int64(order.Quantity)
		}
	}
	return orders, units
}

// Count counts the orders in a state.
func (o *Orders) Count(state State) (count int64) {
	for _, order := range o.Rows {
		if order.State == state {
			count++
		}
	}
	return count
}

// Readable reports whether the orders were asked for and read.
func (o *Orders) Readable() bool { return o != nil && o.Error == "" }

// Errors lists the probes that failed.
func (a Audit) Errors() []string {
	var failures []string
	if a.Orders != nil && a.Orders.Error != "" {
		failures = append(failures, "orders: "+a.Orders.Error)
	}
	for _, reading := range a.Stock {
		if reading.Error != "" {
			failures = append(failures, "stock in "+reading.Name()+": "+reading.Error)
		}
	}
	if a.Backlog != nil && a.Backlog.Error != "" {
		failures = append(failures, "backlog: "+a.Backlog.Error)
	}
	return failures
}

// Err is Errors as one error, or nil.
func (a Audit) Err() error {
	if failures := a.Errors(); failures != nil {
		return errors.New("cannot audit the target:\n  " + strings.Join(failures, "\n  "))
	}
	return nil
}

// Agrees reports whether two audits of one target, with their orders sorted alike, found the same.
func (a Audit) Agrees(b Audit) bool {
	return slices.Equal(a.Stock, b.Stock) &&
		(a.Backlog == nil || *a.Backlog == *b.Backlog) &&
		(a.Orders == nil || a.Orders.Error == b.Orders.Error && slices.Equal(a.Orders.Rows, b.Orders.Rows))
}

// MarkDropped marks as unreadable what an earlier audit read and this one did not, so that removing a probe does not
// look like a repair.
func (a *Audit) MarkDropped(earlier Audit) {
	const dropped = "the run used this probe, but the target file no longer has it"
	if earlier.Orders != nil && a.Orders == nil {
		a.Orders = &Orders{Error: dropped}
	}
	if earlier.Backlog != nil && a.Backlog == nil {
		a.Backlog = &Reading{Store: earlier.Backlog.Store, Error: dropped}
	}
	for _, was := range earlier.Stock {
		if !slices.ContainsFunc(a.Stock, func(now Reading) bool { return now.Name() == was.Name() }) {
			a.Stock = append(a.Stock, Reading{Store: was.Store, Item: was.Item, Error: dropped})
		}
	}
}

// RememberCancellations notes the orders that an earlier audit had found cancelled.
func (a *Audit) RememberCancellations(earlier Audit) {
	a.CancelledBy = maps.Clone(earlier.CancelledBy)
	a.CancelledBy.Note(earlier.Orders, earlier.At)
}

// WriteAudit stores an audit as compressed JSON.
func WriteAudit(w io.Writer, audit Audit) error {
	compressor, err := newCompressor(w)
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(compressor).Encode(audit), compressor.Close())
}

// ReadAudit reads what WriteAudit stored.
func ReadAudit(path string) (Audit, error) {
	var audit Audit
	err := decompress(path, func(plain *zstd.Decoder) error {
		err := json.NewDecoder(plain).Decode(&audit)
		if err == nil {
			_, err = io.Copy(io.Discard, plain) // the checksum comes last
		}
		if err != nil {
			return fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
		}
		return nil
	})
	return audit, err
}
