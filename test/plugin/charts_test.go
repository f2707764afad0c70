package plugin_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	appsv1 "k8s.io/api/apps/v1"

	"attune.io/attune/test/sandbox"
)

func TestWriteFindsTheValuesThatAChartReads(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{Edit: func(d *appsv1.Deployment) {
		d.Annotations = map[string]string{"meta.helm.sh/release-name": "store"}
	}}, "")
	const values = "front:\n  resources:\n    requests: {cpu: 2, memory: 1Gi} # guessed\n"
	dir := t.TempDir()
	must(t, os.CopyFS(dir, fstest.MapFS{
		"Chart.yaml": {Data: []byte("apiVersion: v2\nname: store\nversion: 1.0.0\n")}, "values.yaml": {Data: []byte(values)},
		"templates/web.yaml": {Data: []byte(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: app
        resources: {{- toYaml .Values.front.resources | nindent 10 }}
`)},
	}))
	s.run(0, "diff --write "+dir, "Wrote values.yaml")
	got, err := fs.ReadFile(os.DirFS(dir), "values.yaml")
	if must(t, err); !strings.HasPrefix(string(got), "front:\n  resources:\n    requests: {cpu: 480m, memory: ") || !strings.HasSuffix(string(got), "} # guessed\n") {
		t.Errorf("the values are:\n%s", got)
	}
}
