package target

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
)

const (
	defaultLateBuyers = 20
	maxLateBuyers     = 10_000
)

// Users are the buyers of a run. The first Crowd of them make the load; the rest are the late buyers.
type Users struct {
	Roster history.Roster
	Crowd  int

	bots    scenarios.Bots   // whose accounts are the last of the crowd
	columns map[int][]string // by slot
	slots   []int
}

func (c *compiler) declareUsers() {
	spec := &c.users
	spec.File, _ = c.expand("users.file", spec.File)
	spec.ID = strings.ToLower(spec.ID)
	switch {
	case spec.File != "" && (c.source.Has("users.from") || c.source.Has("users.count")):
		c.source.Problemf("users", "buyers come from a file or from a range; keep file, or from and count")
	case spec.File == "" && spec.Columns != nil:
		c.source.Problemf("users.columns", "columns describe a file; add file, as in {file: tokens.csv, columns: [user, token]}")
	case spec.File == "" && spec.ID != "":
		c.source.Problemf("users.id", "id names a column of a file; add file, as in {file: tokens.csv, id: uid}")
	case spec.Columns != nil && len(spec.Columns) == 0:
		c.source.Problemf("users.columns", "the list is empty; name the columns, or remove the key if the file has a header")
	case spec.From > math.MaxInt64/2:
		c.source.Problemf("users.from", "%d leaves no room to count up; list such ids in a file", spec.From)
	case spec.Late < 1 || spec.Late > maxLateBuyers:
		c.source.Problemf("users.late", "%d is out of range; use 1 to %d", spec.Late, maxLateBuyers)
	}
	c.scope.headerDecides = spec.File != "" && spec.Columns == nil
	if spec.File == "" {
		c.scope.define("user")
	}
	for i, column := range spec.Columns {
		spec.Columns[i] = strings.ToLower(column)
		if name := spec.Columns[i]; slices.Contains(c.scope.names[slotQuantity:slotOrder+1], name) || slices.Contains(spec.Columns[:i], name) {
			c.source.Problemf("users.columns", "{{%s}} is already a variable; give the column another name", name)
		}
		c.scope.define(spec.Columns[i])
	}
	if spec.idColumn(spec.Columns) >= 0 {
		c.scope.define("user")
	} else if spec.ID != "" && len(spec.Columns) > 0 {
		c.source.Problemf("users.id", "%s", input.Unknown("column", spec.ID, spec.Columns))
	}
}

// idColumn is the position of the buyers' ids among the columns, or -1.
func (s usersSpec) idColumn(names []string) int {
	if s.ID != "" {
		return slices.Index(names, s.ID)
	}
	for _, name := range []string{"user", "user_id", "userid", "user id", "user-id"} {
		if at := slices.Index(names, name); at >= 0 {
			return at
		}
	}
	return -1
}

// LacksUserIDs reports that neither the users file nor a login says who the buyers are. Call it after ReadUsers.
func (t *Target) LacksUserIDs() bool {
	return t.Users.Roster.Anonymous && !slices.ContainsFunc(t.Login, func(step *Step) bool {
		return slices.ContainsFunc(step.captures, func(c *capture) bool { return c.slot == slotUser })
	})
}

