package mirror

import (
	"errors"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
)

func sized(wished, actual string) *corev1.Pod {
	resources := func(cpu string) corev1.ResourceRequirements { return sandbox.Container{CPU: cpu}.Resources() }
	return &corev1.Pod{
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "proxy"}, {Name: "app", Resources: resources(wished)}}},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
			{Name: "app", Resources: new(resources(actual)), AllocatedResources: resources(actual).Requests},
		}},
	}
}

func TestSharingChangesNoValueAndKeepsNothingAlive(t *testing.T) {
	pods := []*corev1.Pod{sized("1", "1"), sized("1", "2"), sized("2", "2")}
	for _, pod := range pods {
		want := pod.DeepCopy()
		share(pod)
		if diff := cmp.Diff(want, pod); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	if &pods[0].Spec.Containers[1] != &pods[1].Spec.Containers[1] || pods[0].Status.ContainerStatuses[0].Resources != &pods[0].Spec.Containers[1].Resources {
		t.Error("equal parts are held twice")
	}
	clear(pods)
	sandbox.Eventually(t, "the lists are forgotten", func() error {
		runtime.GC()
		containerLists.Lock()
		defer containerLists.Unlock()
		if len(containerLists.first) > 0 {
			return errors.New("some are held")
		}
		return nil
	})
}

func TestAnotherShardsObjectsPassByAndAreMissedWhenAListLacksThem(t *testing.T) {
	var heard []string
	s := newStore(Kind{Object: &corev1.Pod{}, Passing: func(key string, current client.Object) {
		if current == nil {
			key += " gone"
		}
		heard = append(heard, key)
	}}, feed{holds: func(namespace string) bool { return namespace == "shop" }})
	pod := func(namespace, name string) *corev1.Pod {
		p := version("a", "1")
		p.Namespace, p.Name = namespace, name
		return p
	}
	for _, p := range []*corev1.Pod{pod("shop", "a"), pod("bank", "b"), pod("bank", "c"), pod("bank", "d")} {
		_ = s.Add(p)
	}
	_ = s.Delete(pod("bank", "b"))
	s.replace([]any{s.admit(pod("shop", "a")), s.admit(pod("bank", "c"))})
	if diff := cmp.Diff([]string{"bank/b", "bank/c", "bank/d", "bank/b gone", "bank/c", "bank/d gone"}, heard); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{"shop/a"}, s.items.ListKeys()); diff != "" {
		t.Errorf("held (-want +got):\n%s", diff)
	}
}
