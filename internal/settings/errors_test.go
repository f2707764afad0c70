package settings

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestAnErrorNamesFieldValueOriginAndExample(t *testing.T) {
	in := layers{
		policy:    "containerPolicies: [{containerName: app, memory: {maxAllowed: 512m}}, {containerName: proxy}]",
		namespace: "updateStrategy: {type: Auto, cooldown: soon}",
		cluster:   "cpu: {overhead: 2000}",
	}.inputs(t)
	s, err := Resolve(in)
	errs, _ := errors.AsType[Errors](err)
	var got []string
	for _, e := range errs {
		got = append(got, e.Error())
	}
	check(t, "errors", got, []string{
		`cpu.overhead must be a number from 0 to 1000 (found "2000" from AttuneDefaults "global"; valid example: "20")`,
		`updateStrategy.cooldown must be a duration with a unit of s, m, h, d or w (found "soon" from AttuneNamespaceDefaults "team"; valid example: 1h)`,
		`containerPolicies[app].memory.maxAllowed must be at least 1Mi; a bare number counts bytes, and m means thousandths of a byte ` +
			`(found "512m" on containerPolicies "app"; valid example: 512Mi)`,
	})
	check(t, "settings", s, nil)
	check(t, "for admission", errs.FieldErrors()[0].Error(),
		`spec.cpu.overhead: Invalid value: "2000": cpu.overhead must be a number from 0 to 1000 (valid example: "20")`)

	salvaged := Salvage(in).Update
	if salvaged.Type != "Auto" || salvaged.Cooldown != time.Hour {
		t.Errorf("salvaged %+v", salvaged)
	}
}

