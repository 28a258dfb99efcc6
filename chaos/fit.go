package chaos

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// partFor returns the part that a fault of this kind hits: the one that it names, or else the only one that fits.
func (k Kind) partFor(fault scenarios.Fault, parts []part.Spec) (part.Spec, error) {
	if fault.Part != "" {
		named, found := part.Find(parts, fault.Part)
		if !found {
			return named, errors.New(input.Unknown("part", fault.Part, part.Names(parts)))
		}
		if !k.isFor(named) && !slices.Contains(k.alsoOn, named.Is) {
			return named, fmt.Errorf("%s does not fit %s, whose type is %s; it needs %s; %s",
				k.Name, named.Name, named.Is, k.types(), offer(named))
		}
		return named, k.refuses(named)
	}
	switch fitting := k.fitting(parts); len(fitting) {
	case 1:
		return fitting[0], nil
	case 0:
		return part.Spec{}, k.whyNoneFits(parts)
	default:
		return part.Spec{}, fmt.Errorf("%s fits several parts (%s); name one, as in --fault %[1]s:%[3]s@%[4]s",
			k.Name, strings.Join(part.Names(fitting), ", "), fitting[0].Name, fault.At)
	}
}

func (k Kind) isFor(p part.Spec) bool { return k.on == nil || slices.Contains(k.on, p.Is) }

// fitting lists the parts that a fault of this kind need not name.
func (k Kind) fitting(parts []part.Spec) []part.Spec {
	return slices.DeleteFunc(slices.Clone(parts), func(p part.Spec) bool {
		return p.Spare || !k.isFor(p) || k.refuses(p) != nil
	})
}

func (k Kind) whyNoneFits(parts []part.Spec) error {
	if at := slices.IndexFunc(parts, k.isFor); at >= 0 {
		return k.refuses(parts[at])
	}
	advice := "add such a part, or choose another fault"
	if at := slices.IndexFunc(parts, func(p part.Spec) bool { return slices.Contains(k.alsoOn, p.Is) }); at >= 0 {
		advice = fmt.Sprintf("if %s is your queue, write %s:%[1]s", parts[at].Name, k.Name)
	}
	return fmt.Errorf("%s fits no part, since it needs %s; %s", k.Name, k.types(), advice)
}

func (k Kind) types() string {
	var names []string
	for _, is := range k.on {
		if slices.Contains(part.Types, is) {
			names = append(names, string(is))
		}
	}
	return "a part of the type " + strings.Join(names, " or ")
}

// refuses says why a part of the right type cannot take the fault.
func (k Kind) refuses(p part.Spec) error {
	switch {
	case p.Is == part.SQLite && k.needs == aProcess && k.on != nil: // its write lock is held instead
	case p.Is == part.SQLite:
		return fmt.Errorf("SQLite has no process and no link, so it cannot have %s; "+
			"use --db mysql or --db postgres, or another fault: db-kill works on it", k.Name)
	case k.topologies != nil && !slices.Contains(k.topologies, p.Start):
		return fmt.Errorf("%s needs a Redis that seckillctl starts with replicas; "+
			"write start: %s in parts.%s, or choose another fault", k.Name, k.topologies[0], p.Name)
	case k.needs == aProcess && !p.HasProcess():
		return fmt.Errorf("%s is only an address, so it has no process for %s; "+
			"add container or run to parts.%[1]s, or %[3]s", p.Name, k.Name, offer(p))
	case k.needs == anAddress && p.Container != "" && p.Addresses == nil:
		return fmt.Errorf("%s must connect to %s; add address to parts.%[2]s", k.Name, p.Name)
	case k.needs == aProxy && !p.Called, k.needs == anyLink && !p.Called && !p.Calls:
		return fmt.Errorf("no link of %s goes through a proxy, which %s needs; %s", p.Name, k.Name, p.ProxyAdvice())
	}
	return nil
}

// offer names the kinds that work on a part, whatever its type.
func offer(p part.Spec) string {
	var names []string
	if p.HasProcess() {
		names = append(names, "kill", "pause")
	}
	if p.Called || p.Calls {
		names = append(names, "latency", "reply-drop", "partition")
	}
	if names == nil {
		return "choose another part"
	}
	return "use " + strings.Join(names, ", ")
}

// Choices lists the built-in faults that work on the parts, as --fault takes them.
func Choices(parts []part.Spec) (choices []string) {
	for _, kind := range Kinds {
		switch names := part.Names(kind.fitting(parts)); {
		case len(names) == 1 && kind.on != nil:
			choices = append(choices, kind.Name)
		case len(names) > 0:
			choices = append(choices, kind.Name+":"+strings.Join(names, "|"))
		}
	}
	if choices != nil {
		choices = append(choices, Storm)
	}
	return choices
}
