package shards

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service/own"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/internal/service/users"
	"seckillctl/reports"
)

// Merge is the end of a rehearsal whose load the shards have sent.
type Merge struct {
	set         *Set
	target      plan.Target
	file        *targetfile.File
	users       *users.List
	trustClocks bool
	progress    io.Writer
}

// PlanMerge reads the target file, by default the one that the shards had. It must have their probes and their buyers.
func (s *Set) PlanMerge(named plan.Target, trustClocks bool, progress io.Writer) (m *Merge, err error) {
	if named.Path == "" {
		if _, err := os.Stat(s.Run.Target); err != nil {
			return nil, input.Errorf("--merge", "the shards had the target file %s, which is not here; "+
				"name it with --target", s.Run.Target)
		}
		named.Path = s.Run.Target
	}
	m = &Merge{set: s, target: named, trustClocks: trustClocks, progress: progress}
	if m.file, err = named.Load(); err != nil {
		return nil, err
	}
	plan.WarnOfProbes(progress, m.file)
	if err := s.requireProbes(m.file); err != nil {
		return nil, err
	}
	if m.users, err = m.file.ReadUsers(users.Want{Crowd: s.Scenario.Crowd.Users}); err != nil {
		return nil, err
	}
	t := target.Open(m.file, target.Run{Scenario: s.Scenario})
	defer t.Close()
	if err := t.UseUsers(m.users, s.Scenario.Crowd.Bots); err != nil {
		return nil, err
	}
	if t.Users.Fingerprint() != s.first.Shard.Users || t.Users.Split(s.Count()) != s.first.Shard.Split {
		return nil, input.Errorf(t.Path, "its users are not those that the shards had; "+
			"merge with the same target file and users file")
	}
	return m, nil
}

// Run joins the shards' histories and audits the sale. It leaves an ordinary run in the folder, and fails as
// rehearsal.Run does.
func (m *Merge) Run(ctx context.Context, folder runfolder.Folder) (*reports.Report, error) {
	p := rehearsal.Plan{
		Scenario: m.set.Scenario, ID: m.set.Run.ID, Folder: folder, Repeat: m.repeatCommand(folder), Progress: m.progress,
	}
	system := own.Attach(m.file)
	return rehearsal.Perform(ctx, system, p, func(ctx context.Context, run *rehearsal.Recorder) error {
		return m.audit(ctx, run, system)
	})
}

func (m *Merge) audit(ctx context.Context, run *rehearsal.Recorder, system *own.System) error {
	record := m.set.Run
	record.Repeat, record.Target = run.Repeat, m.file.Path
	run.History.Note(history.Event{Run: &record})
	run.History.Note(history.Event{Roster: &m.set.Roster})
	started, err := run.StartSystem(ctx, system, m.set.StartAt())
	if err != nil {
		return err
	}
	t := started.Target
	if err := t.UseUsers(m.users, run.Scenario.Crowd.Bots); err != nil {
		return err
	}

	run.Display.Phase("join", 0, func() string { return "reading the shards' histories" })
	dates := t.NewDateReader()
	joined, err := m.set.Join(ctx, run.History, dates.Read, m.trustClocks)
	if dates.Close(); err != nil {
		return err
	}

	sale := rehearsal.Resume(ctx, run, system, joined.Earlier)
	defer sale.Close()
	sale.AwaitExpiry(ctx, joined.LastOrder)
	audit := sale.Settle(ctx)
	if !joined.LacksAny() && audit.Settled && audit.Orders.Readable() && m.logInLateBuyers(ctx, run, t, audit.Orders) {
		audit = sale.SellWhatIsLeft(ctx, audit)
	}
	audit.CancelledBy = joined.CancelledBy

	// Teardown may wipe what another merge has yet to read.
	system.KeepSale = !m.set.AllEnded() || audit.Err() != nil || ctx.Err() != nil
	if system.KeepSale && t.Teardown != nil {
		run.Display.Say("Teardown was not run, so that you can merge again.")
	}
	return sale.StoreAudit(audit)
}

// logInLateBuyers reports whether they can be sent, which they cannot if they have bought already.
func (m *Merge) logInLateBuyers(
	ctx context.Context, run *rehearsal.Recorder, t *target.Target, orders *history.Orders,
) bool {
	roster, crowd := m.set.Roster, t.Users.Crowd
	err := run.LogIn(ctx, func(buyer int) bool { return buyer >= crowd })
	if err == nil && roster.Names != nil && t.Users.Roster.Names != nil && roster.Names[crowd] == "" {
		copy(roster.Names[crowd:], t.Users.Roster.Names[crowd:]) // the logins have given their ids
		run.History.Note(history.Event{Roster: &roster})
		err = users.RequireDistinct(roster.Names)
	}
	if err != nil {
		run.Doubt("no late buyer was sent: " + cmp.Or(context.Cause(ctx), err).Error())
		return false
	}
	late := map[string]bool{}
	for buyer := crowd; buyer < roster.Count; buyer++ {
		late[roster.Name(buyer)] = true
	}
	if slices.ContainsFunc(orders.Rows, func(order history.Order) bool { return late[order.Buyer] }) {
		run.Doubt("the late buyers have orders already, as they do after a merge; " +
			"the folder of the first merge has the verdict")
		return false
	}
	return true
}

func (m *Merge) repeatCommand(folder runfolder.Folder) string {
	words := append([]string{"seckillctl", "run", folder.Path(runfolder.Scenario)}, m.target.Flags()...)
	if len(m.set.Scenario.Faults) > 0 {
		words[1] = "chaos"
	}
	if stock := m.set.Scenario.Sale.Stock; stock != m.file.Sale.Stock {
		words = append(words, "--stock", fmt.Sprint(stock))
	}
	return shellescape.QuoteCommand(append(words, "--shard", fmt.Sprint("I/", m.set.Count()), "--start-at", "TIME"))
}
