package hpa

import (
	"fmt"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/size"
)

func TestATargetGoesToItsTriggerAndOverNoOneElsesEdit(t *testing.T) {
	at := func(percent int32) *Autoscaler {
		return &Autoscaler{Spec: autoscalingv2.HorizontalPodAutoscalerSpec{Metrics: []autoscalingv2.MetricSpec{
			{Type: autoscalingv2.ExternalMetricSourceType},
			{Resource: &autoscalingv2.ResourceMetricSource{Name: size.CPU, Target: Utilization(percent)}},
		}}}
	}
	const cpu = `{type: cpu, metricType: Utilization, metadata: {value: "%d"%s}}`
	for _, c := range []struct{ metadata, triggers, want string }{
		{"", fmt.Sprintf(cpu, 60, ""), "value:100"},
		{"", `{type: cpu, metadata: {type: Utilization, value: " 60"}}`, "type:Utilization value:100"},
		{"", fmt.Sprintf(cpu, 70, ", containerName: app") + "," + fmt.Sprintf(cpu, 60, ""), "containerName:app value:70"},
		{"", fmt.Sprintf(cpu, 45, ""), `trigger has "45"`},
		{"annotations: {attune.io/tuned-targets: cpu=80}", fmt.Sprintf(cpu, 80, ""), "value:100"},
		{"ownerReferences: [{kind: App, name: a, controller: true}]", fmt.Sprintf(cpu, 60, ""), "not tuned"},
		{"", `{type: cpu, metricType: AverageValue, metadata: {value: 300m}}`, "not tuned"},
		{"", `{type: cpu, metricType: Utilization}, 7, {type: [cpu]}`, "not tuned"},
	} {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte("{metadata: {"+c.metadata+"}, spec: {triggers: ["+c.triggers+"]}}"), &object.Object); err != nil {
			t.Fatal(err)
		}
		got := "not tuned"
		if Tunes(object, at(60)) {
			mirrored, err := Mirrored(object, at(60), at(100))
			got = fmt.Sprint(mirrored, err)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
