package target

import "seckillctl/internal/service/request"

// Vars holds the variables of one purchase of this run. A sender reuses it, so that nothing is allocated.
type Vars struct {
	request.Vars
	target *Target
	runID  string
}

// NewVars makes the variables for one sender. Its request ids start with runID.
func (t *Target) NewVars(runID string) *Vars { return &Vars{t.File.Scope.NewVars(), t, runID} }

// Set loads the variables of one purchase. A buyer's clicks have consecutive numbers, and so take the sessions in turn.
func (v *Vars) Set(buyer, quantity int, seq int64) {
	sessions := v.target.File.Sessions
	session := buyer*sessions + int(seq%int64(sessions))
	v.Start(v.target.Users.Origin(buyer), quantity, v.runID, seq)
	v.Tab.Start(v.target.jars.Of(session))
	v.target.Users.Fill(&v.Vars, buyer, session) // last, so that a column replaces a value that was made up
}

// Clone copies the values, for a request that follows later.
func (v *Vars) Clone() *Vars { return &Vars{v.Vars.Clone(), v.target, v.runID} }

// Mask hides every secret in text, including those of this purchase.
func (v *Vars) Mask(text string) string { return v.target.Secrets.Mask(v.OneTimeSecrets().Mask(text)) }

// Excerpt is the start of a reply to this purchase, on one line, and without secrets.
func (v *Vars) Excerpt(body []byte) string { return v.target.Secrets.Excerpt(body, v.OneTimeSecrets()) }

// DrawsItems reports whether the views need SetItem: one uses {{item}}, and no column or capture gives it.
func (t *Target) DrawsItems() bool {
	slot, used := t.File.Scope.Item()
	return used && !t.Users.Gives(slot)
}
