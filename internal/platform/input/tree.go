package input

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Limits on a YAML file. Real ones have a few hundred values, a handful of levels deep.
const (
	MaxYAMLBytes = 256 << 10
	maxDepth     = 32
	maxValues    = 50_000
)

// Kind is the shape of a Value.
type Kind uint8

// The shapes. Literal is an unquoted number or boolean.
const (
	Null Kind = iota
	Text
	Literal
	List
	Mapping
)

// Value is a piece of YAML with aliases resolved. Scalars stay exactly as written, so that long ids keep every digit.
type Value struct {
	Kind  Kind
	Line  int
	Key   string  // the key it stands under, in a Mapping
	Text  string  // of a Text or Literal
	Items []Value // of a List or Mapping, in the file's order
}

type treeBuilder struct {
	name    string
	anchors map[string]ast.Node
	values  int
}

func parseTree(name string, text []byte) (Value, error) {
	builder := treeBuilder{name: name, anchors: map[string]ast.Node{}}
	tokens := lexer.Tokenize(string(text))
	if err := builder.checkNesting(tokens); err != nil {
		return Value{}, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return Value{}, builder.errorf(syntax.GetToken(), "not valid YAML: %s; %s",
			syntax.GetMessage(), syntaxAdvice(text, syntax.GetToken().Position.Line))
	} else if err != nil {
		return Value{}, Errorf(name, "not valid YAML: %v", err)
	}
	var root ast.Node
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			return Value{}, builder.errorf(doc.Body.GetToken(), "a second YAML document starts here; keep one per file")
		}
		root = doc.Body
	}
	if root == nil {
		return Value{}, nil
	}
	return builder.build(root, 0)
}

// lookalikes are characters that look like YAML's punctuation. They come from web pages and Chinese input methods.
var lookalikes = map[rune]string{
	'\u00a0': "a no-break space",
	'\u3000': "a full-width space",
	'：':      "a full-width colon",
	'，':      "a full-width comma",
}

func syntaxAdvice(text []byte, line int) string {
	const usual = "indent with spaces, and quote values that hold {{ }}, [ ] or a colon"
	if lines := strings.Split(string(text), "\n"); line >= 1 && line <= len(lines) {
		for _, sign := range lines[line-1] {
			if name, found := lookalikes[sign]; found {
				return fmt.Sprintf("the line holds %s (%U), so retype it if you meant the ASCII character; %s",
					name, sign, usual)
			}
		}
	}
	return usual
}

// checkNesting runs before the parser, whose memory grows with the square of the depth.
func (b *treeBuilder) checkNesting(tokens token.Tokens) error {
	open, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open++
		case token.SequenceEndType, token.MappingEndType:
			open--
		case token.SequenceEntryType:
			dashes++
		default:
			dashes = 0
		}
		if open+dashes > maxDepth {
			return b.errorf(t, "nested deeper than the limit of %d levels", maxDepth)
		}
	}
	return nil
}

func (b *treeBuilder) errorf(at *token.Token, format string, args ...any) error {
	return Errorf(fmt.Sprintf("%s:%d", b.name, at.Position.Line), format, args...)
}

func (b *treeBuilder) build(node ast.Node, depth int) (Value, error) {
	at := node.GetToken()
	if b.values++; depth > maxDepth || b.values > maxValues {
		return Value{}, b.errorf(at, "the file passes the limit of %d levels or %d values, counting those in aliases",
			maxDepth, maxValues)
	}
	value := Value{Line: at.Position.Line}
	switch node := node.(type) {
	case *ast.NullNode:
	case *ast.StringNode:
		value.Kind, value.Text = Text, node.Value
		if at.Type == token.StringType && isDigits(node.Value) { // the library takes a number above 2^64 for text
			value.Kind = Literal
		}
	case *ast.LiteralNode:
		value.Kind, value.Text = Text, node.Value.Value
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		value.Kind, value.Text = Literal, at.Value
	case *ast.AnchorNode:
		b.anchors[node.Name.GetToken().Value] = node.Value
		return b.build(node.Value, depth)
	case *ast.AliasNode:
		anchored, ok := b.anchors[node.Value.GetToken().Value]
		if !ok {
			return value, b.errorf(at,
				"the anchor &%s is not defined before this alias; quote a value that starts with *",
				node.Value.GetToken().Value)
		}
		return b.build(anchored, depth+1)
	case *ast.SequenceNode:
		value.Kind = List
		for _, entry := range node.Values {
			item, err := b.build(entry, depth+1)
			if err != nil {
				return value, err
			}
			value.Items = append(value.Items, item)
		}
	case *ast.MappingNode:
		return b.buildMapping(node.Values, value, depth)
	case *ast.MappingValueNode:
		return b.buildMapping([]*ast.MappingValueNode{node}, value, depth)
	default:
		return value, b.errorf(at, "%q is not supported here; write a plain or quoted value", at.Value)
	}
	return value, nil
}

func (b *treeBuilder) buildMapping(pairs []*ast.MappingValueNode, mapping Value, depth int) (Value, error) {
	mapping.Kind = Mapping
	var merged []Value
	taken := map[string]bool{}
	for _, pair := range pairs {
		if err := b.checkKey(pair); err != nil {
			return mapping, err
		}
		item, err := b.build(pair.Value, depth+1)
		if err != nil {
			return mapping, err
		}
		if pair.Key.IsMergeKey() {
			if item.Kind != Mapping {
				return mapping, b.errorf(pair.Key.GetToken(), "<< takes the alias of one mapping")
			}
			merged = append(merged, item.Items...)
			continue
		}
		item.Key, item.Line = pair.Key.GetToken().Value, pair.Key.GetToken().Position.Line
		taken[item.Key] = true
		mapping.Items = append(mapping.Items, item)
	}
	for _, item := range merged {
		if !taken[item.Key] {
			mapping.Items = append(mapping.Items, item)
		}
	}
	return mapping, nil
}

// checkKey refuses what YAML allows but nobody means: in {a: 1,000}, a is 1 and 000 is a key.
func (b *treeBuilder) checkKey(pair *ast.MappingValueNode) error {
	key := pair.Key.GetToken()
	switch pair.Key.(type) {
	case *ast.MappingKeyNode, *ast.AliasNode, *ast.AnchorNode, *ast.TagNode:
		return b.errorf(key, "%q is not supported before a key; write a plain or quoted one", key.Value)
	}
	switch {
	case pair.Start.Type == token.MappingValueType:
		return nil
	case isDigits(key.Value):
		return b.errorf(key, "a comma inside a number ends the value; write 100000 or 100_000")
	}
	// The text is not quoted, as it may be the rest of a password.
	return b.errorf(key, "column %d starts a key with no value; "+
		"inside { }, write key: value with a plain colon and a space, and quote a value that holds a comma",
		key.Position.Column)
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
