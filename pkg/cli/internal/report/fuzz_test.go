package report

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
		parts := splitAssignments(list)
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

func FuzzAScansSettingIsTakenOrRefusedByName(f *testing.F) {
	for _, assignment := range []string{
		" spec.costPricing.cpuPerCoreHour = $0.04", "costPricing.=1", "targetRef.name=web", ".spec.targetRef.name=web", "cpu.overhead=50",
	} {
		f.Add(assignment)
	}
	f.Fuzz(func(t *testing.T, assignment string) {
		var template ScanTemplate
		if err := template.Set(assignment); err != nil {
			if !strings.HasPrefix(err.Error(), "--set ") {
				t.Fatalf("the error does not name the flag: %v", err)
			}
			return
		}
		if target := template.Policy.Spec.TargetRef; !reflect.ValueOf(target).IsZero() {
			t.Fatalf("the scan is given the target %+v, which it would ignore", target)
		}
		if err := template.Check(); err != nil && !errors.As(err, new(*session.Problem)) {
			t.Fatalf("the refusal is not one for a user: %v", err)
		}
	})
}

func FuzzReadPolicy(f *testing.F) {
	f.Add(policyAsYAML)
	f.Add(policyAsJSON)
	f.Add("\ufeffkind: Service\r\n---\r\n{kind: List, items: [{kind: AttunePolicy, metadata: {name: a}}]}")
	f.Fuzz(func(t *testing.T, content string) {
		policy, err := ReadPolicy(strings.NewReader(content), "the file", "")
		if err != nil {
			if problem, ok := errors.AsType[*session.Problem](err); !ok || problem.Fix == "" || !strings.Contains(err.Error(), "the file") {
				t.Fatalf("an error without the file's name or a fix: %v", err)
			}
			return
		}
		written, err := json.Marshal(policy)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := ReadPolicy(bytes.NewReader(written), "the file", policy.Name); err != nil || !equality.Semantic.DeepEqual(again.Spec, policy.Spec) {
			t.Fatalf("%s is read back as %+v (%v)", written, again, err)
		}
	})
}

func TestAnOversizedPolicyFileIsRefusedAndNotCutShort(t *testing.T) {
	long := io.MultiReader(strings.NewReader(policyAsYAML), strings.NewReader(strings.Repeat("#", largestManifest)))
	if _, err := ReadPolicy(long, "f", ""); err == nil || !strings.Contains(err.Error(), "larger than 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzParseTarget(f *testing.F) {
	for _, typed := range []string{"web", "deploy/web", "Deployment.apps web", "ap/web", "pod/", "a/b/c"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		target, err := ParseTarget(strings.Split(typed, " "))
		if err != nil {
			if problem, ok := errors.AsType[*session.Problem](err); !ok || problem.Fix == "" {
				t.Fatalf("an error without a fix: %v", err)
			}
			return
		}
		// The zero Target would mean every workload.
		if target.Name == "" || !strings.HasSuffix(typed, target.Name) {
			t.Fatalf("got %+v", target)
		}
		if target.Kind != nil {
			if again, err := ParseTarget([]string{ShortName(target.Kind.Name, target.Name)}); err != nil || again != target {
				t.Fatalf("%+v is read back as %+v (%v)", target, again, err)
			}
		}
	})
}
