package backtest

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	nodeName = "backtest"
	// maxPasses is several times what a change needs at one instant.
	maxPasses = 20
	// podAge puts the pod's start well before the first decision.
	podAge = 24 * time.Hour
)

// standIn takes the cluster's place: one healthy pod on a node with room, whose
// kubelet applies every size at once. It holds no rule of its own.
type standIn struct {
	snapshot snapshot.Snapshot
	// pod is nil until an unsized pod has its first recommendation.
	pod    *corev1.Pod
	wake   time.Time
	result Result
}

func newStandIn(in Input, start time.Time) *standIn {
	meta := metav1.ObjectMeta{Namespace: in.Request.Namespace, Name: in.Request.Name}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}}
	node.Status.Allocatable = corev1.ResourceList{
		size.CPU: size.ToQuantity(size.CPU, size.Max), size.Memory: size.ToQuantity(size.Memory, size.Max),
	}
	s := &standIn{snapshot: *snapshot.Isolated()}
	s.snapshot.Record = &v1alpha1.AttuneWorkload{
		ObjectMeta: meta, Spec: v1alpha1.AttuneWorkloadSpec{Policy: in.Settings.Policy, Kind: v1alpha1.KindDeployment, Name: meta.Name},
	}
	s.snapshot.Cluster, s.snapshot.CheckResults = in.Cluster, map[string]snapshot.CheckResult{}
	s.snapshot.Cluster.NoSizingWebhook = false
	s.snapshot.Nodes = map[string]snapshot.Fact[snapshot.Node]{nodeName: snapshot.Known(snapshot.Node{Node: node, Requested: snapshot.Known(snapshot.Amounts{})})}
	s.snapshot.Settings, s.snapshot.LimitRanges = snapshot.Known(inAuto(in.Settings)), snapshot.Known(in.LimitRanges)
	s.snapshot.Workload = snapshot.Known(&workload.Workload{
		ObjectMeta: meta, Kind: v1alpha1.KindDeployment, Replicas: 1, Template: corev1.PodTemplateSpec{Spec: *in.Pod.DeepCopy()},
	})
	if !in.Unsized {
		// The first decision may resize at once, and today's size must stay on the timeline.
		s.createPod(start.Add(-time.Second))
	}
	return s
}

// inAuto sizes a new pod only where no running one could have the size.
func inAuto(given *settings.Settings) *settings.Settings {
	s := *given
	s.Paused, s.StartupBoost = false, nil
	s.Update.Type, s.Update.TemplatePersistence = v1alpha1.UpdateAuto, ""
	s.Update.InitialSizing = s.Update.AllowBurstable || s.Update.AddMissingRequests
	return &s
}

func (s *standIn) createPod(now time.Time) {
	owner := s.snapshot.Workload.Value
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: owner.Name, CreationTimestamp: metav1.NewTime(now.Add(-podAge))},
		Spec:       *owner.Template.Spec.DeepCopy(),
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		},
	}
	pod.Spec.NodeName = nodeName
	s.run(pod, now)
}

// run makes a pod the current one, with its containers running at its spec's size.
func (s *standIn) run(pod *corev1.Pod, now time.Time) {
	pod.Status.ContainerStatuses = nil
	for c := range workload.Containers(&pod.Spec) {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{
			Name: c.Name, Ready: true, Resources: &c.Resources,
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: pod.CreationTimestamp}},
		})
	}
	seen := workload.NewPod(pod)
	s.pod, s.snapshot.Pods = pod, snapshot.Known([]*workload.Pod{seen})
	s.result.Timeline = s.result.Timeline.with(now, seen.StatusResources)
}

func (s *standIn) dueBefore(t time.Time) bool { return !s.wake.IsZero() && s.wake.Before(t) }

