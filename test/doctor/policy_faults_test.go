package doctor_test

import (
	appsv1 "k8s.io/api/apps/v1"

	"attune.io/attune/test/sandbox"
)

var policyFaults = []fault{
	{
		name: "mistyped name", check: "target-name", status: fail, quiet: []string{"conditions"},
		says: []string{`no Deployment "wbe"`, `did you mean "web"`},
		seed: withPolicy("targetRef: {kind: Deployment, name: wbe}", fromShared),
	},
	{
		name: "wrong kind", check: "target-name", status: fail,
		says: []string{`no StatefulSet "web"`, "a Deployment of that name"},
		seed: withPolicy("targetRef: {kind: StatefulSet, name: web}", fromShared),
	},
	{
		name: "absent workload", check: "target-name", status: fail,
		says:   []string{`no Deployment "web"`, "Create it"},
		seed:   func(s *scene) { s.policy("web", onWeb, fromShared) },
		repair: func(s *scene) { s.web() },
	},
	{
		name: "one revision as the target", check: "target-name", status: fail,
		says: []string{"only one revision of Deployment/web"},
		seed: func(s *scene) {
			s.web()
			s.policy("web", "targetRef: {kind: ReplicaSet, name: "+s.Pods("web")[0].OwnerReferences[0].Name+"}", fromShared)
		},
	},
	{
		name: "target opted out", check: "target-name", status: warn,
		says: []string{"Deployment/web has opted out"},
		seed: func(s *scene) {
			withPolicy(onWeb, fromShared)(s)
			s.patch(&appsv1.Deployment{}, "web", `{"metadata":{"annotations":{"attune.io/skip":"true"}}}`)
		},
	},
	{
		name: "mistyped label value", check: "target-selector", status: fail, quiet: []string{"conditions"},
		says: []string{"did you mean app=web"},
		seed: withPolicy("targetRef: {kind: Deployment, selector: {matchLabels: {app: wbe}}}", fromShared),
	},
	{
		name: "selector on pod labels", check: "target-selector", status: fail,
		says: []string{"the pods of Deployment/web have"},
		seed: func(s *scene) {
			s.web(func(d *sandbox.Deployment) {
				d.Edit = func(d *appsv1.Deployment) { d.Spec.Template.Labels = map[string]string{"app": "web", "tier": "front"} }
			})
			s.policy("web", "targetRef: {kind: Deployment, selector: {matchLabels: {tier: front}}}", fromShared)
		},
	},
	{
		name: "selector on the wrong kind", check: "target-selector", status: fail,
		says: []string{"no DaemonSet has the labels app=web", "a Deployment has"},
		seed: withPolicy("targetRef: {kind: DaemonSet, selector: {matchLabels: {app: web}}}", fromShared),
	},
	{
		name: "empty selector", check: "target-selector", status: fail, quiet: []string{"idle-settings"},
		says: []string{"an empty selector matches nothing", "--show-labels"},
		seed: withPolicy("targetRef: {kind: Deployment, selector: {}}", fromShared),
		repair: func(s *scene) {
			s.policy("web", "targetRef: {kind: Deployment, selector: {matchLabels: {app: web}}}", fromShared)
		},
	},
	{
		name: "no Rollout CRD", check: "workload-crd", status: fail, quiet: []string{"target-name", "conditions"},
		says: []string{"argoproj.io/v1alpha1 Rollout CRD is not installed"},
		seed: withPolicy("targetRef: {kind: Rollout, name: web}", fromShared),
	},
	{
		name: "no VPA CRD", check: "workload-crd", status: fail,
		says: []string{"VerticalPodAutoscaler CRD"},
		seed: withPolicy(onWeb, "metricsSource: {vpa: {name: web}}"),
	},
	{
		name: "window too long", check: "settings", status: fail, quiet: []string{"conditions", "verdicts"},
		says: []string{"metricsSource.historyWindow", `"9w"`},
		seed: withPolicy(onWeb, "metricsSource: {historyWindow: 9w, prometheus: {address: '$PROMETHEUS'}}"),
	},
	{
		name: "invalid container entry", check: "settings", status: fail,
		says: []string{"containerPolicies[app].cpu.burstSensitivity"},
		seed: withPolicy(onWeb, fromShared, "containerPolicies: [{containerName: '*'}, {containerName: app, cpu: {burstSensitivity: '7'}}]"),
	},
	{
		name: "invalid defaults", check: "settings", status: fail, quiet: []string{"defaults"},
		says: []string{"cpu.limitMultiplier", `AttuneNamespaceDefaults "team"`},
		seed: func(s *scene) {
			s.object("AttuneNamespaceDefaults", "team", "cpu: {limitMultiplier: '2'}")
			withPolicy(onWeb, fromShared)(s)
		},
	},
	{
		name: "unknown time zone", check: "schedule", status: fail, quiet: []string{"settings", "conditions"},
		says: []string{"timezone", `"PST"`},
		seed: withPolicy(onWeb, fromShared, "updateStrategy: {schedule: {timezone: PST}}"),
	},
	{
		name: "setting with no effect", check: "idle-settings", status: warn,
		says: []string{"memory.maxDecreasePercent has no effect"},
		seed: withPolicy(onWeb, fromShared, "memory: {maxDecreasePercent: 10}"),
	},
	{
		name: "Adaptive with a long cooldown", check: "idle-settings", status: warn,
		says: []string{"a cooldown above 1h delays its rise"},
		seed: withPolicy(onWeb, fromShared, "cpu: {estimator: Adaptive}", "updateStrategy: {cooldown: 6h}"),
	},
	{
		name: "hidden defaults", check: "defaults", status: warn,
		says: []string{`that is "base"`, "team"},
		seed: func(s *scene) {
			s.object("AttuneNamespaceDefaults", "team", "cpu: {percentile: 99}")
			s.object("AttuneNamespaceDefaults", "base")
		},
	},
	{
		name: "invalid defaults that nothing inherits", check: "defaults", status: warn,
		says:   []string{"cpu.burstSensitivity", "before a policy inherits it"},
		seed:   func(s *scene) { s.object("AttuneNamespaceDefaults", "team", "cpu: {burstSensitivity: '7'}") },
		repair: func(s *scene) { s.object("AttuneNamespaceDefaults", "team", "cpu: {burstSensitivity: '0.5'}") },
	},
	{
		name: "mistyped container", check: "containers", status: warn,
		says: []string{`container "apq"`, `did you mean "app"`},
		seed: withPolicy(onWeb, fromShared, "containerPolicies: [{containerName: apq, cpu: {percentile: 99}}]"),
	},
	{
		name: "every container excluded", check: "containers", status: warn, quiet: []string{"conditions", "data-points"},
		says: []string{"every container is excluded"},
		seed: withPolicy(onWeb, fromShared, "excludedContainers: [app]"),
	},
	{
		name: "shadowed policy", check: "shadowed", status: warn, quiet: []string{"conditions"},
		says: []string{`goes to policy "heavy" (weight 200 against 100)`},
		seed: func(s *scene) {
			withPolicy(onWeb, fromShared)(s)
			s.policy("heavy", onWeb, fromShared, "weight: 200")
		},
	},
	{
		name: "paused", check: "paused", status: warn, quiet: []string{"conditions", "verdicts"},
		says: []string{"the policy is paused"},
		seed: withPolicy(onWeb, fromShared, "paused: true"),
	},
}
