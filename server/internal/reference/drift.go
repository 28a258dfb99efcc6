package reference

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/wait"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

const driftExamples = 20

// Drift reads every claim and every live order of the sale.
func (w *Worker) Drift(ctx context.Context) (drift sale.Drift, err error) {
	before, err := w.snapshot(ctx)
	if err != nil {
		return drift, err
	}
	claims, err := w.claims(ctx, before.Epoch)
	if err != nil {
		return drift, err
	}
	orders, err := w.Ledger.LiveOrders(ctx, w.Sale.ID)
	if err != nil {
		return drift, err
	}
	after, err := w.snapshot(ctx)
	if err != nil {
		return drift, err
	}

	drift = sale.Drift{Settled: before == after && after.quiet, ExpectedStock: w.Sale.Stock, LedgerStock: after.Stock}
	if after.inRedis {
		drift.RedisStock = &after.redisStock
	}
	var unclaimed []sale.Order
	for _, order := range orders {
		if drift.ExpectedStock -= order.Quantity; claims[order.Buyer].ID == order.ID {
			delete(claims, order.Buyer)
		} else {
			unclaimed = append(unclaimed, order)
		}
	}
	drift.WinsWithoutOrder, drift.OrdersWithoutClaim = casesOf(slices.Collect(maps.Values(claims))), casesOf(unclaimed)
	drift.Agree = after.inRedis && after.redisStock == drift.ExpectedStock && after.Stock == drift.ExpectedStock &&
		len(claims)+len(unclaimed) == 0
	return drift, nil
}

func casesOf(orders []sale.Order) sale.Cases {
	return sale.Cases{Count: len(orders), Examples: append([]sale.Order{}, orders[:min(len(orders), driftExamples)]...)}
}

// snapshot holds enough of both stores to tell whether they have changed.
type snapshot struct {
	ledger.SaleState
	redisStock     int64
	inRedis, quiet bool
}

func (w *Worker) snapshot(ctx context.Context) (m snapshot, err error) {
	var stock *redis.StringCmd
	if err := w.Redis.Do(ctx, func(pipe redis.Pipeliner) { stock = pipe.Get(ctx, w.stockKey()) }); err != nil {
		return m, err
	}
	m.redisStock, err = stock.Int64()
	m.inRedis = err == nil
	drained, queueErr := w.drained(ctx)
	unfinished, ledgerErr := w.Ledger.Unfinished(ctx, w.Sale.ID)
	m.SaleState, err = w.Ledger.SaleState(ctx, w.Sale.ID)
	m.quiet = drained && unfinished == 0 && m.Installed
	return m, errors.Join(queueErr, ledgerErr, err)
}

// claims reads an epoch's claims, by buyer, and confirms that the replicas hold them too.
func (w *Worker) claims(ctx context.Context, epoch int64) (map[string]sale.Order, error) {
	claims := map[string]sale.Order{}
	for cursor, more := uint64(0), true; more; more = cursor != 0 {
		var page *redis.ScanCmd
		err := w.Redis.Do(ctx, func(pipe redis.Pipeliner) {
			page = pipe.Scan(ctx, cursor, w.claimKey(epoch, "*"), claimsPerCall)
		})
		if err != nil {
			return nil, err
		}
		var keys []string
		if keys, cursor = page.Val(); len(keys) == 0 {
			continue
		}
		var values *redis.SliceCmd
		if err := w.Redis.Confirmed(ctx, func(pipe redis.Pipeliner) { values = pipe.MGet(ctx, keys...) }); err != nil {
			return nil, err
		}
		for _, value := range values.Val() {
			claim, _ := value.(string)
			if order, err := parseClaim(claim); err == nil && order.ID != "" {
				claims[order.Buyer] = order
			}
		}
	}
	return claims, nil
}

// Repair first sends each claim that has no order to the ledger again, so that no winner loses an order. Then it halts
// the sale, which makes reconcile rebuild it, and returns when the next epoch is open.
func (w *Worker) Repair(ctx context.Context) error {
	state, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	if !state.Installed { // halting an epoch that is only staged would leave it neither open nor able to end
		return ledger.ErrRebuilding
	}
	// The recount can make reconcile halt the sale. So the claims are read first, and bypass the outbox.
	claims, err := w.claims(ctx, state.Epoch)
	if err != nil {
		return err
	}
	if err := w.Ledger.RecountStock(ctx, w.Sale.ID); err != nil {
		return err
	}
	var entries []ledger.Entry
	for _, order := range claims {
		entries = append(entries, ledger.Entry{Order: order, Epoch: state.Epoch})
	}
	for chunk := range slices.Chunk(entries, claimsPerCall) {
		if _, err := w.Write(ctx, chunk); err != nil {
			return err
		}
	}
	if _, err := w.halt(ctx, state.Epoch); err != nil {
		return err
	}
	for {
		var seen inRedis
		if seen, err = w.readRedis(ctx); err != nil || seen.Epoch > state.Epoch && seen.State == "open" {
			return err
		}
		if !wait.Sleep(ctx, reconcileEvery/4) {
			return ctx.Err()
		}
	}
}
