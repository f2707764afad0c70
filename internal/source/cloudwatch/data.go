package cloudwatch

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"attune.io/attune/internal/usage"
)

// GetMetricData's limits for one call.
const (
	maxMetricsPerCall = 500
	maxPointsPerCall  = 100_800
	// sparePages allows for pages that are not full.
	sparePages = 20
)

// request names one statistic of one pod's or, with a container, one container's metric.
type request struct {
	pod                          *pod
	container, metric, statistic string
}

// result is a request's values, by the Unix second at which each bucket starts.
type result struct {
	values map[int64]float64
	// partial and capped are set if values may be missing.
	partial, capped bool
}

// getData makes one call, and follows its pages.
func (s *Source) getData(ctx context.Context, requests []request, ticks usage.Range) (map[request]*result, error) {
	input := &sdk.GetMetricDataInput{
		StartTime: new(ticks.Time(ticks.First - 1)), EndTime: new(ticks.Time(ticks.Last)), ScanBy: types.ScanByTimestampDescending,
	}
	results, byID := map[request]*result{}, map[string]*result{}
	for i, r := range requests {
		id := "m" + strconv.Itoa(i)
		// It stays partial unless CloudWatch says that it is complete.
		results[r] = &result{values: map[int64]float64{}, partial: true}
		byID[id] = results[r]
		input.MetricDataQueries = append(input.MetricDataQueries, types.MetricDataQuery{Id: &id, MetricStat: s.statistic(r, ticks)})
	}
	var messages []types.MessageData
	pages := sdk.NewGetMetricDataPaginator(s.client, input)
	for left := len(requests)*ticks.Len()/maxPointsPerCall + sparePages; left > 0 && pages.HasMorePages(); left-- {
		err := s.call(ctx, "GetMetricData", func(ctx context.Context) error {
			output, err := pages.NextPage(ctx)
			if err != nil {
				return err
			}
			messages = append(messages, output.Messages...)
			return merge(byID, output.MetricDataResults)
		})
		if err != nil {
			return nil, err
		}
	}
	for _, r := range results {
		r.capped = r.capped || r.partial && pages.HasMorePages()
		r.noteCaps(messages)
	}
	return results, nil
}

func (s *Source) statistic(r request, ticks usage.Range) *types.MetricStat {
	dimensions := []types.Dimension{
		{Name: new(clusterDimension), Value: &s.config.Cluster}, {Name: new(namespaceDimension), Value: &r.pod.namespace},
		{Name: new(ownerDimension), Value: &r.pod.owner}, {Name: new(podDimension), Value: &r.pod.name},
	}
	if r.container != "" {
		dimensions = append(dimensions, types.Dimension{Name: new(containerDimension), Value: &r.container})
	}
	return &types.MetricStat{
		Metric: &types.Metric{Namespace: new(metricNamespace), MetricName: &r.metric, Dimensions: dimensions},
		Period: new(int32(ticks.Step.Seconds())), Stat: &r.statistic,
	}
}

// merge adds one page. A series may span pages, and is partial on all but its last.
func merge(byID map[string]*result, page []types.MetricDataResult) error {
	for _, part := range page {
		r := byID[aws.ToString(part.Id)]
		switch {
		case part.StatusCode == types.StatusCodeForbidden:
			return refusal("GetMetricData", http.StatusForbidden, nil)
		case part.StatusCode == types.StatusCodeInternalError:
			return &usage.Error{Cause: usage.CauseServer, Problem: "CloudWatch reported an internal error inside an HTTP 200", Fix: "wait, and check AWS Health"}
		case r == nil:
			continue
		}
		for i := range min(len(part.Timestamps), len(part.Values)) {
			r.values[part.Timestamps[i].Unix()] = part.Values[i]
		}
		r.partial = part.StatusCode != types.StatusCodeComplete || len(part.Timestamps) != len(part.Values)
		r.noteCaps(part.Messages)
	}
	return nil
}

// noteCaps reads codes such as MaxMetricsExceeded, which may be all that tells of a loss.
func (r *result) noteCaps(messages []types.MessageData) {
	for _, message := range messages {
		if code := aws.ToString(message.Code); strings.HasPrefix(code, "Max") && strings.HasSuffix(code, "Exceeded") {
			r.capped = true
		}
	}
}
