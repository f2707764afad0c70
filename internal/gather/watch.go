package gather

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Watch finds the source through which a record's containers are watched, also if
// its policy is invalid or gone. The result's Copy is set even with an error.
func Watch(ctx context.Context, g *Gatherer, record *v1alpha1.AttuneWorkload) (settings.Watch, error) {
	var stored *v1alpha1.WatchSource
	if watch := record.Status.Watch; watch != nil {
		stored = watch.Source
	}
	policy, _ := g.PolicyOf(ctx, record) // the stored source stands in for one that cannot be read
	found := policy != nil
	if !found {
		policy = &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace}}
	}
	in, err := g.Inputs(ctx, policy)
	if err != nil {
		return settings.Watch{Copy: stored}, err
	}
	if !found {
		in.Policy = nil
	} else if resolved, err := g.Recent.Resolve(in); err == nil {
		// This is the usual case, and Resolve remembers its result.
		if watch, able := settings.WatchOf(policy, resolved); able {
			return watch, nil
		}
	}
	return settings.ResolveWatch(in, record.Namespace, stored)
}
