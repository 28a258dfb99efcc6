package doctor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"seckillctl/chaos"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/progress"
	"seckillctl/internal/service"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/target"
)

// partFailure is why the parts could not be started, or did not keep running.
type partFailure struct{ error }

// open starts the parts, if the file has any, and reports whether the examination can go on.
func (e *exam) open(ctx context.Context, run target.Run, abort context.CancelCauseFunc) bool {
	stop := func(err error) { abort(partFailure{err}) }
	display := progress.New(io.Discard)
	defer display.Close()
	opened, err := e.system.Open(ctx, service.Run{Run: run, Display: display, Abort: stop, Exited: func(exit history.Exit) {
		if !exit.Restarted {
			stop(service.EndedEarly(exit))
		}
	}}, e.SetUp)
	if err != nil {
		stop(err)
		return false
	}
	if e.target, e.File = opened, opened.File; e.File.Parts != nil {
		e.add("parts", ok("%s are ready", strings.Join(part.Names(e.File.Parts), ", ")))
		e.add("faults", ok("these work on the parts: %s", cmp.Or(strings.Join(chaos.Choices(e.File.Parts), ", "), "none")))
	}
	return true
}

func (e *exam) noteFailedPart(ctx context.Context) {
	if failure, ok := errors.AsType[partFailure](context.Cause(ctx)); ok {
		e.Unreachable = true
		e.add("parts", fail(failure.Error(), "correct this part in the target file"))
	}
}

// checkProxies only warns, since a service may connect to a store at its first use.
func (e *exam) checkProxies() {
	bypassed := e.system.Bypassed()
	for _, sentence := range bypassed {
		found, advice, _ := strings.Cut(sentence, ": ")
		if !e.Try {
			advice = "add --try, since it may connect only for a purchase; otherwise " + advice
		}
		e.add("proxies", warn(found, advice))
	}
	if bypassed == nil && slices.ContainsFunc(e.File.Parts, func(p part.Spec) bool { return p.Called && !p.InService }) {
		e.add("proxies", ok("the service reaches its stores through them"))
	}
}

// isStarted reports whether a place is that of a store which seckillctl has configured itself.
func (e *exam) isStarted(place string) bool {
	return slices.ContainsFunc(e.File.Parts, func(p part.Spec) bool {
		first, _, _ := strings.Cut(e.File.Variables[p.Variable("ADDRESSES")], ",")
		return p.Start != "" && (strings.Contains(place, first) ||
			strings.HasSuffix(place, ":"+e.File.Variables[p.Variable("PORT")]))
	})
}
