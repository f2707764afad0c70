package edit_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

// entry is a key with a scalar, a map or a list of maps.
type entry struct {
	key, scalar string
	entries     []entry
	list        [][]entry
}

// writer formats entries in randomly chosen styles.
type writer struct {
	*rapid.T
	step string
}

func (w writer) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(w.T, "") }

func (w writer) scalar(text string) string { return fmt.Sprintf(w.pick("%s", "%q", "'%s'"), text) }

func (w writer) flow(entries []entry) string {
	var parts []string
	for _, e := range entries {
		value := w.flow(e.entries)
		if e.scalar != "" {
			value = w.scalar(e.scalar)
		} else if e.list != nil {
			var items []string
			for _, item := range e.list {
				items = append(items, w.flow(item))
			}
			value = "[" + strings.Join(items, ", ") + "]"
		}
		parts = append(parts, e.key+": "+value)
	}
	return fmt.Sprintf(w.pick("{%s}", "{ %s }"), strings.Join(parts, ", "))
}

func (w writer) block(entries []entry) (text string) {
	for i, e := range entries {
		if i > 0 {
			text += w.pick("", "", "\n", "# cpu: 1\n")
		}
		text += e.key + ":"
		comment := w.pick("", "", "  ", " # é 日本 {") + "\n"
		switch {
		case e.key == "script":
			text += w.pick(" |", " >-", " |+") + "\n  resources:\n  # text\n"
		case e.scalar != "":
			text += " " + w.scalar(e.scalar) + comment
		case e.list != nil:
			text += comment
			dash := w.pick("", w.step)
			for _, item := range e.list {
				text += indent("- "+indent(w.block(item), "  ")[2:], dash)
			}
		case len(e.entries) == 0 || w.pick("block", "block", "block", "block", "flow") == "flow":
			text += " " + w.flow(e.entries) + comment
		default:
			text += comment + indent(w.block(e.entries), w.step)
		}
	}
	return text
}

func (w writer) some(entries ...entry) []entry {
	return rapid.Permutation(entries).Draw(w.T, "")[:rapid.IntRange(0, len(entries)).Draw(w.T, "")]
}

func (w writer) deployment(name string) string {
	var containers [][]entry
	for _, container := range rapid.Permutation([]string{"app", "proxy"}).Draw(w.T, "") {
		resources := w.some(
			entry{key: "requests", entries: w.some(entry{key: "cpu", scalar: "7001m"}, entry{key: "memory", scalar: "7Gi"}, entry{key: "gpu", scalar: "one"})},
			entry{key: "limits", entries: w.some(entry{key: "cpu", scalar: "9001m"}, entry{key: "memory", scalar: "9Gi"})})
		entries := append(w.some(entry{key: "resources", entries: resources}, entry{key: "script", scalar: "x"},
			entry{key: "env", list: [][]entry{{{key: "name", scalar: "app"}}}}), entry{key: "name", scalar: container})
		containers = append(containers, rapid.Permutation(entries).Draw(w.T, ""))
	}
	spec := []entry{{key: "containers", list: containers}}
	for _, key := range []string{"spec", "template", "spec"} {
		spec = []entry{{key: key, entries: spec}}
	}
	return w.block(append([]entry{
		{key: "apiVersion", scalar: "apps/v1"}, {key: "kind", scalar: "Deployment"}, {key: "metadata", entries: []entry{{key: "name", scalar: name}}},
	}, spec...))
}

// oldValues matches all that an edit may remove.
var oldValues = regexp.MustCompile(`[79]001m|[79]Gi| ?\{ *\}`)

func isSubsequence(part, whole string) bool {
	for i := range len(whole) {
		if part != "" && part[0] == whole[i] {
			part = part[1:]
		}
	}
	return part == ""
}

func TestEditChangesOnlyItsTargetAndIsIdempotent(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w := writer{T: r}
		w.step = w.pick("  ", "    ", "   ")
		other, own := w.deployment("api")+"---\n", w.deployment("web")
		if w.pick("ends", "cut") == "cut" {
			own = strings.TrimSuffix(own, "\n")
		}
		newline := w.pick("\n", "\r\n")
		other, own = w.pick("", "\ufeff")+swap(other, "\n", newline), swap(own, "\n", newline)
		target := web("app", v1alpha1.Size{CPURequest: 120, MemoryRequest: 300 << 20, CPULimit: 250 * rapid.SampledFrom([]v1alpha1.Millicores{0, 1}).Draw(r, "")})

		result, err := edit.Apply(files{"a.yaml": other + own}.fs(), ".", []edit.Target{target})
		if err != nil || len(result.Refusals) > 0 {
			r.Fatalf("%v %+v in\n%s", err, result.Refusals, own)
		}
		got, kept := strings.CutPrefix(edited(result)["a.yaml"], other)
		if !kept || !isSubsequence(oldValues.ReplaceAllString(own, ""), got) {
			r.Fatalf("bytes were lost from\n%s\nin\n%s", own, got)
		}
		if strings.Count(got, "\n") != strings.Count(got, newline) || strings.HasSuffix(got, "\n") != strings.HasSuffix(own, "\n") {
			r.Fatalf("line endings changed: %q", got)
		}
		if diff := cmp.Diff(withSizes(t, decode(t, own), target), decode(t, got)); diff != "" {
			r.Fatalf("%s\n%s", diff, got)
		}
		if again, err := edit.Apply(edited(result).fs(), ".", []edit.Target{target}); err != nil || len(again.Files)+len(again.Refusals) > 0 {
			r.Fatalf("a second edit gave %v, %+v", err, again)
		}
	})
}

func FuzzApply(f *testing.F) {
	f.Add(deployment, "")
	f.Add(swap(deployment, "resources:", "resources: &r")+"        resources: *r\n", "")
	f.Add(`{"kind":"Deployment","metadata":{"name":"web"},"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{}}]}}}}`, "")
	f.Add(deployment, "resources: [web.yaml]\npatches:\n- patch: |\n"+indent(sizesPatch, "    "))
	f.Add(deployment, "resources: [web.yaml]\npatches:\n- target: {name: web}\n  patch: |-\n"+indent(jsonPatch, "    "))
	f.Fuzz(func(t *testing.T, manifest, kustomization string) {
		before, targets := files{"web.yaml": manifest, "kustomization.yaml": kustomization}, []edit.Target{web("app", smaller)}
		result, err := edit.Apply(before.fs(), ".", targets)
		if err != nil {
			return
		}
		if len(result.Refusals) > 0 {
			if len(result.Files) > 0 {
				t.Fatalf("refused, yet changed %v", edited(result))
			}
			return
		}
		for _, file := range result.Files {
			if _, err := yamltext.Read(file.After); err != nil || file.Before != nil && !bytes.Equal(file.Before, []byte(before[file.Path])) {
				t.Fatalf("%s: %v", file.Path, err)
			}
		}
		again, err := edit.Apply(before.with(edited(result)).fs(), ".", targets)
		if err != nil || len(again.Files)+len(again.Refusals) > 0 {
			t.Fatalf("a second edit of %q gave %v, %+v", edited(result), err, again)
		}
	})
}
