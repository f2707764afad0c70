package decide_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const hashLabel = appsv1.DefaultDeploymentUniqueLabelKey

// surgeWorld has a starved pod on a full node, and a model of its ReplicaSet.
type surgeWorld struct {
	*world

	starved  *modelPod
	replicas int
	// unready keeps new pods from becoming ready.
	unready bool
	change  func(*snapshot.Snapshot)
}

func newSurgeWorld(t *testing.T, replicas int) *surgeWorld {
	t.Helper()
	w := &surgeWorld{world: newWorld(t, replicas, "4 1Gi", auto), replicas: replicas, change: func(*snapshot.Snapshot) {}}
	w.run(9 * time.Hour)
	for _, pod := range w.pods {
		metav1.SetMetaDataLabel(&pod.edit().ObjectMeta, hashLabel, "1")
	}
	w.starved = w.pods[0]
	w.starved.edit().Annotations[corev1.PodDeletionCost] = "7"
	w.starveOnAFullNode(w.starved)
	crowded := w.tweak
	w.tweak = func(s *snapshot.Snapshot) {
		crowded(s)
		s.Workload.Value.Replicas = int32(w.replicas)
		w.change(s)
	}
	w.syncReplicaSet()
	return w
}

// syncReplicaSet adopts, creates and deletes, and reports whether it did the last two.
func (w *surgeWorld) syncReplicaSet() bool {
	var own []*modelPod
	for _, pod := range w.pods {
		if pod.OwnerReferences == nil {
			pod.edit().OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "web-1", Controller: new(true)}}
		}
		if pod.Labels[hashLabel] == "1" && pod.OwnerReferences[0].Kind == "ReplicaSet" {
			own = append(own, pod)
		}
	}
	rank := func(pod *modelPod) int {
		if cost, _ := strconv.Atoi(pod.Annotations[corev1.PodDeletionCost]); pod.seen().Ready() {
			return cost
		}
		return -1 << 40
	}
	switch {
	case len(own) == w.replicas:
		return false
	case len(own) < w.replicas:
		pod := w.addPod()
		pod.Labels = map[string]string{hashLabel: "1"}
		if pod.setReady(!w.unready); !w.unready {
			pod.Status.Conditions[0].LastTransitionTime = metav1.NewTime(w.now)
		}
	default:
		first := slices.MinFunc(own, func(a, b *modelPod) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Name, a.Name)) })
		w.pods = slices.DeleteFunc(w.pods, func(pod *modelPod) bool { return pod == first })
	}
	return true
}

// work is run with the ReplicaSet at work. It fails if a ready pod is ever missing, or a second one extra.
func (w *surgeWorld) work(d time.Duration) {
	w.t.Helper()
	for end, passes := w.now.Add(d), 0; ; passes++ {
		wrote, answered, synced := w.pass(), w.kubelet(), w.syncReplicaSet()
		ready := len(slices.DeleteFunc(slices.Clone(w.pods), func(pod *modelPod) bool { return !pod.seen().Ready() }))
		if ready < w.replicas || len(w.pods) > w.replicas+1 || passes > 500 {
			w.t.Fatalf("%d of %d pods are ready after %d passes\n%s", ready, len(w.pods), passes, w.dump())
		}
		if wrote || answered || synced {
			continue
		}
		if w.plan.Wake.IsZero() || w.plan.Wake.After(end) {
			w.now = end
			return
		}
		w.now = w.plan.Wake
	}
}

func (w *surgeWorld) wantRows(want ...v1alpha1.Result) {
	w.t.Helper()
	var got []v1alpha1.Result
	for _, row := range w.record.Status.History {
		if row.Method == v1alpha1.MethodSurge {
			got = append(got, row.Result)
		}
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("the surges are %v, want %v\n%s", got, want, w.dump())
	}
}

// wantStayed wants the starved pod as its owner made it, and no extra one.
func (w *surgeWorld) wantStayed(tries int) {
	w.t.Helper()
	pod := w.starved
	if !slices.Contains(w.pods, pod) || len(w.pods) != w.replicas || w.created != w.replicas+tries ||
		pod.Labels[hashLabel] != "1" || pod.Annotations[corev1.PodDeletionCost] != "7" || pod.Annotations[v1alpha1.AnnotationSurge] != "" {
		w.t.Fatalf("%d pods were made, and the starved one has %v\n%s", w.created, pod.Labels, w.dump())
	}
}

