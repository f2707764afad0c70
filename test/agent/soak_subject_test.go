package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// soakMemory is the original memory request of each subject.
const soakMemory v1alpha1.Bytes = 2000 << 20

// subject is one of the soak's workloads, with a policy and an audit of its own.
type subject struct {
	w    *world
	kind v1alpha1.WorkloadKind
	name string
	pods int32
	// clusterWide is set if its policy is a cluster policy.
	clusterWide bool
	audit       *audit
}

func deploySubjects(w *world) []*subject {
	w.t.Helper()
	subjects := []*subject{
		{w: w, kind: v1alpha1.KindDeployment, name: "web", pods: 4},
		// Its pods come back under the same names.
		{w: w, kind: v1alpha1.KindStatefulSet, name: "db", pods: 3, clusterWide: true},
		{w: w, kind: v1alpha1.KindReplicaSet, name: "cache", pods: 2},
		// Its pods are made by a ReplicaSet, for an owner that the agent cannot read.
		{w: w, kind: "Queue.soak.example", name: "queue", pods: 2, clusterWide: true},
	}
	node, used := w.AddNode("200", "200Gi"), web(1).Containers[0]
	used.Usage.To = time.Now().Add(time.Duration(24+2**soakRounds) * time.Hour)
	for _, u := range subjects {
		u.audit = startAudit(w, u.name)
		p := partsOf(u.name, node)
		p.template.Spec.Containers[0].Resources = sandbox.Container{CPU: "800m", Memory: soakMemory.String()}.Resources()
		switch u.kind {
		case v1alpha1.KindStatefulSet:
			w.Create(p.statefulSet(u.pods))
		case v1alpha1.KindReplicaSet:
			w.Create(&appsv1.ReplicaSet{ObjectMeta: p.meta, Spec: appsv1.ReplicaSetSpec{Replicas: &u.pods, Selector: p.selector, Template: p.template}})
		case v1alpha1.KindDeployment:
			w.Create(&appsv1.Deployment{ObjectMeta: p.meta, Spec: appsv1.DeploymentSpec{Replicas: &u.pods, Selector: p.selector, Template: p.template}})
		default:
			p.meta.OwnerReferences = []metav1.OwnerReference{{APIVersion: "soak.example/v1", Kind: "Queue", Name: u.name, UID: "queue", Controller: new(true)}}
			w.Create(&appsv1.ReplicaSet{ObjectMeta: p.meta, Spec: appsv1.ReplicaSetSpec{Replicas: &u.pods, Selector: p.selector, Template: p.template}})
		}
	}
	for _, u := range subjects {
		w.AddUsage(w.WaitForPods(u.name, int(u.pods))[:1], used)
		u.aim(homeOverhead)
	}
	return subjects
}

func (u *subject) record() string { return workload.RecordName(u.kind, u.name) }

// aim sets the target to the usage, 200m and 500Mi, plus some percent.
func (u *subject) aim(overhead int) {
	tuning := fmt.Sprintf(`{overhead: "%d", maxChangePercent: %d, allowDecrease: true}`, overhead, soakStep)
	spec := []string{"cpu: " + tuning, "memory: " + tuning,
		fmt.Sprintf("updateStrategy: {type: Auto, cooldown: 1m, safetyObservationPeriod: %s, maxConcurrentResizes: 2}", soakPeriod)}
	if !u.clusterWide {
		u.w.policyFor(u.name, fmt.Sprintf("{kind: %s, name: %s}", u.kind, u.name), spec...)
		return
	}
	var ref v1alpha1.KindRef
	ref.APIGroup, ref.Kind = u.kind.Split()
	kinds, err := json.Marshal([]v1alpha1.KindRef{ref})
	u.w.must(err)
	u.w.clusterPolicyFor(u.policy().Name, "{}", append(spec, "kinds: "+string(kinds))...)
}

// policy names its policy. The test's webhooks validate a cluster policy only if its name starts with the namespace's.
func (u *subject) policy() v1alpha1.PolicyRef {
	if u.clusterWide {
		return v1alpha1.PolicyRef{Cluster: true, Name: u.w.Name + "-" + u.name}
	}
	return v1alpha1.PolicyRef{Name: u.name}
}

