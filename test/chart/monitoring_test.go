package chart_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
)

const alertTests = "testdata/alerts_test.yaml"

type alertRule struct {
	Alert       string            `json:"alert"`
	Expr        string            `json:"expr"`
	For         string            `json:"for"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

type ruleFile struct {
	Groups []struct {
		Name  string      `json:"name"`
		Rules []alertRule `json:"rules"`
	} `json:"groups"`
}

func renderRules(t *testing.T, args ...string) ruleFile {
	t.Helper()
	configMaps := render[corev1.ConfigMap](t, "ConfigMap", append(args, "--set=metrics.prometheusRule.enabled=true")...)
	var manifest struct{ Spec ruleFile }
	must(t, yaml.Unmarshal([]byte(configMaps[0].Data["manifest.yaml"]), &manifest))
	return manifest.Spec
}

func readYAML[T any](t *testing.T, path string) (parsed T) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, yaml.Unmarshal(data, &parsed))
	return parsed
}

func TestPromtoolSeesEachAlertFireAndResolve(t *testing.T) {
	t.Parallel()
	rules, dir := renderRules(t), t.TempDir()
	rendered, err := yaml.Marshal(rules)
	must(t, err)
	cases, err := os.ReadFile(alertTests)
	must(t, err)
	// The cases name the source file, so that promtool runs them as they are too.
	cases = []byte(strings.Replace(string(cases), "../../../charts/attune/files/alerts.yaml", "rendered.yaml", 1))
	must(t, os.WriteFile(filepath.Join(dir, "rendered.yaml"), rendered, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "cases.yaml"), cases, 0o600))
	promtool := exec.CommandContext(t.Context(), programs.MustPath(t, programs.Promtool), "test", "rules", filepath.Join(dir, "cases.yaml"))
	if result := sandbox.Run(t, promtool); result.ExitCode != 0 {
		t.Errorf("%s%s", result.Stdout, result.Stderr)
	}

	type suite struct {
		Tests []struct {
			Checks []struct {
				Alertname string
				Alerts    []struct{} `json:"exp_alerts"`
			} `json:"alert_rule_test"`
		}
	}
	resolves := map[string]bool{}
	for _, test := range readYAML[suite](t, alertTests).Tests {
		fired := map[string]bool{}
		for _, check := range test.Checks {
			firing := len(check.Alerts) > 0
			resolves[check.Alertname] = resolves[check.Alertname] || fired[check.Alertname] && !firing
			fired[check.Alertname] = firing
		}
	}
	for _, rule := range rules.Groups[0].Rules {
		if !resolves[rule.Alert] {
			t.Errorf("no case in %s has %s fire and then resolve", alertTests, rule.Alert)
		}
	}
}

func TestEachAlertHasARunbookThatStartsFromThePlugin(t *testing.T) {
	t.Parallel()
	form := regexp.MustCompile("(?s)## Meaning.+## Impact.+## Diagnosis[^#]+?```sh\nkubectl attune (doctor|explain).+## Mitigation")
	index, err := os.ReadFile("../../docs/alerts.md")
	must(t, err)
	for _, rule := range renderRules(t, "--set=metrics.prometheusRule.runbookBaseURL=https://example.com/runbooks/").Groups[0].Rules {
		file := strings.TrimPrefix(rule.Annotations["runbook_url"], "https://example.com/")
		runbook, err := os.ReadFile("../../docs/" + file)
		if err != nil || !strings.HasPrefix(string(runbook), "# "+rule.Alert+"\n") || !form.Match(runbook) {
			t.Errorf("docs/%s is not a runbook for %s: %v", file, rule.Alert, err)
		}
		if row := "(" + file + ") | " + rule.Labels["severity"] + " | " + rule.For + " |"; !strings.Contains(string(index), row) {
			t.Errorf("docs/alerts.md has no row with %q", row)
		}
	}
}