func (w *surgeWorld) wantReplaced() {
	w.t.Helper()
	if slices.Contains(w.pods, w.starved) || len(w.pods) != w.replicas || w.record.Status.State.Replacement != nil {
		w.t.Fatalf("the starved pod was not replaced\n%s", w.dump())
	}
	w.wantSizes("4 1Gi")
	w.wantEvents(v1alpha1.ReasonEvicted, 0)
}

func strictBudget(s *snapshot.Snapshot) {
	pdb := policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
	pdb.Spec.Selector, pdb.Status.ExpectedPods, pdb.Status.DesiredHealthy = &metav1.LabelSelector{}, 2, 2
	s.PDBs.Value = append(s.PDBs.Value, pdb)
}

func TestAHarmedPodThatMayNotBeEvictedIsReplacedBySurgeWhereverTheAgentDies(t *testing.T) {
	for replicas := 1; replicas <= 2; replicas++ {
		for crash := -1; crash < 20; crash++ {
			t.Run(fmt.Sprintf("%d replicas, %d writes", replicas, crash), func(t *testing.T) {
				w := newSurgeWorld(t, replicas)
				w.crashAfter, w.change = crash, strictBudget
				w.work(5 * time.Minute)
				w.wantReplaced()
				w.wantRows(v1alpha1.ResultReplaced)
				w.wantEvents(verdict.ReasonReplacing, 1)
				w.wantEvents(verdict.ReasonReplaced, 1)
			})
		}
	}
}

func TestAReplacementThatNeverGetsReadyIsRemovedAndTriedAgainLater(t *testing.T) {
	w := newSurgeWorld(t, 1)
	w.unready = true
	w.work(plan.StuckTimeout - time.Second)
	w.wantVerdict(verdict.ReasonReplacing)
	w.work(30 * time.Minute)
	w.wantStayed(1)
	w.wantVerdict(verdict.ReasonReplacementFailed)
	w.work(20 * time.Minute)
	w.wantStayed(2)
	w.unready = false
	w.work(30 * time.Minute)
	w.wantStayed(2)
	w.work(30 * time.Minute)
	w.wantReplaced()
	w.wantRows(v1alpha1.ResultFailed, v1alpha1.ResultReplaced)
}

func TestAReplacementTakesOverOnlyAfterMinReadySeconds(t *testing.T) {
	w := newSurgeWorld(t, 1)
	w.change = func(s *snapshot.Snapshot) { s.Workload.Value.MinReady = 15 * time.Minute }
	if w.work(14 * time.Minute); len(w.pods) != 2 {
		t.Fatal(w.dump())
	}
	w.work(time.Minute)
	w.wantReplaced()
}

func TestAReplacementAtTheHarmfulSizeDoesNotTakeOver(t *testing.T) {
	w := newSurgeWorld(t, 1)
	w.admit = func(spec *corev1.PodSpec) { spec.Containers[0].Resources = workload.Requirements(sized("480m 1Gi")) }
	w.refuse = func(pod string) *snapshot.Failure {
		if pod == w.starved.Name {
			return nil
		}
		return &snapshot.Failure{Kind: snapshot.ResizeRefused}
	}
	w.work(15 * time.Minute)
	w.wantStayed(1)
}

func TestAReleasedPodIsHandedBackAtOnceWhenTheSurgeIsOvertaken(t *testing.T) {
	for name, then := range map[string]func(*surgeWorld){
		"room appears": func(w *surgeWorld) { w.starved.obstacle, w.check = "", nil },
		"a rollout": func(w *surgeWorld) {
			w.change = func(s *snapshot.Snapshot) { s.Workload.Value.Rollout = "it has begun" }
		},
		"a refused pod": func(w *surgeWorld) {
			w.change = func(s *snapshot.Snapshot) { s.Workload.Value.CannotCreate = "exceeded quota" }
		},
		"turned off":         func(w *surgeWorld) { w.setPolicy("updateStrategy: {type: Auto, evictAfterHarm: false}") },
		"the policy is gone": func(w *surgeWorld) { w.change = func(s *snapshot.Snapshot) { s.Orphaned = true } },
		"the record is gone": func(w *surgeWorld) { w.record.DeletionTimestamp = new(metav1.NewTime(w.now)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newSurgeWorld(t, 1)
			w.unready = true
			w.work(time.Minute)
			w.wantVerdict(verdict.ReasonReplacing)
			then(w)
			w.work(time.Second)
			w.wantStayed(1)
		})
	}
}

