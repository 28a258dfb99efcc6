package bundled

import (
	"context"
	"fmt"
	"io"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

// Serve runs the stack until it is interrupted, and tells the user on out how to reach it.
func Serve(interruptible context.Context, scenario scenarios.Scenario, out, progress io.Writer) error {
	ctx, abort := context.WithCancelCause(interruptible)
	defer abort(nil)
	if err := stack.Installed(scenario); err != nil {
		return err
	}
	say := func(format string, args ...any) { fmt.Fprintf(progress, format+"\n", args...) }
	running, err := stack.Start(ctx, stack.Options{
		Scenario: scenario, StockKey: stockKey(scenario), OnCrash: abort, Say: say,
	})
	if err == nil {
		defer running.Stop()
		offer, page := fmt.Sprint(scenario.Sale.Stock, " units"), "1"
		if ids := scenario.Sale.ItemIDs(); ids != nil {
			offer, page = offer+" of "+english.Plural(len(ids), "item", ""), "ITEM"
		}
		fmt.Fprintf(out, "Selling %s by %s. Redis: %s.\n", offer, scenario.Stack.Strategy, running.Parts["redis"])
		if running.Warning != "" {
			fmt.Fprintln(out, running.Warning)
		}
		front := running.Servers
		if running.Gateway != nil {
			front = append([]*stack.Node{running.Gateway}, front...)
		}
		for _, node := range append(slices.Clone(front), running.Worker) {
			fmt.Fprintf(out, "  %-9s http://%s\n", node.Name, node.Address)
		}
		fmt.Fprintf(out, "The sale page is http://%s/sales/%s/page#token=TOKEN\n", front[0].Address, page)
		fmt.Fprintln(out, "The buyers' tokens and the logs are beside the target file.",
			"Ctrl-C stops the stack and removes them.")
		fmt.Fprintf(out, "Rehearse it with:\n  seckillctl run --target %s\n", shellescape.Quote(running.TargetFile))
		<-ctx.Done()
		err = context.Cause(ctx)
	}
	if interruptible.Err() != nil {
		return nil
	}
	return err
}
