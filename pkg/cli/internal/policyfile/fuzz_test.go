package policyfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/manifest"
	"attune.io/attune/pkg/cli/internal/session"
)

func FuzzSet(f *testing.F) {
	for _, assignment := range []string{
		"cpu.overhead=50", " spec.memory.allowDecrease = true", "containerPolicies[app].cpu.maxAllowed=1e999999999", "cpu=null",
		"excludedContainers=a,b", "metricsSource.prometheus.headers.X.Y=z", "updateStrategy={type: Auto}", "weight.x=1", "=",
		"updateStrategy.schedule={windows: [{start: '22:00', end: '6:30'}], timezone: Europe/Berlin}",
		"updateStrategy.sloGuardrails=[{name: errors, query: up, threshold: '0.5'}]",
		"updateStrategy.export.pullRequest={enabled: true, repository: shop/config, path: apps/../web}",
	} {
		f.Add(assignment)
	}
	f.Fuzz(func(t *testing.T, assignment string) {
		before := &v1alpha1.AttunePolicy{Spec: v1alpha1.AttunePolicySpec{TargetRef: v1alpha1.TargetRef{Kind: v1alpha1.KindDeployment, Name: "web"}}}
		before.Spec.CPU.Overhead = "10"
		after := before.DeepCopy()
		if err := Set(after, assignment); err != nil {
			if !errors.As(err, new(*session.Problem)) || !strings.HasPrefix(err.Error(), "--set ") {
				t.Fatalf("the error does not name the flag: %v", err)
			}
			return
		}
		path, _, _ := strings.Cut(assignment, "=")
		was := fieldsOf(reflect.ValueOf(before.Spec))
		for name, is := range fieldsOf(reflect.ValueOf(after.Spec)) {
			if !strings.Contains(path, name) && !reflect.DeepEqual(is.Interface(), was[name].Interface()) {
				t.Fatalf("%s has changed, and was not named", name)
			}
		}
		if resolved, err := settings.Resolve(settings.Inputs{Policy: after}); resolved == nil && err == nil {
			t.Fatal("the policy is neither resolved nor refused")
		}
	})
}

func FuzzSplittingAssignmentsLosesOnlySeparators(f *testing.F) {
	f.Add("cpu.overhead=50, excludedContainers=a,b,containerPolicies[app].cpu.maxAllowed=2,")
	bare := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " ") }
	f.Fuzz(func(t *testing.T, list string) {
		parts := SplitAssignments(list)
		if bare(strings.Join(parts, ",")) != bare(list) {
			t.Fatalf("it is split into %q", parts)
		}
		for _, part := range parts[1:] {
			if !strings.Contains(part, "=") {
				t.Fatalf("%q is split off, and assigns nothing", part)
			}
		}
	})
}

func FuzzReadPolicy(f *testing.F) {
	f.Add(policyAsYAML)
	f.Add(policyAsJSON)
	f.Add("\ufeffkind: Service\r\n---\r\n{kind: List, items: [{kind: AttunePolicy, metadata: {name: a}}]}")
	f.Fuzz(func(t *testing.T, content string) {
		file, err := readPolicy(strings.NewReader(content), "the file", "")
		if err != nil {
			if problem, ok := errors.AsType[*session.Problem](err); !ok || problem.Fix(nil) == "" || !strings.Contains(err.Error(), "the file") {
				t.Fatalf("an error without the file's name or a fix: %v", err)
			}
			return
		}
		policy := file.Policy
		if policy.Spec.TargetRef.Kind == "" {
			// It would be written as "", which the API server refuses too.
			policy.Spec.TargetRef.Kind = v1alpha1.KindDeployment
		}
		written, err := json.Marshal(policy)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := readPolicy(bytes.NewReader(written), "the file", policy.Name); err != nil || !equality.Semantic.DeepEqual(again.Policy.Spec, policy.Spec) {
			t.Fatalf("%s is read back as %+v (%v)", written, again, err)
		}
	})
}

func TestAnOversizedPolicyFileIsRefusedAndNotCutShort(t *testing.T) {
	long := io.MultiReader(strings.NewReader(policyAsYAML), strings.NewReader(strings.Repeat("#", manifest.MaxBytes)))
	if _, err := readPolicy(long, "f", ""); err == nil || !strings.Contains(err.Error(), "larger than 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func readPolicy(source io.Reader, file, name string) (*File, error) {
	all, err := readContents(source, file)
	if err != nil {
		return nil, err
	}
	return all.choose(name)
}
