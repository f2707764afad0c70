package agent_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// status is a record's status.
type status = v1alpha1.AttuneWorkloadStatus

// awaitRecord waits until a record, such as deployment-web, satisfies holds.
func (w *world) awaitRecord(name, what string, holds func(*status) bool) *status {
	w.t.Helper()
	var record v1alpha1.AttuneWorkload
	w.Eventually(what, func() error {
		record = v1alpha1.AttuneWorkload{}
		if err := w.Sandbox.Client.Get(w.t.Context(), w.Key(name), &record); err != nil || holds(&record.Status) {
			return err
		}
		record.Status.Receipt, record.Status.PastReceipts = nil, nil
		text, _ := yaml.Marshal(record.Status)
		return fmt.Errorf("the record's status is:\n%s", text)
	})
	return &record.Status
}

// awaitActivity waits until the agent is doing something with a record.
func (w *world) awaitActivity(record string, activity v1alpha1.Activity) *status {
	w.t.Helper()
	return w.awaitRecord(record, "the activity is "+string(activity), func(s *status) bool { return s.Activity == activity })
}

// awaitVerdict waits until a record shows a verdict, and returns it.
func (w *world) awaitVerdict(record string, reason v1alpha1.Reason) v1alpha1.VerdictSummary {
	w.t.Helper()
	is := func(v v1alpha1.VerdictSummary) bool { return v.Reason == reason }
	s := w.awaitRecord(record, "there is a verdict "+string(reason), func(s *status) bool { return slices.ContainsFunc(s.Verdicts, is) })
	return s.Verdicts[slices.IndexFunc(s.Verdicts, is)]
}

// awaitCondition waits until a policy's condition has a reason, and returns it.
func (w *world) awaitCondition(policy, kind, reason string) (condition *metav1.Condition) {
	w.t.Helper()
	w.Eventually(kind+" has the reason "+reason, func() error {
		var p v1alpha1.AttunePolicy
		w.Get(policy, &p)
		if condition = meta.FindStatusCondition(p.Status.Conditions, kind); condition == nil || condition.Reason != reason {
			return fmt.Errorf("the conditions are %+v", p.Status.Conditions)
		}
		return nil
	})
	return condition
}

// awaitSize waits until all of an app's pods run with these requests in their
// first container, and returns the pods.
func (w *world) awaitSize(app, cpu, memory string) []*corev1.Pod {
	w.t.Helper()
	w.Eventually("the pods of "+app+" have "+cpu+" and "+memory, func() error { return w.checkSize(app, cpu, memory) })
	return w.Pods(app)
}

// checkSize is awaitSize without the wait.
func (w *world) checkSize(app, cpu, memory string) error {
	pods := w.Pods(app)
	for _, pod := range pods {
		p, container := workload.NewPod(pod), pod.Spec.Containers[0].Name
		for _, has := range []v1alpha1.Size{p.SpecResources[container], p.StatusResources[container]} {
			if has.CPURequest.String() != cpu || has.MemoryRequest.String() != memory {
				return fmt.Errorf("pod %s has %s and %s, want %s and %s", pod.Name, has.CPURequest, has.MemoryRequest, cpu, memory)
			}
		}
	}
	if len(pods) == 0 {
		return fmt.Errorf("%s has no pods", app)
	}
	return nil
}

// awaitEvents waits for a policy event with a reason, and returns all that have it.
func (w *world) awaitEvents(reason v1alpha1.Reason) (found []eventsv1.Event) {
	w.t.Helper()
	w.Eventually("there is an event "+string(reason), func() error {
		var list eventsv1.EventList
		w.must(w.Sandbox.Client.List(w.t.Context(), &list, client.InNamespace(w.Name)))
		found = slices.DeleteFunc(list.Items, func(e eventsv1.Event) bool {
			return e.Regarding.Kind != "AttunePolicy" || e.Reason != string(reason)
		})
		if len(found) == 0 {
			return fmt.Errorf("no policy has one")
		}
		return nil
	})
	return found
}

// absent is the value of a metric that has no series.
const absent = -1

// awaitMetric waits until the series that have the labels, each name=value, sum
// to a value. A histogram gives its count.
func (w *world) awaitMetric(want float64, name string, labels ...string) {
	w.t.Helper()
	w.Eventually(fmt.Sprint(name, labels, " is ", want), func() error {
		got, err := w.metric(name, labels)
		if err == nil && got != want {
			return fmt.Errorf("it is %v", got)
		}
		return err
	})
}

func (w *world) metric(name string, labels []string) (float64, error) {
	page, err := w.Sandbox.Metrics(w.t.Context(), w.metricsURL)
	if err != nil {
		return 0, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(page))
	sum := float64(absent)
	for _, series := range families[name].GetMetric() {
		has := map[string]string{}
		for _, label := range series.GetLabel() {
			has[label.GetName()] = label.GetValue()
		}
		if !slices.ContainsFunc(labels, func(label string) bool { key, value, _ := strings.Cut(label, "="); return has[key] != value }) {
			sum = max(sum, 0) + series.GetGauge().GetValue() + series.GetCounter().GetValue() + float64(series.GetHistogram().GetSampleCount())
		}
	}
	return sum, err
}

// atLeast checks a metric whose exact value depends on timing.
func (w *world) atLeast(least float64, name string, labels ...string) error {
	got, err := w.metric(name, labels)
	if err == nil && got < least {
		return fmt.Errorf("%s%v is %v, want at least %v", name, labels, got, least)
	}
	return err
}

// awaitGone waits until an object no longer exists.
func (w *world) awaitGone(name string, object client.Object) {
	w.t.Helper()
	w.Eventually(name+" is gone", func() error {
		if err := w.Sandbox.Client.Get(w.t.Context(), w.Key(name), object); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("it has the finalizers %v", object.GetFinalizers())
	})
}
