package agent

import (
	"slices"
	"testing"
)

func FuzzAListOfNamespacesIsReadBackTheSame(f *testing.F) {
	for _, typed := range []string{"", "shop, billing\tshop,", "Shop"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		var first, again namespaces
		if first.Set(typed) != nil {
			return
		}
		if err := again.Set(first.String()); err != nil || !slices.Equal(first, again) {
			t.Fatalf("%q is read back as %q (%v)", first, again, err)
		}
	})
}
