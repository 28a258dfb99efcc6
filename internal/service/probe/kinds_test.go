package probe

import (
	"reflect"
	"testing"
)

// Go hides a field whose name another embedded struct has too, and the target file would lose that key.
func TestEveryKindKeepsItsOwnKeys(t *testing.T) {
	probe, owners := reflect.TypeFor[stockSpec](), map[string]int{}
	for _, field := range reflect.VisibleFields(probe) {
		owners[field.Tag.Get("yaml")]++
	}
	for _, kind := range (kinds{}).all() {
		if description := kind.describe(); description.chosen || len(description.forms) == 0 {
			t.Errorf("%T with no keys says %+v", kind, description)
		}
		for field := range reflect.TypeOf(kind).Fields() {
			visible, _ := probe.FieldByName(field.Name)
			if key := field.Tag.Get("yaml"); visible.Tag != field.Tag || owners[key] != 1 {
				t.Errorf("the field %s of %T, or its key %s, is not its own", field.Name, kind, key)
			}
		}
	}
}