// decideAt decides and acts until there is nothing more to do at that time.
func (s *standIn) decideAt(now time.Time) error {
	s.snapshot.Now = now
	for range maxPasses {
		plan := decide.Decide(&s.snapshot)
		if s.pod == nil && s.startWith(plan.Status.Containers, now) {
			continue
		}
		s.snapshot.Record.Status, s.wake = plan.Status, plan.Wake
		if len(verdict.Find(&plan.Status, verdict.ReasonAwaitingRollout)) > 0 && s.rollOut(now) {
			continue
		}
		s.noteBlocks(&plan.Status)
		if len(plan.Pods)+len(plan.Checks) == 0 {
			return nil
		}
		s.execute(&plan, now)
	}
	return errUnsettled(now)
}

// rollOut replaces the pod as soon as a new one would get another size, and reports whether it did.
func (s *standIn) rollOut(now time.Time) bool {
	admitted := decide.AdmitNext(&s.snapshot)
	if admitted.Sizes == nil || maps.Equal(admitted.Sizes, workload.SpecSizes(&s.pod.Spec)) {
		return false
	}
	pod := s.pod.DeepCopy()
	admitted.ApplyTo(pod)
	s.run(pod, now)
	return true
}

// startWith creates the pod at its first recommendation, if that is whole.
func (s *standIn) startWith(containers []v1alpha1.ContainerSizes, now time.Time) bool {
	first := v1alpha1.Sizes{}
	for _, c := range containers {
		lacks := func(r size.Resource) bool { return r != c.Uncontrolled && c.Next.Request(r) == 0 }
		if c.Next == nil || lacks(size.CPU) || lacks(size.Memory) {
			return false
		}
		first[c.Name] = *c.Next
	}
	if len(first) == 0 {
		return false
	}
	shape.Apply(&s.snapshot.Workload.Value.Template.Spec, first)
	// A record that knew the empty template would take this for someone's edit.
	s.snapshot.Record.Status = v1alpha1.AttuneWorkloadStatus{}
	s.createPod(now)
	return true
}

func (s *standIn) execute(plan *plan.Plan, now time.Time) {
	for _, action := range plan.Pods {
		pod := s.pod.DeepCopy()
		action.Metadata.ApplyTo(&pod.ObjectMeta)
		shape.Apply(&pod.Spec, action.Resize)
		s.run(pod, now)
	}
	for _, check := range plan.Checks {
		s.snapshot.CheckResults[check.Pod] = snapshot.CheckResult{Since: check.Since}
	}
}

func (s *standIn) noteBlocks(status *v1alpha1.AttuneWorkloadStatus) {
	note := func(reason v1alpha1.Reason, message string) {
		if !slices.ContainsFunc(s.result.Blocks, func(noted v1alpha1.Verdict) bool { return noted.Reason == reason }) {
			s.result.Blocks = append(s.result.Blocks, v1alpha1.Verdict{Effect: v1alpha1.EffectBlock, Reason: reason, Message: message})
		}
	}
	for _, v := range status.Verdicts {
		if v.Effect == v1alpha1.EffectBlock {
			note(v.Reason, v.Message)
		}
	}
	for _, c := range status.Containers {
		for _, adjustment := range c.Adjustments {
			note(adjustment.Reason, adjustment.Message)
		}
	}
}

// settled reports whether Decide would keep the stored receipt, and so repeat its
// last plan. It only saves time: when unsure, it says no.
func (s *standIn) settled(next *snapshot.Measured) bool {
	stored, config := s.snapshot.Record.Status.Receipt, s.snapshot.Settings.Value
	if last := s.snapshot.Measured; last == nil || last.Measurement != next.Measurement {
		return false
	}
	if stored == nil || next.Evidence == nil {
		return stored == nil && next.Evidence == nil
	}
	return next.Evidence.Query.End.Sub(stored.Evidence.Query.End.Time) < config.Update.Cooldown &&
		!peakRose(&stored.Evidence, next.Evidence) && recommend.StillValid(stored, next.Evidence)
}

// peakRose matters to a limit, which stays above the peak.
func peakRose(was, is *v1alpha1.Evidence) bool {
	for _, c := range is.Containers {
		for _, r := range size.Resources {
			before, now := recommend.UsageOf(was, c.Name, r), recommend.UsageOf(is, c.Name, r)
			if now != nil && (before == nil || now.AnyPodPeak() > before.AnyPodPeak()) {
				return true
			}
		}
	}
	return false
}
