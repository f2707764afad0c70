// Package stored holds what each release of Attune has stored, so that tests can
// show that it still opens whole. `make stored` adds a set; none is ever rewritten.
package stored

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

//go:embed sets
var sets embed.FS

// Set is the files of one release.
type Set struct {
	t   *testing.T
	dir string
}

// Each runs a test on every set.
func Each(t *testing.T, test func(*testing.T, Set)) {
	t.Helper()
	releases, err := sets.ReadDir("sets")
	if err != nil {
		t.Fatal(err)
	}
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) { test(t, Set{t, path.Join("sets", release.Name())}) })
	}
}

// Has reports whether the release had a resource.
func (s Set) Has(resource string) bool {
	_, err := fs.Stat(sets, path.Join(s.dir, resource+".yaml"))
	return err == nil
}

// File returns a file's content.
func (s Set) File(name string) []byte {
	s.t.Helper()
	content, err := fs.ReadFile(sets, path.Join(s.dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return content
}

// Objects returns the objects of a resource, such as pods. There is at least one.
func Objects[T any](s Set, resource string) []T {
	s.t.Helper()
	var list struct {
		Items []T `json:"items"`
	}
	data, err := yaml.YAMLToJSON(s.File(resource + ".yaml"))
	if err == nil {
		err = json.Unmarshal(data, &list)
	}
	if err != nil || len(list.Items) == 0 {
		s.t.Fatalf("read %d %s: %v", len(list.Items), resource, err)
	}
	return list.Items
}

// Keeps fails the test unless now, as JSON, has every value of then. It may have more.
func Keeps[T any](t *testing.T, what string, then []byte, now T) {
	t.Helper()
	var was, is any
	written, err := json.Marshal(now)
	if err != nil || json.Unmarshal(then, &was) != nil || json.Unmarshal(written, &is) != nil {
		t.Fatalf("%s is not JSON: %s (%v)", what, then, err)
	}
	for _, loss := range lost("", was, is) {
		t.Errorf("%s: %s", what, loss)
	}
}

func lost(at string, was, is any) (losses []string) {
	switch was := was.(type) {
	case map[string]any:
		fields, _ := is.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(was)) {
			losses = append(losses, lost(at+"."+name, was[name], fields[name])...)
		}
	case []any:
		items, _ := is.([]any)
		if len(items) != len(was) {
			return []string{fmt.Sprintf("%s had %d items, and has %d", at, len(was), len(items))}
		}
		for i := range was {
			losses = append(losses, lost(fmt.Sprintf("%s[%d]", at, i), was[i], items[i])...)
		}
	case nil:
	default:
		// A spec may have a whole number with or without quotes.
		if was != is && (!strings.HasPrefix(at, ".spec.") || fmt.Sprint(was) != is) {
			losses = []string{fmt.Sprintf("%s was %v, and is %v", at, was, is)}
		}
	}
	return losses
}
