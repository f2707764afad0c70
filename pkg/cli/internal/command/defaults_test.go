package command

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

const filePolicy = "---\n{kind: AttunePolicy, metadata: {name: checkout}, spec: {targetRef: {kind: Deployment, name: checkout}}}\n"

func defaultsOf(kind, metadata, spec string) string {
	return fmt.Sprintf("---\nkind: %s\nmetadata: {%s}\nspec: {%s}\n", kind, metadata, spec)
}

func TestAPreviewCountsTheDefaultsInItsFile(t *testing.T) {
	t.Parallel()
	stored := &v1alpha1.AttuneNamespaceDefaults{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "a"}}
	stored.Spec.CPU.MinAllowed = "1"
	for name, c := range map[string]struct {
		defaults string
		stored   bool
		want     v1alpha1.Millicores
		today    string
	}{
		"the namespace's":      {defaults: defaultsOf("AttuneNamespaceDefaults", "name: b", "cpu: {minAllowed: 3}"), want: 3000},
		"the cluster's":        {defaults: defaultsOf("AttuneDefaults", "name: b", "cpu: {minAllowed: 3}"), want: 3000},
		"another namespace's":  {defaults: defaultsOf("AttuneNamespaceDefaults", "name: a, namespace: other", "cpu: {minAllowed: 3}"), stored: true, want: 1000},
		"replacing the stored": {defaults: defaultsOf("AttuneNamespaceDefaults", "name: a", "cpu: {minAllowed: 3}"), stored: true, want: 3000, today: "1"},
	} {
		objects := busyShop(t).objects
		if c.stored {
			objects = append(objects, stored)
		}
		report, _ := explained(t, goldenCase{args: "explain -f -", objects: objects, stdin: filePolicy + c.defaults})
		if got := report.Workloads[0].Containers[0].Target.CPURequest; got != c.want {
			t.Errorf("%s: the target is %s, want %s", name, got, c.want)
		}
		listed := slices.ContainsFunc(report.WhatIf.Settings, func(s explain.SettingChange) bool {
			return s.Field == "cpu.minAllowed" && s.Value == "3" && (c.today == "" || s.Today == c.today)
		})
		if listed != (c.want == 3000) {
			t.Errorf("%s: the changed settings are %+v", name, report.WhatIf.Settings)
		}
	}
}

func TestEveryCommandWithAPolicyFileReadsItsDefaults(t *testing.T) {
	t.Parallel()
	objects, usage := busyShop(t).objects, filepath.Join(dirWith(t, map[string]string{"usage.csv": officeHours(1, 5*time.Minute)}), "usage.csv")
	for _, args := range []string{"explain", "scan" + noSamples(t), "backtest" + noSamples(t), "backtest --usage-file " + usage} {
		for spec, want := range map[string]string{"cpu: {percentile: 42}": "cpu.percentile", "cpu: {percentil: 99}": "unknown field"} {
			r := goldenCase{args: args + " -f -", objects: objects, stdin: filePolicy + defaultsOf("AttuneNamespaceDefaults", "name: team", spec)}.run(t)
			if said := strings.Join(strings.Fields(r.stderr), " "); r.code != exitCouldNotRun || !strings.Contains(said, want) {
				t.Errorf("%s with %s: exit %d, %s", args, spec, r.code, said)
			}
		}
	}
}
