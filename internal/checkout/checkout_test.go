package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"attune.io/attune/internal/edit"
	"attune.io/attune/pkg/api/v1alpha1"
)

const manifest = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: app}]}}}}\n"

var web = []edit.Target{{Workload: edit.Workload{Kind: "Deployment", Name: "web"}, Sizes: v1alpha1.Sizes{"app": {CPURequest: 100}}}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// overlay edits prod, whose base lies beside it, with no Git repository around.
func overlay(t *testing.T) (dir string, c *Checkout, result edit.Result) {
	t.Helper()
	dir = t.TempDir()
	must(t, os.CopyFS(dir, fstest.MapFS{
		"base/web.yaml": {Data: []byte(manifest)}, "base/kustomization.yaml": {Data: []byte("resources: [web.yaml]\n")},
		"prod/kustomization.yaml": {Data: []byte("resources: [../base]\n")},
	}))
	c, err := Open(filepath.Join(dir, "prod"))
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	result, err = c.Edit(t.Context(), web)
	must(t, err)
	return dir, c, result
}

func wantOnly(t *testing.T, dir string, names ...string) {
	t.Helper()
	if got, _ := fs.Glob(os.DirFS(dir), "prod/*"); !slices.Equal(got, names) {
		t.Errorf("there are %v, want %v", got, names)
	}
}

func TestWriteKeepsModesAndLeavesNothingBehind(t *testing.T) {
	dir, c, result := overlay(t)
	kustomization := filepath.Join(dir, "prod", "kustomization.yaml")
	must(t, os.Chmod(kustomization, 0o400))
	must(t, c.Write(t.Context(), result.Files))
	wantOnly(t, dir, "prod/attune-deployment-web.yaml", "prod/kustomization.yaml")
	if info, err := os.Stat(kustomization); err != nil || info.Mode().Perm() != 0o400 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAFileThatChangedMeanwhileStopsEveryWrite(t *testing.T) {
	dir, c, result := overlay(t)
	must(t, os.WriteFile(filepath.Join(dir, "prod", "kustomization.yaml"), []byte("# mine\n"), 0o600))
	if err := c.Write(t.Context(), result.Files); !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, dir, "prod/kustomization.yaml")
}

func TestLinksAreNotFollowed(t *testing.T) {
	outside, dir := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "web.yaml"), []byte(manifest), 0o600))
	must(t, os.Symlink(outside, filepath.Join(dir, "dir")))
	must(t, os.Symlink(filepath.Join(outside, "web.yaml"), filepath.Join(dir, "web.yaml")))
	c, err := Open(dir)
	must(t, err)
	defer c.Close()
	if result, err := c.Edit(t.Context(), web); err != nil || len(result.Files) > 0 || len(result.Refusals) != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAnEndedContextWritesNothing(t *testing.T) {
	dir, c, result := overlay(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := c.Write(ctx, result.Files); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, dir, "prod/kustomization.yaml")
}

func TestWriteRemovesWhatAKilledRunLeft(t *testing.T) {
	dir, c, result := overlay(t)
	for _, name := range []string{stagingName(), ".attune-notes"} {
		must(t, os.WriteFile(filepath.Join(dir, "prod", name), nil, 0o600))
	}
	must(t, c.Write(t.Context(), result.Files))
	wantOnly(t, dir, "prod/.attune-notes", "prod/attune-deployment-web.yaml", "prod/kustomization.yaml")
}
