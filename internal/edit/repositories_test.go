package edit_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/engines"
	"attune.io/attune/internal/engines/worker"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// archive reads a text in which a line such as "-- a/b.yaml --" begins each file.
func archive(t *testing.T, name string) files {
	content, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	all := files{}
	for _, part := range strings.Split("\n"+string(content), "\n-- ")[1:] {
		name, body, _ := strings.Cut(part+"\n", " --\n")
		all[name] = body
	}
	return all
}

func render(t *testing.T, repository files, scope string, targets ...edit.Target) edit.Result {
	t.Helper()
	result, err := engines.Apply(t.Context(), worker.Self, repository.fs(), scope, targets)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func containersOf(o object) []any {
	return append(list(o, "spec.template.spec.containers"), list(o, "spec.jobTemplate.spec.template.spec.containers")...)
}

func idOf(o object) edit.Workload {
	return edit.Workload{Kind: v1alpha1.WorkloadKind(text(o, "kind")), Namespace: text(o, "metadata.namespace"), Name: text(o, "metadata.name")}
}

// targets gives each container of each workload a size that no other has, and each third a new memory limit.
func (c *cluster) targets() (targets []edit.Target) {
	n := int64(0)
	slices.SortFunc(c.objects, func(a, b object) int { return strings.Compare(idOf(a).String(), idOf(b).String()) })
	for _, o := range c.objects {
		kind := workload.KindOf(idOf(o).Kind)
		if kind == nil {
			continue
		}
		typed := kind.New()
		if err := yaml.Unmarshal([]byte(asJSON(o)), typed); err != nil {
			c.t.Fatalf("%s: %v", idOf(o), err)
		}
		live, err := workload.From(typed)
		if err != nil {
			c.t.Fatal(err)
		}
		target := edit.Target{Workload: idOf(o), Live: live, Sizes: v1alpha1.Sizes{}}
		for _, container := range live.Template.Spec.Containers {
			n++
			limit := int64(0)
			if n%3 == 0 && !container.Resources.Limits.Memory().IsZero() {
				limit = (3000 + n) * size.Mi
			}
			target.Sizes[container.Name] = v1alpha1.Size{}.With(size.CPU, 10+n, 0).With(size.Memory, (16+n)*size.Mi, limit)
		}
		targets = append(targets, target)
	}
	for i := range targets {
		targets[i].Neighbours = targets
	}
	return targets
}

// pods holds what the cluster's workloads run, and everything else that is not a size's source.
func (c *cluster) pods() map[edit.Workload]object {
	all := map[edit.Workload]object{}
	for _, o := range c.objects {
		if kind := text(o, "kind"); len(containersOf(o)) > 0 || kind == "Service" {
			for _, container := range containersOf(o) {
				maps.DeleteFunc(container.(object), func(key string, _ any) bool { return key == "resources" && len(fields(container, key)) == 0 })
			}
			all[idOf(o)] = o
		}
	}
	return all
}

// The repositories are made up, in the shapes of popular ones. With no mapping, the cluster that
// they make after the edit must have each size that was not refused, and nothing else new.
func TestRepositoriesAsPeopleKeepThem(t *testing.T) {
	registry := archive(t, "registry")
	for _, tc := range []struct {
		name, scope string
		deploy      func(c *cluster)
		// other deploys what must not change.
		other func(c *cluster)
	}{
		{"flux", ".", func(c *cluster) { c.apply(c.build("clusters/prod", nil), "", nil, nil) }, func(c *cluster) { c.apply(c.build("clusters/staging", nil), "", nil, nil) }},
		{"umbrella", ".", func(c *cluster) { c.install("shop", "shop", "deploy/shop", "deploy/shop/values-production.yaml") },
			func(c *cluster) { c.install("shop", "shop-dev", "deploy/shop", "deploy/shop/values-dev.yaml") }},
		{"argocd", ".", func(c *cluster) { c.apply(c.build("argocd/prod", nil), "", nil, nil) }, func(c *cluster) { c.apply(c.build("argocd/staging", nil), "", nil, nil) }},
		{"kustomize", "overlays/prod", func(c *cluster) { c.apply(c.build("overlays/prod", nil), "", nil, nil) }, func(c *cluster) { c.apply(c.build("overlays/dev", nil), "", nil, nil) }},
		{"operators", ".", func(c *cluster) { c.apply(c.build("prod", nil), "", nil, nil) }, func(c *cluster) { c.apply(c.build("test", nil), "", nil, nil) }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			deployed := func(repository files, deploy func(*cluster)) *cluster {
				c := newCluster(t, repository, registry)
				deploy(c)
				return c
			}
			before := archive(t, tc.name)
			live := deployed(before, tc.deploy)
			targets := live.targets()
			result := render(t, before, tc.scope, targets...)
			after := before.with(edited(result))

			right, refused, wrong := judge(t, before, targets, result, live.pods(), deployed(after, tc.deploy).pods())
			t.Logf("%d workloads: %d right, %d refused, %d wrong", len(targets), right, refused, wrong)
			if len(targets) < 20 || wrong > 0 || 10*right < 9*len(targets) {
				t.Error("want 20 workloads or more, at least 90% of them right, and none wrong")
			}
			if diff := cmp.Diff(deployed(before, tc.other).pods(), deployed(after, tc.other).pods()); diff != "" {
				t.Errorf("the other cluster changed: %s", diff)
			}
			if again := render(t, after, tc.scope, targets...); len(again.Files) > 0 || len(again.Refusals) != len(result.Refusals) {
				t.Errorf("a second edit gave %+v, %+v", again.Changes, again.Refusals)
			}
		})
	}
}

func judge(t *testing.T, repository files, targets []edit.Target, result edit.Result, want, got map[edit.Workload]object) (right, refused, wrong int) {
	left := map[string]bool{}
	for _, r := range result.Refusals {
		left[r.Workload.String()], left[fmt.Sprint(r.Workload, r.Container)] = true, true
		t.Logf("%s, %s: %s", r.Workload, r.Container, r.Error())
		if len(r.Files) == 0 || len(r.Files) > 3 || slices.ContainsFunc(r.Files, func(name string) bool { return repository[name] == "" }) {
			t.Errorf("the refusal of %s names %v", r.Workload, r.Files)
		}
	}
	for _, target := range targets {
		for _, container := range containersOf(want[target.Workload]) {
			if name := text(container, "name"); !left[fmt.Sprint(target.Workload, name)] {
				setSize(t, container.(object), target.Sizes[name])
			}
		}
		switch {
		case !cmp.Equal(want[target.Workload], got[target.Workload]):
			wrong++
		case left[target.String()]:
			refused++
		default:
			right++
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	return right, refused, wrong
}
