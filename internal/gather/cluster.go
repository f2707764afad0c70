package gather

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"attune.io/attune/internal/workload"
)

// ReadCluster asks the API server what it can resize. Give it a discovery
// client's RESTClient.
func ReadCluster(ctx context.Context, api rest.Interface) (workload.Cluster, error) {
	var info version.Info
	var core metav1.APIResourceList
	var group errgroup.Group
	group.Go(func() error { return getJSON(ctx, api, "/version", &info) })
	group.Go(func() error { return getJSON(ctx, api, "/api/v1", &core) })
	if err := group.Wait(); err != nil {
		return workload.Cluster{}, err
	}
	text := info.GitVersion
	if info.EmulationMinor != "" {
		// An upgraded server can still behave as the version before.
		text = info.EmulationMajor + "." + info.EmulationMinor
	}
	parsed, err := utilversion.ParseGeneric(text)
	if err != nil {
		return workload.Cluster{}, fmt.Errorf("read the API server's version: %w", err)
	}
	return workload.Cluster{
		Minor:  int(parsed.Minor()), //nolint:gosec // a minor version is small
		Resize: slices.ContainsFunc(core.APIResources, func(r metav1.APIResource) bool { return r.Name == "pods/resize" }),
	}, nil
}

func getJSON[T any](ctx context.Context, api rest.Interface, path string, into *T) error {
	body, err := api.Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return fmt.Errorf("get %s: %w", path, err)
	}
	return nil
}
