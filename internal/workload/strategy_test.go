package workload

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestEachKindsStrategy(t *testing.T) {
	for _, c := range []struct {
		kind     v1alpha1.WorkloadKind
		object   string
		want     Strategy
		stopsAll bool
	}{
		{"Deployment", "spec: {replicas: 1}", Strategy{1, 0}, false},
		{"Deployment", "spec: {replicas: 10}", Strategy{3, 2}, false},
		{"Deployment", "spec: {replicas: 3, strategy: {type: Recreate}}", Strategy{0, 3}, true},
		{"Deployment", "spec: {replicas: 0, strategy: {type: Recreate}}", Strategy{}, false},
		{"Deployment", "spec: {replicas: 1, strategy: {rollingUpdate: {maxSurge: 0}}}", Strategy{0, 1}, true},
		{"Deployment", "spec: {replicas: 2, strategy: {rollingUpdate: {maxSurge: 5, maxUnavailable: 100%}}}", Strategy{2, 2}, true},
		{"StatefulSet", "spec: {replicas: 1}", Strategy{0, 1}, true},
		{"StatefulSet", "spec: {replicas: 2}", Strategy{0, 1}, false},
		{"StatefulSet", "spec: {replicas: 1, updateStrategy: {type: OnDelete}}", Strategy{}, false},
		{"StatefulSet", "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 1, maxUnavailable: 3}}}", Strategy{0, 2}, false},
		{"DaemonSet", "status: {desiredNumberScheduled: 1}", Strategy{0, 1}, true},
		{"DaemonSet", "spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 60%}}}, status: {desiredNumberScheduled: 2}", Strategy{0, 2}, true},
		{"DaemonSet", "spec: {updateStrategy: {rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}}, status: {desiredNumberScheduled: 1}", Strategy{1, 0}, false},
		{"Rollout", "spec: {replicas: 4, strategy: {canary: {steps: [{setWeight: 20}]}}}", Strategy{1, 1}, false},
		{"Rollout", "spec: {replicas: 4, strategy: {canary: {trafficRouting: {nginx: {}}}}}", Strategy{4, 0}, false},
		{"Rollout", "spec: {replicas: 4, strategy: {blueGreen: {activeService: web}}}", Strategy{4, 0}, false},
		{"ReplicaSet", "spec: {replicas: 1}", Strategy{}, false},
		{"CronJob", "spec: {}", Strategy{}, false},
	} {
		object := KindOf(c.kind).New()
		var into any = object
		if u, is := object.(*unstructured.Unstructured); is {
			into = &u.Object
		}
		if err := yaml.Unmarshal([]byte("{"+c.object+"}"), into); err != nil {
			t.Fatal(err)
		}
		object.GetObjectKind().SetGroupVersionKind(KindOf(c.kind).GVK)
		w, err := From(object)
		if err != nil {
			t.Fatal(err)
		}
		if w.Strategy != c.want || w.StopsEveryPod() != c.stopsAll {
			t.Errorf("%s %s: got %+v and %t, want %+v and %t", c.kind, c.object, w.Strategy, w.StopsEveryPod(), c.want, c.stopsAll)
		}
	}
}
