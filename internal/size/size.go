// Package size holds Attune's arithmetic. An amount is an int64 of millicores
// or bytes, so that every machine computes the same result.
package size

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Resource is CPU or Memory.
type Resource = corev1.ResourceName

// The resources that Attune sizes.
const (
	CPU    = corev1.ResourceCPU
	Memory = corev1.ResourceMemory
)

// Resources lists them in the order in which they are computed and shown.
var Resources = [...]Resource{CPU, Memory}

// Pair holds a value for each resource.
type Pair[T any] struct{ CPU, Memory T }

// Of returns the value for CPU or memory.
func (p Pair[T]) Of(r Resource) T {
	if r == CPU {
		return p.CPU
	}
	return p.Memory
}

// Common amounts.
const (
	Core int64 = 1000
	Mi   int64 = 1 << 20
	Gi   int64 = 1 << 30

	// Max is where arithmetic saturates. It is a whole Mi, exact in JSON
	// readers that use floats, and a thousand of it add up without overflow.
	Max int64 = 1 << 53
)

// Unit is the step that a recommended amount is rounded to.
func Unit(r Resource) int64 {
	if r == Memory {
		return Mi
	}
	return 1
}

// RoundUp is the one rounding rule: CPU to a millicore, memory to a whole Mi.
func RoundUp(r Resource, amount int64) int64 {
	return RoundDown(r, min(amount, Max)+Unit(r)-1)
}

// RoundDown is for ceilings, which rounding up would cross.
func RoundDown(r Resource, amount int64) int64 {
	return amount - amount%Unit(r)
}

// FromQuantity converts to millicores or bytes. A fraction of a byte (1.1Gi has
// one) is dropped, so that a request set to a limit's amount never exceeds it.
func FromQuantity(r Resource, q resource.Quantity) int64 {
	if q.Sign() <= 0 {
		return 0
	}
	if q.Cmp(ToQuantity(r, Max)) >= 0 {
		return Max
	}
	if r == CPU {
		return q.MilliValue()
	}
	bytes := q.Value()
	if q.CmpInt64(bytes) < 0 {
		bytes--
	}
	return bytes
}

// FromUsage converts a measured value, in cores or bytes. It rounds to the
// nearest unit, because a rate of 0.4 may arrive as 0.4000000001.
// Any use at all is at least one unit, since zero is no evidence.
func FromUsage(r Resource, value float64) int64 {
	if r == CPU {
		value *= float64(Core)
	}
	if !(value > 0) {
		return 0
	}
	return max(int64(math.Round(min(value, float64(Max)))), 1)
}

// In returns the amount of r in a resource list, or 0 if it has none.
func In(list corev1.ResourceList, r Resource) int64 {
	return FromQuantity(r, list[r])
}

// ToQuantity converts an amount exactly.
func ToQuantity(r Resource, amount int64) resource.Quantity {
	switch {
	case r == CPU:
		return *resource.NewMilliQuantity(amount, resource.DecimalSI)
	case amount%Mi != 0 && amount%1000 == 0:
		return *resource.NewQuantity(amount, resource.DecimalSI)
	default:
		return *resource.NewQuantity(amount, resource.BinarySI)
	}
}

// Format writes an amount exactly, as Kubernetes would: 480m, 2, 650Mi.
func Format(r Resource, amount int64) string {
	q := ToQuantity(r, amount)
	return q.String()
}
