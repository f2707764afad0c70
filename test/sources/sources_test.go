package sources_test

import (
	"fmt"
	"testing"

	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox"
)

const (
	datadog    = "datadog: {apiKeySecretRef: {name: datadog, key: api-key}}"
	cloudWatch = "cloudwatch: {region: eu-west-1, clusterName: " + backends.Cluster + ", roleArn: '" + backends.Role + "'}"
	sameSample = "the backend still gives the receipt's samples"
)

var datadogSecret = fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: datadog}, stringData: {api-key: "%s\n", app-key: %s}}`,
	backends.DatadogAPIKey, backends.DatadogAppKey)

func TestTheAgentUsesItsOwnDatadogKeysAndThePluginItsUsers(t *testing.T) {
	c := newCluster(t)
	c.defaults(datadog)
	n := c.tenant()
	n.policy("")
	n.awaitFailure("cannot read Datadog API key: reading secret attune-system/datadog: not found")
	c.must(c.Apply(t.Context(), "attune-system", datadogSecret))
	n.awaitUsage("datadog")

	c.says(n.plugin(nil, "explain", "deploy/web", "--live"), "set DD_API_KEY and DD_APP_KEY")
	keys := []string{"DD_API_KEY=" + backends.DatadogAPIKey, "DD_APP_KEY=" + backends.DatadogAppKey}
	c.says(n.plugin(keys, "explain", "deploy/web", "--live"), sameSample)

	n.policy(datadog)
	n.awaitFailure("reading secret " + n.Name + "/datadog: not found")
}

func TestWhatCloudWatchCannotCheckIsSaid(t *testing.T) {
	c := newCluster(t)
	n := c.tenant()
	n.policy(cloudWatch, `updateStrategy: {sloGuardrails: [{name: errors, query: errors, threshold: "1"}]}`)
	n.awaitUsage("cloudwatch")
	c.says(n.plugin(nil, "explain", "deploy/web", "--live"), sameSample, "cannot supply throttling data", "cannot supply SLO data")
}

var vpaCRD = sandbox.CRD("autoscaling.k8s.io/v1", "VerticalPodAutoscaler")

func TestAVPAsTargetIsAppliedAtFullConfidence(t *testing.T) {
	c := newCluster(t)
	n := c.tenant()
	vpa := func(target, status string) {
		manifest := "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, " +
			"spec: {targetRef: {kind: Deployment, name: " + target + "}, updatePolicy: {updateMode: 'Off'}}, status: {" + status + "}}"
		n.Eventually("the VPA is stored", func() error { return n.TryApply(manifest) })
	}
	const recommended = "recommendation: {containerRecommendations: [{containerName: app, target: {cpu: 1250m, memory: '1073741824'}}]}"
	n.policy("vpa: {name: web}", "updateStrategy: {type: Auto}")
	n.awaitFailure("its CRD is not installed")
	n.Apply(vpaCRD)
	vpa("other", recommended)
	n.awaitFailure(`is for "other"`)
	vpa("web", recommended+", conditions: [{type: RecommendationProvided, status: 'False'}]")
	n.policy("vpa: {name: web}, historyWindow: 1d", "updateStrategy: {type: Auto}")
	n.awaitFailure("the VPA has no recommendation")
	vpa("web", recommended)
	n.policy("vpa: {name: web}", "updateStrategy: {type: Auto}")
	n.Eventually("the pod has the VPA's target and the overhead", func() error {
		if got := n.Pods("web")[0].Spec.Containers[0].Resources.Requests.Cpu().String(); got != "1500m" {
			return fmt.Errorf("it has %s", got)
		}
		return nil
	})
	c.says(n.plugin(nil, "explain", "deploy/web", "--live"), "the VPA's target, at full confidence", sameSample, "cannot supply throttling data")
}
