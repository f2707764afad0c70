package templates

import (
	"path/filepath"
	"strings"
	"testing"

	"attune.io/attune/internal/settings"
)

func FuzzAHelmMappingIsReadWholeAndStaysInTheCheckout(f *testing.F) {
	for _, typed := range []string{
		"web/app=values.yaml:resources", " deploy/web/app=HelmRelease/shop:web.resources ", "web/app=a/../../values.yaml:resources",
	} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		m, err := parseHelmMapping(typed)
		if err != nil {
			return
		}
		if again := m.Workload + "/" + m.Container + "=" + m.File + m.Release + ":" + m.Path; again != strings.TrimSpace(typed) {
			t.Fatalf("it is read as %+v", m)
		}
		if clean, _ := settings.RepositoryPath(m.File); !filepath.IsLocal(clean) {
			t.Fatalf("%q leaves the checkout", m.File)
		}
	})
}
