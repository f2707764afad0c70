package telemetry

import "attune.io/attune/pkg/api/v1alpha1"

var (
	decreasing       = gauge("attune_decreases_in_progress", "Workloads that count against --max-concurrent-decreases.", "namespace")
	decreasesWaiting = gauge("attune_decreases_waiting", "Workloads whose decrease waits for a place.", "namespace")
	decreasesStopped = gauge("attune_decreases_stopped", "1 while the brake stops decreases, for harm in the namespace or in several.", "namespace", "scope")
)

func (out sink) brake(records []*v1alpha1.AttuneWorkload) {
	type counts struct{ placed, waiting, stopped, everywhere float64 }
	namespaces := map[string]counts{}
	for _, record := range records {
		b, c := record.Status.State.Brake, namespaces[record.Namespace]
		if record.DeletionTimestamp == nil {
			namespaces[record.Namespace] = counts{
				c.placed + oneIf(b.Place != ""), c.waiting + oneIf(b.Waiting),
				max(c.stopped, oneIf(b.Stop.Namespace != nil)), max(c.everywhere, oneIf(b.Stop.Everywhere != nil)),
			}
		}
	}
	for namespace, c := range namespaces {
		out.set(decreasing, c.placed, namespace)
		out.set(decreasesWaiting, c.waiting, namespace)
		out.set(decreasesStopped, c.stopped, namespace, "namespace")
		out.set(decreasesStopped, c.everywhere, namespace, "everywhere")
	}
}
