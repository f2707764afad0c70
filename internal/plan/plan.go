// Package plan holds what a pass decides: the Plan that the agent carries out, the
// Draft in which steps claim pods, and the Result that each step returns.
package plan

import (
	"time"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Plan is what to do about a workload now. The order matters: store Status,
// then write the HPAs, the pods and the template. Every step is safe to
// repeat.
type Plan struct {
	// Status is the record's next status. It equals the stored one when nothing
	// has changed.
	Status v1alpha1.AttuneWorkloadStatus
	Pods   []PodAction
	HPAs   []HPAWrite
	// Template is the size to write to the pod template, if any, and
	// TemplateAdjustments say how it was made legal.
	Template            v1alpha1.Sizes
	TemplateAdjustments []v1alpha1.Adjustment
	// GiveBack holds the objects of which the agent is to stop being a field manager.
	GiveBack []Managed
	// Events are to be published once Status is stored.
	Events []Event
	// Checks are to be answered in a later Snapshot.
	Checks []snapshot.MetricCheck
	// Watch asks for Strain in later Snapshots. It is set while a container has less
	// than its original size. The agent reports on it in Status.Watch.
	Watch bool
	// Wake is when to decide again if nothing changes. Zero means never.
	Wake time.Time
	// Released is set when the pods, HPAs and template of a deleted or expired record need
	// nothing more. Status is then not stored.
	Released bool
	// Errors holds the transitions that a table refused. Each is a bug.
	Errors []error
}

// Acts reports whether the plan writes anything besides the record's status.
func (p *Plan) Acts() bool {
	return p.Released || len(p.Pods)+len(p.HPAs)+len(p.Template)+len(p.GiveBack)+len(p.Events) > 0
}

// HPAWrite is an HPA as it was read, and as it should be.
type HPAWrite struct {
	From, To *hpa.Autoscaler
	// Urgent is set if it goes ahead even if Status cannot be stored: it counts on no resize but a revert.
	Urgent bool
}

// Managed is the workload or an HPA, at the version that was judged.
type Managed struct {
	// Kind is empty for an HPA.
	Kind                  v1alpha1.WorkloadKind
	Name, ResourceVersion string
}

// String names the write, apart from those that change the object's values.
func (m Managed) String() string {
	object := hpa.Object(m.Name)
	if m.Kind != "" {
		object = string(m.Kind) + "/" + m.Name
	}
	return "managedFields of " + object
}

// PodAction is the work on one pod: Metadata first, and the rest only if that was
// stored.
type PodAction struct {
	Pod      *workload.Pod
	Action   Action
	Metadata trial.MetadataPatch
	// Resize, if set, covers every resizable container.
	Resize v1alpha1.Sizes
	Evict  bool
	// Increase is to be taken from the policy's budget first.
	Increase snapshot.Amounts
	// Adjustments say how Resize was made legal.
	Adjustments []v1alpha1.Adjustment
}

// Urgent reports whether the action goes ahead even if Status cannot be stored.
func (a *PodAction) Urgent() bool { return a.Action == Revert }

// Event is something that happened in this pass, and in no other.
type Event struct {
	Warning bool
	Reason  v1alpha1.Reason
	// Detail is a short word for a metric's label, such as the harm behind a revert.
	Detail string
	// Change is the number of the change whose start it tells of, if any.
	Change  int64
	Message string
}
