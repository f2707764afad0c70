package workload_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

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
		names := read(t, c.id, c.manifest).PodNames(nil)
		for pod := range strings.FieldsSeq(c.own + " " + c.others) {
			if got := names.Match(pod); got != slices.Contains(strings.Fields(c.own), pod) {
				t.Errorf("%s matches %s: %t", c.id, pod, got)
			}
		}
	}
}

func TestWorkloadsOfOneKindShareASuffix(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"api", strings.Repeat("x", 46)} {
		names := read(t, "deploy/"+name, "").PodNames(nil)
		if names.Prefix != name+"-" || names.Suffix != "[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}" {
			t.Errorf("%s: %q %q", name, names.Prefix, names.Suffix)
		}
	}
}

func TestWorkloadsThatNamesCannotTellApartAreRivals(t *testing.T) {
	t.Parallel()
	cut := strings.Repeat("x", 58)
	const fromCron = "metadata: {ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: api, controller: true}]}"
	for _, c := range []struct {
		a, manifest, b string
		rivals         bool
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
			if got := w.PodNames(pair).Rivals; slices.Equal(got, []string{pair[1-i].String()}) != c.rivals {
				t.Errorf("%s beside %s: rivals %v", w, pair[1-i], got)
			}
		}
		if c.b == "cj/api" && strings.HasPrefix(c.a, "job/") {
			if got := pair[1].PodNames(pair).Match("api-29453760-chzdv"); got != (c.manifest == fromCron) {
				t.Errorf("the CronJob claims the pod of Job {%s}: %t", c.manifest, got)
			}
		}
	}
}

func TestTheRegexpAndTheMatcherAgree(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		kind := rapid.SampledFrom([]string{"deploy", "sts", "ds", "job", "cj"}).Draw(r, "kind")
		manifest := rapid.SampledFrom([]string{"", "spec: {completionMode: Indexed, jobTemplate: {spec: {completionMode: Indexed}}}"}).Draw(r, "manifest")
		name := "a." + strings.Repeat("b", rapid.IntRange(38, 61).Draw(r, "length"))
		names := read(t, kind+"/"+name, manifest).PodNames(nil)
		pod := rapid.StringMatching(names.Regexp()).Draw(r, "pod")
		at := rapid.IntRange(len(pod)-20, len(pod)-1).Draw(r, "at")
		edited := pod[:at] + rapid.StringMatching("[0-9a-f-]{0,2}").Draw(r, "edit") + pod[at+1:]
		whole := regexp.MustCompile("^" + names.Regexp() + "$")
		if !names.Match(pod) || names.Match(edited) != whole.MatchString(edited) {
			r.Fatalf("%s and Match differ on %s or %s", whole, pod, edited)
		}
	})
}

func TestRecordNamesAreLegalAndDistinct(t *testing.T) {
	t.Parallel()
	if got := workload.RecordName(v1alpha1.KindDeployment, "web"); got != "deployment-web" {
		t.Errorf("got %s", got)
	}
	long := strings.Repeat("a.", 126)
	lookalike := strings.TrimPrefix(workload.RecordName(v1alpha1.KindDeployment, long+"a"), "deployment-")
	seen := map[string]bool{}
	for _, kind := range workload.Kinds {
		for _, name := range []string{"cache", "api.v2", "api-v2", long + "a", long + "b", long[:51] + "b", long[:52] + "b", lookalike, "Odd_Name"} {
			record := workload.RecordName(kind.Name, name)
			problems := slices.Concat(validation.IsDNS1123Subdomain(record), validation.IsQualifiedName(v1alpha1.AnnotationPrefixUndo+record))
			if seen[record] || len(problems) > 0 {
				t.Errorf("%s/%s gives %s: taken %t, %v", kind.Name, name, record, seen[record], problems)
			}
			seen[record] = true
		}
	}
}