func TestASurgeIsFinishedUnderAPauseAndWithoutItsRecord(t *testing.T) {
	w := newSurgeWorld(t, 1)
	w.unready = true
	w.work(time.Minute)
	w.setPolicy("paused: true, " + auto)
	w.loseRecord()
	w.pods[1].setReady(true)
	w.work(time.Second)
	w.wantReplaced()
}

func TestNoReplacementStartsWhileTheReplicaSetWouldDeleteAnotherPod(t *testing.T) {
	w := newSurgeWorld(t, 3)
	w.pods[1].setReady(false)
	w.run(time.Minute)
	w.wantStayed(0)
	w.wantVerdict(v1alpha1.ReasonPodNotReady)
	w.pods[1].setReady(true)
	w.work(time.Minute)
	w.wantReplaced()
}

func TestNoReplacementStartsBesideAPodAgainstItsOwnersWish(t *testing.T) {
	strategy := func(strategy workload.Strategy) func(*surgeWorld) {
		return func(w *surgeWorld) { w.change = func(s *snapshot.Snapshot) { s.Workload.Value.Strategy = strategy } }
	}
	annotated := func(key, value string) func(*surgeWorld) {
		return func(w *surgeWorld) { w.starved.edit().Annotations[key] = value }
	}
	policy := func(spec string) func(*surgeWorld) { return func(w *surgeWorld) { w.setPolicy(spec) } }
	services := func(read snapshot.Fact[[]corev1.Service]) func(*surgeWorld) {
		return func(w *surgeWorld) { w.change = func(s *snapshot.Snapshot) { s.Services = read } }
	}
	for name, c := range map[string]struct {
		change func(*surgeWorld)
		held   v1alpha1.Reason
	}{
		"Recreate or maxSurge 0": {strategy(workload.Strategy{Unavailable: 1}), verdict.ReasonCannotSurge},
		"do-not-disrupt":         {annotated("karpenter.sh/do-not-disrupt", "true"), v1alpha1.ReasonDoNotDisrupt},
		"not safe to evict":      {annotated("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"), v1alpha1.ReasonDoNotDisrupt},
		"a quota with no room for a second pod": {func(w *surgeWorld) {
			quota := corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "team"}}
			quota.Spec.Hard, quota.Status.Used = workload.Requirements(sized("7 8Gi")).Requests, workload.Requirements(sized("4 1Gi")).Requests
			quota.Status.Hard = quota.Spec.Hard
			w.change = func(s *snapshot.Snapshot) {
				if w.starved.obstacle != "" {
					s.Quotas.Value = []corev1.ResourceQuota{quota}
				}
			}
		}, v1alpha1.ReasonQuotaExceeded},
		"a Service that selects the hash": {services(snapshot.Known([]corev1.Service{{Spec: corev1.ServiceSpec{Selector: map[string]string{hashLabel: "1"}}}})), verdict.ReasonCannotSurge},
		"Services cannot be read":         {services(snapshot.Unknown[[]corev1.Service]("forbidden")), verdict.ReasonCannotSurge},
		"InPlaceOnly":                     {policy("updateStrategy: {type: Auto, resizeMethod: InPlaceOnly}"), v1alpha1.ReasonFeatureOff},
		"paused":                          {policy("paused: true, " + auto), v1alpha1.ReasonPaused},
	} {
		t.Run(name, func(t *testing.T) {
			w := newSurgeWorld(t, 1)
			c.change(w)
			w.work(5 * time.Minute)
			w.wantStayed(0)
			w.wantVerdict(c.held)
		})
	}
}
