package chart_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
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

func TestTheAPIServerAsksAboutTheNamespacesThatTheAgentWouldSize(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	own := s.Namespace(t).Name
	// Nothing answers, so under failurePolicy Fail a refusal shows that the webhook was called.
	configuration := &render[registration.MutatingWebhookConfiguration](t, "MutatingWebhookConfiguration", "--set=fullnameOverride="+own)[0]
	for i := range configuration.Webhooks {
		configuration.Webhooks[i].FailurePolicy = new(registration.Fail)
		configuration.Webhooks[i].ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"test": own}}
	}
	must(t, s.Client.Create(t.Context(), configuration))
	t.Cleanup(func() { must(t, s.Client.Delete(context.Background(), configuration)) })
	for i, c := range []struct {
		prefix, label string
		asked         bool
	}{{"", "", true}, {"", "enabled", true}, {"", "disabled", false}, {"", "false", false}, {"kube-", "", false}, {"kube-", "enabled", true}} {
		ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(c.prefix, own, "-", i)}}
		if c.label != "" {
			ns.Labels = map[string]string{v1alpha1.LabelInitialSizing: c.label}
		}
		must(t, s.Client.Create(t.Context(), ns))
		must(t, client.IgnoreAlreadyExists(s.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "default"}})))
		sandbox.Eventually(t, fmt.Sprintf("%+v", c), func() error {
			pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}}, ObjectMeta: metav1.ObjectMeta{
				Namespace: ns.Name, Name: "web", Labels: map[string]string{"test": own},
				OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "web", UID: "web"}},
			}}
			err := s.Client.Create(t.Context(), pod, client.DryRunAll)
			if asked := strings.Contains(fmt.Sprint(err), "failed calling webhook"); asked != c.asked || !asked && err != nil {
				return fmt.Errorf("a new pod gives %w", err)
			}
			return nil
		})
	}
}

func TestOnTheHostsNetworkTheAgentTakesItsPortsAndKeepsClusterDNS(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	own := s.Namespace(t)
	install(t, own, "hostNetwork=true,webhooks.port=19443,metrics.port=18080,health.port=18081,webhooks.failurePolicy=Ignore,initialSizing.enabled=false")
	var pods corev1.PodList
	own.Eventually("the pod is created", func() error {
		if err := s.Client.List(t.Context(), &pods, client.InNamespace(own.Name)); err != nil || len(pods.Items) > 0 {
			return err
		}
		return errors.New("there is none")
	})
	pod := pods.Items[0].Spec
	if !pod.HostNetwork || pod.DNSPolicy != corev1.DNSClusterFirstWithHostNet {
		t.Errorf("hostNetwork is %t, with the DNS policy %s", pod.HostNetwork, pod.DNSPolicy)
	}
	for port, flag := range map[int32]string{19443: "webhook", 18080: "metrics", 18081: "health-probe"} {
		agent := pod.Containers[0]
		if !slices.ContainsFunc(agent.Ports, func(p corev1.ContainerPort) bool { return p.HostPort == port }) ||
			!slices.Contains(agent.Args, fmt.Sprintf("--%s-bind-address=:%d", flag, port)) {
			t.Errorf("port %d is not in both %v and %v", port, agent.Ports, agent.Args)
		}
	}
}
