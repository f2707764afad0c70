package command

import (
	"context"
	"errors"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"attune.io/attune/test/golden"
)

// teams is the busy shop, where search has a team of its own and the rest that of the namespace.
func teams(t *testing.T) []client.Object {
	s := busyShop(t)
	find[*appsv1.Deployment](s, "search").Labels["team"] = "discovery"
	for _, object := range s.objects {
		if namespace, ok := object.(*corev1.Namespace); ok && namespace.Name == "shop" {
			namespace.Labels = map[string]string{"team": "retail"}
			return s.objects
		}
	}
	return append(s.objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop", Labels: map[string]string{"team": "retail"}}})
}

func TestSavingsByLabel(t *testing.T) {
	objects := teams(t)
	forbidden := interceptor.Funcs{Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
		if _, ok := into.(*corev1.Namespace); ok {
			return apierrors.NewForbidden(corev1.Resource("namespaces"), key.Name, errors.New("no"))
		}
		return c.Get(ctx, key, into, options...)
	}}
	runGolden(t, []goldenCase{
		{name: "savings/by-label", args: "savings -A --by label:team", objects: objects},
		{name: "savings/by-label-csv", args: "savings -A --by Labels:team -o csv", objects: objects},
		{name: "savings/by-label-markdown", args: "savings -A --by label:team -o markdown", objects: objects},
		{name: "savings/by-label-unread", args: "savings --by label:team", objects: objects, intercept: forbidden},
	})
}

func TestEveryFormOfAScanHasItsGroups(t *testing.T) {
	objects := teams(t)
	for _, format := range []string{"", "-o wide", "-o json", "-o yaml", "-o csv", "-o markdown", "-o html"} {
		r := goldenCase{args: "scan --by label:team " + format + noSamples(t), objects: objects}.run(t)
		if r.code != 0 || !strings.Contains(r.stdout, "discovery") || !strings.Contains(r.stdout, "retail") {
			t.Errorf("%q gave exit %d and\n%s%s", format, r.code, r.stdout, r.stderr)
		}
	}
}

func TestGroupingMistakes(t *testing.T) {
	var all strings.Builder
	for _, args := range []string{
		"savings --by team", "savings --by label", "savings --by label:team=web", "scan --by policy", "scan --by namespace --emit-policies",
	} {
		r := goldenCase{args: args}.run(t)
		if r.code != exitCouldNotRun {
			t.Errorf("%s: exit %d", args, r.code)
		}
		all.WriteString("$ kubectl attune " + args + "\n" + r.stderr + r.stdout)
	}
	golden.Match(t, "testdata/savings/mistakes.golden", all.String())
}
