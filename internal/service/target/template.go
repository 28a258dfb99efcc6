package target

import "strconv"

// template is a request compiled to bytes, with holes for variables.
type template struct {
	head, body segments // head stops before the Host and Content-Length lines
	ownHost    bool
	hasBody    bool
	slots      []int // of the variables that it uses
}

// segment is literal bytes, then a variable if escape is set.
type segment struct {
	literal []byte
	slot    int
	escape  escaper
}

type segments []segment

func (s *segments) literal(text string, escape escaper) {
	if len(*s) == 0 || (*s)[len(*s)-1].escape != nil {
		*s = append(*s, segment{})
	}
	last := &(*s)[len(*s)-1]
	last.literal = escape(last.literal, []byte(text))
}

func (s *segments) variable(slot int, escape escaper) {
	s.literal("", verbatim)
	(*s)[len(*s)-1].slot, (*s)[len(*s)-1].escape = slot, escape
}

func (s segments) appendTo(dst []byte, vars *Vars) []byte {
	for i := range s {
		dst = append(dst, s[i].literal...)
		if s[i].escape != nil {
			dst = s[i].escape(dst, vars.values[s[i].slot])
		}
	}
	return dst
}

// render returns the request's bytes, which are valid until vars renders another.
func (t *template) render(vars *Vars, host string) []byte {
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
