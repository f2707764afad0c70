package stored_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/stored"
)

// fromBundle runs the plugin on a set's bundle, and decodes its report.
func fromBundle[T any](t *testing.T, set stored.Set, args ...string) (report T) {
	t.Helper()
	streams, in, out, errOut := genericiooptions.NewTestIOStreams()
	in.Write(set.File("bundle.tar.gz"))
	args = slices.Concat([]string{"kubectl-attune"}, args, []string{"--from=-", "-o=json"})
	if code := cli.Run(t.Context(), args, streams); code > 1 {
		t.Fatalf("%v: exit %d: %s", args, code, errOut)
	}
	must(t, json.Unmarshal(out.Bytes(), &report))
	return report
}

func TestEveryWorkloadOfABundleIsReplayedAndDecidedAgain(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		for _, record := range stored.Objects[v1alpha1.AttuneWorkload](set, "attuneworkloads") {
			report := fromBundle[explain.Report](t, set, "explain", strings.TrimSuffix(fmt.Sprint(record.Spec.Kind, "/", record.Spec.Name, "@", record.Spec.Partition.Pool), "@"))
			w := report.Workloads[0]
			if !report.Reproduced || w.Replay == nil || !w.Outlook.Recomputed || len(report.Policy.Problems)+len(report.Skipped) > 0 {
				t.Errorf("%s: the replay is %+v, the outlook %+v, the problems %q, and %q is skipped",
					record.Name, w.Replay, w.Outlook, report.Policy.Problems, report.Skipped)
			}
			if w.Outlook.Pods.Total != record.Status.Pods.Total || w.Outlook.Pods.Incomplete > 0 {
				t.Errorf("%s: the pods are %+v, and were %+v", record.Name, w.Outlook.Pods, record.Status.Pods)
			}
		}
	})
}

func TestEachStoredChangeHasAnIDOfItsOwnAndWhatIsKnownOfItsCause(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		seen, explained := map[string]bool{}, 0
		for _, change := range fromBundle[explain.History](t, set, "history").Changes {
			if id := change.Name + " " + change.Ref; seen[id] || change.Why == "" {
				t.Errorf("%s is used twice, or has no cause: %+v", id, change)
			} else if seen[id] = true; len(change.Factors) > 0 {
				explained++
			}
		}
		if explained == 0 {
			t.Error("no cause was worked out from the receipts")
		}
	})
}

func TestDoctorFindsInABundleWhatItFoundThen(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		b, err := bundle.Read(bytes.NewReader(set.File("bundle.tar.gz")))
		must(t, err)
		var then doctor.Report
		must(t, json.Unmarshal(b.Findings, &then))
		stored.Keeps(t, "the findings", b.Findings, then)

		now := map[string]doctor.Status{}
		for _, check := range fromBundle[doctor.Report](t, set, "doctor").Checks {
			now[check.ID] = check.Status
		}
		for _, check := range then.Checks {
			if now[check.ID] != check.Status {
				t.Errorf("check %s was %s, and is %q", check.ID, check.Status, now[check.ID])
			}
		}
	})
}
