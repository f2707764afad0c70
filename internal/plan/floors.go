package plan

import (
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Floors holds the OOM floors that are in force.
type Floors []v1alpha1.OOMFloor

// Of returns a container's floor, or a zero one.
func (floors Floors) Of(container string) v1alpha1.OOMFloor {
	for _, floor := range floors {
		if floor.Container == container {
			return floor
		}
	}
	return v1alpha1.OOMFloor{}
}

// Latest returns the newest floor, or a zero one.
func (floors Floors) Latest() (latest v1alpha1.OOMFloor) {
	for _, floor := range floors {
		if floor.Change > latest.Change {
			latest = floor
		}
	}
	return latest
}

// Raise lays the floors on top of a size that is legal for dest.
func (floors Floors) Raise(sizes v1alpha1.Sizes, dest shape.Destination) v1alpha1.Sizes {
	dest.Present = sizes
	for _, floor := range floors {
		had, present := dest.Present[floor.Container]
		if !present || had.MemoryRequest >= floor.Request && (had.MemoryLimit == 0 || had.MemoryLimit >= floor.Limit) {
			continue
		}
		want := v1alpha1.Size{MemoryRequest: max(had.MemoryRequest, floor.Request)}
		if had.MemoryLimit > 0 && floor.Limit > 0 {
			want.MemoryLimit = max(had.MemoryLimit, floor.Limit, want.MemoryRequest)
			if had.MemoryLimit > had.MemoryRequest {
				want.MemoryLimit = max(want.MemoryLimit, want.MemoryRequest+v1alpha1.Bytes(size.Mi))
			}
		}
		dest.Present = shape.Fit(v1alpha1.Sizes{floor.Container: want}, dest).Sizes
	}
	return dest.Present
}
