package cache

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestAnotherShardsObjectsAreReportedAndForgottenWhenAListLacksThem(t *testing.T) {
	var heard []string
	s := newStore(Kind{Object: &corev1.Pod{}, OtherShards: func(key string, current client.Object) {
		if current == nil {
			key += " gone"
		}
		heard = append(heard, key)
	}}, listWatcher{storesNamespace: func(namespace string) bool { return namespace == "shop" }})
	pod := func(namespace, name string) *corev1.Pod {
		p := version("a", "1")
		p.Namespace, p.Name = namespace, name
		return p
	}
	for _, p := range []*corev1.Pod{pod("shop", "a"), pod("bank", "b"), pod("bank", "c"), pod("bank", "d")} {
		_ = s.Add(p)
	}
	_ = s.Delete(pod("bank", "b"))
	s.replace([]any{s.prepare(pod("shop", "a")), s.prepare(pod("bank", "c"))})
	if diff := cmp.Diff([]string{"bank/b", "bank/c", "bank/d", "bank/b gone", "bank/c", "bank/d gone"}, heard); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{"shop/a"}, s.items.ListKeys()); diff != "" {
		t.Errorf("held (-want +got):\n%s", diff)
	}
}
