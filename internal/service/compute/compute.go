// Package compute works out the variables that a step computes before its request, such as a signature.
package compute

import (
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
)

const maxValues = 64

var variableName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Values are the variables that one step computes, in the order in which they are written. Runs may share them.
type Values []*Value

// Value is one computed variable.
type Value struct {
	Slot request.Slot

	name, where string
	expression
}

// Compile checks the mapping at key, and defines its variables in scope. Repeats says that the step may be sent several
// times in one purchase.
func Compile(c *parse.Context, key string, spec input.Value, scope *request.Scope, repeats bool) (values Values) {
	if spec.Kind != input.Mapping && c.Has(key) {
		c.Problemf(key, "expected names with their expressions, as in compute: {stamp: now_ms()}")
		return nil
	}
	if len(spec.Items) > maxValues {
		c.Problemf(key, "there are %d values, and the limit for one step is %d", len(spec.Items), maxValues)
		return nil
	}
	for _, item := range spec.Items {
		key, name := key+"."+item.Key, strings.ToLower(item.Key)
		c.SetLine(key, item.Line)
		if request.IsReserved(name) || name == "user" {
			c.Problemf(key, "{{%s}} cannot be computed; give the value another name", name)
		} else if !variableName.MatchString(name) {
			c.Problemf(key, "use letters, digits and _ in a name, and start it with a letter")
		}
		v := &Value{name: name, where: c.Where(key) + ": " + key}
		if item.Kind == input.Text || item.Kind == input.Literal {
			v.expression = compileExpression(c, key, item.Text, scope)
		} else {
			c.Problemf(key, "expected an expression, as in urldecode(csrf); quote it if it starts with { or [")
		}
		if v.Slot = scope.DefineAs(name, v.kind); repeats && v.uses(v.Slot) {
			c.Problemf(key, "this step may be repeated, and would change %s each time; give the result a new name", name)
		}
		scope.MarkOneTime(v.Slot)
		values = append(values, v)
	}
	return values
}

// Uses reports whether any expression reads the variable.
func (vs Values) Uses(slot request.Slot) bool {
	return slices.ContainsFunc(vs, func(v *Value) bool { return v.uses(slot) })
}

// Failure is an expression that gave no value. Its text may hold a secret.
type Failure struct {
	Where string // the file, the line and the key
	Why   error
}

func (f *Failure) Error() string { return f.Where + " could not be computed: " + f.Why.Error() }

// WorkOut gives each variable its value. The error is a request.Missing or a *Failure.
func (vs Values) WorkOut(vars *request.Vars) error {
	for _, v := range vs {
		for _, operand := range v.operands {
			if err := vars.Require(operand.slot); err != nil {
				return err
			}
		}
		text, err := v.evaluate(vars.Get)
		if err != nil {
			return &Failure{v.where, err}
		}
		vars.Put(v.Slot, text)
	}
	return nil
}
