package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/internal/judge/finding"
	"seckillctl/internal/load"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/service"
	"seckillctl/internal/service/target"
)

// The buyers of a trial, by their position among the users. Those who use up stock come after them.
// The first buyer's order lies between the other two in an index of buyers. Otherwise InnoDB's gap locks, on rows that
// setup has deleted, would make the rival wait for the victim and hide their race.
const (
	victim     = iota
	firstBuyer // shows that the sale works, and warms the service
	rival
	firstFiller
)

// errUnclean says that a buyer whom nothing disturbed was not served, or was not stored as told.
var errUnclean = errors.New("an undisturbed purchase went wrong")

// run is one rehearsal of a hunt: a trial, or a control that breaks nothing.
type run struct {
	*Hunt
	action finding.Action
	trial  *finding.Trial // nil for a control
	call   finding.Call
	hurry  bool // a failure like an earlier one need not be waited out

	sale      *rehearsal.Sale
	generator *load.Generator
	target    *target.Target
	trap      *trap
	resend    chan load.Resend // of the victim's buy, in a trial that sends it twice; closed when that buy has ended
	ordersDue int64            // the live orders that there must be, as long as nothing is broken
	usualTime time.Duration    // the longest that the service took to finish an undisturbed action

	mu        sync.Mutex
	purchases []*load.Purchase
	orders    map[int]*load.Purchase // the latest of each buyer
	seat      int                    // the first that no undisturbed purchase has asked for
	told      [2]func() string       // to the victim and to the rival
	failure   error                  // of the work in the background
	working   sync.WaitGroup
	workers   atomic.Int64

	answered, answeredInHold atomic.Bool // the victim
	rivalWaited              atomic.Bool
	answeredAt               time.Time
	seen                     []sighting // from the victim's request until the sale had settled
	sprung                   bool
	outcome                  settled
}

// busy runs work in the background. The sale is not settled until it is done.
func (r *run) busy(work func() error) {
	r.workers.Add(1)
	r.working.Go(func() {
		defer r.workers.Add(-1)
		err := work()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.failure = cmp.Or(r.failure, err)
	})
}

// share logs in only the buyers that a trial uses.
type share struct {
	rehearsal.WholeLoad
	stock int
}

func (s share) Buyers(sale service.Sale) (func(int) bool, error) {
	needed, crowd := firstFiller+s.stock, sale.Target.Users.Crowd
	if crowd < needed {
		return nil, input.Errorf(sale.File.Path, "a hunt needs %d users beside the late buyers, and has %d; add more",
			needed, crowd)
	}
	return func(buyer int) bool { return buyer < needed || buyer >= crowd }, nil
}

// steps are the first three of a rehearsal.
func (r *run) steps(ctx context.Context, recorder *rehearsal.Recorder) (err error) {
	recorder.History.Keep()
	r.watch.newSale()
	r.orders = map[int]*load.Purchase{}
	if r.sale, err = rehearsal.Start(ctx, recorder, r.system, share{stock: r.stock()}); err != nil {
		return err
	}
	defer r.sale.Close()
	r.generator, r.target = r.sale.Script()
	r.watch.secrets.Store(r.target.Secrets)
	r.survey(ctx, r.target)
	if err := r.prepare(ctx); err != nil {
		return err
	}
	if r.expect(r.action); r.trial != nil {
		r.trap, r.ordersDue = r.setTrap(ctx), 0
		if r.trial.Variant == finding.Resend {
			r.resend = make(chan load.Resend, 1)
		}
	}
	r.watch.mark(r.trap)
	told := r.act(ctx, r.action, load.Click{Buyer: victim, Choice: r.seat, Connection: victimsServer})
	r.answeredAt = time.Now()
	r.answered.Store(true)
	if r.tell(0, told); !finding.IsSuccess(told()) {
		r.ordersDue = 0
	}
	if r.resend != nil && r.trial.Kind != finding.Race && r.trap.sprung.Load() {
		<-r.trap.done
		r.working.Wait() // for the restart
		r.sendAgain(ctx)
	}
	r.outcome = r.settle(ctx)
	r.seen = r.watch.calls()
	r.watch.mark(nil)
	if r.sprung = r.trap != nil && r.trap.sprung.Load(); r.sprung {
		<-r.trap.done
	}
	if r.sprung && r.trial.Kind == finding.Race && r.call.Effect == finding.Reads && r.trap.holdsRival.Load() {
		r.notCovered("a race may be missed, since %s shares one connection to %s and a held reply holds up the rival "+
			"too; give the client a pool, as with shareNativeConnection=false for Lettuce", r.call.From, r.call.To)
	}
	r.working.Wait()
	for _, p := range r.purchases {
		p.GiveUp()
	}
	r.generator.EndScript()
	r.sellWhatIsLeft(ctx)
	if r.trial == nil {
		r.bypassed, err = r.system.Check(ctx)
		r.unused = r.unusedLinks()
	}
	return cmp.Or(context.Cause(ctx), err, r.sale.StoreAudit(r.outcome.audit))
}

