package request

import (
	"maps"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/parse"
)

// Slot is the position of a variable's value in Vars, which spares a request any look-up by name.
type Slot int

// The variables that every target has.
const (
	SlotUser Slot = iota
	SlotQuantity
	SlotRequestID
	SlotOrder
	noSlot Slot = -1
)

var builtIn = []string{SlotUser: "user", SlotQuantity: "quantity", SlotRequestID: "request_id", SlotOrder: "order"}

// Kind is what an expression takes a variable for. Only a computed one is ever more than Text.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Whole
	Fraction
	Truth
)

// Scope gives each variable a slot, and knows which variables have a value by the step that is being compiled.
// It does not change once the target file has been read.
type Scope struct {
	// HeaderDecides says that any name may be a column. A users file with a header cannot be read before setup has run.
	HeaderDecides bool

	// InView says that a view is being compiled, where {{item}} needs no definition.
	InView bool

	names   []string // by slot
	defined []string
	usedBy  map[Slot]string // the first key that uses a variable
	kinds   map[Slot]Kind
	columns []string
	oneTime []Slot

	// The variables that the generator makes up, unless a column or a capture gives them.
	traits []trait
	item   Slot
}

// NewScope has only the variables that the generator sets for every purchase.
func NewScope() *Scope {
	return &Scope{
		names: slices.Clone(builtIn), defined: slices.Clone(builtIn[SlotQuantity:SlotOrder]),
		usedBy: map[Slot]string{}, kinds: map[Slot]Kind{}, item: noSlot,
	}
}

// IsReserved reports whether a name is that of a variable which no column of a users file may give.
func IsReserved(name string) bool { return slices.Contains(builtIn[SlotQuantity:], name) }

// Slot finds a variable by its name. It is negative if there is no such variable.
func (s *Scope) Slot(name string) Slot { return Slot(slices.Index(s.names, name)) }

func (s *Scope) add(name string) Slot {
	if !slices.Contains(s.names, name) {
		s.names = append(s.names, name)
	}
	return s.Slot(name)
}

// Define says that the variable has a value in every request that is compiled from now on.
func (s *Scope) Define(name string) Slot { return s.DefineAs(name, Text) }

// DefineAs is Define for a variable of any kind.
func (s *Scope) DefineAs(name string, kind Kind) Slot {
	if !slices.Contains(s.defined, name) {
		s.defined = append(s.defined, name)
	}
	slot := s.add(name)
	s.kinds[slot] = kind
	return slot
}

// Kind is the kind that the variable has by now.
func (s *Scope) Kind(slot Slot) Kind { return s.kinds[slot] }

// Name is the name of a variable.
func (s *Scope) Name(slot Slot) string { return s.names[slot] }

// Forget undoes Define, for a variable of a step that later steps do not always follow.
func (s *Scope) Forget(slot Slot) {
	s.defined = slices.DeleteFunc(s.defined, func(name string) bool { return name == s.names[slot] })
}

// Defined lists the variables that have been defined.
func (s *Scope) Defined() []string { return slices.Clone(s.defined) }

// Columns lists the variables that were taken to be columns because HeaderDecides.
func (s *Scope) Columns() []string { return slices.Clone(s.columns) }

// UsedBy is the first key of the target file that uses the variable, or "" if none does.
func (s *Scope) UsedBy(name string) string { return s.usedBy[s.Slot(name)] }

// MarkOneTime says that the variable holds a secret which lasts for one purchase.
func (s *Scope) MarkOneTime(slot Slot) { s.oneTime = append(s.oneTime, slot) }

// Item is the slot of {{item}}, if a view uses it and nothing had defined it by then.
func (s *Scope) Item() (slot Slot, used bool) { return s.item, s.item != noSlot }

// Use returns the slot of a variable that the value of key names. It is a mistake if that can have no value there.
func (s *Scope) Use(c *parse.Context, key, name string) (Slot, bool) {
	slot, ok := s.use(key, strings.ToLower(name))
	if !ok {
		c.Problemf(key, "%s", input.Unknown("variable", name, s.offered()))
	}
	return slot, ok
}

func (s *Scope) use(key, name string) (Slot, bool) {
	switch {
	case slices.Contains(s.defined, name):
	case name == "item" && s.InView:
		s.item = s.add(name)
	case traits[name] != nil:
		s.traits = append(s.traits, trait{s.Define(name), traits[name]})
	case s.HeaderDecides && name != s.names[SlotOrder]:
		s.columns = append(s.columns, name)
		s.Define(name)
	default:
		return 0, false
	}
	slot := s.add(name)
	if s.usedBy[slot] == "" {
		s.usedBy[slot] = key
	}
	return slot, true
}

// offered lists the variables that a request may use at this point.
func (s *Scope) offered() []string {
	names := slices.Concat(s.defined, slices.Collect(maps.Keys(traits)))
	if s.InView {
		names = append(names, "item")
	}
	slices.Sort(names)
	return slices.Compact(names)
}
