package compat

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// A released name that is gone fails to compile in api_names_test.go. This test covers what the names stand for.
func TestExportedAPIOfRelease1IsKept(t *testing.T) {
	wantAllOf(t, "testdata/api.txt", describeAPI())
}

// wantAllOf expects every line "subject: fact" of the file among the present facts. Additions are allowed.
func wantAllOf(t *testing.T, file string, present facts) {
	t.Helper()
	released, err := os.ReadFile(file)
	if err != nil || len(released) == 0 {
		t.Fatalf("%s is empty or cannot be read: %v", file, err)
	}
	for line := range strings.Lines(string(released)) {
		subject, was, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if is, found := present[subject]; !found {
			t.Errorf("%s is gone; it was: %s", subject, was)
		} else if is != was {
			t.Errorf("%s has changed\nwas: %s\n is: %s", subject, was, is)
		}
	}
}

// facts describe an interface, by subject.
type facts map[string]string

// apiWalker describes all that another module can reach from the released names.
//
// A type that is unexported or internal may be renamed or moved, since no other module can spell its name. It is
// therefore described by its shape, under the path that leads to it, such as reports.Report.Invariants[].Status.
type apiWalker struct {
	facts facts
	names map[reflect.Type]string // of the released types
	open  []reflect.Type          // the types being described, since a type may contain itself
}

func describeAPI() facts {
	w := &apiWalker{facts: facts{}, names: map[reflect.Type]string{}}
	for _, name := range slices.Sorted(maps.Keys(releasedTypes)) {
		w.names[releasedTypes[name]] = name
	}
	for name, t := range releasedTypes {
		w.facts[name] = "type " + w.definition(name, t)
	}
	for name, value := range releasedConstants {
		w.facts[name] = fmt.Sprintf("const %s = %#v", w.use(name, reflect.TypeOf(value)), value)
	}
	for name, pointer := range releasedVariables {
		w.facts[name] = "var " + w.use(name, reflect.TypeOf(pointer).Elem())
	}
	for name, function := range releasedFunctions {
		w.facts[name] = w.use(name, reflect.TypeOf(function))
	}
	return w.facts
}

// use spells a type as it appears in a field or a signature.
func (w *apiWalker) use(path string, t reflect.Type) string {
	if name, released := w.names[t]; released {
		return name
	}
	switch {
	case t.Name() == "":
		return w.shape(path, t)
	case !strings.HasPrefix(t.PkgPath(), "seckillctl/"):
		return t.String()
	case slices.Contains(w.open, t):
		return "<recursive>"
	}
	return "<" + w.definition(path, t) + ">"
}

// definition records the methods of a named type, and returns its shape.
func (w *apiWalker) definition(path string, t reflect.Type) string {
	w.open = append(w.open, t)
	defer func() { w.open = w.open[:len(w.open)-1] }()
	for method := range reflect.PointerTo(t).Methods() {
		at := path + "." + method.Name
		w.facts[at] = "method" + w.signature(at, method.Type, 1)
		if _, found := t.MethodByName(method.Name); found {
			w.facts[at+" receiver"] = "value"
		}
	}
	return w.shape(path, t)
}

func (w *apiWalker) shape(path string, t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + w.use(path, t.Elem())
	case reflect.Slice:
		return "[]" + w.use(path+"[]", t.Elem())
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), w.use(path+"[]", t.Elem()))
	case reflect.Map:
		return fmt.Sprintf("map[%s]%s", w.use(path+"[key]", t.Key()), w.use(path+"[]", t.Elem()))
	case reflect.Chan:
		return fmt.Sprintf("%s %s", t.ChanDir(), w.use(path+"[]", t.Elem()))
	case reflect.Func:
		return "func" + w.signature(path, t, 0)
	case reflect.Interface:
		// All in one fact, because an added method breaks those who implement the interface.
		var methods []string
		for method := range t.Methods() {
			if method.IsExported() {
				methods = append(methods, method.Name+w.signature(path+"."+method.Name, method.Type, 0))
			} else {
				methods = append(methods, "unexported")
			}
		}
		return "interface{" + strings.Join(slices.Compact(methods), "; ") + "}"
	case reflect.Struct:
		w.fields(path, t)
	}
	return t.Kind().String()
}

func (w *apiWalker) fields(path string, t reflect.Type) {
	if t.Comparable() {
		w.facts[path+" =="] = "allowed"
	}
	for _, field := range reflect.VisibleFields(t) {
		if !field.IsExported() {
			continue
		}
		at := path + "." + field.Name
		fact := "field " + w.use(at, field.Type)
		if len(field.Index) > 1 {
			fact = "promoted " + fact // a struct literal cannot set it
		}
		for _, encoding := range []string{"json", "yaml"} {
			if key, _, _ := strings.Cut(field.Tag.Get(encoding), ","); key != "" {
				fact += fmt.Sprintf(" %s:%s", encoding, key)
			}
		}
		w.facts[at] = fact
	}
}

// signature starts at the parameter first, which is 1 to leave out a receiver.
func (w *apiWalker) signature(path string, t reflect.Type, first int) string {
	var parameters, results []string
	for i := first; i < t.NumIn(); i++ {
		parameters = append(parameters, w.use(fmt.Sprintf("%s(in %d)", path, i-first), t.In(i)))
	}
	if last := len(parameters) - 1; t.IsVariadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	for i := range t.NumOut() {
		results = append(results, w.use(fmt.Sprintf("%s(out %d)", path, i), t.Out(i)))
	}
	return fmt.Sprintf("(%s) (%s)", strings.Join(parameters, ", "), strings.Join(results, ", "))
}
