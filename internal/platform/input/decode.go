package input

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// DecodeYAML fills the struct behind into, by its yaml tags, and leaves the fields that the text does not name.
// Unlike a YAML library's decoder it reports every unknown key and bad value at once, each with its line.
// A single value may stand for a list of one. A field of type Value takes any YAML.
func DecodeYAML[T any](name string, text []byte, into *T) (*Source, error) {
	root, err := parseTree(name, text)
	if err != nil {
		return nil, err
	}
	source := NewSource(name)
	source.lines[""] = root.Line
	source.decode("", root, reflect.ValueOf(into).Elem())
	return source, source.Err()
}

func (s *Source) decode(key string, value Value, field reflect.Value) {
	s.lines[key] = value.Line
	if field.Type() == reflect.TypeFor[Value]() {
		field.Set(reflect.ValueOf(value))
		return
	}
	if value.Kind == Null && key == "" {
		return
	}
	if value.Kind == Null {
		s.Problemf(key, "has no value; give it one or remove the key")
		return
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	_, parsesItself := reflect.TypeAssert[encoding.TextUnmarshaler](field.Addr())
	switch kind := field.Kind(); {
	case !parsesItself && kind == reflect.Slice:
		s.decodeList(key, value, field)
	case !parsesItself && (kind == reflect.Struct || kind == reflect.Map):
		s.decodeMapping(key, value, field)
	case value.Kind == List || value.Kind == Mapping:
		s.Problemf(key, "expected a single value; quote it if it holds { } or [ ]")
	default:
		if err := setScalar(value.Text, field); err != nil {
			s.Problemf(key, "%v", err)
		}
	}
}

func (s *Source) decodeList(key string, value Value, field reflect.Value) {
	items := value.Items
	if value.Kind != List {
		items = []Value{value}
	}
	field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	for i, item := range items {
		s.decode(Item(key, i), item, field.Index(i))
	}
}

func (s *Source) decodeMapping(key string, value Value, field reflect.Value) {
	if value.Kind != Mapping {
		s.Problemf(key, "expected keys with values, as in {key: value}; a space must follow each colon")
		return
	}
	if field.Kind() == reflect.Map {
		field.Set(reflect.MakeMap(field.Type()))
		for _, item := range value.Items {
			entry := reflect.New(field.Type().Elem()).Elem()
			s.decode(child(key, item.Key), item, entry)
			field.SetMapIndex(reflect.ValueOf(item.Key), entry)
		}
		return
	}
	names, fields := keysOf(field.Type())
	for _, item := range value.Items {
		if index, ok := fields[item.Key]; ok {
			s.decode(child(key, item.Key), item, field.FieldByIndex(index))
			continue
		}
		s.unknownKeys = append(s.unknownKeys, child(key, item.Key))
		message := Unknown("key", item.Key, names)
		if key != "" {
			message = key + ": " + message
		}
		s.problems = append(s.problems, Problem{Where: fmt.Sprintf("%s:%d", s.name, item.Line), Message: message})
	}
}

func keysOf(structType reflect.Type) (names []string, fields map[string][]int) {
	fields = map[string][]int{}
	for _, field := range reflect.VisibleFields(structType) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			names, fields[name] = append(names, name), field.Index
		}
	}
	return names, fields
}

func setScalar(text string, field reflect.Value) error {
	if parser, ok := reflect.TypeAssert[encoding.TextUnmarshaler](field.Addr()); ok {
		return parser.UnmarshalText([]byte(text))
	}
	switch field.Kind() {
	case reflect.String:
		field.SetString(text)
	case reflect.Bool:
		truth, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		field.SetBool(truth)
	default:
		number, err := ParseCount(text)
		if err != nil {
			return err
		}
		field.SetInt(number)
	}
	return nil
}

// ParseCount reads a whole number that is not negative. Underscores may group its digits.
func ParseCount(text string) (int64, error) {
	number, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is too large", text)
	case err != nil:
		return 0, fmt.Errorf("%q is not a whole number; write digits only, as in 10000", text)
	case number < 0:
		return 0, fmt.Errorf("%s is negative; use 0 or more", text)
	}
	return number, nil
}