// ReadUsers sets up to crowd buyers for the load, and some aside as late buyers.
// With exactly, having fewer than crowd is an error.
func (t *Target) ReadUsers(crowd int, exactly bool) error {
	users := &Users{Roster: history.Roster{First: t.users.From}, columns: map[int][]string{}}
	available, where := crowd+t.users.Late, t.source.Where("users")
	if t.source.Has("users.count") {
		available = t.users.Count
	} else if t.users.File == "" && t.setup != nil {
		available = crowd // setup may have made just the accounts that SECKILL_USERS told it of
	}
	if t.users.File != "" {
		table, err := t.readUsersFile(available)
		if err != nil {
			return err
		}
		if users.Roster = (history.Roster{Anonymous: table.id < 0}); table.id >= 0 {
			users.Roster.Names = table.columns[table.id]
			users.set(slotUser, users.Roster.Names)
		} else if slices.ContainsFunc(table.names, func(name string) bool { return !looksSecret(name) }) {
			users.Roster.Columns = table.names
		}
		for i, name := range table.names { // after the id, so that {{user}} stays the column of that name
			if t.needs(name) {
				users.set(t.scope.slot(name), table.columns[i])
			}
		}
		available, where = table.rows, t.beside(t.users.File)
	}
	const fewest, lateShare = 2, 5
	if exactly && available < crowd {
		return input.Errorf(where, "too few users: there are %d and the scenario asks for %d; add more, or run with --users %d", available, crowd, available)
	}
	if available < fewest {
		return input.Errorf(where, "too few users: there are %d, and a rehearsal needs at least %d", available, fewest)
	}
	late := min(t.users.Late, max(available-crowd, available/lateShare, 1))
	users.Crowd = min(crowd, available-late)
	users.Roster.Count = users.Crowd + late
	if users.Roster.Names != nil {
		users.Roster.Names = users.Roster.Names[:users.Roster.Count]
	}
	t.Users = users
	return nil
}

// SetAsideBots gives the last accounts of the crowd to the bots. Call it after ReadUsers and before LogIn.
func (t *Target) SetAsideBots(bots scenarios.Bots) error {
	if bots.AllAccounts() >= t.Users.Crowd {
		return input.Errorf(t.source.Where("users"), "too few users: the bots' %d accounts leave no people among the %d in the load; add users, or lower crowd.bots",
			bots.AllAccounts(), t.Users.Crowd)
	}
	t.Users.bots = bots
	return nil
}

// People is how many of the crowd are not bots. They come first.
func (u *Users) People() int { return u.Crowd - u.bots.AllAccounts() }

// Split deals the buyers out to shards.
func (u *Users) Split(shards int) history.Split {
	return history.Split{Shards: shards, People: u.People(), Crowd: u.Crowd, BotAccounts: u.bots.Accounts}
}

// Fingerprint tells lists of buyers apart, before LogIn. It is too short to give a token away, and leaves the tokens
// out where there are user ids, so that they may be renewed.
func (u *Users) Fingerprint() string {
	sum := sha256.New()
	fmt.Fprintln(sum, u.Roster.Count, u.Roster.First)
	telling := u.columns
	if u.Roster.Names != nil {
		telling = map[int][]string{slotUser: u.Roster.Names}
	}
	var columns []string // sorted, since slots follow the order of the target file
	for _, values := range telling {
		column := sha256.New()
		for _, value := range values[:u.Roster.Count] {
			fmt.Fprintln(column, value)
		}
		columns = append(columns, string(column.Sum(nil)))
	}
	slices.Sort(columns)
	fmt.Fprint(sum, columns)
	return hex.EncodeToString(sum.Sum(nil)[:4])
}

func (u *Users) origin(buyer int) origin {
	if people := u.People(); buyer >= people && buyer < u.Crowd {
		return origin{n: (buyer - people) / u.bots.Accounts, bot: true}
	}
	return origin{n: buyer}
}

// UseFewLateBuyers undoes a choice of more than the default. Call it before ReadUsers.
func (t *Target) UseFewLateBuyers() { t.users.Late = min(t.users.Late, defaultLateBuyers) }

// UsersAwaitSetup reports that ReadUsers must not come before SetUp, which may write their file.
func (t *Target) UsersAwaitSetup() bool { return t.setup != nil && t.users.File != "" }

// LearnSecrets reads the users file only to mask its tokens. ReadUsers is what reports its mistakes.
func (t *Target) LearnSecrets() {
	if t.users.File != "" {
		_, _ = t.readUsersFile(0)
	}
}

func (u *Users) set(slot int, values []string) {
	if !slices.Contains(u.slots, slot) {
		u.slots = append(u.slots, slot)
	}
	u.columns[slot] = values
}

func (u *Users) fill(values [][]byte, buyer int) {
	if u.Roster.Names == nil && !u.Roster.Anonymous {
		values[slotUser] = strconv.AppendInt(values[slotUser], u.Roster.First+int64(buyer), 10)
	}
	for _, slot := range u.slots {
		values[slot] = append(values[slot][:0], u.columns[slot][buyer]...)
	}
}
