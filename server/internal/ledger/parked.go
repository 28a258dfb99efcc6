package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seckillctl/server/internal/sale"
)

// Why a repair is refused.
var (
	ErrNotParked   = errors.New("no such parked order, or another repair has already replayed or released it")
	ErrCannotStore = errors.New("the order still cannot be stored")
)

// ParkedState is how far the repair of a parked order has come. A repair that was cut short can be asked for again.
type ParkedState string

// The states.
const (
	Waiting   ParkedState = "parked"
	Replaying ParkedState = "replaying"
	Replayed  ParkedState = "replayed"
	Releasing ParkedState = "releasing"
	Released  ParkedState = "released"
)

// Parked is an order that waits for an operator.
type Parked struct {
	ID     int64       `json:"id"`
	Sale   int64       `json:"sale"`
	Epoch  int64       `json:"epoch"`
	Order  sale.Order  `json:"order"`
	Reason string      `json:"reason"`
	State  ParkedState `json:"state"`
}

func (p *Parked) columns() []any {
	return []any{
		&p.ID, &p.Sale, &p.Epoch, &p.Order.ID, &p.Order.Buyer, &p.Order.Quantity, &p.Order.Coupon, &p.Reason, &p.State,
	}
}

// Park stores rejects that were found before StoreOrPark, such as unreadable messages.
func (l *Ledger) Park(ctx context.Context, saleID int64, rejects []Reject) error {
	return l.writing().park(ctx, saleID, rejects)
}

func (s session) park(ctx context.Context, saleID int64, rejects []Reject) error {
	for _, m := range rejects {
		if err := s.do(ctx, "park", saleID, m.Epoch, m.ID, m.Buyer, m.Quantity, m.Coupon, m.Reason); err != nil {
			return err
		}
	}
	return nil
}

// ListParked returns the first thousand orders that are not yet repaired.
func (l *Ledger) ListParked(ctx context.Context) ([]Parked, error) {
	return query(ctx, l.reading(), "list_parked", (*Parked).columns)
}

// Parked reads one parked order, in any state.
func (l *Ledger) Parked(ctx context.Context, id int64) (Parked, error) {
	return queryOne(ctx, l.reading(), "read_parked", (*Parked).columns, ErrNotParked, id)
}

// MoveParked moves a parked order from one state to another, which blocks other repairs, and returns the order. An
// order that is already in to, or in one of later, is returned unchanged, so that an admin can repeat a request.
func (l *Ledger) MoveParked(ctx context.Context, id int64, from, to ParkedState, later ...ParkedState) (Parked, error) {
	if err := l.writing().do(ctx, "move_parked", string(to), id, string(from)); err != nil {
		return Parked{}, err
	}
	found, err := l.Parked(ctx, id)
	if err == nil && found.State != to && !slices.Contains(later, found.State) {
		err = ErrNotParked
	}
	return found, err
}

// StoreParked tries again to store a parked order.
func (l *Ledger) StoreParked(ctx context.Context, p Parked) error {
	return l.transact(ctx, func(tx session) error {
		stored, err := tx.store(ctx, p.Sale, []Entry{{p.Order, p.Epoch}}, false)
		if err == nil && len(stored.Rejects) > 0 {
			err = fmt.Errorf("%w: %s", ErrCannotStore, stored.Rejects[0].Reason)
		}
		return err
	})
}
