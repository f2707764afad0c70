package backtest

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const day = 24 * time.Hour

// Tally holds sums over the samples of one resource. The sums of several
// containers add up, so that every figure is a ratio of sums.
type Tally struct {
	// Samples counts the steps that have a sample, and Above those with usage
	// above the request. With no request, all usage is above it.
	Samples, Above int64
	// Reserved, Used and Unmet are in millicore-hours or byte-hours. Unmet is the
	// usage above the request.
	Reserved, Used, Unmet float64
	// Days counts the blocks of 24 hours that have a sample. The others count
	// those in which usage passed the request, and the limit.
	Days, DaysAboveRequest, DaysAboveLimit int64
}

// Add includes another tally, whose amounts count once for each replica.
func (t *Tally) Add(other Tally, replicas int32) {
	t.Samples += other.Samples
	t.Above += other.Above
	t.Reserved += other.Reserved * float64(replicas)
	t.Used += other.Used * float64(replicas)
	t.Unmet += other.Unmet * float64(replicas)
	t.Days += other.Days
	t.DaysAboveRequest += other.DaysAboveRequest
	t.DaysAboveLimit += other.DaysAboveLimit
}

// InForce returns the size that meets each tick of a range. That is the last one
// from before the tick, so no size gets credit for a sample that it could see.
func (t Timeline) InForce(container string, r usage.Range) []v1alpha1.Size {
	sizes := make([]v1alpha1.Size, r.Len())
	var current v1alpha1.Size
	for i := range sizes {
		for at := r.Time(r.First + usage.Tick(i)); len(t) > 0 && t[0].At.Before(at); t = t[1:] {
			current = t[0].Sizes[container]
		}
		sizes[i] = current
	}
	return sizes
}

// Score sets one resource's usage against the sizes in force during a range.
func Score(used usage.Series, resource size.Resource, inForce []v1alpha1.Size, r usage.Range) Tally {
	var t Tally
	days, aboveRequest, aboveLimit := sets.New[int64](), sets.New[int64](), sets.New[int64]()
	hours := r.Step.Hours()
	used = used.Within(r)
	for i, v := range used.Values {
		if v == usage.Gap {
			continue
		}
		index := int(used.First-r.First) + i
		today := int64(time.Duration(index) * r.Step / day)
		request, limit := inForce[index].Request(resource), inForce[index].Limit(resource)
		t.Samples++
		t.Reserved += float64(request) * hours
		t.Used += float64(v) * hours
		days.Insert(today)
		if v > request {
			t.Above++
			t.Unmet += float64(v-request) * hours
			aboveRequest.Insert(today)
		}
		if limit > 0 && v > limit {
			aboveLimit.Insert(today)
		}
	}
	t.Days, t.DaysAboveRequest, t.DaysAboveLimit = int64(days.Len()), int64(aboveRequest.Len()), int64(aboveLimit.Len())
	return t
}
