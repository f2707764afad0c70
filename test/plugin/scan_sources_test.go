package plugin_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// Datadog, CloudWatch and STS are stand-ins that check keys and signatures.
func TestScanReadsOtherSourcesWithItsUsersCredentials(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	pods := s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "2", Memory: "1Gi"}}})
	usage := prom.Usage{
		Namespace: s.Name, Pod: pods[0].Name, Container: "app",
		CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi), From: time.Now().Add(-7 * 24 * time.Hour), To: time.Now().Add(time.Hour),
	}
	datadog, cloudWatch, sts := backends.NewDatadog(t), backends.NewCloudWatch(t), backends.NewSTS()
	t.Cleanup(sts.Close)
	datadog.Add(usage)
	cloudWatch.Add(usage)
	cloudWatch.Reader = backends.Assumed
	plugin, err := sandbox.Build(t.Context(), sandbox.PluginCommand)
	must(t, err)
	scan := func(fields string, env ...string) sandbox.Result {
		args := []string{"scan", "-n", s.Name, "-o", "wide"}
		for field := range strings.FieldsSeq(fields) {
			args = append(args, "--set", "metricsSource."+field)
		}
		cmd := s.Sandbox.Command(t.Context(), plugin, args...)
		cmd.Env = slices.Concat(cmd.Env, backends.Environment(sts), []string{
			"DD_API_KEY=", "DD_APP_KEY=", "DD_API_URL=" + datadog.URL, "SSL_CERT_FILE=" + datadog.CAFile, "AWS_ENDPOINT_URL_CLOUDWATCH=" + cloudWatch.URL,
		}, env)
		return sandbox.Run(t, cmd)
	}

	const site = "datadog.site=datadoghq.com"
	want(t, scan(site), 2, "DD_API_KEY")
	want(t, scan(site, "DD_API_KEY="+backends.DatadogAPIKey, "DD_APP_KEY="+backends.DatadogAppKey), 0, "app 1 2 200m", "1Gi 500Mi", "That saves", "from datadog")
	want(t, scan("cloudwatch.region=eu-west-1 cloudwatch.clusterName="+backends.Cluster+" cloudwatch.roleArn="+backends.Role),
		0, "app 1 2 200m", "1Gi 500Mi", "That saves", "from cloudwatch")
}
