package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

// newSettledShop has two pods whose CPU is what their usage calls for.
func newSettledShop(t *testing.T) shop {
	t.Helper()
	container := app
	container.CPU = "480m"
	return newShop(t, sandbox.Deployment{Replicas: 2, Containers: []sandbox.Container{container}}, "type: Auto")
}

func (s shop) kubectl(args ...string) sandbox.Result {
	s.t.Helper()
	result := s.Sandbox.Kubectl(s.t, append(args, "-n", s.Name)...)
	want(s.t, result, 0)
	return result
}

func (s shop) awaitEvent(object string, words ...string) {
	s.t.Helper()
	s.Eventually(object+" has an event", func() error {
		listed := s.kubectl("events", "--for", object).Stdout
		for _, word := range words {
			if !strings.Contains(listed, word) {
				return fmt.Errorf("no %q in:\n%s", word, listed)
			}
		}
		return nil
	})
}

func (s shop) awaitRows(changes int, events ...v1alpha1.EventKind) {
	s.t.Helper()
	s.await("the timeline has its rows", func(status *v1alpha1.AttuneWorkloadStatus) bool {
		missing := len(events)
		for _, e := range status.Timeline.Events {
			if missing > 0 && e.Type == events[len(events)-missing] {
				missing--
			}
		}
		return missing == 0 && len(status.History) == changes
	})
}

func TestAnEditOfTheDefaultsIsNamedWithItsFieldManager(t *testing.T) {
	t.Parallel()
	s := newSettledShop(t)
	s.Apply(`{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: team}, spec: {memory: {percentile: 99}}}`)
	s.kubectl("patch", "attunenamespacedefaults", "team", "--type=merge", "--field-manager=platform-bot", "-p", `{"spec":{"cpu":{"overhead":"70"}}}`)
	s.awaitCPU("680m", 2)
	s.awaitRows(1, v1alpha1.EventSettingEdit)

	const cause = "cpu.overhead 20 → 70, set in AttuneNamespaceDefaults/team by platform-bot"
	pod := s.Pods("web")[0].Name
	s.run(0, "explain deploy/web --short", "cpu 480m → 680m", "Why: "+cause)
	s.run(0, "explain pod/"+pod+" --short", pod+" was resized", cause)
	s.run(0, "history pod/"+pod+" --since 1h", "1 change cpu 480m → 680m", cause)
	s.awaitEvent("deployment/web", "Resized", cause)
	s.awaitEvent("pod/"+pod, "Resized", "cpu 480m to 680m", cause)
}

func TestAChangeOfEstimatorIsNotBlamedOnUsage(t *testing.T) {
	t.Parallel()
	flat := sandbox.Container{CPU: "480m", Memory: "1Gi", Usage: prom.Usage{CPU: prom.Flat(0.4), Memory: app.Usage.Memory}}
	s := newShop(t, sandbox.Deployment{Containers: []sandbox.Container{flat}}, "type: Auto")
	s.kubectl("patch", "attunepolicy", "web", "--type=merge", "-p", `{"spec":{"cpu":{"estimator":"Adaptive"}}}`)
	s.awaitRows(1, v1alpha1.EventSettingEdit)
	s.run(0, "explain deploy/web --short", "Last: Change 1", "Why: cpu.estimator Percentile → Adaptive")
}

func TestAKillAndItsRevertAreTheFirstThingsSaid(t *testing.T) {
	t.Parallel()
	s := newSettledShop(t)
	s.kubectl("patch", "attunepolicy", "web", "--type=merge", "--field-manager=thrift", "-p", `{"spec":{"containerPolicies":[{"containerName":"app","memory":{"allowDecrease":true}}]}}`)
	s.await("both pods are on trial", func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.Pods.Observing == 2 })
	victim := s.Pods("web")[1]
	s.Control(victim).Kill("app", kubelet.OOMKilled)
	s.awaitRows(1, v1alpha1.EventKill)
	s.awaitRows(1, v1alpha1.EventRevert)

	harm := "an OOM kill of container app in pod " + victim.Name
	s.run(0, "explain deploy/web --short", "It was reverted after an OOM kill", harm,
		"containerPolicies[app].memory.allowDecrease false → true, set in AttunePolicy/web by thrift")
	s.run(0, "history -o csv", "kill,,,,"+harm, "revert,memory 717Mi to 1Gi")
	s.awaitEvent("deployment/web", "Reverted", victim.Name)
	s.awaitEvent("pod/"+victim.Name, "Reverted", "taken back after an OOM kill")
}

func TestEditsByHandAndHoldsAreInTheTimeline(t *testing.T) {
	t.Parallel()
	s := newSettledShop(t)
	pod := s.Pods("web")[0].Name
	s.kubectl("patch", "pod", pod, "--subresource=resize", "--field-manager=on-call", "-p", `{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"900m"}}}]}}`)
	s.awaitRows(0, v1alpha1.EventPodEdit)
	s.run(0, "explain deploy/web --short", "cpu 480m → 900m; a pod was resized by on-call ("+pod+")")

	s.run(0, "pause web")
	s.await("the pause is seen", func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.Activity == v1alpha1.ActivityBlocked })
	s.kubectl("set", "resources", "deployment/web", "--requests=memory=2Gi")
	s.awaitRows(0, v1alpha1.EventTemplateEdit)
	s.run(0, "history", "paused false → true, set in AttunePolicy/web by kubectl-attune", "in force - Paused on AttunePolicy/web",
		"memory 1Gi → 2Gi - - the pod template was edited by kubectl-set")
}

func TestWhatKeepsAPolicyFromAWorkloadIsNamed(t *testing.T) {
	t.Parallel()
	s := newSettledShop(t)
	s.Apply(`{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: light}, spec: {weight: 1, targetRef: {kind: Deployment, name: web}}}`)
	s.kubectl("patch", "attunepolicy", "web", "--type=merge", "-p", `{"spec":{"excludedContainers":["app"]}}`)
	s.await("nothing is sized", func(status *v1alpha1.AttuneWorkloadStatus) bool { return len(status.Containers) == 0 })
	s.run(0, "explain deploy/web --short", "Policy web wins over light", "Every container is excluded")
}
