package plugin_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
)

// heldShop has web under an HPA, db Guaranteed, and both with spare memory.
func heldShop(t *testing.T) shop {
	t.Helper()
	s, guaranteed := shop{sandbox.Shared(t).Namespace(t), t}, app
	guaranteed.CPULimit, guaranteed.MemoryLimit = "2", "1Gi"
	s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{app}})
	s.Deploy(sandbox.Deployment{Name: "db", Containers: []sandbox.Container{guaranteed}})
	s.Apply(webHPA)
	return s
}

func TestEachSettingOfAScansToDoListFreesWhatItSays(t *testing.T) {
	t.Parallel()
	s := heldShop(t)
	before := s.scan(s.address())
	var items []string
	possible := before.Total.MonthlySavingsMicros
	for _, h := range before.Held {
		items, possible = append(items, fmt.Sprint(h.Reason, " ", len(h.Subjects), " ", h.Edit.Setting)), possible+h.MonthlySavingsMicros
		after := s.scan("--set " + h.Edit.Setting + s.address())
		if freed := after.Total.MonthlySavingsMicros - before.Total.MonthlySavingsMicros; freed != h.Edit.FreesMicros || freed == 0 || h.Risk == "" {
			t.Errorf("%+v frees %d", h, freed)
		}
	}
	slices.Sort(items)
	if want := []string{
		"HPAConflict 1 updateStrategy.tuneHPAs=true", "MemoryDecreaseOff 2 memory.allowDecrease=true", "QoSClassChange 1 updateStrategy.qosClass=AllowBurstable",
	}; !slices.Equal(items, want) {
		t.Errorf("the list is %q, want %q", items, want)
	}

	all := s.scan("--set preset=Aggressive" + s.address())
	if got := all.Total.MonthlySavingsMicros; len(all.Held) > 0 || got != before.Waste.MonthlySavingsMicros || max(got-possible, possible-got) > 2 {
		t.Errorf("Aggressive frees %d and holds %+v; the list promised %d, of a waste of %d", got, all.Held, possible, before.Waste.MonthlySavingsMicros)
	}
	if waits := all.Total.AwaitingRollout; waits.Workloads != 1 || waits.CPUReduction != 1520 {
		t.Errorf("%+v waits for a rollout", waits)
	}
	for _, format := range []string{"wide", "csv", "markdown", "html"} {
		s.run(0, "scan -o "+format+s.address(), "QoSClassChange", "$34.40", "updateStrategy.qosClass=AllowBurstable", "Risk:", "Burstable, so")
	}
}

func TestEachCommandOfTheToDoListFreesWhatItSays(t *testing.T) {
	t.Parallel()
	s := heldShop(t)
	s.Apply(strings.Replace(policy("$PROMETHEUS", ""), "name: web}\n  metricsSource", "selector: {matchExpressions: [{key: none, operator: DoesNotExist}]}}\n  metricsSource", 1))
	current := func() (list explain.Recommendations) {
		s.Eventually("both records follow the policy", func() error {
			var stored v1alpha1.AttunePolicy
			s.Get("web", &stored)
			for _, name := range []string{"deployment-web", "deployment-db"} {
				var record v1alpha1.AttuneWorkload
				if err := s.Sandbox.Client.Get(t.Context(), s.Key(name), &record); err != nil || record.Status.PolicyGeneration != stored.Generation || record.Status.Receipt == nil {
					return errors.Join(errors.New(name+" is behind"), err)
				}
			}
			return nil
		})
		must(t, json.Unmarshal([]byte(s.run(0, "recommendations -o json").Stdout), &list))
		return list
	}
	list := current()
	s.run(0, "explain web --set preset=Aggressive", "waits for the next rollout of 1 workload", "preset Aggressive")
	s.run(0, "recommendations --set preset=Aggressive", "waits for the next rollout of 1 workload", "qosClass: Keep")
	for range 3 {
		item := list.Held[0]
		if len(item.Edit.Commands) != 1 {
			t.Fatalf("there is not one command in %+v", item)
		}
		s.run(0, "recommendations", item.Edit.Setting, "patch attunepolicy web")
		want(t, s.Sandbox.Kubectl(t, item.Edit.Commands[0][1:]...), 0)
		before := list.Total.MonthlySavingsMicros
		if list = current(); list.Total.MonthlySavingsMicros-before != item.Edit.FreesMicros {
			t.Errorf("%+v frees %d", item, list.Total.MonthlySavingsMicros-before)
		}
	}
	if len(list.Held) > 0 {
		t.Errorf("%+v is still held", list.Held)
	}
}
