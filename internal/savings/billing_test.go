package savings_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

func TestOnlyWhatABillByThePodWouldShowIsSaved(t *testing.T) {
	t.Parallel()
	on := func(node string, selector ...string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			if pod.Spec.NodeName = node; selector != nil {
				pod.Spec.NodeSelector = map[string]string{"cloud.google.com/" + selector[0]: selector[1]}
			}
		}
	}
	autopilot := on("gk3-shop-pool-2-1a2b3c4d-x7k9")
	fargate := func(pod *corev1.Pod) { pod.Labels = map[string]string{"eks.amazonaws.com/fargate-profile": "shop"} }
	prices := savings.Rates{Prices: settings.BuiltIn().Prices}
	for _, c := range []struct {
		name     string
		place    func(*corev1.Pod)
		from, to string
		// saved and added are the amounts that the bill loses and gains.
		saved, added string
		noted        bool
	}{
		{"a node of one's own", on("gke-shop-pool-1a2b"), "100m 128Mi", "10m 16Mi", "90m 112Mi", "", false},
		{"Autopilot's minimums", autopilot, "100m 128Mi", "10m 16Mi", "50m 76Mi", "", true},
		{"already at them", autopilot, "50m 52Mi", "10m 16Mi", "", "", true},
		{"above them", autopilot, "1 2Gi", "500m 1Gi", "500m 1Gi", "", false},
		{"memory keeps the CPU up", autopilot, "2 13Gi", "100m", "", "", true},
		{"CPU keeps the memory up", autopilot, "2 4Gi", "- 256Mi", "- 2Gi", "", true},
		{"more CPU brings memory", autopilot, "1 1Gi", "2", "", "1 1Gi", true},
		{"no sign of bursting", autopilot, "500m/500m 1Gi/1Gi", "100m 128Mi", "250m 512Mi", "", true},
		{"Guaranteed at a size that needs bursting", autopilot, "300m/300m 1Gi/1Gi", "100m 128Mi", "200m 896Mi", "", false},
		{"a class with one ratio", on("gk3-a", "compute-class", "Scale-Out"), "1 4Gi", "- 1Gi", "", "", true},
		{"Autopilot in a Standard cluster", on("gke-a", "compute-class", "autopilot"), "50m 52Mi", "10m 16Mi", "", "", true},
		{"chosen hardware is billed by the node", on("gk3-a", "machine-family", "c3"), "50m 52Mi", "10m 16Mi", "40m 36Mi", "", false},
		{"within one of Fargate's sizes", fargate, "1 1500Mi", "600m 200Mi", "", "", true},
		{"to its smallest", fargate, "1 1500Mi", "100m 256Mi", "750m 1536Mi", "", true},
		{"its overhead tips the size", fargate, "1 8Gi", "- 7Gi", "1 1Gi", "", true},
	} {
		pod := &corev1.Pod{Spec: *podspec.Spec(c.from)}
		w := &workload.Workload{Replicas: 1, Template: corev1.PodTemplateSpec{Spec: pod.Spec}}
		c.place(pod)
		w.Template.Spec.NodeSelector = pod.Spec.NodeSelector
		got := savings.Of(w, []*workload.Pod{workload.NewPod(pod)}, func(p *workload.Pod) v1alpha1.Sizes { return p.SpecResources }, podspec.Sizes(c.to), prices)
		price := func(amounts string) int64 {
			s := podspec.Size(amounts)
			return prices.MonthlyMicros(size.CPU, s.Request(size.CPU)) + prices.MonthlyMicros(size.Memory, s.Request(size.Memory))
		}
		if got.MonthlySavingsMicros != price(c.saved) || got.MonthlyIncreaseMicros != price(c.added) || strings.Contains(got.Note, "rounds each pod up") != c.noted {
			t.Errorf("%s: got %+v; want %d saved and %d added", c.name, got, price(c.saved), price(c.added))
		}
		if proposed := savings.OfTemplate(w, got.Billing, podspec.Sizes(c.to), prices); proposed != got {
			t.Errorf("%s: the template gives %+v, and its pod %+v", c.name, proposed, got)
		}
	}
}

func TestAPodThatIsOnlyProposedIsBilledAsThoseThatRun(t *testing.T) {
	t.Parallel()
	pod := &corev1.Pod{Spec: *podspec.Spec("1 1Gi")}
	pod.Spec.NodeName = "gk3-shop"
	for want, pods := range map[string][]*workload.Pod{"10m 16Mi": nil, "50m 52Mi": {workload.NewPod(pod)}} {
		if got := savings.Billed(&workload.Workload{}, pods, podspec.Size("10m 16Mi")); got != podspec.Size(want) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
