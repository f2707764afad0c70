package view

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
)

// Version returns the API server's version.
func (v *View) Version(ctx context.Context) (version.Info, error) {
	return Ask(v, "kubernetes version", func(live *Live) (info version.Info, err error) {
		return info, live.GetJSON(ctx, "/version", &info)
	})
}

// Resizing returns what the API server can resize, as the agent reads it.
func (v *View) Resizing(ctx context.Context) (workload.Cluster, error) {
	return Ask(v, "resizing", func(live *Live) (workload.Cluster, error) {
		cluster, err := gather.ReadCluster(ctx, live.API.CoreV1().RESTClient())
		return cluster, Limit(err, "read the API server's version")
	})
}

// Resource is what discovery says of a resource or a subresource.
type Resource struct {
	Served     bool `json:"served"`
	Namespaced bool `json:"namespaced,omitempty"`
}

// Served returns the resources of an API group's version, by name. It is empty if
// that is not served.
func (v *View) Served(ctx context.Context, api schema.GroupVersion) (map[string]Resource, error) {
	return Ask(v, "resources of "+api.String(), func(live *Live) (map[string]Resource, error) {
		path := "/apis/" + api.String()
		if api.Group == "" {
			path = "/api/" + api.Version
		}
		var list metav1.APIResourceList
		if err := live.GetJSON(ctx, path, &list); err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
		served := map[string]Resource{}
		for _, resource := range list.APIResources {
			served[resource.Name] = Resource{Served: true, Namespaced: resource.Namespaced}
		}
		return served, nil
	})
}

// GetJSON reads one of the API server's own documents.
func (l *Live) GetJSON(ctx context.Context, path string, into any) error {
	body, err := l.API.CoreV1().RESTClient().Get().AbsPath(path).SetHeader("Accept", "application/json").Do(ctx).Raw()
	if err != nil {
		return Limit(err, "read "+path)
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("the answer for %s is not that of a Kubernetes API server", path)
	}
	return nil
}
