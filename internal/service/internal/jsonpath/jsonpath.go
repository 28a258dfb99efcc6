// Package jsonpath picks one value out of JSON, by a path that a user wrote.
package jsonpath

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"seckillctl/internal/platform/input"
)

// Path is a path as its author wrote it, and as gjson reads it.
type Path struct{ Written, compiled string }

// Compile checks the path that is the value of key.
func Compile(source *input.Source, key, path string) Path {
	compiled, err := toGJSON(path)
	if err != nil {
		source.Problemf(key, "%s: %v", path, err)
	}
	return Path{path, compiled}
}

// In finds the path's value. The caller must have checked that json is valid.
func (p Path) In(json string) gjson.Result { return gjson.Get(json, p.compiled) }

// Text is a JSON value as text. A number keeps the digits that it was written with.
func Text(value gjson.Result) string {
	switch value.Type {
	case gjson.String:
		return value.Str
	case gjson.Number, gjson.True, gjson.False:
		return value.Raw
	}
	return ""
}

var (
	pathRoot    = regexp.MustCompile(`^\$($|[.\[])`) // $id is a name
	pathName    = regexp.MustCompile(`^(?:\\.?|[^.\[\\])+`)
	pathBracket = regexp.MustCompile(`^\[\s*(?:(\d+)|'((?:\\.|[^'\\])+)'|"((?:\\.|[^"\\])+)")\s*\]`)
	pathEscape  = regexp.MustCompile(`\\(.)`)
	pathFilter  = regexp.MustCompile(`^\[\s*[?(]`)
	pathSlice   = regexp.MustCompile(`^\[[-\d\s:,*]*\]`)
	// gjson's queries, modifiers, literals and new objects or lists may hold any sign.
	gjsonOnly = regexp.MustCompile(`^(#[(\[]|[@!{\[])`)
)

var (
	errPathSearch = errors.New("a search with .. is not supported; write every step, as in $.data.order.id")
	errPathFilter = errors.New(
		`a filter is not supported; give a position, as in $.list[0].id, or write it as list.#(sku=="a").id`)
	errPathSeveral = errors.New(
		"a path leads to one value; give one position from 0 up, as in $.list[0].id, or the whole list, as in $.list")
	errPathFunction = errors.New("the only function is length(), as in $.list.length(); remove this one")
	errPathStep     = errors.New("this is not a path; write one such as $.list[0].id or $['order id']")
)

// toGJSON rewrites the JSONPath of JMeter and the brackets of JavaScript. A path of gjson's own stays as it is.
func toGJSON(path string) (string, error) {
	rest, rooted := path, pathRoot.MatchString(path)
	if rooted {
		if rest = path[1:]; rest == "" {
			return "@this", nil
		}
	}
	var steps []string
	for rest != "" {
		if strings.HasPrefix(rest, "..") {
			return "", errPathSearch
		}
		dotted := rest[0] == '.'
		if !dotted && rest[0] != '[' && steps != nil {
			return "", errPathStep
		}
		rest = strings.TrimPrefix(rest, ".")
		name, bracket := pathName.FindString(rest), pathBracket.FindStringSubmatch(rest)
		step, length := name, len(name)
		switch {
		case bracket != nil:
			name = pathEscape.ReplaceAllString(cmp.Or(bracket[1:]...), "$1")
			step, length = gjson.Escape(name), len(bracket[0])
		case pathFilter.MatchString(rest):
			return "", errPathFilter
		case pathSlice.MatchString(rest), rooted && name == "*":
			return "", errPathSeveral
		case !rooted && (dotted || steps == nil) && gjsonOnly.MatchString(rest),
			!rooted && strings.Contains(name, "|"), strings.HasPrefix(name, "#("):
			step, length = rest, len(rest)
		case name == "":
			return "", errPathStep
		case name == "length()", name == "#":
			step = "#"
		case rooted && strings.Contains(name, "("):
			return "", errPathFunction
		case rooted:
			step = gjson.Escape(pathEscape.ReplaceAllString(name, "$1"))
		}
		steps, rest = append(steps, step), rest[length:]
	}
	return strings.Join(steps, "."), nil
}