// observed returns the pods that are under observation.
func (u *subject) observed() []*corev1.Pod {
	return slices.DeleteFunc(u.w.Pods(u.name), func(pod *corev1.Pod) bool {
		t := workload.NewPod(pod).Trial
		return t == nil || t.Phase != trial.Observing
	})
}

// triedAfter returns a pod on which a change with a higher number is observed, or nil.
func (u *subject) triedAfter(change int64) *corev1.Pod {
	for _, pod := range u.observed() {
		if t := workload.NewPod(pod).Trial; t.Change > change && t.Cause == v1alpha1.CauseRecommendation {
			return pod
		}
	}
	return nil
}

// harm does to a pod what its change must answer for.
func (u *subject) harm(pod *corev1.Pod) {
	if t := workload.NewPod(pod).Trial; t.To["app"].MemoryRequest < t.From["app"].MemoryRequest {
		u.w.Control(pod).Kill("app", kubelet.OOMKilled)
		return
	}
	u.w.Control(pod).Kill("app", kubelet.Crashed)
	u.w.Control(pod).Kill("app", kubelet.Crashed)
}

// resumeDecreases ends the brake's stop, which harm to all the subjects brings about. A failure is mended at the next call.
func (u *subject) resumeDecreases() {
	var record v1alpha1.AttuneWorkload
	if u.w.Sandbox.Client.Get(u.w.t.Context(), u.w.Key(u.record()), &record) == nil && record.Status.State.Brake.Stop.Namespace != nil {
		policy := &v1alpha1.AttunePolicy{}
		policy.Namespace, policy.Name = u.w.Name, u.name
		_ = u.w.annotate(policy, v1alpha1.AnnotationResumeDecreases, u.w.clock.Now().UTC().Format(time.RFC3339))
	}
}

// deleteOne deletes the pod that a draw picks, but never the spared one, which may be nil.
func (u *subject) deleteOne(draw int, spared *corev1.Pod) {
	if !u.kind.Known() {
		// The agent would take that for its operator fighting back, and stop.
		return
	}
	if others := slices.DeleteFunc(u.w.Pods(u.name), func(pod *corev1.Pod) bool { return spared != nil && pod.UID == spared.UID }); len(others) > 0 {
		u.w.must(u.w.Sandbox.Client.Delete(u.w.t.Context(), others[draw%len(others)]))
	}
}

// checkSettled wants the pods, the record and the policy to agree on the
// template's size, with nothing owed.
func (u *subject) checkSettled() error {
	var record v1alpha1.AttuneWorkload
	if err := u.w.Sandbox.Client.Get(u.w.t.Context(), u.w.Key(u.record()), &record); err != nil {
		return err
	}
	policy, err := gather.Policy(u.w.t.Context(), u.w.Sandbox.Client, u.w.Key(u.policy().String()))
	u.w.must(err)
	r := &record.Status
	if r.PolicyGeneration != policy.Generation || r.Activity != v1alpha1.ActivitySettled || !recommends(r) {
		return fmt.Errorf("the activity is %s at generation %d of %d", r.Activity, r.PolicyGeneration, policy.Generation)
	}
	next, conditions := r.Containers[0].Next, policy.Status.Conditions
	if next.CPURequest < 720 || next.CPURequest > 890 {
		return fmt.Errorf("the next size is %v, which is not within a tenth of 800m", next)
	}
	if !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady) || !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionSynced) ||
		meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionResizing) {
		return fmt.Errorf("the conditions are %+v", conditions)
	}
	return errors.Join(
		u.w.checkSize(u.name, next.CPURequest.String(), next.MemoryRequest.String()),
		want(r.Pods, v1alpha1.PodCounts{Total: u.pods}), want(u.w.tracked(u.name), 0), u.audit.debts())
}

// explain adds what the record says to an error, if there is one.
func (u *subject) explain(err error) error {
	if err == nil {
		return nil
	}
	var record v1alpha1.AttuneWorkload
	_ = u.w.Sandbox.Client.Get(u.w.t.Context(), u.w.Key(u.record()), &record) // only for the message
	return fmt.Errorf("%s: %w; the record has the pods %+v and the verdicts %+v", u.record(), err, record.Status.Pods, record.Status.Verdicts)
}
