package status

import (
	"slices"

	"attune.io/attune/internal/timeline"
)

// A record's past grows with the containers of a pod, and etcd limits an object.
// These count containers over all rows, all past receipts and all events.
const (
	keptRowContainers     = timeline.KeptRowContainers
	keptReceiptContainers = 50
	keptEventContainers   = 500
)

// newest returns the end of a list that keeps within both limits, and at least
// its last item.
func newest[T any](list []T, maxItems, maxContainers int, containers func(*T) int) []T {
	list = list[max(0, len(list)-maxItems):]
	total := 0
	for i := range slices.Backward(list) {
		if total += containers(&list[i]); total > maxContainers && i < len(list)-1 {
			return list[i+1:]
		}
	}
	return list
}
