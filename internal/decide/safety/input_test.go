package safety

import (
	"reflect"
	"slices"
	"testing"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
)

// wayToSettings returns how a value of a type could give the settings, or nothing.
func wayToSettings(from reflect.Type, seen map[reflect.Type]bool) string {
	wanted := reflect.TypeFor[*settings.Settings]()
	if from == wanted.Elem() || from.Kind() == reflect.Interface && wanted.Implements(from) {
		return from.String()
	}
	if seen[from] {
		return ""
	}
	seen[from] = true
	var next []reflect.Type
	switch from.Kind() {
	case reflect.Struct:
		for field := range from.Fields() {
			next = append(next, field.Type)
		}
	case reflect.Func:
		next = slices.Collect(from.Outs())
	case reflect.Map:
		next = append(next, from.Key(), from.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		next = append(next, from.Elem())
	}
	for _, to := range next {
		if way := wayToSettings(to, seen); way != "" {
			return from.String() + " > " + way
		}
	}
	return ""
}

func TestNothingInASafetyStepsInputCanHoldTheSettings(t *testing.T) {
	if way := wayToSettings(reflect.TypeFor[Input](), map[reflect.Type]bool{}); way != "" {
		t.Errorf("a revert could depend on the settings: %s", way)
	}
}

func TestEachWayToTheSettingsIsFound(t *testing.T) {
	for _, holder := range []reflect.Type{
		reflect.TypeFor[snapshot.Snapshot](),
		reflect.TypeFor[map[string][]snapshot.Fact[*settings.Settings]](),
		reflect.TypeFor[func() settings.Settings](),
		reflect.TypeFor[[]any](),
	} {
		if wayToSettings(holder, map[reflect.Type]bool{}) == "" {
			t.Errorf("no way is found from %s", holder)
		}
	}
}
