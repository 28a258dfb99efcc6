package target

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"seckillctl/scenarios"
)

// File is a target file that has been checked.
type File struct {
	Path string
	Sale scenarios.Sale

	allowedHosts []string
	parsed       *Target
}

// LoadFile reads and checks a target file.
func LoadFile(path string, allowedHosts []string) (*File, error) {
	t, err := Load(path, allowedHosts)
	if err != nil {
		return nil, err
	}
	t.Close()
	return &File{Path: path, Sale: t.Sale, allowedHosts: allowedHosts, parsed: t}, nil
}

func (f *File) HasSetup() bool          { return f.parsed.HasSetup() }
func (f *File) HasPoll() bool           { return f.parsed.Poll != nil }
func (f *File) HasPay() bool            { return f.parsed.Pay != nil }
func (f *File) HasCancel() bool         { return f.parsed.Cancel != nil }
func (f *File) UsesQuantity() bool      { return f.parsed.UsesQuantity() }
func (f *File) UsersAwaitSetup() bool   { return f.parsed.UsersAwaitSetup() }
func (f *File) Addresses() int          { return len(f.parsed.Endpoints) }
func (f *File) FaultNames() []string    { return slices.Sorted(maps.Keys(f.parsed.Faults)) }
func (f *File) ViewNames() []string     { return slices.Sorted(maps.Keys(f.parsed.Views)) }
func (f *File) ProbeKeys() []string     { return f.parsed.Probes.Keys() }
func (f *File) OrdersWarning() *Warning { return f.parsed.Probes.OrdersWarning() }

// Want says how many buyers a run needs.
type Want struct {
	Crowd   int
	Exactly bool // having fewer than Crowd is an error
	FewLate bool // no more late buyers than the default, whatever the file says
}

// List is the buyers that a file offers. Several runs may use one list.
type List struct{ want Want }

// ReadUsers reads and checks the buyers.
func (f *File) ReadUsers(want Want) (*List, error) {
	t := Open(f, Run{})
	defer t.Close()
	list := &List{want}
	return list, t.UseUsers(list, scenarios.Bots{})
}

// UseUsers sets Users, and gives the last accounts of the crowd to the bots.
func (t *Target) UseUsers(list *List, bots scenarios.Bots) error {
	if list.want.FewLate {
		t.UseFewLateBuyers()
	}
	if err := t.ReadUsers(list.want.Crowd, list.want.Exactly); err != nil {
		return err
	}
	return t.SetAsideBots(bots)
}

// Run is what a target is told of the run that it serves.
type Run struct {
	ID        string
	Scenario  scenarios.Scenario
	LoadStart time.Time // zero if it is not known in advance
}

// Open returns the target of one run. It opens no connection yet. Close it at the end.
func Open(f *File, run Run) *Target {
	t, err := Load(f.Path, f.allowedHosts)
	if err != nil {
		panic(err)
	}
	t.CommandEnv, t.SellsSeveral = run.commandEnv(), run.Scenario.Crowd.Quantity.Max > 1
	return t
}

func (r Run) commandEnv() []string {
	sale := r.Scenario.Sale
	env := []string{fmt.Sprint("SECKILL_STOCK=", sale.Stock), fmt.Sprint("SECKILL_USERS=", r.Scenario.Crowd.Users), "SECKILL_RUN_ID=" + r.ID}
	for name, offset := range map[string]scenarios.Duration{"SECKILL_OPENS_MS": sale.Opens, "SECKILL_CLOSES_MS": sale.Closes} {
		if offset > 0 && !r.LoadStart.IsZero() {
			env = append(env, fmt.Sprint(name, "=", r.LoadStart.Add(offset.Std()).UnixMilli()))
		}
	}
	return env
}
