package usage

import (
	"strconv"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// addGiven adds the sizes that the backend itself recommends at the last tick.
// Each stands in for every percentile and for the peak.
func addGiven(evidence *v1alpha1.Evidence, samples Samples, raises []v1alpha1.TemplateRaise) {
	r := samples.Range
	var given []Series
	for _, s := range samples.Series {
		if s.Signal == GivenCPU || s.Signal == GivenMemory {
			given = append(given, s)
		}
	}
	for own := range Groups(Join(given, r.From(r.Last)), func(a, b Series) bool { return a.Container == b.Container }) {
		c := v1alpha1.ContainerEvidence{Name: own[0].Container}
		for _, s := range own {
			into, resource := &c.CPU, size.CPU
			if s.Signal == GivenMemory {
				into, resource = &c.Memory, size.Memory
			}
			amount, at := s.Values[0], evidence.Query.End
			flat := v1alpha1.Percentiles{P50: amount, P90: amount, P95: amount, P99: amount}
			*into = &v1alpha1.Usage{
				Given: amount, Points: 1, Oldest: at, Newest: at, Window: flat, BusiestHour: flat, Peak: amount, Digest: strconv.FormatInt(amount, 16),
			}
			for _, raise := range raises {
				// The backend has been watching for as long, though it shows no samples.
				if raise.Container == c.Name && raise.Resource == resource {
					(*into).PointsSinceEdit = int64(r.From(r.TickAt(raise.At.Time) + 1).Len())
				}
			}
		}
		evidence.Containers = append(evidence.Containers, c)
	}
}
