package midsize

import (
	"context"
	"encoding/pem"
	"errors"
	"net/http/httptest"

	"gomodules.xyz/jsonpatch/v2"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"attune.io/attune/test/sandbox"
)

// Proxy is the sidecar that a pod in the mesh gets. No template has it.
var Proxy = Container{Name: "istio-proxy", Requests: "100m/128Mi", Millicores: 25, Mebibytes: 70}

var meshLabels = map[string]string{"sidecar.istio.io/inject": "true"}

// startMesh serves the webhook that adds Proxy, and waits until the API server calls it.
func (c *Cluster) startMesh(ctx context.Context) error {
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/containers/-", Proxy.spec()))
	})})
	c.closers = append(c.closers, server.Close)
	err := c.Client.Create(ctx, &registration.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "sidecar-injector"},
		Webhooks: []registration.MutatingWebhook{{
			Name: "inject.mesh.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registration.SideEffectClassNone),
			ClientConfig: registration.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			ObjectSelector: &metav1.LabelSelector{MatchLabels: meshLabels},
			Rules: []registration.RuleWithOperations{{
				Operations: []registration.OperationType{registration.Create},
				Rule:       registration.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
		}},
	})
	if err != nil {
		return err
	}
	return sandbox.Poll(ctx, func() error {
		probe := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "probe", Labels: meshLabels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{Container{Name: "app"}.spec()}},
		}
		if err := c.Client.Create(ctx, probe, client.DryRunAll); err != nil || len(probe.Spec.Containers) > 1 {
			return err
		}
		return errors.New("a new pod gets no sidecar")
	})
}
