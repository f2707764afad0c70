package edit_test

import (
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

// allocated counts bytes, which unlike time do not depend on the machine's load.
func allocated(t *testing.T, repository files, targets []edit.Target) (edit.Result, uint64) {
	t.Helper()
	var before, after runtime.MemStats
	tree := repository.fs()
	runtime.ReadMemStats(&before)
	result, err := edit.Apply(tree, ".", targets)
	if runtime.ReadMemStats(&after); err != nil {
		t.Fatal(err)
	}
	return result, after.TotalAlloc - before.TotalAlloc
}

func TestOneLargeDocumentCostsWhatItsPartsDo(t *testing.T) {
	const count = 200
	separate, inJSON, items, values := files{}, files{}, "", ""
	var targets, inValues []edit.Target
	for i := range count {
		target := web("app", smaller)
		target.Name = fmt.Sprint("web-", i)
		manifest := swap(deployment, "name: web", "name: "+target.Name)
		separate[target.Name+".yaml"], items, targets = manifest, items+"- "+indent(manifest, "  ")[2:], append(targets, target)
		inJSON[target.Name+".json"] = asJSON(decode(t, manifest)[0])
		target.Helm = []v1alpha1.HelmValues{{Workload: target.Name, Container: "app", File: "all.yaml", Path: target.Name + ".resources"}}
		values, inValues = values+target.Name+":\n  "+sizes, append(inValues, target)
	}
	list := "apiVersion: v1\nkind: List\nitems:\n" + items
	for name, text := range map[string]string{
		"a List": list, "CRLF": swap(list, "\n", "\r\n"), "JSON": asJSON(decode(t, list)[0]), "values": values,
		"dashes on lines of their own": swap(list, "\n- ", "\n-\n  "),
		"aliases between items":        strings.Replace(swap(list, "{tier: front}", "*labels"), "*labels", "&labels {tier: front}", 1),
	} {
		own, apart := targets, separate
		switch name {
		case "values":
			own = inValues
		case "JSON":
			apart = inJSON
		}
		_, ofFiles := allocated(t, apart, targets)
		result, cost := allocated(t, files{"all.yaml": text}, own)
		if diff := cmp.Diff(files{"all.yaml": resized.Replace(text)}, edited(result)); diff != "" || cost > 2*ofFiles {
			t.Errorf("%s took %d bytes, and as many files %d: %.2000s", name, cost, ofFiles, diff)
		}
	}
}

func TestLargeDocumentsAreNotAllKeptParsed(t *testing.T) {
	repository := files{"web.yaml": deployment}
	for i := range 4 {
		repository[fmt.Sprint(i, ".json")] = `{"kind": "Job", "points": [` + strings.Repeat("0,", 120_000) + `0]}`
	}
	// The last file is read while the others are still in use.
	var heap runtime.MemStats
	tree := onOpen{repository.fs(), "web.yaml", func() { runtime.GC(); runtime.ReadMemStats(&heap) }}
	if _, err := edit.Apply(tree, ".", []edit.Target{web("app", smaller)}); err != nil || heap.HeapAlloc == 0 || heap.HeapAlloc > 100<<20 {
		t.Errorf("got %v, with %d MiB in use", err, heap.HeapAlloc>>20)
	}
}

type onOpen struct {
	fs.FS
	name string
	call func()
}

func (o onOpen) Open(name string) (fs.File, error) {
	if name == o.name {
		o.call()
	}
	return o.FS.Open(name)
}

func TestALargeFileIsNotParsedInVain(t *testing.T) {
	numbers := strings.Repeat("0,", yamltext.MaxFileSize/2-100) + "0"
	for name, text := range map[string]string{
		"unrelated":          `{"title": "Deployment web", "kind": "dashboard", "points": [` + numbers + `]}`,
		"of too many values": `{"kind": "Job", "points": [` + numbers + `]}`,
		"of blank lines":     strings.Repeat("\n", yamltext.MaxFileSize),
	} {
		result, cost := allocated(t, files{"web.yaml": deployment, "large.json": text}, []edit.Target{web("app", smaller)})
		if len(result.Changes) != 2 || cost > 32<<20 {
			t.Errorf("a file %s took %d MiB, and gave %+v", name, cost>>20, result.Refusals)
		}
	}
}
