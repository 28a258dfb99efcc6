// Package request compiles the requests of a target file into templates, and fills them with a buyer's variables.
package request

import (
	"slices"
	"strconv"

	"seckillctl/internal/service/internal/escape"
)

// Template is a request compiled to bytes, with holes for variables.
type Template struct {
	head, body segments // head stops before the Host and Content-Length lines
	ownHost    bool
	hasBody    bool
	slots      []Slot // of the variables that it uses
}

// segment is literal bytes, then a variable if it has an escape function.
type segment struct {
	literal []byte
	slot    Slot
	esc     escape.Func
}

type segments []segment

func (s *segments) literal(text string, esc escape.Func) {
	if len(*s) == 0 || (*s)[len(*s)-1].esc != nil {
		*s = append(*s, segment{})
	}
	last := &(*s)[len(*s)-1]
	last.literal = esc(last.literal, []byte(text))
}

func (s *segments) variable(slot Slot, esc escape.Func) {
	s.literal("", escape.Verbatim)
	(*s)[len(*s)-1].slot, (*s)[len(*s)-1].esc = slot, esc
}

func (s segments) appendTo(dst []byte, vars *Vars) []byte {
	for i := range s {
		dst = append(dst, s[i].literal...)
		if s[i].esc != nil {
			dst = s[i].esc(dst, vars.values[s[i].slot])
		}
	}
	return dst
}

// Render returns the request's bytes, which are valid until vars renders another.
func (t *Template) Render(vars *Vars, host string) []byte {
	b := t.head.appendTo(vars.request[:0], vars)
	if !t.ownHost {
		b = append(append(append(b, "Host: "...), host...), "\r\n"...)
	}
	vars.body = t.body.appendTo(vars.body[:0], vars)
	if t.hasBody {
		b = append(strconv.AppendInt(append(b, "Content-Length: "...), int64(len(vars.body)), 10), "\r\n"...)
	}
	vars.request = append(append(b, "\r\n"...), vars.body...)
	return vars.request
}

// Uses reports whether the request holds the variable.
func (t *Template) Uses(slot Slot) bool { return slices.Contains(t.slots, slot) }

// Require returns a Missing error if the request uses a variable that has no value.
// Such a request must not be sent: the service's answer to it would say nothing about the sale.
func (t *Template) Require(vars *Vars) error {
	for _, slot := range t.slots {
		if err := vars.Require(slot); err != nil {
			return err
		}
	}
	return nil
}
