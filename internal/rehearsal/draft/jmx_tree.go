package draft

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strings"

	"golang.org/x/net/html/charset"

	"seckillctl/internal/platform/input"
)

// element is an element of a JMeter plan's XML.
type element struct {
	tag, name, title string
	disabled         bool
	line             int
	text             []byte
	children         []*element
}

// parseXML knows only XML's five own entities, so it neither reads a file nor multiplies text.
func parseXML(path string, text []byte) (*element, error) {
	const maxDepth = 200
	text = bytes.Replace(text, []byte(`<?xml version="1.1"`), []byte(`<?xml version="1.0"`), 1) // Go reads only 1.0
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") { // UTF-16 has been decoded already
			return text, nil
		}
		return charset.NewReaderLabel(label, text)
	}
	open := []*element{{}}
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if bad, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(bad.Msg)
		}
		if err != nil {
			return nil, input.Errorf(place(path, line), "not valid XML: %s; save the plan again in JMeter",
				oneLine(err.Error()))
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			e := &element{tag: token.Name.Local, line: line}
			for _, attribute := range token.Attr {
				switch attribute.Name.Local {
				case "name":
					e.name = attribute.Value
				case "testname":
					e.title = attribute.Value
				case "enabled":
					e.disabled = attribute.Value == "false"
				}
			}
			if parent.children, open = append(parent.children, e), append(open, e); len(open) > maxDepth {
				return nil, input.Errorf(place(path, line), "nested deeper than the limit of %d levels; "+
					"check that this is a JMeter plan", maxDepth)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.text = append(parent.text, token...)
		}
	}
}

// child finds a property by its name, or another child by its tag. It is empty if there is none.
func (e *element) child(name string) *element {
	for _, child := range e.children {
		if child.name == name || child.tag == name {
			return child
		}
	}
	return &element{}
}

func (e *element) get(property string) string { return string(e.child(property).text) }

func (e *element) is(property string) bool { return strings.TrimSpace(e.get(property)) == "true" }

// enabled yields the elements of a hashTree, each with the hashTree of its own children, which follows it.
func (e *element) enabled() iter.Seq2[*element, *element] {
	return func(yield func(*element, *element) bool) {
		for i, child := range e.children {
			below := &element{}
			if i+1 < len(e.children) && e.children[i+1].tag == "hashTree" {
				below = e.children[i+1]
			}
			if child.tag != "hashTree" && !child.disabled && !yield(child, below) {
				return
			}
		}
	}
}
