package reference

import (
	"context"

	"seckillctl/server/internal/sale"
)

// Status asks the ledger and then Redis. It uses a claim in Redis only once the replicas hold it too.
func (s *Seller) Status(ctx context.Context, buyer string) (sale.Status, error) {
	if status, err := s.Ledger.Status(ctx, s.Sale.ID, buyer); err == nil && status.Stored {
		return status, nil
	}
	result, err := s.run(ctx, claimScript, buyer)
	if err != nil {
		return sale.Status{}, err
	}
	claim, _ := result.Text()
	order, err := parseClaim(claim)
	if err != nil || order.ID == "" {
		return sale.Status{}, err
	}
	// The claim of an order that has ended stays until its units are back.
	if record, err := s.Ledger.Order(ctx, s.Sale.ID, order.ID); err == nil && record.State != sale.Unpaid &&
		record.State != sale.Paid {
		return sale.Status{}, nil
	}
	return sale.Status{OrderID: order.ID}, nil
}

// Reorder sends the buyer's claim to the outbox again.
func (s *Seller) Reorder(ctx context.Context, buyer string) (string, error) {
	result, err := s.run(ctx, resendScript, buyer)
	if err != nil {
		return "", err
	}
	claim, _ := result.Text()
	order, err := parseClaim(claim)
	return order.ID, err
}
