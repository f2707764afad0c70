package policy

import (
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/api/v1alpha1"
)

// waits is a queue that keeps the shortest wait asked for each policy.
type waits struct {
	cache.Queue
	shortest map[string]time.Duration
}

func (w waits) Add(request reconcile.Request) { w.AddAfter(request, 0) }

func (w waits) AddAfter(request reconcile.Request, wait time.Duration) {
	if known, ok := w.shortest[request.Name]; !ok || wait < known {
		w.shortest[request.Name] = wait
	}
}

func TestABurstOfStatusChangesWakesOnlyTheOwnerAndLate(t *testing.T) {
	queue := waits{shortest: map[string]time.Duration{}}
	w := waker{&loop{index: newPolicyIndex()}, queue}
	for _, name := range []string{"owner", "rival"} {
		policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}}
		policy.Spec.TargetRef.Kind = v1alpha1.KindDeployment
		w.index.set(keyOf(policy), policy)
		w.lastPasses.Of(keyOf(policy)).records.Store(5000)
	}
	for _, r := range fleet(5000, 1, 0) {
		r.Spec.Policy = "owner"
		w.recordChanged(r, r)
	}
	if len(queue.shortest) != 1 || queue.shortest["owner"] != 5300*time.Millisecond {
		t.Errorf("waits: %v", queue.shortest)
	}
}

func TestWritesBeyondAPassAreLeftForTheNext(t *testing.T) {
	made := make([]bool, writesPerPass+1)
	writes := make([]recordWrite, len(made))
	for i := range writes {
		writes[i] = func(context.Context) error { made[i] = true; return nil }
	}
	if unfinished, err := write(t.Context(), writes); err != nil || !unfinished || !made[writesPerPass-1] || made[writesPerPass] {
		t.Errorf("unfinished is %t, with error %v", unfinished, err)
	}
	if unfinished, _ := write(t.Context(), writes[writesPerPass:]); unfinished || !made[writesPerPass] {
		t.Error("the rest was not finished")
	}
}