// prepare brings the sale to the moment before the victim acts.
func (r *run) prepare(ctx context.Context) error {
	if err := r.undisturbed(ctx, firstBuyer, r.action); err != nil {
		return err
	}
	if r.watch.idle == nil {
		r.learnHabits(ctx)
	}
	var variant finding.Variant
	if r.trial != nil {
		variant = r.trial.Variant
	}
	for i := 0; variant == finding.LastUnit && i < r.stock()-2; i++ {
		if err := r.undisturbed(ctx, firstFiller+i, r.action); err != nil {
			return err
		}
	}
	var earlier []int
	switch {
	case r.action == finding.Payment && (variant == finding.LastUnit || variant == finding.OtherBuyer):
		earlier = []int{victim, rival}
	case r.action != finding.Purchase:
		earlier = []int{victim}
	case variant == finding.SameBuyer: // so that one more order is allowed
		earlier = slices.Repeat([]int{victim}, r.perUser()-1)
	}
	for _, buyer := range earlier {
		if buyer == rival && variant == finding.LastUnit {
			r.seat-- // both are to pay for the same one
		}
		if err := r.undisturbed(ctx, buyer, finding.Purchase); err != nil {
			return err
		}
	}
	return nil
}

// undisturbed lets a buyer buy, and then pay or cancel if that is the action. It returns when the service is done.
func (r *run) undisturbed(ctx context.Context, buyer int, last finding.Action) error {
	click := load.Click{Buyer: buyer, Choice: r.seat, Connection: victimsServer}
	if buyer >= rival {
		click.Connection = rivalsServer
	}
	for _, action := range slices.Compact([]finding.Action{finding.Purchase, last}) {
		r.watch.mark(nil)
		r.expect(action)
		told := r.act(ctx, action, click)
		if !finding.IsSuccess(told()) {
			return fmt.Errorf("%w: the outcome of a %s was %s", errUnclean, action, r.withReply(told(), buyer, action))
		}
		if state := r.awaitUsualEnd(ctx, action); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if problem := state.problem(); problem != "" || !finding.IsSuccess(told()) {
			return fmt.Errorf("%w: after a %s, %s", errUnclean, action, cmp.Or(problem, "the outcome was "+told()))
		}
	}
	r.seat++
	return nil
}

// expect counts the orders that are due. No invariant asks for the order of a buyer who is only told "queued", and
// the calls that store it would be missed.
func (r *run) expect(action finding.Action) {
	if r.target.Poll == nil {
		r.ordersDue += map[finding.Action]int64{finding.Purchase: 1, finding.Cancellation: -1}[action]
	}
}

func (r *run) withReply(told string, buyer int, action finding.Action) string {
	if reply := r.orders[buyer].Reply(); action == finding.Purchase && reply != "" {
		return told + " (" + reply + ")"
	}
	return told
}
