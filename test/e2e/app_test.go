//go:build e2e

package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// waitTimeout covers minutes of collecting, a cooldown, and an emulated node.
const waitTimeout = 8 * time.Minute

// script idles until /data/hungry exists. From then on, each start holds 90Mi
// after a pause, in which the container counts as running. While it idles, /data/busy
// makes it spin after a pause, until that file goes.
const script = `until [ -e /data/hungry ]; do
	sleep 3
	if [ -e /data/busy ]; then sleep 30; while [ -e /data/busy ]; do :; done; fi
done
sleep 12; dd if=/dev/zero bs=90M count=1 | sleep 86400`

// app is a Deployment of one pod, and its policy.
type app struct {
	t    *testing.T
	name string
}

// deploy takes the container's resources in YAML, and returns once its pod runs.
func deploy(t *testing.T, name, resources string) app {
	t.Helper()
	a := app{t, name}
	a.apply(fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      terminationGracePeriodSeconds: 1
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - {name: app, image: %[2]q, command: [sh, -c, %[3]q], volumeMounts: [{name: data, mountPath: /data}], resources: %[4]s}
`, name, lab.shellImage, script, resources))
	t.Cleanup(func() {
		if t.Failed() {
			for _, command := range []string{"explain", "history"} {
				out, err := lab.run(context.Background(), "", lab.pluginPath, command, "-n", namespace, name)
				t.Logf("%s:\n%s\n%v", command, out, err)
			}
		}
	})
	a.awaitPod("the pod runs", running)
	return a
}

// policy applies the app's policy. Strategy holds more fields of updateStrategy,
// and each line is a field of the spec.
func (a app) policy(strategy string, lines ...string) {
	a.t.Helper()
	a.apply(fmt.Sprintf(`
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata: {name: %[1]s}
spec:
  targetRef: {kind: Deployment, name: %[1]s}
  metricsSource: {historyWindow: 1h, queryStep: 30s, rateWindow: 90s, minimumDataPoints: 3, minimumHistory: 0s}
  updateStrategy: {type: Auto, cooldown: 1m, %[2]s}
  %[3]s
`, a.name, strategy, strings.Join(lines, "\n  ")))
}

// pin is a line of a policy that makes a resource's target the given amount.
func pin(resource, amount string) string {
	return fmt.Sprintf("%s: {minAllowed: %[2]s, maxAllowed: %[2]s, allowDecrease: true, controlledValues: RequestsAndLimits, "+
		"maxDecreasePercent: 100, maxIncreasePercent: 10000}", resource, amount)
}

// pinLimit also sets the limit, which otherwise falls only once a container is past its first minutes.
func pinLimit(resource, amount string) string {
	return strings.Replace(pin(resource, amount), "{", "{maxLimit: "+amount+", ", 1)
}

func (a app) apply(manifest string) {
	a.t.Helper()
	// Another test may have the agent, and so its webhook, down.
	a.await("the manifest is accepted", func() error {
		_, err := lab.run(a.t.Context(), manifest, lab.kubectlPath, "apply", "-n", namespace, "-f", "-")
		return err
	})
}

func (a app) await(what string, check func() error) {
	a.t.Helper()
	sandbox.EventuallyWithin(a.t, waitTimeout, what, check)
	a.t.Log(time.Now().Format(time.TimeOnly), what)
}

// awaitPod waits until the app's newest pod passes every check.
func (a app) awaitPod(what string, checks ...func(*corev1.Pod) error) (pod *corev1.Pod) {
	a.t.Helper()
	a.await(what, func() error {
		var pods corev1.PodList
		if err := lab.List(a.t.Context(), &pods, client.InNamespace(namespace), client.MatchingLabels{"app": a.name}); err != nil {
			return err
		}
		live := slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil })
		if len(live) != 1 {
			return fmt.Errorf("there are %d pods", len(live))
		}
		pod = &live[0]
		for _, check := range checks {
			if err := check(pod); err != nil {
				return err
			}
		}
		return nil
	})
	return pod
}

func (a app) awaitRecord(what string, check func(*v1alpha1.AttuneWorkloadStatus) bool) {
	a.t.Helper()
	a.await(what, func() error {
		var records v1alpha1.AttuneWorkloadList
		if err := lab.List(a.t.Context(), &records, client.InNamespace(namespace)); err != nil {
			return err
		}
		i := slices.IndexFunc(records.Items, func(r v1alpha1.AttuneWorkload) bool { return r.Spec.Name == a.name })
		if i < 0 {
			return errors.New("there is no record")
		}
		if s := &records.Items[i].Status; !check(s) {
			return fmt.Errorf("it is %s, with the verdicts %+v", s.Activity, s.Verdicts)
		}
		return nil
	})
}

// shell runs a command line in the pod's container.
func (a app) shell(pod *corev1.Pod, line string) (out string) {
	a.t.Helper()
	sandbox.EventuallyWithin(a.t, waitTimeout, "the container runs "+line, func() (err error) {
		out, err = lab.kubectl(a.t.Context(), "exec", "-n", namespace, pod.Name, "--", "sh", "-c", line)
		return err
	})
	return out
}

// checkCgroup compares the kernel's limits with the spec's.
func (a app) checkCgroup(pod *corev1.Pod) {
	a.t.Helper()
	limits := pod.Spec.Containers[0].Resources.Limits
	want := fmt.Sprintf("%d 100000\n%d", limits.Cpu().MilliValue()*100, limits.Memory().Value())
	if got := a.shell(pod, "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/memory.max"); got != want {
		a.t.Errorf("cpu.max and memory.max are %q, want %q", got, want)
	}
}

// awaitFed waits until the container has held its 90Mi, and stayed up for a minute.
func (a app) awaitFed() {
	a.t.Helper()
	pod := a.awaitPod("the container stays up", running, func(pod *corev1.Pod) error {
		if up := time.Since(pod.Status.ContainerStatuses[0].State.Running.StartedAt.Time); up < time.Minute {
			return fmt.Errorf("it has been up for %s", up)
		}
		return nil
	})
	if used, _ := strconv.Atoi(a.shell(pod, "cat /sys/fs/cgroup/memory.current")); used < 90<<20 {
		a.t.Errorf("the container holds %d bytes, want 90Mi or more", used)
	}
}

func running(pod *corev1.Pod) error {
	if s := pod.Status.ContainerStatuses; len(s) == 0 || s[0].State.Running == nil {
		return fmt.Errorf("it is %s: %+v", pod.Status.Phase, s)
	}
	return nil
}

// asks checks the requests in the pod's spec.
func asks(cpu, memory string) func(*corev1.Pod) error {
	return func(pod *corev1.Pod) error {
		if r := pod.Spec.Containers[0].Resources.Requests; r.Cpu().String() != cpu || r.Memory().String() != memory {
			return fmt.Errorf("it asks for %s and %s, want %s and %s", r.Cpu(), r.Memory(), cpu, memory)
		}
		return nil
	}
}

// granted checks that the kubelet has given the pod its spec.
func granted(pod *corev1.Pod) error {
	want, s := &pod.Spec.Containers[0].Resources, pod.Status.ContainerStatuses
	if len(s) == 0 || !equality.Semantic.DeepEqual(s[0].Resources, want) || pending(pod) != "" {
		return fmt.Errorf("the status does not show the spec: %+v", pod.Status.Conditions)
	}
	return nil
}

// pending is Deferred, Infeasible or empty.
func pending(pod *corev1.Pod) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodResizePending {
			return c.Reason
		}
	}
	return ""
}
