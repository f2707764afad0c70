package usage

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/workload"
)

// read makes a workload from "kind/name" and YAML. Its UID is its name.
func read(t *testing.T, id, manifest string) *workload.Workload {
	t.Helper()
	word, name, _ := strings.Cut(id, "/")
	kind := workload.ParseKind(word)
	object := kind.New()
	manifest = "{apiVersion: " + kind.GVK.GroupVersion().String() + ", kind: " + kind.GVK.Kind + ", " + manifest + "}"
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		t.Fatal(err)
	}
	object.SetName(name)
	object.SetUID(types.UID(name))
	w, err := workload.From(object)
	if err != nil || w.Kind != kind.Name {
		t.Fatalf("%s was read as %v, %v", id, w, err)
	}
	return w
}

// matches applies a pattern as a backend does.
func matches(names PodNames, pod string) bool {
	whole := func(pattern string) bool { return regexp.MustCompile("^(?:" + pattern + ")$").MatchString(pod) }
	return whole(names.Regexp()) && !whole(names.Except)
}

func (f form) matches(name string) bool {
	if len(name) != len(f) {
		return false
	}
	for i, chars := range f {
		if strings.IndexByte(charsOf(chars), name[i]) < 0 {
			return false
		}
	}
	return true
}

const indexed = "spec: {completionMode: Indexed, completions: 3}"

func TestPodNames(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ id, manifest, own, others string }{
		{"deploy/api", "", "api-699cc6b768-chzdv api-5d4f8b7c-x2x4z", "api-db-x2x4z api-worker-699cc6b768-chzdv api-29453760-chzdv api-0 api-699cc6b768-chzdv2"},
		{"deploy/api.v2", "", "api.v2-699cc6b768-chzdv", "apixv2-699cc6b768-chzdv"},
		{"sts/db", "", "db-0 db-117", "db-24567 db-0-0 db-"},
		{"sts/db", "spec: {ordinals: {start: 20000}}", "db-20000", ""},
		{"job/load", indexed, "load-2-chzdv", "load-chzdv load-29453760-chzdv"},
		{"cj/nightly", "", "nightly-29453760-chzdv", "nightly-29453760 nightly-1767225600-chzdv nightly-45678945-chzdv"},
	} {
		names := PodNamesOf(read(t, c.id, c.manifest), nil)
		for pod := range strings.FieldsSeq(c.own + " " + c.others) {
			if got := matches(names, pod); got != slices.Contains(strings.Fields(c.own), pod) {
				t.Errorf("%s matches %s: %t", c.id, pod, got)
			}
		}
	}
}

func TestASuffixThatSplitsAtADashFindsItsPrefix(t *testing.T) {
	t.Parallel()
	if !PodNamesOf(read(t, "deploy/api", ""), nil).SplitsAtDash() {
		t.Error("a Deployment's names do not split")
	}
	rapid.Check(t, func(r *rapid.T) {
		kind := rapid.SampledFrom([]string{"deploy", "sts", "ds", "job", "cj"}).Draw(r, "kind")
		name := "a" + strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"4", "b", "-4", "-bbbbb", "-44444444"}), 0, 20).Draw(r, "name"), "")
		name = strings.TrimRight(name[:min(len(name), 63)], "-")
		p := PodNamesOf(read(t, kind+"/"+name, rapid.SampledFrom([]string{"", indexed}).Draw(r, "spec")), nil)
		pod := p.Prefix + rapid.StringMatching(p.Suffix).Draw(r, "suffix")
		if found := regexp.MustCompile("^(.*-)" + p.Suffix + "$").FindStringSubmatch(pod); p.SplitsAtDash() && (found == nil || found[1] != p.Prefix) {
			r.Errorf("%s splits into %q, not after %s", pod, found, p.Prefix)
		}
	})
}

func TestWorkloadsOfOneKindShareASuffix(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"api", strings.Repeat("x", 46)} {
		names := PodNamesOf(read(t, "deploy/"+name, ""), nil)
		if names.Prefix != name+"-" || names.Suffix != "[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}" {
			t.Errorf("%s: %q %q", name, names.Prefix, names.Suffix)
		}
	}
}

func TestWorkloadsThatNamesCannotTellApartAreAmbiguous(t *testing.T) {
	t.Parallel()
	cut := strings.Repeat("x", 58)
	const fromCron = "metadata: {ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: api, controller: true}]}"
	for _, c := range []struct {
		a, manifest, b string
		ambiguous      bool
	}{
		{"deploy/" + cut + "-eu", "", "deploy/" + cut + "-us", true},
		{"deploy/" + cut[1:] + "a-eu", "", "deploy/" + cut[1:] + "b-us", false},
		{"ds/api", "", "job/api", true},
		{"job/api", indexed, "ds/api-0", true},
		{"ro/api", "", "deploy/api", true},
		{"ro/api", "spec: {workloadRef: {kind: Deployment, name: api}}", "deploy/api", false},
		{"deploy/cache", "", "sts/cache", false},
		{"deploy/api", "", "cj/api", false},
		{"job/api-29453760", "", "cj/api", false},
		{"job/api-29453760", fromCron, "cj/api", false},
	} {
		pair := []*workload.Workload{read(t, c.a, c.manifest), read(t, c.b, "")}
		for i, w := range pair {
			if got := PodNamesOf(w, pair).AmbiguousWith; slices.Equal(got, []string{pair[1-i].String()}) != c.ambiguous {
				t.Errorf("%s beside %s: ambiguous %v", w, pair[1-i], got)
			}
		}
		if c.b == "cj/api" && strings.HasPrefix(c.a, "job/") {
			if got := matches(PodNamesOf(pair[1], pair), "api-29453760-chzdv"); got != (c.manifest == fromCron) {
				t.Errorf("the CronJob claims the pod of Job {%s}: %t", c.manifest, got)
			}
		}
	}
}

func TestTheRegexpAndTheFormsAgree(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		kind := rapid.SampledFrom([]string{"deploy", "sts", "ds", "job", "cj"}).Draw(r, "kind")
		manifest := rapid.SampledFrom([]string{"", "spec: {completionMode: Indexed, jobTemplate: {spec: {completionMode: Indexed}}}"}).Draw(r, "manifest")
		name := "a." + strings.Repeat("b", rapid.IntRange(38, 61).Draw(r, "length"))
		w := read(t, kind+"/"+name, manifest)
		names := PodNamesOf(w, nil)
		inForms := func(pod string) bool {
			return slices.ContainsFunc(formsOf(w), func(f form) bool { return f.matches(pod) })
		}
		pod := rapid.StringMatching(names.Regexp()).Draw(r, "pod")
		at := rapid.IntRange(len(pod)-20, len(pod)-1).Draw(r, "at")
		edited := pod[:at] + rapid.StringMatching("[0-9a-f-]{0,2}").Draw(r, "edit") + pod[at+1:]
		whole := regexp.MustCompile("^" + names.Regexp() + "$")
		if !inForms(pod) || inForms(edited) != whole.MatchString(edited) {
			r.Fatalf("%s and the forms differ on %s or %s", whole, pod, edited)
		}
	})
}
