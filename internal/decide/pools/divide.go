// Package pools divides a workload by node pool, and keeps its main record at the size
// that is safe for all of them. It owns State.Partitions, PodsSince and IdleSince.
package pools

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// maxPools bounds a workload's records. A label such as the host name would give one for each node.
const maxPools = 50

// Divide lists, in a main record, the partitions that should have a record. The list stays
// as it is while anything that it depends on is unknown.
func Divide(s *goal.Scope) (out plan.Result) {
	if s.OfPool() && !s.Snapshot.Record.Started() {
		s.State.PodsSince = new(s.Time())
	}
	if s.Records == nil || s.OfPool() {
		return out
	}
	was, facts := s.State.Partitions, s.Snapshot
	is := slices.DeleteFunc(slices.Clone(was), func(p v1alpha1.Partition) bool { return s.Records.Pool(p) == nil })
	if s.Sizing() && !s.Settings.Paused && facts.Pods.Known() && facts.AllNodes.Known() && facts.HPAs.Known() {
		var why verdict.List
		is, why = wanted(s, is)
		out.Note(nil, why)
	}
	if !slices.Equal(was, is) {
		s.Change.KeepNumbers()
	}
	if slices.ContainsFunc(was, func(p v1alpha1.Partition) bool { return !slices.Contains(is, p) }) {
		s.State.PodsSince = new(s.Time())
	}
	s.State.Partitions = slices.Clip(is)
	return out
}

// wanted keeps the stored partitions that have no pod, since a pool may scale to zero and come back.
func wanted(s *goal.Scope, stored []v1alpha1.Partition) ([]v1alpha1.Partition, verdict.List) {
	nodeLabel, grouped, why := grouping(s)
	if !grouped {
		return nil, why
	}
	placement := snapshot.Place(s.Snapshot.AllNodes.Value, nodeLabel)
	busy := map[v1alpha1.Partition]bool{}
	for pod := range s.Whole().Pods().Live() {
		if partition := placement.Of(&pod.Spec); partition != (v1alpha1.Partition{}) {
			busy[partition] = true
		}
	}
	all := slices.DeleteFunc(stored, func(p v1alpha1.Partition) bool { return p.NodeLabel != nodeLabel })
	switch {
	case len(busy) > maxPools:
		return nil, oneSize(fmt.Sprintf("its pods run in more than %d pools", maxPools), "Set groupBy.nodeLabel to a label with fewer values.")
	case nodeLabel != "" && len(all) == 0 && len(busy) == 1 && busy[v1alpha1.Partition{NodeLabel: nodeLabel, Pool: v1alpha1.NoPool}]:
		return nil, oneSize("none of its nodes has the label "+nodeLabel, "Correct groupBy.nodeLabel; `kubectl get nodes --show-labels` lists the labels.")
	case len(all) == 0 && len(busy) < 2:
		return nil, nil
	}
	idle := slices.DeleteFunc(all, func(p v1alpha1.Partition) bool { return busy[p] })
	all = idle[:min(len(idle), maxPools-len(busy))]
	for partition := range busy {
		all = append(all, partition)
	}
	slices.SortFunc(all, func(a, b v1alpha1.Partition) int { return cmp.Compare(a.Pool, b.Pool) })
	return all, nil
}

// grouping says whether the workload gets a size for each value of a node label, which is empty
// for the providers' own. If not, it says why to a policy that has asked for that.
func grouping(s *goal.Scope) (nodeLabel string, grouped bool, why verdict.List) {
	asked := s.Settings.GroupBy
	if asked == nil && s.Workload.Kind != v1alpha1.KindDaemonSet || asked != nil && asked.NodeLabel == "" {
		return "", false, nil
	}
	if why = obstacle(s); asked == nil {
		return "", why == nil, nil
	}
	return asked.NodeLabel, why == nil, why
}

func obstacle(s *goal.Scope) verdict.List {
	const unset = "Set groupBy to {} for this workload."
	for i := range s.Snapshot.HPAs.Value {
		if h := &s.Snapshot.HPAs.Value[i]; len(hpa.Targets(h)) > 0 {
			return oneSize("HPA "+h.Name+" has one target for all its pods, as a share of their request", "Scale on an averageValue. "+unset).On(hpa.Object(h.Name))
		}
	}
	switch update := &s.Settings.Update; {
	case s.Workload.Batch:
		return oneSize("a run is sized before it has a node", unset)
	case s.Settings.Metrics.Backend == settings.BackendVPA:
		return oneSize("a VPA recommends one size for all pods", "Use another metricsSource. "+unset)
	case update.TemplatePersistence == v1alpha1.PersistOnRecommendation:
		return oneSize("its size goes to the template before any pod has it", "Write the template only after a successful resize. "+unset)
	}
	return nil
}

func oneSize(because, advice string) verdict.List {
	return verdict.Warn(verdict.ReasonOneSize, "The workload gets one size and not one for each pool, since "+because+".").Advise(advice)
}

// Current reports whether a pool's record may start new work: the settings and the HPAs may
// have changed since the main record's last pass.
func Current(s *goal.Scope) bool {
	nodeLabel, grouped, _ := grouping(s)
	return grouped && nodeLabel == s.Ref.Partition.NodeLabel
}

// TrackIdle notes since when a pool's record has had no pod.
func TrackIdle(s *goal.Scope) (out plan.Result) {
	switch {
	case !s.OfPool() || !s.Snapshot.Pods.Known():
	case !s.Pods.None():
		s.State.IdleSince = nil
	default:
		s.State.IdleSince = cmp.Or(s.State.IdleSince, new(metav1.NewTime(s.Now)))
		out.WakeAt(s.State.IdleSince.Add(s.Settings.Metrics.HistoryWindow))
	}
	return out
}

// Expired reports whether a pool's record can go: its main record has gone, or its last pod's usage
// has left the window. The main record keeps its harmed sizes.
func Expired(s *goal.Scope) bool {
	if !s.OfPool() || s.Records == nil {
		return false
	}
	idle := s.State.IdleSince
	return s.Records.Main == nil || idle != nil && !idle.Add(s.Settings.Metrics.HistoryWindow).After(s.Now)
}

// NoteUnstarted reports the pools whose pods wait for a record.
func NoteUnstarted(s *goal.Scope) (out plan.Result) {
	for _, partition := range s.State.Partitions {
		object := "AttuneWorkload/" + workload.NewPoolRecord(s.Snapshot.Record, partition).Name
		if refusal, refused := s.Snapshot.RefusedWrites[object]; refused {
			out.Note(nil, verdict.Block(verdict.ReasonPoolUnrecorded, "The record of pool "+partition.Pool+" could not be created, so its pods keep their size: "+plan.Sentence(refusal)).
				On(object).Advise(plan.Grant("create attuneworkloads")))
		}
	}
	return out
}
