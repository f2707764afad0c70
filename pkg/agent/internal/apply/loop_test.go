package apply

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestJitterSpreadsWaitsButDelaysNoChangeUnderWay(t *testing.T) {
	wake := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	p := &pass{Loop: &Loop{Options: Options{Jitter: time.Minute}}}
	delays := sets.New[time.Duration]()
	for range 100 {
		delays.Insert(p.jittered(wake).Sub(wake))
	}
	if sorted := sets.List(delays); len(sorted) < 50 || sorted[0] < 0 || sorted[len(sorted)-1] >= time.Minute {
		t.Errorf("the delays are %v", sorted)
	}
	p.plan.Status.State.Open = &v1alpha1.Change{}
	if got := p.jittered(wake); !got.Equal(wake) {
		t.Errorf("an open change wakes at %s, want %s", got, wake)
	}
}
