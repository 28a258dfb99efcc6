package target

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// The variables that every target has.
const (
	slotUser = iota
	slotQuantity
	slotRequestID
	slotOrder

	noSlot = -1
)

// scope gives each variable a slot, and knows which have a value by the step being compiled.
type scope struct {
	names   []string
	defined []string
	used    map[int]string // slot, and the first key that uses it

	// A users file with a header is read after setup. Until then any name may be one of its columns.
	headerDecides bool
	columns       []string
	fleeting      []int // slots that hold a secret for one purchase only

	// The variables that the generator makes up, unless a column or a capture gives them.
	traits []trait
	item   int
	inView bool
}

func newScope() *scope {
	names := []string{"user", "quantity", "request_id", "order"}
	return &scope{names: names, defined: slices.Clone(names[slotQuantity:slotOrder]), used: map[int]string{}, item: noSlot}
}

func (s *scope) slot(name string) int {
	if !slices.Contains(s.names, name) {
		s.names = append(s.names, name)
	}
	return slices.Index(s.names, name)
}

func (s *scope) define(name string) int {
	if !slices.Contains(s.defined, name) {
		s.defined = append(s.defined, name)
	}
	return s.slot(name)
}

// use returns the slot of a variable that the value of key names, if it can have a value there.
func (s *scope) use(key, name string) (int, bool) {
	switch {
	case slices.Contains(s.defined, name):
	case name == "item" && s.inView:
		s.item = s.slot(name)
	case traits[name] != nil:
		s.traits = append(s.traits, trait{s.define(name), traits[name]})
	case s.headerDecides && name != s.names[slotOrder]:
		s.columns = append(s.columns, name)
		s.define(name)
	default:
		return 0, false
	}
	slot := s.slot(name)
	if s.used[slot] == "" {
		s.used[slot] = key
	}
	return slot, true
}

// offered lists the variables that a request may use at this point.
func (s *scope) offered() []string {
	names := slices.Concat(s.defined, slices.Collect(maps.Keys(traits)))
	if s.inView {
		names = append(names, "item")
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Vars holds one buyer's variables, and the buffers for their requests. A sender reuses it, so nothing is allocated.
type Vars struct {
	target        *Target
	runID         string
	values        [][]byte
	body, request []byte
}

// NewVars makes the variables for one sender.
func (t *Target) NewVars(runID string) *Vars {
	return &Vars{target: t, runID: runID, values: make([][]byte, len(t.scope.names))}
}

// Set loads the variables of one purchase.
func (v *Vars) Set(buyer, quantity int, seq int64) {
	for slot := range v.values {
		v.values[slot] = v.values[slot][:0]
	}
	for _, trait := range v.target.scope.traits { // first, so that a column replaces it
		v.values[trait.slot] = trait.append(v.values[trait.slot], v.target.Users.origin(buyer))
	}
	v.target.Users.fill(v.values, buyer)
	v.values[slotQuantity] = strconv.AppendInt(v.values[slotQuantity], int64(quantity), 10)
	v.values[slotRequestID] = strconv.AppendInt(append(append(v.values[slotRequestID], v.runID...), '-'), seq, 10)
}

// noOrder is what services say where they have no order id.
const noOrder = "0"

// Order is the captured order id, valid until the next Set.
func (v *Vars) Order() string {
	if id := view(v.values[slotOrder]); id != noOrder {
		return id
	}
	return ""
}

// Clone copies the values, for a request that follows later.
func (v *Vars) Clone() *Vars {
	clone := &Vars{target: v.target, runID: v.runID, values: make([][]byte, len(v.values))}
	for slot, value := range v.values {
		clone.values[slot] = slices.Clone(value)
	}
	return clone
}

// Mask hides every secret in text, this purchase's own too.
func (v *Vars) Mask(text string) string { return v.target.Secrets.Mask(v.maskFleeting(text)) }

func (v *Vars) maskFleeting(text string) string {
	for _, slot := range v.target.scope.fleeting {
		if value := v.values[slot]; len(value) >= shortestSecret {
			for _, form := range spellings(string(value)) {
				if len(form) >= shortestSecret {
					text = strings.ReplaceAll(text, form, mask)
				}
			}
		}
	}
	return text
}

// UsesQuantity reports whether any request tells the service how many units the buyer wants.
func (t *Target) UsesQuantity() bool { return t.scope.used[slotQuantity] != "" }

// view reads bytes as a string without a copy. The string must not outlive their next change.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
