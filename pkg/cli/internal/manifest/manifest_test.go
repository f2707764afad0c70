package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"
)

// found lists each object as kind/name@line, with the line of its name.
func found(content string) (objects []string, err error) {
	text, err := Text(strings.NewReader(content))
	if err != nil {
		return nil, err
	}
	var lines Finder
	err = Each(text, func(o Object) error {
		objects = append(objects, fmt.Sprintf("%s/%s@%d", o.GetKind(), o.GetName(), lines.Find(o.Place, "metadata", "name").Line))
		return nil
	})
	return objects, err
}

const two = "kind: A\nmetadata:\n  name: a\n--- # next\n\n---\nkind: B\nmetadata: {name: b}\n"

var savedForms = map[string]string{
	two: "A/a@3 B/b@8",
	"\ufeff" + strings.ReplaceAll(two, "\n", "\r\n"): "A/a@3 B/b@8",
	strings.ReplaceAll(two, "\n", "\r"):              "A/a@3 B/b@8",
	"{\"kind\": \"A\",\n\t\"metadata\": {\"name\": \"a\", \"x\": \"\\/}\\ud83d\\ude00\"}}\n{\"kind\": \"B\",\n\"metadata\": {\"name\": \"b\"}}":      "A/a@2 B/b@4",
	"{kind: A, metadata: {name: a}}\n---\n{\"kind\": \"B\", \"metadata\": {\"name\": \"b\"}}":                                                        "A/a@1 B/b@3",
	"kind: List\nitems:\n- kind: List\n  items:\n  - {kind: A, metadata: {name: a}}":                                                                 "A/a@5",
	"apiVersion: apps/v1\nkind: DeploymentList\nitems:\n- metadata: {name: a}":                                                                       "Deployment/a@4",
	"kind: List\nitems:\n- kind: A\n  metadata: &m\n    name: a\n- kind: B\n  metadata:\n    <<: *m\n    name: b\n- kind: C\n  metadata: {<<: [*m]}": "A/a@5 B/b@9 C/a@5",
	"# nothing\n---\n": "",
}

func TestObjectsAreFoundWithTheirLines(t *testing.T) {
	for content, want := range savedForms {
		if got, err := found(content); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gives %v, %v; want %s", content, got, err, want)
		}
	}
}

func TestAnErrorNamesTheLineOfTheFile(t *testing.T) {
	before := strings.Repeat("kind: A\n\n---\n", 15)
	for content, want := range map[string]string{
		before + "kind: B\na: b\nc: d: e\n":                                                          "line 48: mapping values are not allowed",
		before + "# comment\n\npassword: hunter2":                                                    "line 48: the document has no kind",
		before + "- a list":                                                                          "line 46: the document has no kind",
		"kind: List\nitems:\n- kind: A\n- kind: List\n  items: [3]":                                  "line 5: the document has no kind",
		"{\"kind\": \"A\",\n\n\"b\": [}":                                                             "line 3: ",
		"kind: A\na: [" + strings.Repeat("1,", maxMarks) + "]":                                       "line 1: the object is too large",
		"kind: A\na: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 100) + "]": "line 1: the object is too large",
		"kind: A\na: &a [*a]":                                                                        "line 1: ",
	} {
		if _, err := found(content); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q gives %v, want %q", strings.TrimPrefix(content, before), err, want)
		}
	}
}

func TestALargeListIsReadItemByItem(t *testing.T) {
	type object = map[string]any
	var items []object
	for i := range 4 {
		items = append(items, object{"metadata": object{"name": fmt.Sprint("n", i)}, "data": "- ] \"\n" + strings.Repeat("x", maxObjectBytes/4) + "\n- }\n"})
	}
	list := object{"apiVersion": "v1", "kind": "SecretList", "items": items}
	asYAML, _ := yaml.Marshal(list)
	asJSON, _ := json.MarshalIndent(list, "", "\t")
	indented := strings.NewReplacer("\n-", "\n  -", "\n ", "\n   ", "items:", "items: # all\n").Replace(string(asYAML))
	for form, content := range map[string]string{"YAML": string(asYAML), "JSON": string(asJSON), "indented": "kind: A\n---\n" + indented} {
		var want []string
		for i := range items {
			before, _, _ := strings.Cut(content, fmt.Sprint("n", i))
			want = append(want, fmt.Sprintf("Secret/n%d@%d", i, 1+strings.Count(before, "\n")))
		}
		if got, err := found(content); err != nil || !slices.Equal(got[len(got)-len(want):], want) {
			t.Errorf("%s gives %v, %v; want %v", form, got, err, want)
		}
	}
	for _, broken := range []string{"name: n2", "kind: SecretList"} {
		before, after, _ := strings.Cut(string(asYAML), broken)
		_, err := found(before + "a: b: c" + after)
		if fault, is := errors.AsType[*Error](err); !is || fault.Line != 1+strings.Count(before, "\n") {
			t.Errorf("in place of %q on line %d: %v", broken, 1+strings.Count(before, "\n"), err)
		}
	}
}

func TestDecodingNamesTheFieldAndItsLine(t *testing.T) {
	const start = "kind: Deployment\nspec:\n  template:\n    spec:\n      containers:\n      - name: a\n      - name: b\n"
	for end, want := range map[string]string{
		"        Resources: {}": `line 8: unknown field "spec.template.spec.containers[1].Resources"`,
		"        image: 3":      "line 8: spec.template.spec.containers.image must be text, and not a number",
		"        args: {a: b}":  "line 8: spec.template.spec.containers.args must be a list",
	} {
		if err := Each([]byte(start+end), func(o Object) error { return o.Decode(&appsv1.Deployment{}) }); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", end, err, want)
		}
	}
}

func FuzzEach(f *testing.F) {
	for content := range savedForms {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := found(content); err != nil {
			if fault, is := errors.AsType[*Error](err); !is || fault.Line < 1 {
				t.Fatalf("an error with no line: %v", err)
			}
		}
		// Only a large List is cut up, so the cutters get the text directly.
		for _, l := range []*list{blockList([]byte(content)), jsonList([]byte(content))} {
			if l == nil {
				continue
			}
			last := l.from
			for from, to := range l.items {
				if from < last || to < from || to > l.to {
					t.Fatalf("an item runs from %d to %d, after %d and in a list that ends at %d", from, to, last, l.to)
				}
				last = to
			}
		}
	})
}
