package hpa_test

import (
	"reflect"
	"strings"
	"testing"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

func FuzzReadBase(f *testing.F) {
	f.Add("60", "500m", "app,proxy", "app=60% of 500m,proxy=80% of 100m", "cpu=100,app/cpu=80")
	f.Add(" 60 %\n", " 0.5 ", " proxy , ,app", " app = 60 of 1 ", "")
	f.Add("-1", "1e-999999999", "", "app=60% of 1e999999999", "=")
	f.Add("60", "1e-999999999", "", "app", "cpu=99999999999")
	f.Fuzz(func(t *testing.T, percent, request, containers, perContainer, tuned string) {
		h := &hpa.Autoscaler{}
		h.Annotations = map[string]string{
			"attune.io/original-target-cpu": percent, "attune.io/original-cpu-request": request,
			"attune.io/original-cpu-request-containers": containers, "attune.io/original-container-cpu": perContainer,
			"attune.io/tuned-targets": tuned,
		}
		for _, container := range []string{"", "app"} {
			target := hpa.Target{HPAMetric: v1alpha1.HPAMetric{Container: container, Resource: size.CPU}, Percent: 70}
			base, stored, err := hpa.ReadBase(h, target)
			if err != nil && !strings.HasPrefix(err.Error(), "attune.io/original-") {
				t.Fatalf("the error names no annotation: %v", err)
			}
			if err != nil || !stored {
				continue
			}
			if base.Percent <= 0 || base.Request <= 0 || base.Tuned <= 0 {
				t.Fatalf("%+v was accepted", base)
			}
			fresh := &hpa.Autoscaler{}
			hpa.Tune(fresh, target, base)
			base.Tuned = target.Percent
			if again, _, err := hpa.ReadBase(fresh, target); err != nil || !reflect.DeepEqual(again, base) {
				t.Fatalf("%+v is written as %v, which gives %+v (%v)", base, fresh.Annotations, again, err)
			}
		}
		if left := hpa.Restored(h).Annotations; len(left) > 0 {
			t.Fatalf("restoring leaves %v", left)
		}
	})
}
