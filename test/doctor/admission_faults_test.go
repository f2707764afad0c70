package doctor_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

const sizingNewPods = "updateStrategy: {type: Auto, initialSizing: true}"

// byDefault leaves initialSizing unset, which is no fault where it cannot work.
func byDefault(s *scene) { s.policy("web", onWeb, fromShared, auto) }

func killedUnder(memory string) func(*scene) {
	return func(s *scene) {
		s.web(func(d *sandbox.Deployment) { d.Containers[0].MemoryLimit = "1Gi" })
		s.policy("web", onWeb, fromShared, "memory: "+memory)
		s.Control(s.Pods("web")[0]).Kill("app", kubelet.OOMKilled)
	}
}

func controllingTheLimit(s *scene) {
	s.policy("web", onWeb, fromShared, "memory: {oomBump: {}, controlledValues: RequestsAndLimits}")
}

var admissionFaults = []fault{
	{
		name: "a label that no node has", check: "node-pools", status: warn, says: []string{"none of its nodes has the label example.com/pool", "groupBy.nodeLabel"},
		quiet: []string{"verdicts"}, seed: withPolicy(onWeb, fromShared, "groupBy: {nodeLabel: example.com/pool}"),
		repair: func(s *scene) { s.policy("web", onWeb, fromShared, "groupBy: {}") },
	},
	{
		name: "namespace opted out", check: "initial-sizing", status: fail, says: []string{"initial-sizing=disabled", "attune.io/initial-sizing=enabled"},
		seed: func(s *scene) {
			s.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: $NAMESPACE, labels: {attune.io/initial-sizing: disabled}}}")
			withPolicy(onWeb, fromShared, sizingNewPods)(s)
		},
		repair: byDefault,
	},
	{
		name: "no sizing webhook", check: "initial-sizing", status: fail, says: []string{"is not installed", "initialSizing.enabled"},
		seed: withPolicy(onWeb, fromShared, sizingNewPods), repair: byDefault,
	},
	{
		name: "no requests", check: "new-pods", status: warn, says: []string{"has no cpu request", "addMissingRequests"}, quiet: []string{"verdicts"},
		seed: func(s *scene) {
			s.web(func(d *sandbox.Deployment) { d.Containers[0].CPU = "" })
			s.policy("web", onWeb, fromShared, auto)
		},
		repair: func(s *scene) { s.policy("web", onWeb, fromShared, auto, "controlledResources: [memory]") },
	},
	{
		name: "no room for a boost", check: "startup-boost", status: warn, says: []string{"no room for a boost"}, quiet: []string{"verdicts"},
		seed: withPolicy(onWeb, fromShared, auto, "cpu: {minAllowed: 200m, maxAllowed: 200m, startupBoost: {multiplier: '2', duration: 1h}}"),
		repair: func(s *scene) {
			s.policy("web", onWeb, fromShared, auto, "cpu: {minAllowed: 200m, startupBoost: {multiplier: '2', duration: 1h}}")
		},
	},
	{
		name: "a bump under a fixed limit", check: "oom-bump", status: warn, says: []string{"request alone cannot", "RequestsAndLimits"},
		quiet: []string{"verdicts"}, seed: killedUnder("{oomBump: {}}"), repair: controllingTheLimit,
	},
	{
		name: "a bump at maxAllowed", check: "oom-bump", status: warn, says: []string{"stops at memory.maxAllowed, 550Mi"},
		seed: killedUnder("{oomBump: {}, controlledValues: RequestsAndLimits, maxAllowed: 550Mi}"), repair: controllingTheLimit,
	},
}

// installWebhook installs the chart's validating webhook, with no agent behind it.
func (s *scene) installWebhook(served bool, values ...string) {
	s.t.Helper()
	_, err := s.Sandbox.InstallWebhooks(s.t.Context(), s.Name, append(values, "initialSizing.enabled=false")...)
	s.must(err)
	s.t.Cleanup(func() {
		configuration := &registration.ValidatingWebhookConfiguration{}
		configuration.Name = s.Name
		s.must(client.IgnoreNotFound(s.Sandbox.Client.Delete(context.Background(), configuration)))
	})
	s.heartbeat(func(a *agentinfo.Agent) { a.Flags.EnableWebhooks = served })
}

// trustFor gives the webhook a CA that was made an hour ago.
func (s *scene) trustFor(lifetime time.Duration) {
	s.t.Helper()
	chain, _, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{Host: "webhook", MaxAge: lifetime})
	s.must(err)
	var configuration registration.ValidatingWebhookConfiguration
	s.must(s.Sandbox.Client.Get(s.t.Context(), client.ObjectKey{Name: s.Name}, &configuration))
	configuration.Webhooks[0].ClientConfig.CABundle = chain
	s.must(s.Sandbox.Client.Update(s.t.Context(), &configuration))
}

// answerWebhook stands in for the agent, which takes only POST.
func answerWebhook(s *scene) {
	mux := http.NewServeMux()
	mux.Handle("POST /validate", http.NotFoundHandler())
	server := httptest.NewTLSServer(mux)
	s.t.Cleanup(server.Close)
	s.trustFor(24 * time.Hour)
	s.must(s.Sandbox.Expose(s.t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: s.Name + "-webhook"}, 443, server.Listener.Addr().String()))
}

// serveAs has an account run an agent that watches only the scene's namespace.
func (s *scene) serveAs(account string, flags agentinfo.Flags) {
	s.heartbeat(func(a *agentinfo.Agent) {
		a.User, a.WatchNamespaces = "system:serviceaccount:"+sandbox.AgentNamespace+":"+account, []string{s.Name}
		a.Flags = flags
	})
}

func (s *scene) serveWebhookAs(account string) {
	s.serveAs(account, agentinfo.Flags{EnableWebhooks: true, WebhookName: s.Name, WebhookIssueCertificate: true})
}

func serveWebhookWithoutItsRules(s *scene) {
	s.installWebhook(true)
	s.serveWebhookAs("attune")
}

// These are the whole cluster's, like clusterFaults.
var webhookFaults = []fault{
	{
		name: "webhook permissions, from the chart", check: "agent-permissions", status: fail,
		says: []string{"may not get or update validatingwebhookconfigurations", "may not get mutatingwebhookconfigurations"},
		seed: serveWebhookWithoutItsRules, repair: func(s *scene) { s.serveWebhookAs(s.Name) },
	},
	{
		name: "webhook permissions, by hand", check: "agent-permissions", status: fail,
		says: []string{"may not update secrets named", "-webhook in namespace " + sandbox.AgentNamespace},
		seed: serveWebhookWithoutItsRules,
	},
	{
		name: "no CA bundle", check: "webhooks", status: fail, says: []string{"no CA that is valid", "kubectl logs"},
		seed: func(s *scene) { s.installWebhook(true) }, repair: answerWebhook,
	},
	{
		name: "expired CA", check: "webhooks", status: fail, says: []string{"no CA that is valid"},
		seed: func(s *scene) { s.installWebhook(true); s.trustFor(time.Minute) }, repair: answerWebhook,
	},
	{
		name: "silent webhook", check: "webhooks", status: fail, says: []string{"gets no answer from Service", "firewall"},
		seed: func(s *scene) { s.installWebhook(true); s.trustFor(24 * time.Hour) }, repair: answerWebhook,
	},
	{
		name: "leftover webhook", check: "webhooks", status: fail, says: []string{"has webhooks off"},
		seed: func(s *scene) { s.installWebhook(false) },
	},
}
