package plan

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// StuckTimeout is how long a kubelet or the scheduler may take before it counts as stuck.
const StuckTimeout = 10 * time.Minute

// ReturnTimeout is how long a record waits for a policy or a workload that may only be being replaced.
const ReturnTimeout = time.Hour

// Draft is what every step may see: the facts about the pods, and the claims that
// earlier steps have made. It has no settings, so code that gets only a Draft works
// whatever has become of the policy.
type Draft struct {
	Now       time.Time
	Namespace string
	Ref       v1alpha1.AttuneWorkloadSpec
	Policy    snapshot.Policy
	// Workload is nil if it is gone or unknown.
	Workload    *workload.Workload
	Cluster     workload.Cluster
	LimitRanges []corev1.LimitRange
	Nodes       snapshot.Nodes
	Failures    map[string]snapshot.Failure

	// Pods are those that the record answers for, and Others the rest of the workload's, which no step claims.
	Pods, Others Pods
	// Records is as in the snapshot. Pools is set only for a main record.
	Records *snapshot.Records
	Pools   []Pool
	// State is a copy of the stored one. Each of its fields has one package that writes it.
	State       *v1alpha1.State
	Measurement v1alpha1.Measurement
	Receipt     *v1alpha1.Receipt
	// Recommendation is zero until the chain has run in this pass.
	Recommendation Recommendation
	// Tuned holds the HPA targets that this pass follows.
	Tuned []TunedTarget
}

// Recommendation is the next step. From and To hold only the values that the policy controls.
type Recommendation struct {
	From, To v1alpha1.Sizes
	// BackUp holds the values that go back up at once.
	BackUp     v1alpha1.Sizes
	Containers []v1alpha1.ContainerSizes
	Progress   v1alpha1.Progress
	Savings    v1alpha1.WorkloadSavings
}

// NewDraft starts a pass with no claims.
func NewDraft(s *snapshot.Snapshot) *Draft {
	d := &Draft{
		// Stored times have whole seconds, and a status must equal its stored form.
		Now: s.Now.UTC().Truncate(time.Second), Policy: s.Policy, Workload: s.Workload.Value, Cluster: s.Cluster,
		LimitRanges: s.LimitRanges.Value, Nodes: s.Nodes, Failures: s.Failures,
		Records: s.Records, State: &v1alpha1.State{},
	}
	if record := s.Record; record != nil {
		d.Namespace, d.Ref = record.Namespace, record.Spec
		d.State, d.Measurement, d.Receipt = record.Status.State.DeepCopy(), record.Status.Measurement, record.Status.Receipt
	}
	own, others := s.OwnPods()
	d.Pods, d.Others = newPods(own), newPods(others)
	if !d.OfPool() && len(s.Records.Partitions()) > 0 {
		d.Pools = poolsOf(s, d.Whole().Pods())
	}
	return d
}

func newPods(seen []*workload.Pod) Pods {
	pods := make(Pods, len(seen))
	for i, pod := range seen {
		pods[i] = NewPod(pod)
	}
	return pods
}

// Time returns Now as a record stores it.
func (d *Draft) Time() metav1.Time { return metav1.NewTime(d.Now) }

// Name gives the workload as kubectl takes it.
func (d *Draft) Name() string { return strings.ToLower(string(d.Ref.Kind)) + "/" + d.Ref.Name }

var effects = map[string]string{
	"pause":   "The workload is not resized until it is resumed.",
	"promote": "All pods get the canary's size.",
	"resume":  "A pause or an undo ends, and reverted sizes and edit wars are forgotten.",
	"undo":    "The pods go back to their previous size, and stay there.",
}

// Attune returns a fix that runs one of the plugin's commands on the workload.
func (d *Draft) Attune(advice, command string) verdict.Fix {
	return verdict.Run(advice, effects[command], verdict.Kubectl("attune", command, "-n", d.Namespace, d.Name()))
}

// UndoToOriginal returns the fix that takes the workload back to its original size.
func (d *Draft) UndoToOriginal(advice string) verdict.Fix {
	return verdict.Run(advice, "The pods go back to their original size, and stay there.",
		verdict.Kubectl("attune", "undo", "-n", d.Namespace, d.Name(), "--to", string(v1alpha1.UndoOriginal)))
}

// Recreate returns the fix that lets the undo in force evict pods.
func (d *Draft) Recreate() verdict.Fix {
	command := verdict.Kubectl("attune", "undo", "-n", d.Namespace, d.Name(), "--recreate")
	return verdict.Run("", "Such pods are evicted, one at a time and within their PodDisruptionBudgets.", command)
}

// DeletePod returns a fix that has a pod replaced.
func DeletePod(advice string, pod *Pod) verdict.Fix {
	return verdict.Run(advice, "The pod stops, and its owner replaces it.", verdict.Kubectl("delete", "pod", "-n", pod.Namespace, pod.Name))
}

