package hunt

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"seckillctl/chaos/stack"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// The defaults of the options.
const (
	DefaultBudget = 10 * time.Minute
	// defaultRecoveryTime is for a service that shows no sign of unfinished work. One that does gets settle.timeout.
	defaultRecoveryTime = 15 * time.Second
)

// Options are what the user asked for, beside the service.
type Options struct {
	Budget time.Duration
	Only   []finding.Kind // nil for all
	Quiet  time.Duration  // how long to watch the sale after each broken call, at least
	Replay string         // the folder of a finding
	// Resends says that a buy which is sent twice must make at most one order. Only the user can know that.
	Resends bool
}

// Plan reads and checks the input.
func Plan(files plan.Options, options Options) (*Hunt, error) {
	h := &Hunt{options: options, watch: newWatch()}
	if err := h.checkOptions(files); err != nil {
		return nil, err
	}
	files.Scenario, files.SetsLoad = "flash-sale", true
	p, err := plan.Read(files)
	if err != nil {
		return nil, err
	}
	h.plan = p
	s, lenient := &p.Scenario, new(scenarios.Percent(100))
	if seats := len(s.Sale.SeatIDs()); seats > 0 && seats < h.stock() {
		return nil, input.Errorf(files.Target.Path, "a hunt needs %d seats; list more in sale.seats", h.stock())
	}
	s.Name, s.Sale = "hunt", s.Sale.WithStock(h.stock())
	s.Sale.Opens, s.Sale.Closes = 0, 0
	s.Crowd.Users, s.Client.Connections, s.Load = 60, 2, []scenarios.Stage{{Burst: 1}}
	s.Thresholds = scenarios.Thresholds{ErrorRateOutsideFaults: lenient}
	if p.FewLateBuyers = true; p.File == nil {
		err = chooseStack(&p)
	} else {
		err = h.requireHuntable(p.File)
	}
	if err = cmp.Or(err, p.Complete()); err != nil {
		return nil, err
	}
	h.plan = p
	plan.WarnOfProbes(p.Progress, p.File)
	return h, nil
}

func (h *Hunt) checkOptions(files plan.Options) (err error) {
	for _, kind := range h.options.Only {
		if !slices.Contains(finding.Kinds, kind) {
			return input.Errorf("--only", "%s", input.Unknown("kind", string(kind), namesOf(finding.Kinds)))
		}
	}
	switch {
	case files.Target.Path == "" && !files.Overrides.Has("strategy"):
		return input.Errorf("--target", "say what to hunt in: your service with --target FILE, "+
			"or a design of the reference server with --strategy NAME")
	case h.options.Budget <= 0:
		return input.Errorf("--budget", "give the hunt some time, as in 10m")
	case h.options.Replay != "" && h.options.Only != nil:
		return input.Errorf("--only", "a replay runs one trial; remove --only")
	case h.options.Replay != "":
		if h.replay, err = readReplay(h.options.Replay); err == nil && h.replay.Variant == finding.Resend {
			h.options.Resends = true
		}
	}
	if len(h.options.Only) == 0 {
		h.options.Only = finding.Kinds
	}
	return err
}

// chooseStack prefers a database whose calls can be seen, and gives a strategy the Redis that it needs.
func chooseStack(p *plan.Plan) error {
	chosen, overrides := &p.Scenario.Stack, p.Options.Overrides
	for _, db := range []part.Type{part.Postgres, part.MySQL} {
		installed := stack.CanStart([]part.Spec{{Is: db, Start: part.Standalone}}, "process") == nil
		if installed && !overrides.Has("db") && chosen.DB == string(part.SQLite) {
			chosen.DB = string(db)
		}
	}
	if chosen.Strategy == "redlock" && !overrides.Has("redis") {
		chosen.Redis = string(part.Independent)
	}
	return stack.CanStart([]part.Spec{{Is: part.Redis, Start: part.Standalone}}, chosen.Runtime) // not an emulated one
}

func (h *Hunt) requireHuntable(file *targetfile.File) error {
	var problems input.Problems
	lacks := func(message string) { problems = append(problems, input.Problem{Where: file.Path, Message: message}) }
	if file.Parts == nil {
		lacks("a hunt watches the calls between the service's parts; add parts, as `seckillctl init` shows")
	}
	if !slices.Contains(file.ProbeKeys(), "audit.orders") {
		lacks("a hunt must read the orders after each trial; add audit.orders")
	}
	if !file.HasSetup() && file.Reset == nil {
		lacks("each trial needs a fresh sale of $SECKILL_STOCK units; add a setup or a reset command")
	}
	if h.options.Resends && !file.CanTellResends() {
		lacks("a buy has no {{request_id}}, computed value or prepare step, so the service could not tell a resend " +
			"from a new buy; add its idempotency key to the request, or remove --resends")
	}
	if problems != nil {
		return problems
	}
	return nil
}

// command writes a command line for a hunt in the same service.
func (h *Hunt) command(extraFlags ...string) string {
	words, overrides := append([]string{"seckillctl", "hunt"}, h.plan.Options.Target.Flags()...), h.plan.Options.Overrides
	for _, flag := range slices.Sorted(maps.Keys(overrides.Flags)) {
		words = append(words, "--"+flag, overrides.Flags[flag])
	}
	for _, setting := range overrides.Settings {
		words = append(words, "--set", setting)
	}
	if h.options.Quiet > 0 {
		words = append(words, "--quiet-for", h.options.Quiet.String())
	}
	if h.options.Resends {
		words = append(words, "--resends")
	}
	return shellescape.QuoteCommand(append(words, extraFlags...))
}

func (h *Hunt) repeatCommand() string {
	var flags []string
	if h.replay != nil {
		flags = []string{"--replay", h.options.Replay}
	} else if h.kindsLeftOut() != nil {
		flags = []string{"--only", strings.Join(namesOf(h.options.Only), ",")}
	}
	if h.options.Budget > DefaultBudget {
		flags = append(flags, "--budget", h.options.Budget.String())
	}
	return h.command(flags...)
}

func (h *Hunt) kindsLeftOut() (kinds []finding.Kind) {
	for _, kind := range finding.Kinds {
		if !slices.Contains(h.options.Only, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func namesOf(kinds []finding.Kind) []string {
	return phrase.Each(kinds, func(kind finding.Kind) string { return string(kind) })
}

// recoveryTime is how long a service gets to recover. unfinished says that it shows signs of work that is still to be done.
func (h *Hunt) recoveryTime(unfinished bool) time.Duration {
	limit := h.plan.Scenario.Settle.Timeout.Std()
	if unfinished || h.plan.Options.Overrides.Has("settle") {
		return limit
	}
	return defaultRecoveryTime
}
