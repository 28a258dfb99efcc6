package target

import (
	"maps"
	"slices"
	"strconv"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
)

// viewOutcomes are the words of a view's rules, in which ok stands for won.
var viewOutcomes = slices.Replace(history.OutcomeNames(), 0, 1, "ok")

func (c *compiler) compileViews(specs map[string]viewSpec) {
	c.Views, c.scope.inView = map[string]*Step{}, true
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		key, spec := "view."+name, specs[name]
		if name == "" || slices.Contains(history.ActionNames(), name) {
			c.source.Problemf(key, "reports could not tell a view named %q from the other routes; give it a name such as page", name)
		}
		step := c.compileStep(key, stepSpec{Request: spec.Request})
		for i, rule := range spec.Outcomes {
			ruleKey, outcome := input.Item(key+".outcomes", i), slices.Index(viewOutcomes, rule.Is)
			if outcome < 0 {
				c.source.Problemf(ruleKey+".is", "%s", input.Unknown("outcome", rule.Is, viewOutcomes))
				continue
			}
			rule.Is = history.OutcomeNames()[outcome]
			step.rules = append(step.rules, c.compileRule(ruleKey, rule))
		}
		step.preliminary, c.Views[name] = true, step
	}
	c.scope.inView = false
}

// DrawsItems reports whether the views need SetItem: one uses {{item}}, and no column or capture gives it.
func (t *Target) DrawsItems() bool {
	return t.scope.item != noSlot && t.Users.columns[t.scope.item] == nil
}

// SetItem gives {{item}} its value for the next view, if the target DrawsItems.
func (v *Vars) SetItem(id int64) {
	slot := v.target.scope.item
	v.values[slot] = strconv.AppendInt(v.values[slot][:0], id, 10)
}
