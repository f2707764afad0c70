package edit_test

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"attune.io/attune/internal/edit"
	"attune.io/attune/pkg/api/v1alpha1"
)

// files is a repository: contents by path.
type files map[string]string

func (f files) fs() fstest.MapFS {
	repository := fstest.MapFS{}
	for name, content := range f {
		repository[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return repository
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// edited returns the files that an edit changes.
func edited(result edit.Result) files {
	changed := files{}
	for _, f := range result.Files {
		changed[f.Path] = string(f.After)
	}
	return changed
}

// mustApply fails on any refusal, and on a second edit that changes anything.
func mustApply(t *testing.T, repository files, scope string, targets ...edit.Target) files {
	t.Helper()
	result, err := edit.Apply(repository.fs(), scope, targets)
	if err != nil || len(result.Refusals) > 0 {
		t.Fatalf("error %v, refusals %+v", err, result.Refusals)
	}
	again, err := edit.Apply(repository.with(edited(result)).fs(), scope, targets)
	if err != nil || len(again.Files)+len(again.Changes)+len(again.Refusals) > 0 {
		t.Fatalf("a second edit gave %v, %+v, %+v", err, again.Changes, again.Refusals)
	}
	return edited(result)
}

var smaller = v1alpha1.Size{CPURequest: 120, MemoryRequest: 300 << 20}

func web(container string, size v1alpha1.Size) edit.Target {
	return edit.Target{
		Workload: edit.Workload{Kind: v1alpha1.KindDeployment, Namespace: "shop", Name: "web"},
		Sizes:    v1alpha1.Sizes{container: size},
	}
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: front}
spec:
  template:
    spec:
      containers:
      - name: app
        image: app:1
        resources:
          requests:
            cpu: 500m # measured
            memory: "1Gi"
      - name: cache
        image: cache:1
      - name: proxy
        image: proxy:1
`

var resized = strings.NewReplacer("500m", "120m", "1Gi", "300Mi")

func swap(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func inNamespace(namespace string) string {
	return swap(deployment, "name: web\n", "name: web\n  namespace: "+namespace+"\n")
}

func indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}
