package chart_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"attune.io/attune/test/sandbox"
)

// render returns the chart's objects of one kind.
func render[T any](t *testing.T, kind string, args ...string) []T {
	t.Helper()
	objects, err := sandbox.RenderChart(t.Context(), args...)
	must(t, err)
	var found []T
	for _, object := range objects {
		if object.GetKind() == kind {
			var typed T
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &typed, true))
			found = append(found, typed)
		}
	}
	return found
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestValuesBecomeFlags(t *testing.T) {
	t.Parallel()
	for arg, want := range map[string]string{
		"--set=logging.level=2":                               "--log-level=2",
		"--set=logging.format=text":                           "--log-format=text",
		"--set=prometheusTimeout=10m":                         "--prometheus-timeout=10m",
		"--set-json=maxPrometheusSeries=1000000":              "--max-prometheus-series=1000000",
		"--set=leaderElection.enabled=false":                  "--leader-elect=false",
		"--set=watchNamespaces={shop,bank,shop}":              "--watch-namespaces=shop,bank",
		"--set-literal=watchNamespaces=shop, bank,":           "--watch-namespaces=shop,bank",
		"--set=tenancy.allowedPrivateHosts={a.test,*.b.test}": "--allowed-private-hosts=a.test,*.b.test",
		"--set=metrics.secure=false":                          "--metrics-secure=false",
		"--set=clusterSize=large":                             "--max-concurrent-reconciles=8",
		"--set=maxConcurrentReconciles=12":                    "--max-concurrent-reconciles=12",
		"--set=maxConcurrentDecreases=3":                      "--max-concurrent-decreases=3",
		"--set=clusterSize=large,prometheusBurst=300":         "--prometheus-burst=300",
		"--set=extraArgs={--requeue-jitter=0}":                "--requeue-jitter=0",
	} {
		args := render[appsv1.Deployment](t, "Deployment", arg)[0].Spec.Template.Spec.Containers[0].Args
		if !slices.Contains(args, want) {
			t.Errorf("%s gives %v, want %s", arg, args, want)
		}
	}
}

func TestEachPresetLintsAndGivesMoreMemoryThanTheLast(t *testing.T) {
	t.Parallel()
	var last int64
	for _, size := range []string{"small", "medium", "large", "xlarge"} {
		helm(t, nil, "lint", "--strict", chartDir, "--set=clusterSize="+size)
		limits := render[appsv1.Deployment](t, "Deployment", "--set=clusterSize="+size)[0].Spec.Template.Spec.Containers[0].Resources.Limits
		if limits.Memory().Value() <= last {
			t.Errorf("%s has a memory limit of %s", size, limits.Memory())
		}
		last = limits.Memory().Value()
	}
}

func TestOwnResourcesReplaceThePresetsSoNoStrayLimitIsLeft(t *testing.T) {
	t.Parallel()
	got := render[appsv1.Deployment](t, "Deployment", "--set=resources.requests.memory=2Gi")[0].Spec.Template.Spec.Containers[0].Resources
	if diff := cmp.Diff(sandbox.Container{Memory: "2Gi"}.Resources().Requests, got.Requests); diff != "" || len(got.Limits) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]string{
		"watchNamespace=shop":                         "watchNamespace",
		"watchNamespaces={Shop}":                      "watchNamespaces",
		"clusterSize=huge":                            "xlarge",
		"prometheusTimeout=10":                        "prometheusTimeout",
		"prometheus.address=prometheus:9090":          "address",
		"replicaCount=2,leaderElection.enabled=false": "needs leaderElection.enabled=true",
	} {
		if _, err := sandbox.RenderChart(t.Context(), "--set="+value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal that names %s", value, err, want)
		}
	}
}

func TestKustomizeBaseHoldsEveryCRD(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(chartDir + "/crds/*.yaml")
	must(t, err)
	rendered := sandbox.Shared(t).Kubectl(t, "kustomize", "../../deploy").Stdout
	if got := strings.Count(rendered, "\nkind: CustomResourceDefinition\n"); got == 0 || got != len(files) {
		t.Errorf("deploy/ has %d CRDs and the chart %d; list each in charts/kustomization.yaml", got, len(files))
	}
}
