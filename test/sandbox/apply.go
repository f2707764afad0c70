package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Decode reads YAML documents, skipping empty ones.
func Decode(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var object *unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("read document %d: %w", len(objects)+1, err)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

// Apply applies YAML documents server-side. An object that names no namespace
// goes to the given one, and a CRD's kind is served when Apply returns.
func (s *ControlPlane) Apply(ctx context.Context, namespace, manifests string) error {
	objects, err := Decode(manifests)
	if err != nil {
		return err
	}
	return s.applyObjects(ctx, namespace, objects)
}

func (s *ControlPlane) applyObjects(ctx context.Context, namespace string, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		namespaced, err := s.Client.IsObjectNamespaced(object)
		if err == nil {
			if namespaced && object.GetNamespace() == "" {
				object.SetNamespace(namespace)
			}
			err = s.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("sandbox"), client.ForceOwnership)
		}
		if err == nil && object.GetKind() == "CustomResourceDefinition" {
			err = s.waitServed(ctx, object)
		}
		if err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func (s *ControlPlane) waitServed(ctx context.Context, crd *unstructured.Unstructured) error {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return Poll(ctx, func() error {
		mapping, err := s.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: group, Kind: kind})
		if err != nil {
			return err
		}
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(mapping.GroupVersionKind)
		return s.Client.List(ctx, &list)
	})
}

// InstallCRDs applies the chart's CRDs. Start does it unless NoCRDs is set.
func (s *ControlPlane) InstallCRDs(ctx context.Context) error {
	root, err := s.options.checkout()
	if err != nil {
		return err
	}
	files, _ := filepath.Glob(filepath.Join(root, chartDir, "crds", "*.yaml"))
	if len(files) == 0 {
		return fmt.Errorf("no CRDs in %s; run make generate", chartDir)
	}
	for _, file := range files {
		manifest, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := s.Apply(ctx, "", string(manifest)); err != nil {
			return err
		}
	}
	return nil
}

// CreateNamespace makes a namespace, if it is missing, in which pods can be created at once.
func (s *ControlPlane) CreateNamespace(ctx context.Context, name string) error {
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "default"}},
	} {
		if err := s.Client.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return nil
}
