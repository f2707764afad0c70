package stored_test

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/stored"
)

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func roundTrip[T any](t *testing.T, set stored.Set, resource string) {
	t.Helper()
	typed := stored.Objects[T](set, resource)
	for i, raw := range stored.Objects[json.RawMessage](set, resource) {
		stored.Keeps(t, resource, raw, typed[i])
	}
}

func TestTodaysTypesDropNoField(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		roundTrip[v1alpha1.AttuneDefaults](t, set, "attunedefaults")
		roundTrip[v1alpha1.AttuneNamespaceDefaults](t, set, "attunenamespacedefaults")
		roundTrip[v1alpha1.AttunePolicy](t, set, "attunepolicies")
		roundTrip[v1alpha1.AttuneWorkload](t, set, "attuneworkloads")
		if set.Has(laterResources[0]) {
			roundTrip[v1alpha1.AttuneClusterPolicy](t, set, "attuneclusterpolicies")
			roundTrip[v1alpha1.AttuneRequest](t, set, "attunerequests")
			roundTrip[v1alpha1.AttuneLedger](t, set, "attuneledgers")
			roundTrip[v1alpha1.AttuneLedgerArchive](t, set, "attuneledgerarchives")
		}
	})
}

// laterResources are those that the first release lacked.
var laterResources = []string{"attuneclusterpolicies", "attunerequests", "attuneledgers", "attuneledgerarchives"}

func TestTodaysCRDsAcceptEveryField(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		ns := sandbox.Shared(t).Namespace(t)
		api := client.WithFieldValidation(ns.Sandbox.Client, "Strict")
		resources := []string{"attunedefaults", "attunenamespacedefaults", "attunepolicies", "attuneworkloads"}
		if set.Has(laterResources[0]) {
			resources = append(resources, laterResources...)
		}
		for _, resource := range resources {
			for _, then := range stored.Objects[*unstructured.Unstructured](set, resource) {
				name := then.GetName()
				// The rest of the metadata belongs to the cluster that it came from.
				delete(then.Object, "metadata")
				now := then.DeepCopy()
				now.SetNamespace(ns.Name)
				now.SetGenerateName(name + "-")
				must(t, api.Create(t.Context(), now))
				if status, has := then.DeepCopy().Object["status"]; has {
					now.Object["status"] = status
					must(t, api.Status().Update(t.Context(), now))
				}
				was, err := then.MarshalJSON()
				must(t, err)
				stored.Keeps(t, resource+"/"+name, was, now)
			}
		}
	})
}

func TestEveryReceiptReplays(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		for _, record := range stored.Objects[v1alpha1.AttuneWorkload](set, "attuneworkloads") {
			receipts := []*v1alpha1.Receipt{record.Status.Receipt}
			for _, past := range record.Status.PastReceipts {
				receipts = append(receipts, &past.Receipt)
			}
			for _, receipt := range receipts {
				if outcome := recommend.Replay(receipt); !outcome.Reproduced {
					t.Errorf("%s: %s", record.Name, outcome.Message)
				}
			}
		}
	})
}

func TestASetHoldsEveryKindOfState(t *testing.T) {
	stored.Each(t, func(t *testing.T, set stored.Set) {
		records := string(set.File("attuneworkloads.yaml"))
		for _, key := range []string{
			"name: percentile", "name: adaptive", "pastReceipts:", "accepted:", "open:", "canary:", "revert:",
			"rejections:", "oomBumps:", "templateWrite:", "hpaTargets:", "undo:", "resumed:",
		} {
			if !strings.Contains(records, " "+key) {
				t.Errorf("no record has %q", key)
			}
		}
	})
}
