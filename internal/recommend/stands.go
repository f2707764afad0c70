package recommend

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Stands reports whether other evidence would lead to the same requests, for the
// same reasons to hold. It costs far less than Compute.
func Stands(receipt *v1alpha1.Receipt, evidence *v1alpha1.Evidence) bool {
	same := func(was, is *v1alpha1.Derivation) bool {
		// A receipt does not keep the parameters of a resource that had too few samples.
		return was != nil && is != nil && was.Next == is.Next && was.Uncapped == is.Uncapped && slices.Equal(was.Holds, is.Holds)
	}
	return !slices.ContainsFunc(receipt.Containers, func(was v1alpha1.ContainerReceipt) bool {
		is := requestsIn(was).derive(evidence)
		return !same(was.CPU, is.CPU) || !same(was.Memory, is.Memory)
	})
}
