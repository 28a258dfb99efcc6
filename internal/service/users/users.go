package users

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/request"
	"seckillctl/scenarios"
)

// Users are the buyers of one run. The first Crowd of them make the load; the rest are the late buyers.
type Users struct {
	Roster history.Roster
	Crowd  int

	bots    scenarios.Bots // whose accounts are the last of the crowd
	columns []variable
	logins  []variable // with a value for each session
}

// variable has a value for each buyer. The values may belong to a List, so they are replaced and never changed.
type variable struct {
	slot   request.Slot
	values []string
}

// ForRun returns the buyers of one run, and gives the last accounts of the crowd to the bots.
func (l *List) ForRun(bots scenarios.Bots) (*Users, error) {
	if bots.AllAccounts() >= l.crowd {
		return nil, input.Errorf(l.where, "too few users: the bots' %d accounts leave no people among the %d in the "+
			"load; add users, or lower crowd.bots", bots.AllAccounts(), l.crowd)
	}
	u := &Users{Roster: l.roster, Crowd: l.crowd, bots: bots}
	for slot, values := range l.columns {
		u.columns = append(u.columns, variable{slot, values})
	}
	return u, nil
}

// People is how many of the crowd are not bots. They come first.
func (u *Users) People() int { return u.Crowd - u.bots.AllAccounts() }

// Split divides the buyers among shards.
func (u *Users) Split(shards int) history.Split {
	return history.Split{Shards: shards, People: u.People(), Crowd: u.Crowd, BotAccounts: u.bots.Accounts}
}

// Fingerprint tells lists of buyers apart, before they log in. It is too short to give a token away, and leaves the
// tokens out where there are user ids, so that they may be renewed.
func (u *Users) Fingerprint() string {
	sum := sha256.New()
	fmt.Fprintln(sum, u.Roster.Count, u.Roster.First)
	telling := u.columns
	if u.Roster.Names != nil {
		telling = []variable{{request.SlotUser, u.Roster.Names}}
	}
	var columns []string // sorted, since slots follow the order of the target file
	for _, variable := range telling {
		column := sha256.New()
		for _, value := range variable.values[:u.Roster.Count] {
			fmt.Fprintln(column, value)
		}
		columns = append(columns, string(column.Sum(nil)))
	}
	slices.Sort(columns)
	fmt.Fprint(sum, columns)
	return hex.EncodeToString(sum.Sum(nil)[:4])
}

// Identity is a hash of a buyer's id and columns. Call it before KeepLogins.
func (u *Users) Identity(buyer int) string {
	var values []string // sorted, since the columns are in no order
	for _, column := range u.columns {
		values = append(values, column.values[buyer])
	}
	slices.Sort(values)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", u.Roster.Name(buyer), values))
	return hex.EncodeToString(sum[:16])
}

// Origin says whether a buyer is a person or an account of a bot, and which one.
func (u *Users) Origin(buyer int) request.Origin {
	if people := u.People(); buyer >= people && buyer < u.Crowd {
		return request.Origin{N: (buyer - people) / u.bots.Accounts, Bot: true}
	}
	return request.Origin{N: buyer}
}

// Fill puts a buyer's id and columns, and the login captures of one of their sessions, into vars.
func (u *Users) Fill(vars *request.Vars, buyer, session int) {
	if u.Roster.Names == nil && !u.Roster.Anonymous {
		vars.PutInt(request.SlotUser, u.Roster.First+int64(buyer))
	}
	for _, column := range u.columns {
		vars.Put(column.slot, column.values[buyer])
	}
	for _, captured := range u.logins {
		vars.Put(captured.slot, captured.values[session])
	}
}

// Gives reports whether a column or a login gives each buyer a value for the variable.
func (u *Users) Gives(slot request.Slot) bool {
	return slices.ContainsFunc(slices.Concat(u.columns, u.logins), func(v variable) bool { return v.slot == slot })
}

// KeepLogins stores what the logins captured, by slot and then by session. Each buyer's sessions follow each other.
// A captured user id becomes the buyer's name.
func (u *Users) KeepLogins(captured map[request.Slot][]string) error {
	u.columns = slices.DeleteFunc(u.columns, func(v variable) bool { return captured[v.slot] != nil })
	u.logins = nil
	for slot, values := range captured {
		u.logins = append(u.logins, variable{slot, values})
	}
	ids := captured[request.SlotUser]
	if ids == nil {
		return nil
	}
	var names []string
	for ofBuyer := range slices.Chunk(ids, len(ids)/u.Roster.Count) {
		if names = append(names, ofBuyer[0]); slices.Min(ofBuyer) != slices.Max(ofBuyer) {
			return errors.New("login gave one buyer two user ids; let it use the same account each time, or remove sessions")
		}
	}
	u.Roster = history.Roster{Count: u.Roster.Count, Names: names}
	return RequireDistinct(names)
}

// RequireDistinct checks the user ids that logins gave. A buyer who has not logged in has "".
func RequireDistinct(names []string) error {
	known := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	slices.Sort(known)
	if count := len(known); len(slices.Compact(known)) < count {
		return errors.New("login gave two buyers the same user id; give each buyer an account of their own")
	}
	return nil
}
