package cache

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func version(uid types.UID, resourceVersion string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web-0", UID: uid, ResourceVersion: resourceVersion}}
}

func TestAStoreNeverGoesBackBehindOurOwnWrite(t *testing.T) {
	watch := func(uid types.UID, v string) func(*store) { return func(s *store) { _ = s.Update(version(uid, v)) } }
	write := func(uid types.UID, v string) func(*store) { return func(s *store) { s.remember(version(uid, v)) } }
	list := func(v string) func(*store) { return func(s *store) { s.replace([]any{version("a", v)}) } }
	ask := func(v string) func(*store) {
		return func(s *store) { s.beginRead(metav1.ListOptions{ResourceVersion: v}) }
	}
	remove := func(s *store) { _ = s.Delete(version("a", "99")) }
	for name, c := range map[string]struct {
		steps []func(*store)
		want  []string
	}{
		"the watch lags":           {[]func(*store){write("a", "10"), watch("a", "9"), watch("a", "10"), watch("a", "11")}, []string{"a10", "a11"}},
		"the watch is first":       {[]func(*store){watch("a", "11"), write("a", "10")}, []string{"a11"}},
		"a list lags":              {[]func(*store){write("a", "10"), ask("8"), list("9")}, []string{"a10"}},
		"a write overtakes a list": {[]func(*store){ask(""), write("a", "10"), list("9")}, []string{"a10"}},
		"the object was deleted":   {[]func(*store){remove, write("a", "10")}, []string{"gone"}},
		"the name was taken over":  {[]func(*store){watch("b", "12"), write("a", "13")}, []string{"gone", "b12"}},
		"etcd was restored":        {[]func(*store){write("a", "10"), ask(""), list("2"), watch("a", "3")}, []string{"a10", "a2", "a3"}},
		"a list lacks the object":  {[]func(*store){func(s *store) { s.replace(nil) }}, []string{"gone"}},
		"a list repeats the known": {[]func(*store){list("8")}, []string{}},
	} {
		s := newStore(Kind{Object: &corev1.Pod{}}, listWatcher{})
		watch("a", "8")(s)
		var heard []string
		s.subscribe(func(_, current client.Object) {
			if current == nil {
				heard = append(heard, "gone")
			} else {
				heard = append(heard, fmt.Sprintf("%s%s", current.GetUID(), current.GetResourceVersion()))
			}
		}, true)
		for _, step := range c.steps {
			step(s)
		}
		if diff := cmp.Diff(append([]string{"a8"}, c.want...), heard); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestStrippingKeepsHeapSettingsAndWhoResized(t *testing.T) {
	fromLimit := corev1.EnvVar{Name: "GOMEMLIMIT", ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory"}}}
	lean := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Args: []string{"-Xmx3g"}, Env: []corev1.EnvVar{{Name: "JAVA_OPTS", Value: "-Xmx2g"}, fromLimit},
	}}}}
	lean.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl", Subresource: "resize"}}
	pod := lean.DeepCopy()
	pod.ManagedFields = append(pod.ManagedFields, metav1.ManagedFieldsEntry{Manager: "kubelet", Subresource: "status"})
	pod.ManagedFields[0].FieldsV1 = &metav1.FieldsV1{}
	pod.Spec.Volumes = []corev1.Volume{{Name: "data"}}
	c := &pod.Spec.Containers[0]
	c.Env = append(c.Env, corev1.EnvVar{Name: "PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{}}})
	for range 2 {
		strip(pod)
		if diff := cmp.Diff(lean, pod); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
