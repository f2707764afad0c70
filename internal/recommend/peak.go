package recommend

import (
	"slices"
	"sort"
	"strconv"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// UncoveredPeak is a measured peak above the target.
type UncoveredPeak struct {
	// Peak is rounded up, as a request would be.
	Peak int64
	// Fixes are alternatives, each of which would bring the target up to the peak.
	Fixes []Fix
	// Ceiling is set if maxAllowed is below the peak. It is needed on top of any
	// fix; with no fixes, it is enough.
	Ceiling *Fix
}

// Fix is a value for a setting.
type Fix struct {
	Field, Value string
}

func (r Fix) String() string { return r.Field + ": " + r.Value }

// PeakNotCovered reports a peak that the target leaves out, or returns nil. It
// tries each fix by running the chain with it.
func PeakNotCovered(receipt *v1alpha1.Receipt, container string, r size.Resource) *UncoveredPeak {
	d, usage := receipt.Derivation(container, r), UsageOf(&receipt.Evidence, container, r)
	if d == nil || usage == nil || usage.Peak <= d.Target {
		return nil
	}
	stored := receipt.Containers[slices.IndexFunc(receipt.Containers,
		func(c v1alpha1.ContainerReceipt) bool { return c.Name == container })]
	covers := func(change func(*request)) bool {
		requests := requestsIn(stored)
		changed := requests.cpu
		if r == size.Memory {
			changed = requests.memory
		}
		changed.MaxAllowed = 0
		change(changed)
		rerun := requests.derive(&receipt.Evidence).Of(r)
		return rerun != nil && rerun.Target >= usage.Peak
	}

	uncovered := &UncoveredPeak{Peak: size.RoundUp(r, usage.Peak)}
	fix := func(field, value string) Fix { return Fix{Field: string(r) + "." + field, Value: value} }
	if ceiling := d.Parameters.MaxAllowed; ceiling > 0 && ceiling < usage.Peak {
		uncovered.Ceiling = new(fix("maxAllowed", format(r, usage.Peak)))
	}
	if covers(func(*request) {}) {
		return uncovered
	}
	for _, p := range []int32{90, 95, 99} {
		if covers(func(req *request) { req.Percentile = p }) {
			uncovered.Fixes = append(uncovered.Fixes, fix("percentile", strconv.Itoa(int(p))))
			break
		}
	}
	// Beyond this, an overhead is only a roundabout minAllowed.
	const maxOverhead = 200
	percent := sort.Search(maxOverhead+1, func(percent int) bool {
		return covers(func(req *request) { req.Overhead = int64(percent) * int64(size.Percent) })
	})
	if percent <= maxOverhead {
		uncovered.Fixes = append(uncovered.Fixes, fix("overhead", strconv.Quote(strconv.Itoa(percent))))
	}
	uncovered.Fixes = append(uncovered.Fixes, fix("minAllowed", format(r, usage.Peak)))
	return uncovered
}
