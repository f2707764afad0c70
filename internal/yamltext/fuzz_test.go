package yamltext

import (
	"slices"
	"strings"
	"testing"
)

func FuzzParsePath(f *testing.F) {
	for _, text := range []string{"worker.resources", ` .Values.a\.b[007].c`, "sidecars[name=proxy].resources", "[0]", "a..b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := ParsePath(text)
		if err != nil {
			if !strings.Contains(err.Error(), "write one such as") {
				t.Fatalf("an error without a fix: %v", err)
			}
			return
		}
		// Within a longer path, nothing is trimmed from its ends.
		path = slices.Concat(Keys("first"), path, Path{Index(0)})
		if again, err := ParsePath(path.String()); err != nil || !slices.Equal(again, path) {
			t.Fatalf("%#v is formatted as %s, which gives %#v (%v)", path, path, again, err)
		}
	})
}
