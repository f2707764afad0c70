package cloudwatch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"attune.io/attune/internal/usage"
)

const (
	metricNamespace = "ContainerInsights"

	clusterDimension   = "ClusterName"
	namespaceDimension = "Namespace"
	// ownerDimension mostly holds the name of the pod's owner, by rules that
	// vary with the kind and the agent's version. It is only passed back.
	ownerDimension     = "PodName"
	podDimension       = "FullPodName"
	containerDimension = "ContainerName"

	// maxListPages bounds a namespace at 50,000 containers.
	maxListPages = 100
	// recently is safely within the three hours of CloudWatch's RecentlyActive.
	recently = 170 * time.Minute
)

// pod is one that has reported, with its containers.
type pod struct {
	namespace, owner, name string
	containers             []string
}

// listPods finds the pods of a namespace that may have samples since a time, by
// falling name, which puts a CronJob's last run first. Unlike a SEARCH, it takes
// names as data and does not stop at 500.
func (s *Source) listPods(ctx context.Context, namespace string, since time.Time) (pods []pod, capped bool, err error) {
	input := s.listing(memory.containerShare, namespace, podDimension, containerDimension)
	// Each listed metric is then billed, so the tail leaves out pods that are long gone.
	if s.config.Now().Sub(since) < recently {
		input.RecentlyActive = types.RecentlyActivePt3h
	}
	type key struct{ owner, name string }
	containers := map[key][]string{}
	pages := sdk.NewListMetricsPaginator(s.client, input)
	for page := 0; page < maxListPages && pages.HasMorePages(); page++ {
		output, err := s.list(ctx, pages)
		if err != nil {
			return nil, false, err
		}
		for _, m := range output.Metrics {
			k := key{dimension(m, ownerDimension), dimension(m, podDimension)}
			if name := dimension(m, containerDimension); name != "" && !slices.Contains(containers[k], name) {
				containers[k] = append(containers[k], name)
			}
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(containers), func(a, b key) int {
		return cmp.Or(cmp.Compare(b.name, a.name), cmp.Compare(a.owner, b.owner))
	}) {
		pods = append(pods, pod{namespace, k.owner, k.name, containers[k]})
	}
	return pods, pages.HasMorePages(), nil
}

// whyNoPods tells the basic mode from a namespace that has yet to report.
func (s *Source) whyNoPods(ctx context.Context, namespace string) (*usage.Error, error) {
	ever, err := s.list(ctx, sdk.NewListMetricsPaginator(s.client, s.listing(memory.containerShare, namespace, podDimension)))
	if err != nil || len(ever.Metrics) > 0 {
		return nil, err
	}
	basic, err := s.list(ctx, sdk.NewListMetricsPaginator(s.client, s.listing(memory.podShare, namespace)))
	if err != nil || len(basic.Metrics) == 0 {
		return nil, err
	}
	return &usage.Error{
		Cause: usage.CauseConfig, Problem: "Container Insights publishes pod metrics for this namespace, but no " + memory.containerShare,
		Fix: "turn on its enhanced observability (enhanced_container_insights)",
	}, nil
}

// listing asks for a namespace's metrics of one name that have some more dimensions.
func (s *Source) listing(metric, namespace string, having ...string) *sdk.ListMetricsInput {
	input := &sdk.ListMetricsInput{Namespace: new(metricNamespace), MetricName: &metric, Dimensions: []types.DimensionFilter{
		{Name: new(clusterDimension), Value: &s.config.Cluster}, {Name: new(namespaceDimension), Value: &namespace},
	}}
	for _, name := range having {
		input.Dimensions = append(input.Dimensions, types.DimensionFilter{Name: &name})
	}
	return input
}

// list reads the next page of a listing.
func (s *Source) list(ctx context.Context, pages *sdk.ListMetricsPaginator) (output *sdk.ListMetricsOutput, err error) {
	err = s.call(ctx, "ListMetrics", func(ctx context.Context) error {
		output, err = pages.NextPage(ctx)
		return err
	})
	return output, err
}

func dimension(m types.Metric, name string) string {
	for _, d := range m.Dimensions {
		if aws.ToString(d.Name) == name {
			return aws.ToString(d.Value)
		}
	}
	return ""
}
