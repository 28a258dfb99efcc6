package request

import (
	"seckillctl/internal/service/internal/escape"
	"seckillctl/internal/service/internal/parse"
)

// Word is a text with variables that is passed on whole, as an argument. Nothing in it is escaped.
type Word struct{ parts segments }

// CompileWord checks a text in the value of key.
func CompileWord(c *parse.Context, key, text string, scope *Scope) (w Word) {
	compiler{c, key, scope}.compileText(&w.parts, key, text, escape.Verbatim, escape.Verbatim)
	return w
}

// Slots lists the variables that it uses.
func (w Word) Slots() (slots []Slot) {
	for _, part := range w.parts {
		if part.esc != nil {
			slots = append(slots, part.slot)
		}
	}
	return slots
}

// Render returns a Missing error if one of its variables has no value.
func (w Word) Render(vars *Vars) (string, error) {
	for _, slot := range w.Slots() {
		if err := vars.Require(slot); err != nil {
			return "", err
		}
	}
	return string(w.parts.appendTo(nil, vars)), nil
}
