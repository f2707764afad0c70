package preview

import (
	"context"
	"fmt"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// pagedPods serves so many pods, in two namespaces, a page at a time.
type pagedPods struct {
	client.Reader

	pods, requests int
}

func (p *pagedPods) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	asked, list := new(client.ListOptions).ApplyOptions(options), into.(*corev1.PodList)
	first, _ := strconv.Atoi(asked.Continue)
	end := min(first+int(asked.Limit), p.pods)
	for i := first; i < end; i++ {
		list.Items = append(list.Items, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: fmt.Sprint("ns", i%2), Name: fmt.Sprint(i)}})
	}
	if p.requests++; end < p.pods {
		list.Continue = strconv.Itoa(end)
	}
	return nil
}

func TestAnInventoryReadsEveryPageOnce(t *testing.T) {
	server := &pagedPods{pods: 2*pageSize + 1}
	v := &inventory{Reader: server}
	for namespace, want := range map[string]int{"": server.pods, "ns0": pageSize + 1, "ns1": pageSize, "other": 0} {
		var list corev1.PodList
		if err := v.List(t.Context(), &list, client.InNamespace(namespace)); err != nil || len(list.Items) != want {
			t.Errorf("namespace %q has %d pods (%v), want %d", namespace, len(list.Items), err, want)
		}
	}
	if server.requests != 3 {
		t.Errorf("made %d requests, want 3", server.requests)
	}
}