func TestInvalidValues(t *testing.T) {
	const pr = "updateStrategy: {export: {pullRequest: {enabled: true, "
	for spec, want := range map[string]string{
		"targetRef: {kind: Deployment}":                                                                   "exactly one of name and selector",
		"targetRef: {kind: Pod, name: web}":                                                               "targetRef.kind must be one of Deployment",
		`excludedContainers: ["a,b"]`:                                                                     "one to an item",
		"containerPolicies: [{containerName: app-*}]":                                                     "a whole name",
		"cpu: {percentile: 80}":                                                                           "must be one of 50, 90, 95, 99",
		`cpu: {burstSensitivity: "1.5"}`:                                                                  "from 0 to 1",
		"cpu: {maxAllowed: 500Mi}":                                                                        "not in a unit of memory",
		"cpu: {minAllowed: -1}":                                                                           "not negative",
		"cpu: {minAllowed: 2, maxAllowed: 1}":                                                             "cpu minAllowed (2) on the policy is above maxAllowed (1) on the policy",
		"memory: {minLimit: 2Gi, maxLimit: 1G}":                                                           "minLimit (2Gi) on the policy is above maxLimit (1G)",
		`cpu: {limitMultiplier: "0.5", controlledValues: RequestsAndLimits}`:                              "from 1 to 100",
		"cpu: {startupBoost: {multiplier: 1, duration: 1m}}":                                              "above 1 and at most 10",
		"cpu: {startupBoost: {multiplier: 2}}":                                                            "cpu.startupBoost.duration is required",
		"cpu: {surge: {window: 1m}}":                                                                      "must be at least 5m",
		"cpu: {surge: {window: 8d}}":                                                                      "longer than metricsSource.historyWindow (7d by default)",
		"memory: {memoryFromCpuRatio: 0}":                                                                 "above 0",
		"memory: {oomBump: {hold: 0s}}":                                                                   "hold must be at least 1m",
		"metricsSource: {historyWindow: 0s}":                                                              "historyWindow must be at least 1h",
		"metricsSource: {historyWindow: 5w}":                                                              "at most 30d",
		"metricsSource: {cpuRecordingMetric: rate(x)}":                                                    "not a query",
		"metricsSource: {prometheus: {}, vpa: {name: a}}":                                                 "at most one backend",
		`metricsSource: {prometheus: {address: "prometheus:9090"}}`:                                       "a scheme and a host",
		`metricsSource: {prometheus: {address: "ftp://prometheus"}}`:                                      "http:// or https://",
		`metricsSource: {prometheus: {address: "http://p?step=1"}}`:                                       "must not set the parameters",
		"metricsSource: {prometheus: {queryParameters: {Timeout: 1s}}}":                                   "must not set query",
		`metricsSource: {prometheus: {headers: {A: "b\r\nC: d"}}}`:                                        "values of one line",
		`metricsSource: {prometheus: {matchers: {'a"}': b}}}`:                                             "label names as keys",
		"metricsSource: {prometheus: {labelNames: {pod: a-b}}}":                                           "must be a label name",
		"metricsSource: {prometheus: {bearerTokenSecret: {name: ns/a, key: b}}}":                          "without a namespace",
		"metricsSource: {prometheus: {bearerTokenSecret: {name: a, key: b}, sigv4: {region: eu-west-1}}}": "not both",
		"metricsSource: {datadog: {site: example.com, apiKeySecretRef: {name: a, key: b}}}":               "must be a Datadog site",
		`metricsSource: {cloudwatch: {region: eu-west-1, clusterName: 'a" OR'}}`:                          "clusterName must be an EKS-style name",
		"metricsSource: {cloudwatch: {region: example.com/, clusterName: a}}":                             "must be an AWS region",
		"updateStrategy: {maxCpuIncreasePerMinute: 0}":                                                    "above zero",
		"updateStrategy: {hpaTargetBounds: {cpu: {min: 90, max: 50}}}":                                    "is above max (50)",
		"updateStrategy: {schedule: {timezone: PST}}":                                                     `updateStrategy.schedule.timezone "PST" is not a valid IANA timezone`,
		"updateStrategy: {schedule: {timezone: Local}}":                                                   "not a valid IANA timezone",
		"updateStrategy: {schedule: {daysOfWeek: [Wed]}}":                                                 `updateStrategy.schedule.daysOfWeek contains invalid day "Wed"`,
		`updateStrategy: {schedule: {windows: [{start: "2:00", end: "02:00"}]}}`:                          "windows[0] never opens",
		`updateStrategy: {schedule: {windows: [{start: "25:00", end: "02:00"}]}}`:                         "as HH:MM",
		`updateStrategy: {sloGuardrails: [{name: a, query: "{{ .Pod }}", threshold: 1}]}`:                 "may use only",
		"updateStrategy: {sloGuardrails: [{name: a, query: up, threshold: Inf}]}":                         "finite",
		pr + "dryRun: true}}}":                                                                            "repository is required",
		pr + "repository: a/b}}}":                                                                         "tokenSecretRef is required",
		pr + "repository: a/b, dryRun: true, provider: gitea}}}":                                          "apiUrl is required",
		pr + `repository: "https://github.com/a/b", dryRun: true}}}`:                                      "not a URL",
		pr + "repository: a/b, dryRun: true, path: apps/../../secrets}}}":                                 "inside the repository",
		pr + "repository: a/b, dryRun: true, baseBranch: a..b}}}":                                         "must be a branch name",
	} {
		_, err := Resolve(layers{policy: spec}.inputs(t))
		if errs, _ := errors.AsType[Errors](err); len(errs) != 1 || !strings.Contains(errs[0].Problem, want) || errs[0].Example == "" {
			t.Errorf("%s: got %v, want one error with %q and an example", spec, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		layers
		want string
	}{
		{layers{}, ""},
		{layers{policy: "targetRef: {kind: Deployment, selector: {}}"}, "targetRef.selector is empty"},
		{layers{policy: "metricsSource: {historyWindow: 1h}"}, "holds at most 13 samples"},
		{layers{policy: "memory: {maxDecreasePercent: 10}"}, "unless memory.allowDecrease is true"},
		{layers{policy: "memory: {maxDecreasePercent: 10}, containerPolicies: [{containerName: a, memory: {allowDecrease: true}}]"}, ""},
		{layers{cluster: "memory: {maxDecreasePercent: 10}"}, ""},
		{layers{policy: "cpu: {maxLimit: 2}"}, "unless cpu.controlledValues is RequestsAndLimits"},
		{layers{policy: "cpu: {surge: {window: 10m}}"}, "fewer than 3 samples"},
		{layers{policy: "cpu: {maxAllowed: 1}", cluster: "cpu: {minAllowed: 2}"}, "maxAllowed, which wins"},
		{layers{policy: "containerPolicies: [{containerName: istio-proxy}]"}, "known sidecar"},
		{layers{policy: "updateStrategy: {type: Auto, canary: {percentage: 5}}"}, "canary.percentage has no effect"},
		{layers{policy: "updateStrategy: {type: Auto, maxTotalCpuIncrease: 2}"}, ""},
		{layers{policy: "updateStrategy: {templatePersistence: {enabled: true}}"}, "use when OnRecommendation"},
		{layers{policy: "updateStrategy: {initialSizing: true}"}, "except on Jobs and CronJobs"},
		{layers{policy: "targetRef: {kind: CronJob, name: a}, updateStrategy: {initialSizing: true}"}, ""},
	} {
		got := c.resolve(t).Warnings()
		if len(got) != min(len(c.want), 1) || len(got) == 1 && !strings.Contains(got[0].Message, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
