package agent_test

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func TestOneBusyPodOfTwentyIsNotStarvedAndIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	pods := w.Deploy(sandbox.Deployment{Name: "web", Replicas: 20, Containers: []sandbox.Container{{CPU: "100m", Memory: "4Gi"}}, Node: w.AddNode("8", "100Gi")})
	using := func(memory float64) sandbox.Container {
		usage := prom.Usage{CPU: prom.Flat(0.05), Memory: prom.Flat(memory), From: time.Now().Add(-6 * time.Hour), Interval: 2 * time.Minute}
		return sandbox.Container{Usage: usage}
	}
	w.AddUsage(pods[:1], using(2*prom.Gi))
	w.AddUsage(pods[1:], using(100*prom.Mi))
	w.policy("web", "memory: {allowDecrease: true}")
	w.start()
	if target := w.awaitRecord(webRecord, "there is a next size", recommends).Containers[0].Target; target.MemoryRequest < 2*prom.Gi {
		t.Errorf("the target is %+v", target)
	}
	w.explains("web", pods[0].Name+" uses 2Gi, and the median of 20 pods is 100Mi")
}

func TestUsageThatALimitCapsIsNotTakenForTheNeed(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	c := &d.Containers[0]
	c.CPU, c.CPULimit, c.Usage.CPU, c.Usage.Throttled = "25m", "50m", prom.Flat(0.05), prom.Flat(0.8)
	w.Deploy(d)
	w.policy("web")
	w.start()
	w.awaitRecord(webRecord, "there is a next size", recommends)
	w.explains("web", "80% of CPU periods are throttled")

	w.policy("web", auto, "cpu: {controlledValues: RequestsAndLimits}")
	w.awaitActivity(webRecord, v1alpha1.ActivityObserving)
	if limit := w.Pods("web")[0].Spec.Containers[0].Resources.Limits[corev1.ResourceCPU]; limit.MilliValue() <= 50 {
		t.Errorf("the limit is %s", &limit)
	}
}

func TestNoSavingIsClaimedForShortRunsOrBeneathAnInitContainer(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU = "1"
	d.Edit = func(deployment *appsv1.Deployment) {
		migrate := corev1.Container{Name: "migrate", Image: "example.com/migrate", Resources: sandbox.Container{CPU: "2"}.Resources()}
		deployment.Spec.Template.Spec.InitContainers = []corev1.Container{migrate}
	}
	w.Deploy(d)
	w.policy("web")
	w.cronJob("blink")
	for hours := range 60 {
		start := time.Now().Add(-time.Duration(hours+1) * time.Hour).Truncate(time.Minute)
		w.Sandbox.Prometheus.AddUsage(t, prom.Usage{
			Namespace: w.Name, Pod: fmt.Sprint("blink-", start.Unix()/60, "-x7k2p"), Container: "app", Memory: prom.Flat(5 * prom.Mi),
			CPU: prom.Flat(0.01), From: start, To: start.Add(20 * time.Second), Interval: 30 * time.Second,
		})
	}
	w.policyFor("blink", "{kind: CronJob, name: blink}", "memory: {allowDecrease: true}")
	w.start()

	if s := w.awaitRecord(webRecord, "there is a next size", recommends); s.Savings.CPUReduction != 0 || s.Containers[0].Next.CPURequest != 500 {
		t.Errorf("got %+v for the next size %+v", s.Savings, s.Containers[0].Next)
	}
	w.explains("web", "Init container migrate requests 2 cpu")
	s := w.awaitRecord("cronjob-blink", "there is a next size", recommends)
	if c := s.Containers[0]; *c.Next != c.Template || s.Savings.MemoryReduction != 0 {
		t.Errorf("got %+v for the next size %+v", s.Savings, c.Next)
	}
	w.explains("cronjob/blink", "too short to measure")
}

func TestAnOperatorsWorkloadIsResizedAndItsOwnerIsNamedAsThePlaceToEdit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Apply(sandbox.CRD("example.com/v1", "Database"))
	w.Apply("{apiVersion: example.com/v1, kind: Database, metadata: {name: orders}}")
	owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "example.com/v1", Kind: "Database"}}
	w.Get("orders", owner)
	set := partsOf("db", "").statefulSet(1)
	set.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Database", Name: "orders", UID: owner.UID, Controller: new(true)}}
	w.Create(set)
	w.use("db", 1)
	w.policyFor("db", "{kind: StatefulSet, name: db}", "updateStrategy: {type: Auto, templatePersistence: {enabled: true}}")
	w.start()

	w.observe("statefulset-db", 1)
	w.awaitVerdict("statefulset-db", v1alpha1.ReasonTemplateOwned)
	w.explains("sts/db", "Database/orders")
	var after appsv1.StatefulSet
	w.Get("db", &after)
	w.must(want(after.Generation, 1))
}

func TestAWokenStandbyGetsItsCPUBackAfterTwoSteps(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].Usage.CPU = prom.Switch(0.002, time.Now().Add(40*time.Minute), 1.5)
	w.Deploy(d)
	w.policy("web", "updateStrategy: {type: Auto, cooldown: 24h}", "cpu: {maxDecreasePercent: 100}")
	w.start()
	w.awaitSize("web", "3m", "1Gi")
	w.observe(webRecord, 1)
	w.awaitActivity(webRecord, v1alpha1.ActivitySettled)

	w.advance(50 * time.Minute)
	w.awaitRow(v1alpha1.CauseBackUp)
	// The first of the two steps may hold idle minutes, and the second does not.
	w.awaitSize("web", "1800m", "1Gi")
	w.explains("web", "went back up to 1800m")
}
