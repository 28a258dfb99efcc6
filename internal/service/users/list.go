package users

import (
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/secrets"
)

// Want says how many buyers a run needs.
type Want struct {
	Crowd   int
	Exactly bool // having fewer than Crowd is an error
	FewLate bool // no more late buyers than the default, whatever the file says
}

// List is the buyers that a Source offers. It is never changed, so runs may share it.
type List struct {
	roster  history.Roster
	crowd   int
	columns map[request.Slot][]string
	secrets secrets.Set
	where   string // the key users in the target file
}

// Read takes up to want.Crowd buyers for the load, and sets some aside as late buyers.
func (s *Source) Read(want Want) (*List, error) {
	list := &List{
		roster: history.Roster{First: s.spec.From}, columns: map[request.Slot][]string{},
		where: s.target.Where("users"),
	}
	late := s.spec.Late
	if want.FewLate {
		late = min(late, defaultLateBuyers)
	}
	available, where := want.Crowd+late, list.where
	switch {
	case s.path != "":
		table, err := s.readFile(available, &list.secrets)
		if err != nil {
			return nil, err
		}
		list.take(table, s)
		available, where = len(table.lineOf), s.path
	case s.target.Has("users.count"):
		available = s.spec.Count
	case s.hasSetup:
		available = want.Crowd // setup may have made just the accounts that SECKILL_USERS told it of
	}

	const fewest, lateShare = 2, 5
	if want.Exactly && available < want.Crowd {
		return nil, input.Errorf(where, "too few users: there are %d and the scenario asks for %d; "+
			"add more, or run with --users %d", available, want.Crowd, available)
	}
	if available < fewest {
		return nil, input.Errorf(where, "too few users: there are %d, and a rehearsal needs at least %d",
			available, fewest)
	}
	late = min(late, max(available-want.Crowd, available/lateShare, 1))
	list.crowd = min(want.Crowd, available-late)
	list.roster.Count = list.crowd + late
	if list.roster.Names != nil {
		list.roster.Names = slices.Clip(list.roster.Names[:list.roster.Count])
	}
	return list, nil
}

// take keeps the ids of a users file, and the columns that requests use.
func (l *List) take(t *table, s *Source) {
	if l.roster = (history.Roster{Anonymous: t.id < 0}); t.id >= 0 {
		l.roster.Names = t.columns[t.id].values
		l.columns[request.SlotUser] = l.roster.Names
	} else if !every(t.names, secrets.IsSecretName) {
		l.roster.Columns = t.names
	}
	for i, name := range t.names { // after the id, so that {{user}} stays the column of that name
		if s.needs(name) {
			l.columns[s.scope.Slot(name)] = t.columns[i].values
		}
	}
}

// Secrets is the tokens in the file, including those of the buyers who were not needed. Nothing may be added to it.
func (l *List) Secrets() *secrets.Set { return &l.secrets }
