package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// putsPerTransaction is etcd's default limit.
const putsPerTransaction = 128

// seed writes objects straight into etcd, which spares the API server most of a
// run's work. The first of each kind goes through the API server, which checks
// it and gives the managedFields that the others copy.
func seed[T client.Object](ctx context.Context, s *sandbox.Sandbox, objects []T) error {
	first, last := map[schema.GroupVersionKind]client.Object{}, map[schema.GroupVersionKind]client.Object{}
	namespaces := map[string]bool{"": true}
	var puts []put
	for _, object := range objects {
		kind, err := s.Client.GroupVersionKindFor(object)
		if err == nil && !namespaces[object.GetNamespace()] {
			namespaces[object.GetNamespace()], err = true, s.CreateNamespace(ctx, object.GetNamespace())
		}
		if err == nil && first[kind] == nil {
			first[kind], err = tryOut(ctx, s.Client, object)
		}
		if err != nil {
			return fmt.Errorf("seed %s %s: %w", kind.Kind, object.GetName(), err)
		}
		object.SetManagedFields(first[kind].GetManagedFields())
		stored, err := asStored(s.Client.Scheme(), kind, object)
		if err != nil {
			return err
		}
		puts, last[kind] = append(puts, stored), object
	}
	for some := range slices.Chunk(puts, putsPerTransaction) {
		if err := commit(ctx, s.EtcdURL, some); err != nil {
			return err
		}
	}
	for _, object := range last {
		cached := &client.GetOptions{Raw: &metav1.GetOptions{ResourceVersion: "0"}}
		if err := await(ctx, func() error { return s.Client.Get(ctx, client.ObjectKeyFromObject(object), clone(object), cached) }); err != nil {
			return fmt.Errorf("the API server does not serve what was seeded: %w", err)
		}
	}
	return nil
}

func clone[T client.Object](object T) T {
	copied, _ := object.DeepCopyObject().(T)
	return copied
}

// tryOut stores an object with its status, and deletes it again.
func tryOut(ctx context.Context, api client.Client, object client.Object) (client.Object, error) {
	created, withStatus := clone(object), clone(object)
	created.SetName("trial")
	if err := api.Create(ctx, created); err != nil {
		return nil, err
	}
	withStatus.SetName("trial")
	withStatus.SetUID(created.GetUID())
	withStatus.SetResourceVersion(created.GetResourceVersion())
	if _, agentWritesIt := object.(*v1alpha1.AttunePolicy); agentWritesIt {
		withStatus = created
	} else if err := api.Status().Update(ctx, withStatus); err != nil {
		return nil, err
	}
	return withStatus, api.Delete(ctx, created, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground))
}

// put is one write of etcd's JSON gateway.
type put struct {
	Request struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	} `json:"requestPut"`
}

// asStored gives the key and the bytes that the API server would.
func asStored(scheme *runtime.Scheme, kind schema.GroupVersionKind, object client.Object) (p put, err error) {
	object.GetObjectKind().SetGroupVersionKind(kind)
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	dir := strings.Replace(plural.Resource, "nodes", "minions", 1)
	if kind.GroupVersion() == v1alpha1.GroupVersion {
		dir = path.Join(kind.Group, dir)
		p.Request.Value, err = json.Marshal(object)
	} else {
		p.Request.Value, err = runtime.Encode(protobuf.NewSerializer(scheme, scheme), object)
	}
	p.Request.Key = []byte(path.Join("/registry", dir, object.GetNamespace(), object.GetName()))
	return p, err
}

func commit(ctx context.Context, etcdURL string, puts []put) error {
	body, err := json.Marshal(map[string][]put{"success": puts})
	if err != nil {
		return err
	}
	return call(ctx, etcdURL+"/v3/kv/txn", "application/json", bytes.NewReader(body), io.Discard)
}

// call posts to one of the run's own servers, and copies the answer.
func call(ctx context.Context, url, contentType string, body io.Reader, answer io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	// As the agent asks of a server on plain HTTP.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 1000))
		return fmt.Errorf("%s: %s: %s", url, response.Status, text)
	}
	_, err = io.Copy(answer, response.Body)
	return err
}

// seedPolicies stores those of a layout, and counts them.
func (r *rig) seedPolicies(ctx context.Context, apps []app, how layout, backendURL string) (int, error) {
	if how != perCluster {
		policies := policiesOf(apps, how, backendURL)
		return len(policies), seed(ctx, r.Sandbox, policies)
	}
	policy := &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: "all"}}
	policy.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: backendURL}
	return 1, r.Client.Create(ctx, policy)
}
