package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

func TestRecordsFollowTheSelection(t *testing.T) {
	h := newHarness(t).start()
	h.policy("front", targetTier)
	h.waitReady("front", v1alpha1.ReadyNoWorkloadsFound, "matches tier=front")

	web, api, cart := h.deployment("web"), h.deployment("api"), h.deployment("cart")
	h.waitRecords(map[string]string{"deployment-web": "front", "deployment-api": "front", "deployment-cart": "front"})
	h.waitReady("front", v1alpha1.ReadyInsufficientData, "Collecting data: 0/48")

	h.patch(web, `{"metadata":{"annotations":{"attune.io/skip":"true"}}}`)
	h.patch(api, `{"metadata":{"labels":{"tier":"back"}}}`)
	h.must(h.Sandbox.Client.Delete(t.Context(), cart))
	h.waitRecords(map[string]string{"deployment-web": "once front", "deployment-api": "once front", "deployment-cart": "once front"})
	h.waitReady("front", v1alpha1.ReadyNoWorkloadsFound, "attune.io/skip: web")

	// A workload that comes back finds its record.
	h.report("deployment-cart", v1alpha1.AttuneWorkloadStatus{State: v1alpha1.State{ConsecutiveReverts: 2}})
	h.patch(web, `{"metadata":{"annotations":null}}`)
	h.deployment("cart")
	h.waitRecords(map[string]string{"deployment-web": "front", "deployment-api": "once front", "deployment-cart": "front"})
	var kept record
	if h.Get("deployment-cart", &kept); kept.Status.State.ConsecutiveReverts != 2 || kept.Spec.FormerPolicy != "" {
		t.Errorf("the record is %+v, with %+v", kept.Spec, kept.Status.State)
	}
	if policy := h.waitReady("front", v1alpha1.ReadyInsufficientData, ""); len(policy.Finalizers) > 0 {
		t.Errorf("the policy has the finalizers %v", policy.Finalizers)
	}
}

func TestHandoverKeepsTheRecordsState(t *testing.T) {
	h := newHarness(t).start()
	h.deployment("web")
	h.policy("broad", targetTier)
	h.waitRecords(map[string]string{"deployment-web": "broad"})
	h.report("deployment-web", v1alpha1.AttuneWorkloadStatus{State: v1alpha1.State{ConsecutiveReverts: 2}})

	h.policy("narrow", targetWeb)
	h.waitReady("narrow", v1alpha1.ReadyPolicyConflict, "web is sized by policy broad, which has the same weight")

	h.policy("narrow", targetWeb+", weight: 200")
	h.waitRecords(map[string]string{"deployment-web": "narrow"})
	h.waitReady("broad", v1alpha1.ReadyPolicyConflict, "the higher weight, 200 to 100")

	h.must(h.Sandbox.Client.Delete(t.Context(), &v1alpha1.AttunePolicy{ObjectMeta: h.named("narrow")}))
	h.waitRecords(map[string]string{"deployment-web": "broad"})
	h.waitReady("broad", v1alpha1.ReadyInsufficientData, "")
	h.waitGone("narrow")

	var kept record
	if h.Get("deployment-web", &kept); kept.Status.State.ConsecutiveReverts != 2 {
		t.Errorf("the state after two handovers is %+v", kept.Status.State)
	}
	h.locked(func() {
		if !slices.ContainsFunc(h.events, func(e events.Event) bool { return e.Reason == v1alpha1.ReadyPolicyConflict }) {
			t.Errorf("no PolicyConflict among %+v", h.events)
		}
	})
}

func (h *harness) waitGone(policy string) {
	h.t.Helper()
	h.Eventually(policy+" is gone", func() error {
		if err := h.Sandbox.Client.Get(h.t.Context(), h.Key(policy), &v1alpha1.AttunePolicy{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("it is still there"), err)
		}
		return nil
	})
}

