package reference

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
)

var (
	//go:embed halt.lua
	haltSource string
	//go:embed stage.lua
	stageSource string
	//go:embed open.lua
	openSource string

	haltScript  = redis.NewScript(haltSource)
	stageScript = redis.NewScript(stageSource)
	openScript  = redis.NewScript(openSource)
)

const claimsPerCall = 1000

// guard takes the next step, if any, towards a Redis that agrees with the ledger: halt, drain, raise the epoch, stage,
// open. Each step can be repeated, by any worker, so a crash in between loses nothing.
func (w *Worker) guard(ctx context.Context) error {
	// The ledger is read first. Stock leaves Redis before it leaves the ledger, so a sound Redis cannot then show more.
	standing, err := w.Ledger.Standing(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	if !standing.Installed {
		return w.install(ctx, standing)
	}
	var state, epoch, stock *redis.StringCmd
	err = w.Redis.Do(ctx, func(pipe redis.Pipeliner) {
		state, epoch, stock = pipe.HGet(ctx, w.saleKey(), "state"), pipe.HGet(ctx, w.saleKey(), "epoch"), pipe.Get(ctx, w.stockKey())
	})
	if err != nil {
		return err
	}
	inRedis, stockErr := stock.Int64()
	current := epoch.Val() == strconv.FormatInt(standing.Epoch, 10) && stockErr == nil && inRedis <= standing.Stock
	switch {
	case current && state.Val() == "open":
		return nil
	case current && state.Val() == "staged":
		return w.open(ctx, standing.Epoch)
	}
	return w.retire(ctx, standing)
}

// retire ends an epoch. It is safe even on a false alarm, because the halt is confirmed and nothing is left in flight.
func (w *Worker) retire(ctx context.Context, standing ledger.Standing) error {
	epoch := standing.Epoch
	result, err := w.Redis.Script(ctx, haltScript, []string{w.saleKey()}, epoch)
	if err != nil {
		return err
	}
	if halted, _ := result.Bool(); !halted {
		return w.refuseForeignRedis(ctx, standing)
	}
	if backlog, err := w.Backlog(ctx); err != nil || backlog > 0 {
		return err
	}
	slog.Warn("Redis lost the sale or trails the ledger; rebuilding", "epoch", epoch+1)
	if err := w.Ledger.RaiseEpoch(ctx, w.Sale.ID, epoch); err != nil {
		return err
	}
	return w.guard(ctx)
}

// refuseForeignRedis is for a Redis that is further on than the ledger was seen to be. It is quiet if another worker
// has moved the ledger on in the meantime.
func (w *Worker) refuseForeignRedis(ctx context.Context, seen ledger.Standing) error {
	now, err := w.Ledger.Standing(ctx, w.Sale.ID)
	if err == nil && now.Epoch == seen.Epoch && now.Installed == seen.Installed {
		err = fmt.Errorf("the sale in Redis is further on than epoch %d in the ledger; is this the right ledger?", seen.Epoch)
	}
	return err
}

// install loads an epoch that has not sold yet, so the ledger cannot change while it is copied.
func (w *Worker) install(ctx context.Context, standing ledger.Standing) error {
	orders, err := w.Ledger.LiveOrders(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	// Had another worker finished first, the list could hold orders of the running epoch.
	if again, err := w.Ledger.Standing(ctx, w.Sale.ID); err != nil || again != standing {
		return err
	}
	loading := w.Sale.Key("loading:" + rand.Text())
	if err := w.Redis.Confirmed(ctx, func(pipe redis.Pipeliner) { pipe.Set(ctx, loading, 1, time.Hour) }); err != nil {
		return err
	}
	for chunk := range slices.Chunk(orders, claimsPerCall) {
		err := w.Redis.Confirmed(ctx, func(pipe redis.Pipeliner) {
			for _, order := range chunk {
				pipe.SetNX(ctx, fmt.Sprintf("%s%d:%s", w.claimPrefix(), standing.Epoch, order.Buyer), order.ID, 0)
			}
		})
		if err != nil {
			return err
		}
	}
	result, err := w.Redis.Script(ctx, stageScript, []string{w.saleKey(), w.stockKey(), loading},
		standing.Epoch, standing.Stock, unixMilli(w.Sale.Opens), unixMilli(w.Sale.Closes))
	if err != nil {
		return err
	}
	if staged, _ := result.Bool(); !staged {
		return w.refuseForeignRedis(ctx, standing)
	}
	if err := w.Ledger.MarkInstalled(ctx, w.Sale.ID, standing.Epoch); err != nil {
		return err
	}
	slog.Info("sale loaded into Redis", "epoch", standing.Epoch, "stock", standing.Stock, "claims", len(orders))
	return w.open(ctx, standing.Epoch)
}

func (w *Worker) open(ctx context.Context, epoch int64) error {
	_, err := w.Redis.Script(ctx, openScript, []string{w.saleKey()}, epoch)
	return err
}

func unixMilli(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
