package savings

import (
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Realized compares what one pod reserves at the size that it has with what it would at
// its original size. As in Of, the money follows what the provider bills.
func Realized(w *workload.Workload, pod *workload.Pod, original, has v1alpha1.Sizes, prices settings.Prices) v1alpha1.LedgerRates {
	requested := move{requestsOf(&pod.Spec, original), requestsOf(&pod.Spec, has)}
	bill := meter(billingOf(w, []*workload.Pod{pod}), &pod.Spec, has)
	billed := move{bill(requested.before), bill(requested.after)}
	rate := func(requested, billed amounts) v1alpha1.LedgerRate {
		return v1alpha1.LedgerRate{
			CPU: v1alpha1.Millicores(requested.cpu), Memory: v1alpha1.Bytes(requested.memory),
			MonthlyMicros: prices.MonthlyMicros(size.CPU, billed.cpu) + prices.MonthlyMicros(size.Memory, billed.memory),
		}
	}
	return v1alpha1.LedgerRates{Freed: rate(requested.reduction(), billed.reduction()), Added: rate(requested.increase(), billed.increase())}
}