func TestADeletedPolicyLeavesItsRecordsToALaterOne(t *testing.T) {
	h := newHarness(t).start()
	h.deployment("web")
	h.deployment("api")
	h.policy("front", targetTier+", cpu: {overhead: 25}")
	h.waitRecords(map[string]string{"deployment-web": "front", "deployment-api": "front"})

	raw := &unstructured.Unstructured{}
	raw.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("AttunePolicy"))
	h.waitReady("front", v1alpha1.ReadyInsufficientData, "")
	h.Get("front", raw)
	h.patch(raw, `{"metadata":{"finalizers":["`+v1alpha1.Finalizer+`"]}}`)
	h.Eventually("the stored finalizer is removed", func() error {
		if h.Get("front", raw); len(raw.GetFinalizers()) > 0 {
			return errors.New("it is still there")
		}
		return nil
	})
	if overhead, _, _ := unstructured.NestedInt64(raw.Object, "spec", "cpu", "overhead"); overhead != 25 || raw.GetGeneration() != 1 {
		t.Errorf("the loop rewrote the spec: %v", raw.Object["spec"])
	}

	h.must(h.Sandbox.Client.Delete(t.Context(), raw))
	h.waitGone("front")
	h.waitRecords(map[string]string{"deployment-web": "once front", "deployment-api": "once front"})
	h.policy("later", targetWeb)
	h.waitRecords(map[string]string{"deployment-web": "later", "deployment-api": "once front"})
}

func TestRecordsOfAVanishedPolicyAreOrphaned(t *testing.T) {
	h := newHarness(t)
	h.Create(&record{
		ObjectMeta: metav1.ObjectMeta{Name: "deployment-web", Finalizers: []string{v1alpha1.Finalizer}},
		Spec:       v1alpha1.AttuneWorkloadSpec{Policy: "vanished", Kind: v1alpha1.KindDeployment, Name: "web"},
	})
	h.deployment("web")
	h.start().waitRecords(map[string]string{"deployment-web": "once vanished"})
}

func TestBadSettingsKeepTheRecords(t *testing.T) {
	h := newHarness(t).start()
	h.deployment("web")
	h.policy("web", targetWeb)
	h.waitRecords(map[string]string{"deployment-web": "web"})
	defaults := func(spec string) {
		h.Apply("{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: team}, spec: {" + spec + "}}")
	}

	defaults("cpu: {limitMultiplier: 2}")
	h.waitReady("web", v1alpha1.ReadyInvalidConfig, "cpu.limitMultiplier cannot be set when cpu.controlledValues is RequestsOnly")
	defaults("updateStrategy: {type: Auto}")
	if policy := h.waitReady("web", v1alpha1.ReadyInsufficientData, ""); policy.Status.Type != v1alpha1.UpdateAuto {
		t.Errorf("the inherited type shows as %q", policy.Status.Type)
	}
	h.policy("web", targetWeb+", paused: true")
	h.waitReady("web", v1alpha1.ReadyPaused, "spec.paused")
	h.policy("web", "targetRef: {kind: Deployment, selector: {matchExpressions: [{key: tier, operator: Equals}]}}")
	h.waitReady("web", v1alpha1.ReadyWorkloadDiscoveryFailed, "targetRef.selector")
	h.waitRecords(map[string]string{"deployment-web": "web"})
}

