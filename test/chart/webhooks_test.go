package chart_test

import (
	"slices"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
)

func TestValuesChooseTheWebhooksAndWhoIssuesTheirCertificate(t *testing.T) {
	t.Parallel()
	const validating, mutating = "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"
	for values, want := range map[string][]string{
		"replicaCount=1":                    {mutating, validating},
		"recommendOnly=true":                {validating},
		"initialSizing.enabled=false":       {validating},
		"webhooks.enabled=false":            nil,
		"webhooks.certManager.enabled=true": {"Certificate", "Issuer", mutating, validating},
		"webhooks.certManager.enabled=true,webhooks.certManager.issuerRef.name=own": {"Certificate", mutating, validating},
	} {
		objects, err := sandbox.RenderChart(t.Context(), "--set="+values)
		must(t, err)
		var got []string
		for _, object := range objects {
			if group := object.GroupVersionKind().Group; group == registration.GroupName || group == "cert-manager.io" {
				got = append(got, object.GetKind())
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", values, got, want)
		}
	}
	ingress := render[networkingv1.NetworkPolicy](t, "NetworkPolicy", "--set=networkPolicy.enabled=true")[0].Spec.Ingress
	if !slices.ContainsFunc(ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
		return rule.Ports[0].Port.StrVal == "webhook" && rule.From == nil
	}) {
		t.Errorf("the NetworkPolicy keeps the API server out: %+v", ingress)
	}
}

func TestAnUpgradeKeepsTheCABundleAndAnUninstallLeavesNothing(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	ns := s.Namespace(t)
	user := install(t, ns, "replicaCount=0")
	checkAccess(t, s, user,
		access{"update", registration.GroupName, "mutatingwebhookconfigurations", "", false},
		access{"update", "", "secrets", ns.Name, false},
		access{"create", "", "secrets", ns.Name, true},
		access{"create", "", "secrets", "default", false},
	)

	// As the agent writes it.
	key, configuration := client.ObjectKey{Name: ns.Name}, &registration.ValidatingWebhookConfiguration{}
	must(t, s.Client.Get(t.Context(), key, configuration))
	configuration.Webhooks[0].ClientConfig.CABundle = []byte("bundle")
	must(t, s.Client.Update(t.Context(), configuration, client.FieldOwner("attune")))

	for _, mode := range []string{"--server-side=true", "--server-side=false"} {
		helm(t, s, "upgrade", ns.Name, chartDir, "--namespace", ns.Name, "--reuse-values", mode, "--set=commonLabels.mode="+mode[len("--server-side="):])
		must(t, s.Client.Get(t.Context(), key, configuration))
		if got := string(configuration.Webhooks[0].ClientConfig.CABundle); got != "bundle" {
			t.Errorf("after an upgrade with %s the bundle is %q", mode, got)
		}
	}

	helm(t, s, "uninstall", ns.Name, "--namespace", ns.Name)
	for _, object := range []client.Object{configuration, &registration.MutatingWebhookConfiguration{}} {
		if err := s.Client.Get(t.Context(), key, object); !apierrors.IsNotFound(err) {
			t.Errorf("%T outlived the release: %v", object, err)
		}
	}
}
