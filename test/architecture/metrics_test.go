package architecture_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"
)

func TestTheMetricsPageListsExactlyTheAgentsMetrics(t *testing.T) {
	namesIn := func(path, pattern string, into sets.Set[string]) error {
		text, err := os.ReadFile(path)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			into.Insert(string(match[1]))
		}
		return err
	}
	registered, documented := sets.New[string](), sets.New[string]()
	err := filepath.WalkDir("../../pkg/agent", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		return namesIn(path, `"(attune_\w+)"`, registered)
	})
	if err == nil {
		err = namesIn("../../docs/metrics.md", "`(attune_\\w+)`", documented)
	}
	if err != nil || registered.Len() == 0 {
		t.Fatalf("found %d metrics: %v", registered.Len(), err)
	}
	if diff := cmp.Diff(sets.List(registered), sets.List(documented)); diff != "" {
		t.Errorf("-code +docs/metrics.md:\n%s", diff)
	}
}