func TestAMissingTargetSaysWhatWasMeant(t *testing.T) {
	h := newHarness(t)
	web := h.deployment("checkout")
	h.Create(&appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: "checkout-abc", Labels: web.Labels, OwnerReferences: []metav1.OwnerReference{
			*metav1.NewControllerRef(web, appsv1.SchemeGroupVersion.WithKind("Deployment")),
		}},
		Spec: appsv1.ReplicaSetSpec{Selector: web.Spec.Selector, Template: web.Spec.Template},
	})
	h.start()
	for i, c := range []struct{ target, reason, part string }{
		{"kind: Deployment, name: chekout", v1alpha1.ReadyNoWorkloadsFound, "did you mean checkout?"},
		{"kind: StatefulSet, name: checkout", v1alpha1.ReadyNoWorkloadsFound, "there is a Deployment of that name"},
		{"kind: Deployment, selector: {}", v1alpha1.ReadyNoWorkloadsFound, "is empty and matches nothing"},
		{"kind: Deployment, name: deploy/checkout", v1alpha1.ReadyInvalidConfig, "without its kind"},
		{"kind: ReplicaSet, selector: {matchLabels: {tier: front}}", v1alpha1.ReadyNoWorkloadsFound, "No ReplicaSet"},
		{"kind: ReplicaSet, name: checkout-abc", v1alpha1.ReadyWorkloadDiscoveryFailed, "is owned by a Deployment; target the Deployment instead"},
	} {
		name := fmt.Sprint("case-", i)
		h.policy(name, "targetRef: {"+c.target+"}")
		h.waitReady(name, c.reason, c.part)
	}
	h.waitRecords(map[string]string{})
}

func TestAJobIsLeftToItsCronJobsPolicy(t *testing.T) {
	h := newHarness(t).start()
	job := batchv1.JobSpec{Template: sandbox.Deployment{Name: "nightly", Containers: []sandbox.Container{{CPU: "1"}}}.Template()}
	job.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	cron := &batchv1.CronJob{
		ObjectMeta: metav1.ObjectMeta{Name: "nightly"},
		Spec:       batchv1.CronJobSpec{Schedule: "@daily", JobTemplate: batchv1.JobTemplateSpec{Spec: job}},
	}
	h.Create(cron)
	h.Create(&batchv1.Job{Spec: job, ObjectMeta: metav1.ObjectMeta{Name: "nightly-1", OwnerReferences: []metav1.OwnerReference{
		*metav1.NewControllerRef(cron, batchv1.SchemeGroupVersion.WithKind("CronJob")),
	}}})

	h.policy("jobs", "targetRef: {kind: Job, selector: {matchLabels: {app: nightly}}}, weight: 1000")
	h.waitRecords(map[string]string{"job-nightly-1": "jobs"})
	h.policy("cron", "targetRef: {kind: CronJob, name: nightly}")
	h.waitRecords(map[string]string{"cronjob-nightly": "cron"})
	h.waitReady("jobs", v1alpha1.ReadyPolicyConflict, "sizes its CronJob nightly")

	h.must(h.Sandbox.Client.Delete(t.Context(), &v1alpha1.AttunePolicy{ObjectMeta: h.named("cron")}))
	h.waitReady("jobs", v1alpha1.ReadyPolicyConflict, "delete AttuneWorkload cronjob-nightly")
	h.must(h.Sandbox.Client.Delete(t.Context(), &record{ObjectMeta: h.named("cronjob-nightly")}))
	h.waitRecords(map[string]string{"job-nightly-1": "jobs"})
}

