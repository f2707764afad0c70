package engines_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/engines"
	"attune.io/attune/internal/engines/worker"
)

func install(template string) edit.Install {
	return edit.Install{Name: "web", Namespace: "shop", Values: "{b: 2}", Chart: edit.Contents{
		"Chart.yaml": []byte("{apiVersion: v2, name: c, version: 1.0.0}"), "values.yaml": []byte("{a: 1, b: 1}"), "templates/t.yaml": []byte(template),
	}}
}

func runner(t *testing.T) *engines.Runner {
	r := engines.New(t.Context(), worker.Self)
	t.Cleanup(r.Close)
	return r
}

const endless = `{{ $l := until 9999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}`

func TestAChartSeesItsValuesAndNothingOutside(t *testing.T) {
	got, err := runner(t).Helm(install(`{{ .Release.Name }} {{ .Values.a }} {{ .Values.b }} {{ lookup "v1" "Secret" "" "" | len }} [{{ getHostByName "localhost" }}]`))
	if err != nil || got.Manifests["templates/t.yaml"] != "web 1 2 0 []" || got.Values != `{"a":1,"b":2}` || got.Incomplete {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAChartIsStoppedAtItsLimits(t *testing.T) {
	r := runner(t)
	for _, hungry := range []string{`{{ $s := "x" }}{{ range until 40 }}{{ $s = cat $s $s }}{{ end }}`, `{{ until 300000000 | len }}`} {
		if _, err := r.Helm(install(hungry)); !errors.Is(err, engines.ErrTooLarge) {
			t.Errorf("%s gave %v", hungry, err)
		}
	}
	if _, err := r.Helm(install(`{{ repeat 9000000 "x" }}`)); err == nil || !strings.Contains(err.Error(), "more than 8 MiB") {
		t.Errorf("a long output gave %v", err)
	}
	restore := r.LimitCalls(100 * time.Millisecond)
	if _, err := r.Helm(install(endless)); !errors.Is(err, engines.ErrTooSlow) {
		t.Errorf("a loop gave %v", err)
	}
	restore()
	if _, err := r.Helm(install("fine")); err != nil {
		t.Errorf("the next chart gave %v", err)
	}
}

func TestRenderingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := engines.New(ctx, worker.Self)
	defer r.Close()
	if _, err := r.Helm(install("fine")); err != nil {
		t.Fatal(err)
	}
	go cancel()
	if _, err := r.Helm(install(endless)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKustomizeReadsOnlyWhatItIsGiven(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	r := runner(t)
	for resource, builds := range map[string]bool{"../a.yaml": true, server.URL + "/a.yaml": false, server.URL + "/acme/base.git//app": false} {
		built, err := r.Kustomize(edit.Contents{
			"prod/kustomization.yaml": []byte("namePrefix: p-\nresources: ['" + resource + "']"), "a.yaml": []byte("{apiVersion: v1, kind: Service, metadata: {name: a}}"),
		}, "prod")
		if (err == nil) != builds || strings.Contains(built, "p-a") != builds {
			t.Errorf("%s gave %q, %v", resource, built, err)
		}
	}
}
