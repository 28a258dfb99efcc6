package request

import (
	"slices"
	"strconv"

	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/internal/nocopy"
	"seckillctl/internal/service/secrets"
)

// NoOrder is what services say where they have no order id.
const NoOrder = "0"

// Vars holds the variables of one purchase, and the buffers for its requests.
// A sender reuses it, so that nothing is allocated. The zero value serves requests that have no variables.
type Vars struct {
	Tab browser.Tab

	scope         *Scope
	values        [][]byte
	body, request []byte
}

// NewVars has no values yet.
func (s *Scope) NewVars() Vars { return Vars{scope: s, values: make([][]byte, len(s.names))} }

// Start forgets the last purchase, and sets the variables that the generator makes up for the next.
func (v *Vars) Start(who Origin, quantity int, runID string, seq int64) {
	for slot := range v.values {
		v.values[slot] = v.values[slot][:0]
	}
	for _, trait := range v.scope.traits {
		v.values[trait.slot] = trait.append(v.values[trait.slot], who)
	}
	v.PutInt(SlotQuantity, int64(quantity))
	v.values[SlotRequestID] = strconv.AppendInt(append(append(v.values[SlotRequestID], runID...), '-'), seq, 10)
}

// Put gives a variable a copy of value.
func (v *Vars) Put(slot Slot, value string) { v.values[slot] = append(v.values[slot][:0], value...) }

// PutInt gives a variable a number.
func (v *Vars) PutInt(slot Slot, value int64) {
	v.values[slot] = strconv.AppendInt(v.values[slot][:0], value, 10)
}

// Get returns a copy of a variable's value.
func (v *Vars) Get(slot Slot) string { return string(v.values[slot]) }

// Missing is the name of a variable that is needed and has no value.
type Missing string

func (m Missing) Error() string { return "{{" + string(m) + "}} has no value" }

// Require returns a Missing error if the variable has no value.
func (v *Vars) Require(slot Slot) error {
	if len(v.values[slot]) == 0 {
		return Missing(v.scope.names[slot])
	}
	return nil
}

// SetItem gives {{item}} its value for the next view. The scope must have an Item.
func (v *Vars) SetItem(id int64) { v.PutInt(v.scope.item, id) }

// Order is the captured order id, valid until the next Start.
func (v *Vars) Order() string {
	if id := nocopy.String(v.values[SlotOrder]); id != NoOrder {
		return id
	}
	return ""
}

// Clone copies the values, for a request that follows later. The copy shares the buyer's cookies.
func (v *Vars) Clone() Vars {
	clone := v.scope.NewVars()
	clone.Tab.Start(v.Tab.Jar)
	for slot, value := range v.values {
		clone.values[slot] = slices.Clone(value)
	}
	return clone
}

// OneTimeSecrets lists the captures, computed values and cookies of this purchase, valid until the next Start.
func (v *Vars) OneTimeSecrets() (values secrets.OneTime) {
	for _, slot := range v.scope.oneTime {
		values = append(values, v.values[slot])
	}
	for _, cookie := range v.Tab.Secrets() {
		values = append(values, []byte(cookie))
	}
	return values
}
