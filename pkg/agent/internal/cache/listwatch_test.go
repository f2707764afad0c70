package cache

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The sandbox's etcd is too old for the API server to stream a list.
func TestAStreamedListArrivesStripped(t *testing.T) {
	bulky, end := version("a", "8"), version("", "9")
	bulky.Spec.Volumes = []corev1.Volume{{Name: "data"}}
	end.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	stream := watch.NewRaceFreeFake()
	stream.Add(bulky)
	stream.Action(watch.Bookmark, end)

	s := newStore(Kind{Object: &corev1.Pod{}}, listWatcher{})
	ctx, stop := context.WithCancel(t.Context())
	var heard client.Object
	s.subscribe(func(_, current client.Object) { heard = current; stop() }, true)
	source := &toolscache.ListWatch{WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) { return stream, nil }}
	if err := toolscache.NewReflector(source, &corev1.Pod{}, s, 0).ListAndWatchWithContext(ctx); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(client.Object(version("a", "8")), heard); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