func TestTheRolloutCRDMayComeAndGo(t *testing.T) {
	h := newHarness(t).start()
	h.policy("web", "targetRef: {kind: Rollout, name: web}")
	h.waitReady("web", v1alpha1.ReadyWorkloadCRDMissing, "argoproj.io/v1alpha1 Rollout CRD is not installed")
	h.Apply(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rollouts.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts}
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`)
	h.waitReady("web", v1alpha1.ReadyNoWorkloadsFound, "No Rollout is named web")
	h.Apply("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}}}")
	h.waitRecords(map[string]string{"rollout-web": "web"})

	if result := h.Sandbox.Kubectl(t, "delete", "crd", "rollouts.argoproj.io"); result.ExitCode != 0 {
		t.Fatal(result.Stderr)
	}
	h.waitReady("web", v1alpha1.ReadyWorkloadCRDMissing, "")
	h.waitRecords(map[string]string{"rollout-web": "once web"})
}

func TestLostPermissionsAreReportedUntilRestored(t *testing.T) {
	for denied, want := range map[string]struct {
		reason, part string
		step         telemetry.ErrorType
	}{
		"attunepolicies":          {v1alpha1.ReadyConflictCheckFailed, "cannot list AttunePolicies", "list_policies"},
		"attunenamespacedefaults": {v1alpha1.ReadyInvalidConfig, "cannot list AttuneNamespaceDefaults: forbidden", "fetch_defaults"},
		"deployments":             {v1alpha1.ReadyWorkloadDiscoveryFailed, "forbidden", "discover_workloads"},
	} {
		t.Run(denied, func(t *testing.T) {
			h := newHarness(t).start()
			h.deployment("web")
			h.policy("web", targetWeb)
			h.waitRecords(map[string]string{"deployment-web": "web"})
			h.report("deployment-web", recommending("web").Status)
			h.waitReady("web", v1alpha1.ReadyMonitoring, "")

			// An open watch outlives its permission.
			h.stop()
			h.permitAllBut(denied)
			h.Eventually("the permission is gone", func() error {
				if strings.HasPrefix(h.Sandbox.Kubectl(t, "auth", "can-i", "list", denied, "--as", h.user.UserName).Stdout, "no") {
					return nil
				}
				return errors.New("still allowed")
			})
			if policy := h.start().waitReady("web", want.reason, want.part); len(policy.Status.Recommendations) != 1 {
				t.Errorf("the last recommendations were dropped: %+v", policy.Status)
			}
			h.locked(func() {
				if !slices.Contains(h.failed, want.step) {
					t.Errorf("the failures that were counted are %v, want %s", h.failed, want.step)
				}
			})
			h.waitRecords(map[string]string{"deployment-web": "web"})
			h.permitAllBut("")
			h.waitReady("web", v1alpha1.ReadyMonitoring, "")
		})
	}
}

func TestStatusIsWrittenOnlyWhenItDiffers(t *testing.T) {
	h := newHarness(t)
	const workloads = 20
	records := map[string]string{}
	for i := range workloads {
		records["deployment-"+h.deployment(fmt.Sprint("web-", i)).Name] = "front"
	}
	h.policy("front", targetTier+", updateStrategy: {type: Auto}")
	h.start().waitRecords(records)
	h.stop()
	for name := range records {
		h.report(name, changed(recommending(name), 1).Status)
	}
	before := h.statusWrites()
	stable := h.start().waitReady("front", v1alpha1.ReadyMonitoring, "20 with recommendations")

	for round := range 3 {
		var seen int
		h.locked(func() { seen = h.passes })
		h.patch(&record{ObjectMeta: h.named("deployment-web-0")}, fmt.Sprintf(`{"metadata":{"labels":{"round":"%d"}}}`, round))
		h.Eventually("another pass", func() (err error) {
			h.locked(func() {
				if h.passes == seen {
					err = errors.New("none yet")
				}
			})
			return err
		})
	}
	h.stop()
	// The stop may have cut off a write of the first run.
	if writes := h.statusWrites() - before; writes < 1 || writes > 2 {
		t.Errorf("%d records and three idle passes took %d status writes", workloads, writes)
	}
	if stable.Status.LastReconcileTime == nil {
		t.Error("the status has no lastReconcileTime")
	}
	if after := h.waitReady("front", v1alpha1.ReadyMonitoring, ""); after.ResourceVersion != stable.ResourceVersion {
		t.Error("idle passes changed the policy")
	}

	table := strings.Fields(h.Sandbox.Kubectl(t, "get", "ap", "-n", h.Name, "-o", "wide", "--no-headers").Stdout)
	table[6] = "AGE"
	if got, want := strings.Join(table, " "), "front Auto 20 20 0 True AGE Monitoring 60800m 0 $1375.90"; got != want {
		t.Errorf("kubectl get shows %q, want %q", got, want)
	}
}
