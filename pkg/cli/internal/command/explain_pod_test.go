package command

import (
	"strings"
	"testing"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/golden"
)

func TestExplainSaysWhyAPodWasOrWasNotSized(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("web", `{updateStrategy: {type: Auto, initialSizing: true}}`)
	template := v1alpha1.Sizes{"app": sized(2000, 1024)}
	s.add(app{name: "web", policy: "web", sizes: template}, v1alpha1.State{Accepted: &v1alpha1.Accepted{Change: 1, Sizes: v1alpha1.Sizes{"app": sized(1000, 1024)}}})
	var pod *corev1.Pod
	for _, object := range s.objects {
		if found, is := object.(*corev1.Pod); is {
			pod = found
		}
	}
	var all strings.Builder
	explain := func() {
		out, _, _ := strings.Cut(goldenCase{args: "explain pod/" + pod.Name, objects: s.objects}.run(t).stdout, "✓ Reproduced")
		_, out, _ = strings.Cut(out, "a month.\n")
		all.WriteString(out + strings.Repeat("=", 80) + "\n")
	}

	find[*corev1.Namespace](s, "shop").Labels = map[string]string{v1alpha1.LabelInitialSizing: "disabled"}
	explain()
	find[*corev1.Namespace](s, "shop").Labels = nil
	for _, webhook := range []string{"injector.example.com", agentinfo.SizingWebhook} {
		s.objects = append(s.objects, &registration.MutatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Name: webhook}, Webhooks: []registration.MutatingWebhook{{Name: webhook}},
		})
		explain()
	}
	find[*v1alpha1.AttuneWorkload](s, "deployment-web").CreationTimestamp = *ago(time.Minute)
	explain()
	var patch trial.MetadataPatch
	patch.SetNotSized(v1alpha1.ReasonNamespaceFrozen, "namespace has attune.io/freeze=true; only reverts run")
	patch.ApplyTo(&pod.ObjectMeta)
	explain()
	patch.SetSized(template, v1alpha1.Sizes{"app": sized(1000, 1024)})
	patch.ApplyTo(&pod.ObjectMeta)
	explain()
	golden.Match(t, "testdata/explain/pod.golden", all.String())
}
