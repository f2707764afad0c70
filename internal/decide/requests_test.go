package decide_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/pkg/api/v1alpha1"
)

const manualCanary = "updateStrategy: {type: Canary, canary: {percentage: 50, observationPeriod: 10m}}"

// recreateRecord deletes the record, lets the agent clean up, and starts another.
func (w *world) recreateRecord(uid types.UID) {
	w.record.DeletionTimestamp = new(metav1.NewTime(w.now))
	w.settle()
	w.record = &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: w.record.Name, UID: uid}, Spec: w.record.Spec}
}

func TestAPromotionFromAnEarlierRecordApprovesNoNewCanary(t *testing.T) {
	for _, form := range []func(id int64, record types.UID) string{
		func(id int64, _ types.UID) string { return fmt.Sprint(id) },
		func(id int64, _ types.UID) string { return fmt.Sprintf(" %d\n", id) },
		func(id int64, record types.UID) string { return fmt.Sprintf("%d@%s", id, record) },
	} {
		w := newWorld(t, 2, "800m 1Gi", manualCanary)
		w.record.UID = "first"
		w.run(30 * time.Minute)
		w.ask(v1alpha1.AnnotationPrefixPromote, form(1, "first"))
		w.run(30 * time.Minute)
		w.wantSizes("480m 1Gi")

		w.recreateRecord("second")
		w.cpu = 500
		w.run(3 * time.Hour)
		w.wantSizes("600m 1Gi", "480m 1Gi")
		w.wantVerdict(v1alpha1.ReasonAwaitingPromotion)

		id := w.record.Status.State.Open.ID
		for _, foreign := range []types.UID{"first", ""} {
			w.ask(v1alpha1.AnnotationPrefixPromote, fmt.Sprintf("%d@%s", id, foreign))
			w.run(time.Minute)
			w.wantSizes("600m 1Gi", "480m 1Gi")
		}
		w.ask(v1alpha1.AnnotationPrefixPromote, form(id, "second"))
		w.run(time.Minute)
		w.wantSizes("600m 1Gi")
	}
}

func TestAnUndoHoldsUnderAnotherPolicyUntilItIsResumedThere(t *testing.T) {
	for name, earlier := range map[string]map[string]string{
		"with no requests":   nil,
		"with an old resume": {v1alpha1.AnnotationPrefixResume + "deployment-web": "2026-03-01T00:00:00Z"},
		"with an old undo":   {v1alpha1.AnnotationPrefixUndo + "deployment-web": "template@2026-03-01T00:00:00Z"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, "2 1Gi", auto)
			w.policy.UID = "light"
			w.run(3 * time.Hour)
			w.ask(v1alpha1.AnnotationPrefixUndo, "previous@"+w.now.Format(time.RFC3339))
			w.run(time.Hour)
			light, heavy := w.policy, w.policy.DeepCopy()
			heavy.UID, heavy.Annotations = "heavy", earlier

			for _, w.policy = range []*v1alpha1.AttunePolicy{heavy, light, heavy} {
				w.run(5 * time.Hour)
				w.wantSizes("1 1Gi")
				w.wantVerdict(v1alpha1.ReasonUndoHeld)
			}

			w.ask(v1alpha1.AnnotationPrefixUndo, "")
			w.ask(v1alpha1.AnnotationPrefixResume, w.now.Format(time.RFC3339))
			// The first policy still carries the undo, which is not carried out again.
			for _, w.policy = range []*v1alpha1.AttunePolicy{w.policy, light} {
				w.run(5 * time.Hour)
				w.wantSizes("500m 1Gi")
				if w.has(v1alpha1.ReasonUndoHeld) {
					t.Fatal(w.dump())
				}
			}

			w.ask(v1alpha1.AnnotationPrefixUndo, "template@"+w.now.Format(time.RFC3339))
			w.run(5 * time.Hour)
			w.wantSizes("2 1Gi")
		})
	}
}
