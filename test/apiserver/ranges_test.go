package apiserver_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
)

// addRanges returns once admission knows all the ranges. It watches them in
// order, so a later one on claims, which no pod feels, shows how far it has got.
func addRanges(t *testing.T, ns *sandbox.Namespace, ranges []corev1.LimitRange) {
	t.Helper()
	// While its watch has none, admission lists them and keeps the answer. The
	// first marker uses that up, so that only the watch can show the second.
	awaitClaimLimit(t, ns, "2Gi", "3Gi")
	for i := range ranges {
		ns.Create(&ranges[i])
	}
	awaitClaimLimit(t, ns, "1Gi", "2Gi")
}

func awaitClaimLimit(t *testing.T, ns *sandbox.Namespace, most, tooMuch string) {
	t.Helper()
	ns.Apply(fmt.Sprintf("{apiVersion: v1, kind: LimitRange, metadata: {name: claims-%s}, spec: {limits: [{type: PersistentVolumeClaim, max: {storage: %s}}]}}",
		strings.ToLower(most), most))
	ns.Eventually("admission limits claims to "+most, func() error {
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "probe"}}
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(tooMuch)}
		if err := ns.Sandbox.Client.Create(t.Context(), claim, client.DryRunAll); !strings.Contains(fmt.Sprint(err), "PersistentVolumeClaim is "+most) {
			return fmt.Errorf("a claim of %s gives %w", tooMuch, err)
		}
		return nil
	})
}
