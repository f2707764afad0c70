package stored_test

import (
	"slices"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/stored"
)

func TestPodAnnotationsAreReadWholeAndCanBeRemoved(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		pods := stored.Objects[*corev1.Pod](set, "pods")
		readsWhole(t, pods, v1alpha1.AnnotationTrial, func(p *workload.Pod) *trial.Trial { return p.Trial })
		readsWhole(t, pods, v1alpha1.AnnotationStartupBoost, func(p *workload.Pod) *trial.Boost { return p.Boost })
		readsWhole(t, pods, v1alpha1.AnnotationInitialSize, func(p *workload.Pod) *trial.InitialSize { return trial.ReadInitialSize(p.Annotations) })
		for _, pod := range pods {
			patch := trial.RemoveAll(&pod.ObjectMeta)
			if patch.ApplyTo(&pod.ObjectMeta); len(pod.Annotations) > 0 {
				t.Errorf("cleaning pod %s leaves %v", pod.Name, pod.Annotations)
			}
		}
	})
}

func readsWhole[T any](t *testing.T, pods []*corev1.Pod, key string, read func(*workload.Pod) *T) {
	t.Helper()
	found := false
	for _, pod := range pods {
		if text, has := pod.Annotations[key]; has {
			found = true
			stored.Keeps(t, pod.Name+" "+key, []byte(text), read(workload.NewPod(pod)))
		}
	}
	if !found {
		t.Errorf("no pod has %s", key)
	}
}

func TestATunedHPACanBeRestored(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		h := stored.Objects[*hpa.Autoscaler](set, "horizontalpodautoscalers")[0]
		target := hpa.Targets(h)[0]
		if base, has, err := hpa.ReadBase(h, target); !has || err != nil || base.Percent != 60 || base.Request != 500 || target.Percent == 60 {
			t.Fatalf("the target %+v has the base %+v (%v), want 60%% of 500m", target, base, err)
		}
		if restored := hpa.Restored(h); hpa.Targets(restored)[0].Percent != 60 || len(restored.Annotations) != 1 {
			t.Errorf("restored, it has %+v and %v", hpa.Targets(restored), restored.Annotations)
		}
	})
}

func TestAHeartbeatIsReadWhole(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		for _, lease := range stored.Objects[*coordinationv1.Lease](set, "leases") {
			agent, _ := agentinfo.Read(lease)
			stored.Keeps(t, lease.Name, []byte(lease.Annotations[agentinfo.Annotation]), agent.Info)
		}
	})
}

func TestAnExportIsFoundAndGivesItsRecordsSizes(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		records := stored.Objects[*v1alpha1.AttuneWorkload](set, "attuneworkloads")
		for _, export := range stored.Objects[corev1.ConfigMap](set, "exports") {
			i := slices.IndexFunc(records, func(r *v1alpha1.AttuneWorkload) bool { return slices.Contains(proposal.ConfigMapNames(r), export.Name) })
			if i < 0 {
				t.Fatalf("no record would look for %s", export.Name)
			}
			if got, c := proposal.SizesIn(export.Data), records[i].Status.Containers[0]; got[c.Name] != *c.Suggested {
				t.Errorf("%s gives %v, want %v", export.Name, got, c.Suggested)
			}
		}
	})
}