func TestEachAlertHasASwitchOfItsOwn(t *testing.T) {
	t.Parallel()
	type values struct {
		Metrics struct {
			PrometheusRule struct{ Rules map[string]struct{} }
		}
	}
	switches := slices.Sorted(maps.Keys(readYAML[values](t, chartDir+"/values.yaml").Metrics.PrometheusRule.Rules))
	var names, marks []string
	for _, name := range switches {
		names = append(names, "attune"+strings.ToLower(name))
		marks = append(marks, "--set=metrics.prometheusRule.rules."+name+".severity=attune"+strings.ToLower(name))
	}
	// A severity named after each switch shows which alert it reaches.
	var reached []string
	for _, rule := range renderRules(t, marks...).Groups[0].Rules {
		if reached = append(reached, rule.Labels["severity"]); !strings.EqualFold(rule.Alert, rule.Labels["severity"]) {
			t.Errorf("no switch reaches %s", rule.Alert)
		}
	}
	slices.Sort(names)
	if diff := cmp.Diff(names, slices.Sorted(slices.Values(reached))); diff != "" {
		t.Errorf("-switches +alerts:\n%s", diff)
	}

	rules := renderRules(t, "--set=metrics.prometheusRule.rules.syncFailed.enabled=false",
		"--set=metrics.prometheusRule.rules.oomBumpCapped.for=2m", "--set=metrics.prometheusRule.alertLabels.team=42").Groups[0].Rules
	for _, rule := range rules {
		if rule.Alert == "AttuneSyncFailed" || (rule.For == "2m") != (rule.Alert == "AttuneOOMBumpCapped") || rule.Labels["team"] != "42" {
			t.Errorf("got %+v", rule)
		}
	}
	if len(rules) != len(switches)-1 {
		t.Errorf("one switch leaves %d of %d alerts", len(rules), len(switches))
	}
}

func TestMonitoringIsOffByDefaultAndItsMistakesAreRefusedByName(t *testing.T) {
	t.Parallel()
	if configMaps := render[corev1.ConfigMap](t, "ConfigMap"); len(configMaps) > 0 {
		t.Errorf("got the ConfigMap %s", configMaps[0].Name)
	}
	for value, want := range map[string]string{
		"metrics.prometheusRule.rules.syncFailure.enabled=false":            "syncFailure",
		"metrics.prometheusRule.rules.syncFailed.for=15":                    "syncFailed/for",
		"metrics.serviceMonitor.enabled=true,metrics.service.enabled=false": "needs metrics.service.enabled=true",
		"fleetReport.interval=often":                                        "interval",
	} {
		if _, err := sandbox.RenderChart(t.Context(), "--set="+value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal that names %s", value, err, want)
		}
	}
}

func TestTheAgentMayWriteOnlyItsOwnMonitoringObjects(t *testing.T) {
	t.Parallel()
	s := sandbox.Shared(t)
	own := s.Namespace(t)
	user := install(t, own, "watchNamespaces={default},metrics.prometheusRule.enabled=true,fleetReport.enabled=true")
	sandbox.Eventually(t, "it may write those and no others", func() error {
		for object, want := range map[string]bool{
			"prometheusrules.monitoring.coreos.com/" + own.Name: true,
			"prometheusrules.monitoring.coreos.com/other":       false,
			"servicemonitors.monitoring.coreos.com/" + own.Name: false,
			"configmaps/" + own.Name + "-fleet-report":          true,
			"configmaps/" + own.Name + "-prometheusrule":        false,
		} {
			kind, name, _ := strings.Cut(object, "/")
			resource, group, _ := strings.Cut(kind, ".")
			for _, verb := range []string{"create", "patch"} {
				allowed, err := s.Can(t.Context(), user, authorizationv1.ResourceAttributes{
					Namespace: own.Name, Verb: verb, Group: group, Resource: resource, Name: name,
				})
				if err != nil || allowed != want {
					return errors.Join(err, fmt.Errorf("%s %s: got %t", verb, object, allowed))
				}
			}
		}
		return nil
	})
}
