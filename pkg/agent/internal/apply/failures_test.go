package apply

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func refused(message string, causes ...metav1.StatusCause) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: 403, Message: message, Details: &metav1.StatusDetails{Causes: causes}}}
}

func resizeOf(uid string) *plan.PodAction {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-0", UID: types.UID(uid)}}
	return &plan.PodAction{Pod: workload.NewPod(pod), Resize: v1alpha1.Sizes{"app": {CPURequest: 100}}}
}

func TestARefusalIsClassifiedByItsCause(t *testing.T) {
	for cause, want := range map[metav1.CauseType]snapshot.FailureKind{
		"NodeCapacity": snapshot.NodeTooSmall, "UnsupportedPlatform": snapshot.NodeUnsupported, "Other": snapshot.ResizeRefused,
	} {
		if got := classify(resizeOf("1"), refused("NodeCapacity", metav1.StatusCause{Type: cause})); got != want {
			t.Errorf("cause %s: got kind %d, want %d", cause, got, want)
		}
	}
	if got := classify(&plan.PodAction{Evict: true}, refused("")); got != snapshot.EvictionRefused {
		t.Errorf("an eviction: got kind %d", got)
	}
}

func TestARunKeepsItsFirstRefusalAndBacksOffToAMinute(t *testing.T) {
	f, action := failures{}, resizeOf("1")
	f.note(action, true, errors.New("dial tcp 10.0.0.1:443"), epoch)
	var waits []time.Duration
	for attempt := range 6 {
		f.note(action, true, refused(fmt.Sprint("no, attempt ", attempt)), epoch)
		last := f.of([]*workload.Pod{action.Pod})["web-0"]
		if waits = append(waits, last.RetryAt.Sub(epoch)); last.Message != "no, attempt 0" {
			t.Errorf("attempt %d has the message %q", attempt, last.Message)
		}
	}
	if got := fmt.Sprint(waits); got != "[4s 8s 16s 32s 1m0s 1m0s]" {
		t.Errorf("got the waits %s", got)
	}
}

func TestAFailureEndsWithItsPodOrOnceTheWriteShows(t *testing.T) {
	action, replacement, resized := resizeOf("1"), resizeOf("2").Pod, resizeOf("1").Pod
	resized.SpecResources = action.Resize
	for name, pod := range map[string]*workload.Pod{"a replacement of the same name": replacement, "a pod with the size": resized} {
		f := failures{}
		f.note(action, true, refused("no"), epoch)
		if got := f.of([]*workload.Pod{pod}); len(got)+len(f) > 0 {
			t.Errorf("%s has the failure %+v", name, got)
		}
	}
}
