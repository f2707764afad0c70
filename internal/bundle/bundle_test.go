package bundle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/pkg/api/v1alpha1"
)

// record returns the file made by listing the kinds of some YAML documents.
func record(t testing.TB, documents ...string) []byte {
	t.Helper()
	cluster := &Bundle{}
	for _, document := range documents {
		data, err := yaml.YAMLToJSON([]byte(document))
		if err == nil {
			err = cluster.add(data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	recorder := NewRecorder(cluster.Reader())
	for kind := range cluster.objects {
		cluster.Reads = append(cluster.Reads, Request{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind})
		var all unstructured.UnstructuredList
		all.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := recorder.List(context.Background(), &all); err != nil {
			t.Fatal(err)
		}
	}
	return finish(t, recorder)
}

func finish(t testing.TB, recorder *Recorder) []byte {
	t.Helper()
	b, err := recorder.Finish(Manifest{CreatedAt: time.Unix(1e9, 0).UTC()},
		map[string]json.RawMessage{"version": []byte(`{"value":9007199254740993}`)}, []byte(`{"checks":[]}`))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := b.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func open(t testing.TB, file []byte) client.Reader {
	t.Helper()
	b, err := Read(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return b.Reader()
}

var somePods = []string{
	`{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web-2, labels: {app: web}}, spec: {nodeName: b}}`,
	`{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web-1, labels: {app: web}}, spec: {nodeName: a}}`,
	`{apiVersion: v1, kind: Pod, metadata: {namespace: bank, name: db-0, labels: {app: db}}, spec: {nodeName: a}}`,
}

func TestListsSelectAsTheAPIServerDoes(t *testing.T) {
	reader := open(t, record(t, somePods...))
	for name, tc := range map[string]struct {
		options []client.ListOption
		want    []string
	}{
		"all":       {nil, []string{"db-0", "web-1", "web-2"}},
		"namespace": {[]client.ListOption{client.InNamespace("bank")}, []string{"db-0"}},
		"labels":    {[]client.ListOption{client.MatchingLabels{"app": "web"}}, []string{"web-1", "web-2"}},
		"node":      {[]client.ListOption{client.MatchingFields{"spec.nodeName": "a"}}, []string{"db-0", "web-1"}},
		"nothing":   {[]client.ListOption{client.InNamespace("other")}, nil},
	} {
		var pods corev1.PodList
		if err := reader.List(t.Context(), &pods, tc.options...); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, pod := range pods.Items {
			got = append(got, pod.Name)
		}
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAbsentRefusedAndUnreadAreToldApart(t *testing.T) {
	forbidden := apierrors.NewForbidden(schema.GroupResource{Resource: "nodes"}, "", errors.New("no"))
	cluster := &Bundle{Manifest: Manifest{Reads: []Request{
		{APIVersion: "v1", Kind: "Pod"},
		{APIVersion: "v1", Kind: "Node", Failure: new(forbidden.Status())},
		{APIVersion: "attune.io/v1alpha1", Kind: "AttunePolicy", NotServed: true},
	}}}
	recorder := NewRecorder(cluster.Reader())
	for _, list := range []client.ObjectList{&corev1.NodeList{}, &v1alpha1.AttunePolicyList{}} {
		if recorder.List(t.Context(), list) == nil {
			t.Fatalf("the recorder hid the failure to list %T", list)
		}
	}
	if err := recorder.List(t.Context(), &corev1.PodList{}, client.InNamespace("shop")); err != nil {
		t.Fatal(err)
	}
	reader := open(t, finish(t, recorder))

	notHeld := func(err error) bool { return errors.Is(err, ErrNotHeld) }
	for name, tc := range map[string]struct {
		key  client.ObjectKey
		into client.Object
		is   func(error) bool
	}{
		"absent":            {client.ObjectKey{Namespace: "shop", Name: "x"}, &corev1.Pod{}, apierrors.IsNotFound},
		"refused":           {client.ObjectKey{Name: "x"}, &corev1.Node{}, apierrors.IsForbidden},
		"not served":        {client.ObjectKey{Namespace: "shop", Name: "x"}, &v1alpha1.AttunePolicy{}, meta.IsNoMatchError},
		"another namespace": {client.ObjectKey{Namespace: "bank", Name: "x"}, &corev1.Pod{}, notHeld},
		"another kind":      {client.ObjectKey{Namespace: "shop", Name: "x"}, &corev1.Service{}, notHeld},
	} {
		if err := reader.Get(t.Context(), tc.key, tc.into); !tc.is(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestRecordingLeavesTheCallersObjectWhole(t *testing.T) {
	cluster := &Bundle{}
	if err := cluster.add([]byte(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","annotations":{"note":"kept"}}}`)); err != nil {
		t.Fatal(err)
	}
	pod := &unstructured.Unstructured{}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	if err := NewRecorder(cluster.Reader()).Get(t.Context(), client.ObjectKey{Name: "web"}, pod); err != nil {
		t.Fatal(err)
	}
	if got := pod.GetAnnotations()["note"]; got != "kept" {
		t.Errorf("annotation = %q", got)
	}
}

func TestSizesKeepTheirUnitsWhateverTheirContainersAreCalled(t *testing.T) {
	recorder := NewRecorder(open(t, record(t, `
apiVersion: attune.io/v1alpha1
kind: AttuneWorkload
metadata: {namespace: shop, name: web}
status: {state: {template: {env: {cpuRequest: 1m}, headers: {cpuRequest: 2m}}}}`)))
	// This time it is recorded as a typed object.
	if err := recorder.List(t.Context(), &v1alpha1.AttuneWorkloadList{}); err != nil {
		t.Fatal(err)
	}
	reader := open(t, finish(t, recorder))
	var got v1alpha1.AttuneWorkload
	if err := reader.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "web"}, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(v1alpha1.Sizes{"env": {CPURequest: 1}, "headers": {CPURequest: 2}}, got.Status.State.Template); diff != "" {
		t.Error(diff)
	}
	var meta metav1.PartialObjectMetadataList
	meta.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("AttuneWorkloadList"))
	if err := reader.List(t.Context(), &meta); err != nil || len(meta.Items) != 1 {
		t.Errorf("metadata list: %d items, %v", len(meta.Items), err)
	}
}
