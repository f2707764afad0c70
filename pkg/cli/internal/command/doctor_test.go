package command

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

// bundled returns a support bundle of all namespaces, without what only a live cluster can answer.
func (s *shop) bundled() string {
	s.t.Helper()
	recorder := bundle.NewRecorder(goldenCase{objects: s.objects}.cluster(s.t))
	var failures []error
	for _, list := range []client.ObjectList{
		&v1alpha1.AttunePolicyList{}, &v1alpha1.AttuneWorkloadList{}, &v1alpha1.AttuneDefaultsList{}, &v1alpha1.AttuneNamespaceDefaultsList{},
		&corev1.NamespaceList{}, &corev1.NodeList{}, &corev1.PodList{}, &appsv1.DeploymentList{},
	} {
		failures = append(failures, recorder.List(s.t.Context(), list))
	}
	served := `{"value": {"attunepolicies": {"served": true}, "attuneclusterpolicies": {"served": true}, "attuneworkloads": {"served": true}, "attunerequests": {"served": true}, "attuneledgers": {"served": true}, "attuneledgerarchives": {"served": true}, "attunedefaults": {"served": true}, "attunenamespacedefaults": {"served": true}}}`
	answers := map[string]json.RawMessage{"resources of " + v1alpha1.GroupVersion.String(): []byte(served)}
	var file strings.Builder
	b, err := recorder.Finish(bundle.Manifest{CreatedAt: testNow, Plugin: "v1.0.0"}, answers, []byte("{}"))
	if err = errors.Join(append(failures, err)...); err == nil {
		err = b.Write(&file)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return file.String()
}

func TestDoctorNamesWhatHappenedAndFailsForNothingUnasked(t *testing.T) {
	t.Parallel()
	s := night(t, "web", "cart")
	s.policy("advised", `{}`)
	s.add(app{name: "guaranteed", policy: "advised", sizes: podspec.Sizes("app: 2/2 1Gi/1Gi")}, v1alpha1.State{})

	s.add(app{name: "windows", policy: "advised", replicas: 1}, v1alpha1.State{})
	find[*corev1.Pod](s, "windows-7d9f8c6b5-x4k20").Spec.OS = &corev1.PodOS{Name: corev1.Windows}
	record := find[*v1alpha1.AttuneWorkload](s, "deployment-windows")
	record.Status = v1alpha1.AttuneWorkloadStatus{}
	record.Status = s.decide(app{name: "windows"}, record, testNow).Status

	find[*corev1.Node](s, "node-1").Labels = map[string]string{"karpenter.sh/nodepool": "default"}
	s.objects = append(s.objects, &v1alpha1.AttuneWorkload{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "daemonset-logs"},
		Spec:       v1alpha1.AttuneWorkloadSpec{Policy: "web", Kind: v1alpha1.KindDaemonSet, Name: "logs"},
		Status:     v1alpha1.AttuneWorkloadStatus{Containers: []v1alpha1.ContainerSizes{{Name: "app", Template: sized(20, 64), Current: sized(120, 64)}}},
	})
	file := s.bundled()
	atBothWidths(t, "doctor", s,
		goldenCase{name: "namespace", args: "doctor -n shop --from -", stdin: file},
		goldenCase{name: "reverted", args: "doctor deploy/cart --from -", stdin: file},
	)
	runGolden(t, []goldenCase{{name: "doctor/pod-in-a-bundle", args: "doctor pod/web-7d9f8c6b5-x4k20 --from -", stdin: file}})
}
