package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrNotHeld marks a request for something that the bundle's maker never read.
var ErrNotHeld = errors.New("not in the bundle")

// Reader answers as the cluster did, refusals included.
func (b *Bundle) Reader() client.Reader { return reader{b} }

type reader struct{ bundle *Bundle }

func (r reader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	request, err := getRequest(key, into)
	if err != nil {
		return err
	}
	if o, held := r.bundle.objects[request.kind()][key]; held {
		return decode(request, o.data, into)
	}
	if err := r.bundle.outcome(request); err != nil {
		return err
	}
	resource, _ := meta.UnsafeGuessKindToResource(request.kind())
	return apierrors.NewNotFound(resource.GroupResource(), key.Name)
}

func (r reader) List(_ context.Context, into client.ObjectList, opts ...client.ListOption) error {
	options := (&client.ListOptions{}).ApplyOptions(opts)
	request, err := listRequest(into, options)
	if err != nil {
		return err
	}
	if err := r.bundle.outcome(request); err != nil {
		return err
	}
	objects := r.bundle.objects[request.kind()]
	selected := list{APIVersion: request.APIVersion, Kind: request.Kind + "List", Items: []json.RawMessage{}}
	for _, key := range sortedKeys(objects) {
		if selects(options, objects[key]) {
			selected.Items = append(selected.Items, objects[key].data)
		}
	}
	data, err := json.Marshal(selected)
	if err != nil {
		return err
	}
	return decode(request, data, into)
}

// list is the form of a Kubernetes list.
type list struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Items      []json.RawMessage `json:"items"`
}

// sortedKeys gives the API server's order.
func sortedKeys(objects map[types.NamespacedName]object) []types.NamespacedName {
	return slices.SortedFunc(maps.Keys(objects), func(a, b types.NamespacedName) int {
		return strings.Compare(a.String(), b.String())
	})
}

func selects(options *client.ListOptions, o object) bool {
	return (options.Namespace == "" || options.Namespace == o.fields["metadata.namespace"]) &&
		(options.LabelSelector == nil || options.LabelSelector.Matches(labels.Set(o.labels))) &&
		(options.FieldSelector == nil || options.FieldSelector.Matches(fields.Set(o.fields)))
}

func decode(request Request, data []byte, into runtime.Object) error {
	if err := json.Unmarshal(data, into); err != nil {
		return damaged(fmt.Errorf("a %s: %w", request.Kind, err))
	}
	return nil
}

// outcome returns nil if a recorded request that succeeded covers this one, and
// otherwise the error that the cluster gave.
func (b *Bundle) outcome(request Request) error {
	kind := request.kind()
	err := fmt.Errorf("%s: %w", request.describe(), ErrNotHeld)
	if b.Namespace != "" && request.Namespace != b.Namespace {
		err = fmt.Errorf("%w, which holds only namespace %s", err, b.Namespace)
	}
	// The releases that did not ask for this kind did not have it.
	if kind.Kind == "AttuneClusterPolicy" && !slices.ContainsFunc(b.Reads, func(made Request) bool { return made.kind() == kind }) {
		return &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}
	}
	for _, made := range b.Reads {
		switch {
		case !made.covers(request):
		case made.NotServed:
			err = &meta.NoKindMatchError{GroupKind: schema.GroupKind{Group: kind.Group, Kind: kind.Kind}, SearchedVersions: []string{kind.Version}}
		case made.Failure != nil:
			err = &apierrors.StatusError{ErrStatus: *made.Failure}
		default:
			return nil
		}
	}
	return err
}

func (r Request) covers(other Request) bool {
	within := func(made, asked string) bool { return made == "" || made == asked }
	return r.kind() == other.kind() && within(r.Namespace, other.Namespace) && within(r.Name, other.Name) &&
		within(r.Labels, other.Labels) && within(r.Fields, other.Fields)
}

func (r Request) describe() string {
	what := r.Kind + " objects"
	if r.Name != "" {
		what = r.Kind + " " + r.Name
	}
	if r.Namespace != "" {
		return what + " in namespace " + r.Namespace
	}
	return what
}
