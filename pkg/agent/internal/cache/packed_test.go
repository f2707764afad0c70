package cache

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/randfill"
)

func TestPackingLosesNothingThatTheAPIServerSent(t *testing.T) {
	for _, empty := range []message{
		&corev1.Pod{}, &appsv1.Deployment{}, &appsv1.ReplicaSet{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{}, &batchv1.Job{}, &batchv1.CronJob{},
	} {
		fresh := func() message { whole, _ := podSpecIn(object(empty.DeepCopyObject())); return whole }
		for seed := range int64(20) {
			made, sent := fresh(), fresh()
			randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 2).Fill(made)
			wire, err := made.Marshal()
			if err != nil || sent.Unmarshal(wire) != nil {
				t.Fatalf("%T, seed %d: cannot be sent: %v", empty, seed, err)
			}
			stored, isPacked := pack(sent).(*packed)
			if !isPacked {
				t.Fatalf("%T is not packed", empty)
			}
			if diff := cmp.Diff(sent, stored.unpack()); diff != "" {
				t.Fatalf("%T, seed %d (-want +got):\n%s", empty, seed, diff)
			}
		}
	}
}

func TestAWorkloadsPodsHoldTheirContainersOnce(t *testing.T) {
	stored := func(name, image string) *packed {
		pod := version("a", "1")
		pod.Name, pod.Spec.Containers = name, []corev1.Container{{Name: "app", Image: image}}
		p, _ := pack(pod).(*packed)
		return p
	}
	if first := stored("web-0", "v1"); first.containers != stored("web-1", "v1").containers || first.containers == stored("web-2", "v2").containers {
		t.Error("want equal containers shared, and no others")
	}
}

func TestASelectorSeesPackedLabelsAsItSeesAMap(t *testing.T) {
	for _, set := range []labels.Set{nil, {"app": ""}, {"app": "web", "my-app": "db"}, {"app.io/app": "web", "tier": "app"}, {"app": "website"}} {
		for _, query := range []string{"app", "!app", "app=", "app=web", "app!=web", "app in (db,web)", "app.io/app=web,tier", "pp", "tier notin (app)"} {
			selector, err := labels.Parse(query)
			if err != nil {
				t.Fatal(err)
			}
			if want := selector.Matches(set); selector.Matches(listLabels(set)) != want {
				t.Errorf("%q on %v: want %t", query, set, want)
			}
		}
	}
}
