package cache

import (
	"reflect"
	"strings"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// packed holds a pod or a workload as protobuf. That takes a fifth of the
// memory, and leaves the garbage collector almost nothing to follow.
type packed struct {
	kind         reflect.Type
	key, version string
	labels       labelList
	// containers is apart from the rest, so that a workload's pods hold them once.
	containers unique.Handle[string]
	rest       []byte
}

// message is an object of a built-in kind.
type message interface {
	client.Object
	Marshal() ([]byte, error)
	Unmarshal(data []byte) error
}

// podSpecIn returns nil for a kind that is not packed.
func podSpecIn(obj client.Object) (message, *corev1.PodSpec) {
	switch o := obj.(type) {
	case *corev1.Pod:
		return o, &o.Spec
	case *appsv1.Deployment:
		return o, &o.Spec.Template.Spec
	case *appsv1.ReplicaSet:
		return o, &o.Spec.Template.Spec
	case *appsv1.StatefulSet:
		return o, &o.Spec.Template.Spec
	case *appsv1.DaemonSet:
		return o, &o.Spec.Template.Spec
	case *batchv1.Job:
		return o, &o.Spec.Template.Spec
	case *batchv1.CronJob:
		return o, &o.Spec.JobTemplate.Spec.Template.Spec
	default:
		return nil, nil
	}
}

// pack returns the form in which to hold an object, which it leaves as it was.
func pack(obj client.Object) runtime.Object {
	whole, spec := podSpecIn(obj)
	if whole == nil {
		return obj
	}
	apart := corev1.PodSpec{Containers: spec.Containers, InitContainers: spec.InitContainers}
	containers, containersErr := apart.Marshal()
	spec.Containers, spec.InitContainers = nil, nil
	rest, restErr := whole.Marshal()
	spec.Containers, spec.InitContainers = apart.Containers, apart.InitContainers
	if containersErr != nil || restErr != nil {
		return obj
	}
	return &packed{
		kind: reflect.TypeOf(obj).Elem(), key: objectKey(obj), version: obj.GetResourceVersion(), labels: listLabels(obj.GetLabels()),
		containers: unique.Make(string(containers)), rest: rest,
	}
}

// unpack returns a new object. It reads only what pack wrote, so it cannot fail.
func (p *packed) unpack() client.Object {
	obj, _ := reflect.New(p.kind).Interface().(client.Object)
	whole, spec := podSpecIn(obj)
	// The containers go first: the rest would leave their lists alone, but they would blank its fields.
	utilruntime.Must(spec.Unmarshal([]byte(p.containers.Value())))
	utilruntime.Must(whole.Unmarshal(p.rest))
	return obj
}

// GetObjectKind and DeepCopyObject let a reflector carry it in a list.
func (*packed) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (p *packed) DeepCopyObject() runtime.Object { return p.unpack() }

// GetObjectMeta gives the little that client-go's stores read.
func (p *packed) GetObjectMeta() metav1.Object {
	namespace, name, _ := strings.Cut(p.key, "/")
	return &metav1.ObjectMeta{Namespace: namespace, Name: name, ResourceVersion: p.version}
}

// labelList lets a selector pass over an object without unpacking it. It reads
// ",key=value,key=value,", and no label can hold either sign.
type labelList string

func listLabels(set labels.Set) labelList { return labelList("," + set.String() + ",") }

func (l labelList) Lookup(key string) (value string, found bool) {
	_, after, found := strings.Cut(string(l), ","+key+"=")
	value, _, _ = strings.Cut(after, ",")
	return value, found
}

func (l labelList) Has(key string) bool {
	_, found := l.Lookup(key)
	return found
}

func (l labelList) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// object returns a stored item as an object, and nil for none.
func object(item any) client.Object {
	if p, is := item.(*packed); is {
		return p.unpack()
	}
	obj, _ := item.(client.Object)
	return obj
}

func itemKey(item any) string {
	if p, is := item.(*packed); is {
		return p.key
	}
	return objectKey(object(item))
}

func itemVersion(item any) string {
	if p, is := item.(*packed); is {
		return p.version
	}
	return object(item).GetResourceVersion()
}

func itemLabels(item any) labels.Labels {
	if p, is := item.(*packed); is {
		return p.labels
	}
	return labels.Set(object(item).GetLabels())
}
