package workload_test

import (
	"maps"
	"testing"
	"time"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestARaisedRequestIsWatchedAsItWasForAWhile(t *testing.T) {
	t.Parallel()
	at := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	has := v1alpha1.Sizes{"raised": {CPURequest: 90, CPULimit: 900}, "lowered": {CPURequest: 50}}
	pod := &workload.Pod{StatusResources: maps.Clone(has), Trial: &trial.Trial{
		At: at, From: v1alpha1.Sizes{"raised": {CPURequest: 20, CPULimit: 200}, "lowered": {CPURequest: 100}},
	}}
	want := v1alpha1.Sizes{"raised": {CPURequest: 20, CPULimit: 900}, "lowered": {CPURequest: 50}}
	if got := pod.WatchedSizes(at.Add(10 * time.Minute)); !maps.Equal(got, want) {
		t.Errorf("after two steps: got %v", got)
	}
	if got := pod.WatchedSizes(at.Add(2 * time.Hour)); !maps.Equal(got, has) {
		t.Errorf("after two hours: got %v", got)
	}
}
