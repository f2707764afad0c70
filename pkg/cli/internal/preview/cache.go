package preview

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// readCache makes each read once. Snapshots of several workloads then share their
// namespace's facts, and a preview sees the same cluster as today's result.
type readCache struct {
	reader  client.Reader
	answers sync.Map
}

type answer struct {
	once   sync.Once
	object runtime.Object
	err    error
}

func (m *readCache) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	return m.read(key.String(), into, func() error { return m.reader.Get(ctx, key, into, options...) })
}

func (m *readCache) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	all := new(client.ListOptions).ApplyOptions(options)
	raw := all.AsListOptions()
	request := fmt.Sprintf("%q %q %q", all.Namespace, raw.LabelSelector, raw.FieldSelector)
	return m.read(request, into, func() error { return m.reader.List(ctx, into, options...) })
}

func (m *readCache) read(request string, into runtime.Object, fetch func() error) error {
	stored, _ := m.answers.LoadOrStore(fmt.Sprintf("%T %s %s", into, into.GetObjectKind().GroupVersionKind(), request), &answer{})
	a, _ := stored.(*answer)
	a.once.Do(func() { a.err, a.object = fetch(), into.DeepCopyObject() })
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(a.object.DeepCopyObject()).Elem())
	return a.err
}
