package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/checks"
	"attune.io/attune/pkg/doctor/internal/view"
)

func recordOf(namespace, name, policy string, reverts int) *v1alpha1.AttuneWorkload {
	record := &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: workload.RecordName(v1alpha1.KindDeployment, name)}}
	record.Spec.Kind, record.Spec.Name, record.Spec.Policy = v1alpha1.KindDeployment, name, policy
	record.Status.State.Outcomes = slices.Repeat([]v1alpha1.Outcome{{Result: v1alpha1.ResultReverted, Harm: v1alpha1.HarmOOMKill}}, reverts)
	return record
}

// troubledShop has a policy whose web is in trouble and whose api is not, a policy whose queue has
// a tuned HPA and whose mail has unclear usage, and a paused policy of the first one's name in another namespace.
func troubledShop(t *testing.T) client.Reader {
	t.Helper()
	kinds := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)); err != nil {
		t.Fatal(err)
	}
	policy := func(namespace, name string) *v1alpha1.AttunePolicy {
		return &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	}
	front, namesake := policy("shop", "front"), policy("lab", "front")
	front.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionDegraded, Status: metav1.ConditionTrue}}
	front.Status.WorkloadErrors = []v1alpha1.WorkloadError{{Workload: "web", Reason: "ResizeFailed", Error: "refused"}}
	back := policy("shop", "back")
	back.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1alpha1.ReadyAmbiguousMetrics}}
	unclear := recordOf("shop", "mail", "back", 0)
	unclear.Status.Measurement.State = v1alpha1.MeasurementAmbiguous
	namesake.Spec.Paused = true
	tuned := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "queue", Annotations: map[string]string{
		"attune.io/tuned-targets": "cpu=100", "attune.io/original-target-cpu": "60", "attune.io/original-cpu-request": "500m",
	}}}
	tuned.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{Kind: "Deployment", Name: "queue"}
	tuned.Spec.Metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
		Name: "cpu", Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(100))},
	}}}
	leftover := tuned.DeepCopy()
	leftover.Name, leftover.Spec.ScaleTargetRef.Name = "gone", "gone"
	return fake.NewClientBuilder().WithScheme(kinds).WithObjects(front, namesake, back, tuned, leftover, unclear,
		recordOf("shop", "web", "front", 3), recordOf("shop", "api", "front", 1), recordOf("shop", "queue", "back", 0), recordOf("lab", "toy", "front", 0),
	).Build()
}

func TestANarrowedReportLeavesOutTheOthers(t *testing.T) {
	reader := troubledShop(t)
	var list []check.Check
	for _, c := range checks.All {
		if slices.Contains([]check.ID{"paused", "revert-rate", "hpa-leftover", "conditions"}, c.ID) {
			list = append(list, check.Check{ID: c.ID, Run: c.Run})
		}
	}
	one := func(namespace, name string) Options {
		return Options{Namespace: namespace, Kind: v1alpha1.KindDeployment, Workload: name}
	}
	for _, tc := range []struct {
		options Options
		want    string
	}{
		{Options{}, "paused lab/front, revert-rate shop/web, hpa-leftover shop/gone, conditions shop/back, conditions shop/front"},
		{Options{Namespace: "shop", Policy: "front"}, "revert-rate shop/web, conditions shop/front"},
		{one("shop", "web"), "revert-rate shop/web, conditions shop/front"},
		{one("shop", "api"), ""},
		{one("shop", "mail"), "conditions shop/back"},
		{one("shop", "queue"), ""},
		// As from a bundle of all namespaces.
		{one("", "api"), ""},
	} {
		v := &view.View{Namespace: tc.options.Namespace, Policy: tc.options.Policy, Reader: reader}
		if err := narrow(t.Context(), v, tc.options); err != nil {
			t.Fatal(err)
		}
		all, err := check.Run(t.Context(), list, v, DefaultTimeout)
		var found []string
		for _, ran := range all {
			for _, f := range ran.Findings {
				found = append(found, fmt.Sprintf("%s %s/%s", ran.ID, f.Object.Namespace, f.Object.Name))
			}
		}
		if got := strings.Join(found, ", "); got != tc.want || err != nil {
			t.Errorf("%+v: got %q, %v; want %q", tc.options, got, err, tc.want)
		}
	}
}

func TestReachCountsAllThatACommandBearsOn(t *testing.T) {
	reader := troubledShop(t)
	v := &view.View{Namespace: "shop", Reader: reader, Live: &view.Live{Reader: reader}}
	for command, want := range map[string]int{
		"patch attunepolicy front -n shop -p {}":       2,
		"edit attunenamespacedefaults own -n shop":     4,
		"patch attunedefaults default -p {}":           5,
		"-n shop patch resourcequota team -p {}":       4,
		"delete attunedefaults ignored":                0,
		"annotate namespace shop attune.io/freeze-":    4,
		"label --overwrite namespace shop a=b":         4,
		"attune resume --all -n shop":                  4,
		"attune resume --all -A":                       5,
		"set resources daemonset agent -n shop -c app": 1,
	} {
		finding := check.Finding{Effect: "something changes", Commands: check.Script{{verdict.Kubectl(strings.Fields(command)...)}}}
		if strings.Contains(command, "daemonset") {
			finding.Object = check.Object{Kind: "DaemonSet", Namespace: "shop", Name: "agent"}
		}
		if got := (summarizer{reach: reachIn(t.Context(), v)}).join([]check.Finding{finding}).Reach; got != want {
			t.Errorf("kubectl %s reaches %d workloads, want %d", command, got, want)
		}
	}
}