// Exact describes a running pod to Fit, which then takes a size as it is wherever that is legal.
func (d *Draft) Exact(pod *Pod) shape.Destination {
	dest := d.ExactTemplate()
	dest.Spec, dest.Present, dest.Live = &pod.Spec, pod.Size(), true
	dest.Cluster = d.Nodes.ClusterFor(d.Cluster, &pod.Spec)
	return dest
}

// ExactTemplate is Exact for the pod template.
func (d *Draft) ExactTemplate() shape.Destination {
	dest := shape.Destination{LimitRanges: d.LimitRanges, Cluster: d.Cluster}
	if d.Workload != nil {
		dest.Spec, dest.Template, dest.Present = &d.Workload.Template.Spec, d.State.Template, d.State.Template
	}
	if d.State.Accepted != nil {
		dest.Previous = d.State.Accepted.Previous
	}
	return dest
}

// Unboosted returns the legal size that ends a pod's boost.
func (d *Draft) Unboosted(pod *Pod) v1alpha1.Sizes {
	dest := d.Exact(pod)
	dest.Present = pod.SpecResources
	return shape.Fit(pod.Base, dest).Sizes
}

// Baseline returns the size that the step cap starts from.
func (d *Draft) Baseline(present v1alpha1.Sizes) v1alpha1.Sizes {
	if accepted := d.State.Accepted; accepted != nil {
		present = sparse.Overlay(present, accepted.Sizes)
	}
	if open := d.State.Open; open != nil {
		present = sparse.Overlay(present, open.From)
	}
	return present
}

// Canary returns the open change's canary while it holds the other pods back.
func (d *Draft) Canary() *v1alpha1.CanaryState {
	if open := d.State.Open; open != nil && open.Canary != nil && !open.Canary.Promoted {
		return open.Canary
	}
	return nil
}

// InOpen reports whether a pod's trial belongs to the open change.
func (d *Draft) InOpen(pod *Pod) bool { return d.State.Open != nil && pod.Of(d.State.Open.ID) }

// ShownFrom returns the size that a change is said to start from. One that only brings
// replicas into line has the same From and To, so a pod's own earlier size stands in.
func (d *Draft) ShownFrom(change *v1alpha1.Change) v1alpha1.Sizes {
	if i := slices.IndexFunc(d.Pods, func(pod *Pod) bool { return pod.Of(change.ID) }); i >= 0 && sparse.ContainsAll(change.From, change.To) {
		return sparse.Pick(d.Pods[i].Trial.From, change.To)
	}
	return change.From
}

// Undoing reports whether a change is the size that a person has asked for.
func (d *Draft) Undoing(change int64) bool {
	return d.State.Undo != "" && d.State.Accepted != nil && d.State.Accepted.Change == change
}

// Unproven returns the values that we put in the template and that no new pod has
// proved, with those that they replaced. Both are nil if there are none.
func (d *Draft) Unproven() (before, tried v1alpha1.Sizes) {
	switch write := d.Whole().LastWrite(); {
	case write == nil:
	case write.Restore && !write.Done:
		// The template keeps making pods of the harmful size until it is restored.
		return write.To, write.From
	case write.Done && !write.Proven && !write.Restore && !write.Undone:
		return write.From, write.To
	}
	return nil, nil
}

// Conflict returns the field conflict over something, or a zero one.
func (d *Draft) Conflict(over v1alpha1.ConflictTarget) v1alpha1.FieldConflict {
	if i := slices.IndexFunc(d.State.FieldConflicts, func(c v1alpha1.FieldConflict) bool { return c.Over == over }); i >= 0 {
		return d.State.FieldConflicts[i]
	}
	return v1alpha1.FieldConflict{}
}

// Resumed reports whether a person has reset a field conflict that is still active.
func (d *Draft) Resumed(over v1alpha1.ConflictTarget) bool {
	conflict := d.Conflict(over)
	return conflict.Active && conflict.Count == 0
}

// Allocatable returns that of a pod's node, or zero if it is unknown.
func (d *Draft) Allocatable(pod *Pod) v1alpha1.Size {
	node := d.Nodes[pod.Spec.NodeName].Value.Node
	if node == nil {
		return v1alpha1.Size{}
	}
	return v1alpha1.SizeOf(corev1.ResourceRequirements{Requests: node.Status.Allocatable})
}

// Refusal returns the refusal by which a pod's node has turned down a size, or nil.
// It lapses when the size or the node changes.
func (d *Draft) Refusal(pod *Pod, to v1alpha1.Sizes) *trial.Refusal {
	for _, refusal := range pod.Trial.Refusals() {
		allocatable := d.Allocatable(pod)
		nodeChanged := allocatable != (v1alpha1.Size{}) && allocatable != refusal.Allocatable
		if !nodeChanged && sparse.WithinThreshold(refusal.Sizes, to) && (refusal.Until.IsZero() || refusal.Until.After(d.Now)) {
			return &refusal
		}
	}
	return nil
}
