package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load"
	"seckillctl/internal/service"
	"seckillctl/internal/service/settle"
	"seckillctl/scenarios"
)

// warmUp sends buys that are not recorded, so that a service which compiles its code as it runs has done so.
// It waits until their orders are stored, since one that came after the next setup would look like a phantom.
func warmUp(ctx context.Context, run *Recorder, sale service.Sale) error {
	if err := chooseUsers(run, sale); err != nil {
		return err
	}
	if err := run.LogIn(ctx, func(int) bool { return true }); err != nil {
		return err
	}
	scenario := run.Scenario
	scenario.Load = []scenarios.Stage{{QPS: warmUpRate(scenario), For: scenarios.Duration(sale.File.WarmUp)}}
	scenario.Crowd.PaysLate = 0 // a late payer would wait for the deadline
	nowhere, err := history.NewWriter(discarded{io.Discard}, run.abort)
	if err != nil {
		return err
	}
	defer nowhere.Close()
	generator := load.New(scenario, history.Whole, sale.Target, nowhere, run.ID+"w")
	defer generator.Close()
	if err := generator.Dial(ctx); err != nil {
		return err
	}
	run.Display.Phase("warm up", sale.File.WarmUp, func() string { return "sending buys that are not judged" })
	generator.Run(ctx, history.Clock{Start: time.Now()})
	generator.FollowUp(ctx, scenario.Settle.Timeout.Std())
	owed := settle.Owed{Sale: history.SaleOf(scenario.Sale), Orders: generator.Meter.Won()}
	if audit := settle.Wait(ctx, sale.Target, scenario.Settle, owed); !audit.Settled {
		return cmp.Or(context.Cause(ctx), errors.New("the stores were still changing after the warm-up; raise --settle"))
	}
	return nil
}

// warmUpRate is that of the first stage which has one, but no more than a cold service can be expected to take.
func warmUpRate(scenario scenarios.Scenario) scenarios.Rate {
	const most = 1000
	for _, stage := range scenario.Load {
		if stage.QPS > 0 {
			return min(stage.QPS, most)
		}
	}
	return most
}

type discarded struct{ io.Writer }

func (discarded) Close() error { return nil }
