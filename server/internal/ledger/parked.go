package ledger

import (
	"context"
	"errors"
	"fmt"

	"seckillctl/server/internal/sale"
)

// Why a repair is refused.
var (
	ErrNotParked  = errors.New("no such parked order, or the other repair has taken it")
	ErrDoesNotFit = errors.New("the order still does not fit")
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
	Epoch  int64       `json:"epoch"`
	Order  sale.Order  `json:"order"`
	Reason string      `json:"reason"`
	State  ParkedState `json:"state"`
}

// Park keeps misfits that never got as far as StoreOrPark.
func (l *Ledger) Park(ctx context.Context, saleID int64, misfits []Misfit) error {
	return l.writing().park(ctx, saleID, misfits)
}

func (s session) park(ctx context.Context, saleID int64, misfits []Misfit) error {
	for _, m := range misfits {
		if _, err := s.exec(ctx, "park", saleID, m.Epoch, m.ID, m.Buyer, m.Quantity, m.Reason); err != nil {
			return err
		}
	}
	return nil
}

// ListParked returns the first thousand orders that are not yet repaired.
func (l *Ledger) ListParked(ctx context.Context, saleID int64) ([]Parked, error) {
	return l.reading().parked(ctx, "list_parked", saleID)
}

func (s session) parked(ctx context.Context, query string, args ...any) ([]Parked, error) {
	list := []Parked{}
	var p Parked
	err := s.each(ctx, query, args,
		[]any{&p.ID, &p.Epoch, &p.Order.ID, &p.Order.Buyer, &p.Order.Quantity, &p.Reason, &p.State}, func() { list = append(list, p) })
	return list, err
}

// BeginRepair moves a waiting order to repair, which shuts the other repair out, and returns it.
// An order that has reached done is returned as it is, so that an admin who missed the reply can ask again.
func (l *Ledger) BeginRepair(ctx context.Context, saleID, id int64, repair, done ParkedState) (Parked, error) {
	if _, err := l.writing().exec(ctx, "begin_repair", saleID, id, repair); err != nil {
		return Parked{}, err
	}
	found, err := l.reading().parked(ctx, "read_parked", saleID, id)
	if err != nil {
		return Parked{}, err
	}
	if len(found) == 0 || found[0].State != repair && found[0].State != done {
		return Parked{}, ErrNotParked
	}
	return found[0], nil
}

// MoveParked changes the state of a parked order, if it is in from or already in to.
func (l *Ledger) MoveParked(ctx context.Context, id int64, from, to ParkedState) error {
	moved, err := l.writing().exec(ctx, "move_parked", id, from, to)
	if err == nil && !moved {
		err = ErrNotParked
	}
	return err
}

// StoreParked stores a parked order after all.
func (l *Ledger) StoreParked(ctx context.Context, saleID int64, p Parked) error {
	return l.transact(ctx, func(tx session) error {
		misfits, err := tx.store(ctx, saleID, []Entry{{p.Order, p.Epoch}}, false)
		if err == nil && len(misfits) > 0 {
			err = fmt.Errorf("%w: %s", ErrDoesNotFit, misfits[0].Reason)
		}
		return err
	})
}
