package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"attune.io/attune/pkg/api/v1alpha1"
)

// scheme names the kind of a typed object.
var scheme = sync.OnceValue(func() *runtime.Scheme {
	all := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(all), apiextensionsv1.AddToScheme(all), v1alpha1.AddToScheme(all)))
	return all
})

// Recorder is a reader that keeps a redacted copy of all that passes through it.
type Recorder struct {
	live client.Reader

	mu      sync.Mutex
	bundle  Bundle
	secrets secrets
	public  names
}

// NewRecorder records the reads made of a cluster.
func NewRecorder(live client.Reader) *Recorder {
	return &Recorder{live: live, secrets: secrets{}, public: names{}}
}

// Get implements client.Reader.
func (r *Recorder) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	request, err := getRequest(key, into)
	if err != nil {
		return err
	}
	if err := r.live.Get(ctx, key, into, opts...); err != nil {
		return r.keepFailure(request, err)
	}
	return r.keep(request, []runtime.Object{into})
}

// List implements client.Reader.
func (r *Recorder) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	request, err := listRequest(into, (&client.ListOptions{}).ApplyOptions(opts))
	if err != nil {
		return err
	}
	if err := r.live.List(ctx, into, opts...); err != nil {
		return r.keepFailure(request, err)
	}
	items, err := meta.ExtractList(into)
	if err != nil {
		return err
	}
	return r.keep(request, items)
}

func (r *Recorder) keepFailure(request Request, err error) error {
	var status apierrors.APIStatus
	switch {
	case meta.IsNoMatchError(err):
		request.NotServed = true
	case errors.As(err, &status):
		request.Failure = new(status.Status())
	default:
		request.Failure = &metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bundle.Reads = append(r.bundle.Reads, request)
	return err
}

func (r *Recorder) keep(request Request, items []runtime.Object) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, item := range items {
		content, err := treeOf(item)
		if err != nil {
			return fmt.Errorf("cannot store a %s: %w", request.Kind, err)
		}
		content["apiVersion"], content["kind"] = request.APIVersion, request.Kind
		r.secrets.redactObject(content)
		data, err := json.Marshal(content)
		if r.public.collect(content, ""); err == nil {
			err = r.bundle.add(data)
		}
		if err != nil {
			return fmt.Errorf("cannot store a %s: %w", request.Kind, err)
		}
	}
	r.bundle.Reads = append(r.bundle.Reads, request)
	return nil
}

// treeOf goes through JSON, because apimachinery's converter would skip the
// marshalers of integer types and so turn millicores into cores.
func treeOf(item runtime.Object) (content tree, err error) {
	data, err := json.Marshal(item)
	if err == nil {
		err = utiljson.Unmarshal(data, &content)
	}
	return content, err
}

func getRequest(key client.ObjectKey, into client.Object) (Request, error) {
	kind, err := apiutil.GVKForObject(into, scheme())
	return Request{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: key.Namespace, Name: key.Name}, err
}

func listRequest(into client.ObjectList, options *client.ListOptions) (Request, error) {
	kind, err := apiutil.GVKForObject(into, scheme())
	request := Request{APIVersion: kind.GroupVersion().String(), Kind: strings.TrimSuffix(kind.Kind, "List"), Namespace: options.Namespace}
	if options.LabelSelector != nil {
		request.Labels = options.LabelSelector.String()
	}
	if options.FieldSelector != nil {
		request.Fields = options.FieldSelector.String()
	}
	return request, err
}

func (r Request) kind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// Finish returns the bundle of all that was read. The recorder is spent.
func (r *Recorder) Finish(manifest Manifest, answers map[string]json.RawMessage, findings json.RawMessage) (*Bundle, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.bundle
	r.bundle = Bundle{}
	manifest.Format, manifest.Reads = Format, b.Reads
	b.Manifest, b.Answers = manifest, map[string]json.RawMessage{}

	scrubber := r.secrets.scrubber(r.public)
	var failures []error
	scrub := func(data json.RawMessage) json.RawMessage {
		clean, err := scrubber.document(data)
		failures = append(failures, err)
		return clean
	}
	for _, objects := range b.objects {
		for key, o := range objects {
			o.data = scrub(o.data)
			objects[key] = o
		}
	}
	for question, answer := range answers {
		b.Answers[question] = scrub(answer)
	}
	for _, read := range b.Reads {
		if read.Failure != nil {
			read.Failure.Message = scrubber.text(read.Failure.Message)
		}
	}
	b.Findings = scrub(findings)
	return &b, errors.Join(failures...)
}
