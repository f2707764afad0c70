package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// hooked is a world whose agent serves the chart's webhooks.
type hooked struct {
	*world

	flags []string
}

// withWebhooks installs the webhooks and starts the agent. Values are the chart's.
func withWebhooks(w *world, values ...string) *hooked {
	w.t.Helper()
	h := installWebhooks(w, values...)
	h.serve()
	return h
}

func installWebhooks(w *world, values ...string) *hooked {
	w.t.Helper()
	hooks, err := w.Sandbox.InstallWebhooks(w.t.Context(), w.Name, values...)
	w.must(err)
	w.identity = hooks.Identity
	return &hooked{world: w, flags: hooks.Flags}
}

// serve starts the agent, and waits until the API server reaches it.
func (h *hooked) serve() {
	h.t.Helper()
	h.start(h.flags...)
	h.Eventually("the webhooks answer", func() error {
		if err := h.probe(h.t.Context()); err != nil {
			return err
		}
		return h.atLeast(1, "attune_webhook_duration_seconds", "webhook=validate")
	})
}

// probe has a valid policy admitted, and stores nothing.
func (h *hooked) probe(ctx context.Context) error {
	return h.Sandbox.Client.Create(ctx, &v1alpha1.AttunePolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.Name, Name: "probe"},
		Spec:       v1alpha1.AttunePolicySpec{TargetRef: v1alpha1.TargetRef{Kind: v1alpha1.KindDeployment, Name: "probe"}},
	}, client.DryRunAll)
}

// author applies objects as one user, and collects the warnings.
type author struct {
	t        testing.TB
	client   client.Client
	warnings []string
}

func (a *author) HandleWarningHeader(_ int, _, text string) { a.warnings = append(a.warnings, text) }

func newAuthor(t testing.TB, config *rest.Config) *author {
	t.Helper()
	a := &author{t: t}
	config = rest.CopyConfig(config)
	config.WarningHandler, config.WarningHandlerWithContext = a, nil
	var err error
	if a.client, err = sandbox.NewClient(config); err != nil {
		t.Fatal(err)
	}
	return a
}

// apply returns the refusal, or else the warnings.
func (a *author) apply(kind, namespace, name, spec string) (answer string, refused bool) {
	a.t.Helper()
	objects, err := sandbox.Decode(fmt.Sprintf("{apiVersion: attune.io/v1alpha1, kind: %s, metadata: {name: %s, namespace: %q}, spec: {%s}}",
		kind, name, namespace, spec))
	if err != nil {
		a.t.Fatal(err)
	}
	a.warnings = nil
	if err := a.client.Apply(a.t.Context(), client.ApplyConfigurationFromUnstructured(objects[0]), client.FieldOwner("test"), client.ForceOwnership); err != nil {
		return err.Error(), true
	}
	return strings.Join(a.warnings, "\n"), false
}

func (a *author) isRefused(kind, namespace, name, spec string, says ...string) {
	a.t.Helper()
	a.expect(true, kind, namespace, name, spec, says)
}

func (a *author) isAdmitted(kind, namespace, name, spec string, warnings ...string) {
	a.t.Helper()
	a.expect(false, kind, namespace, name, spec, warnings)
}

func (a *author) expect(refusal bool, kind, namespace, name, spec string, says []string) {
	a.t.Helper()
	answer, refused := a.apply(kind, namespace, name, spec)
	if refused != refusal {
		a.t.Errorf("%s {%s}: refused = %t: %s", kind, spec, refused, answer)
	}
	for _, want := range says {
		if !strings.Contains(answer, want) {
			a.t.Errorf("%s {%s}: the answer lacks %q: %s", kind, spec, want, answer)
		}
	}
}

const (
	policyKind            = "AttunePolicy"
	namespaceDefaultsKind = "AttuneNamespaceDefaults"
	ofWeb                 = "targetRef: {kind: Deployment, name: web}, "
)

func TestValidationRefusesWhatTheAgentCouldNotUse(t *testing.T) {
	t.Parallel()
	h := withWebhooks(newWorld(t))
	admin := newAuthor(t, h.Sandbox.Config)
	for spec, says := range map[string][]string{
		"updateStrategy: {schedule: {timezone: PST, daysOfWeek: [Wed]}}":                      {"PST", "Wed"},
		"cpu: {limitMultiplier: '2', controlledValues: RequestsOnly}":                         {"cpu.limitMultiplier"},
		"cpu: {startupBoost: {multiplier: '1', duration: 2m}}, memory: {oomBump: {hold: 0s}}": {"multiplier", "hold"},
		"cpu: {surge: {window: 2h}}, metricsSource: {historyWindow: 1h}":                      {"cpu.surge.window"},
		"cpu: {minAllowed: '2', maxAllowed: '1'}":                                             {"minAllowed"},
	} {
		says = append(says, "denied the request")
		admin.isRefused(policyKind, h.Name, "web", ofWeb+spec, says...)
		admin.isRefused(namespaceDefaultsKind, h.Name, "defaults", spec, says...)
		admin.isRefused("AttuneDefaults", "", h.Name, spec, says...)
	}
	// The schema refuses these first.
	admin.isRefused(policyKind, h.Name, "web", ofWeb+"updateStrategy: {cooldown: 0s, schedule: {windows: [{start: '02:00', end: '02:00'}]}}", "at least 1m", "must differ")
	admin.isRefused(policyKind, h.Name, "web", ofWeb+"memory: {limitMultiplier: '2'}", "RequestsAndLimits")
	admin.isAdmitted(policyKind, h.Name, "web", ofWeb+"updateStrategy: {schedule: {timezone: US/Eastern, daysOfWeek: [wednesday]}}")
	admin.isAdmitted(policyKind, h.Name, "web", ofWeb+"updateStrategy: {initialSizing: true}", "initialSizing has no effect")

	unwatched := h.Name + "-other"
	h.must(h.Sandbox.CreateNamespace(t.Context(), unwatched))
	admin.isAdmitted(namespaceDefaultsKind, unwatched, "defaults", "cpu: {minAllowed: 500m}, metricsSource: {historyWindow: 6h}")
	admin.isRefused(policyKind, unwatched, "web", ofWeb+"cpu: {maxAllowed: 200m}, memory: {surge: {window: 12h}}", "500m", "memory.surge.window")
	admin.isAdmitted(policyKind, unwatched, "web", ofWeb+"cpu: {maxAllowed: '1'}, memory: {surge: {window: 6h}}")
}

func TestOnlyAPolicyThatDependsOnUnreadableDefaultsIsRefused(t *testing.T) {
	t.Parallel()
	h := withWebhooks(newWorld(t))
	var role rbacv1.ClusterRole
	h.must(h.Sandbox.Client.Get(t.Context(), client.ObjectKey{Name: h.Name}, &role))
	role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "attunedefaults") })
	h.must(h.Sandbox.Client.Update(t.Context(), &role))
	admin := newAuthor(t, h.Sandbox.Config)
	h.Eventually("the agent cannot list defaults", func() error {
		if answer, refused := admin.apply(policyKind, h.Name, rand.String(8), ofWeb); refused || !strings.Contains(answer, "checked without its defaults") {
			return fmt.Errorf("the answer is %q", answer)
		}
		return nil
	})
	admin.isRefused(policyKind, h.Name, "web", ofWeb+"cpu: {maxAllowed: '1'}", "cannot list AttuneDefaults", "set minAllowed")
	admin.isRefused(policyKind, h.Name, "web", ofWeb+"cpu: {surge: {window: 1h}}", "cannot list AttuneDefaults")
	admin.isAdmitted(policyKind, h.Name, "web", ofWeb+"cpu: {minAllowed: 1m, maxAllowed: '1', surge: {window: 1h}}, metricsSource: {historyWindow: 1d}")
}

func TestAStoredInvalidValueBlocksNoOtherEditAndNoDeletion(t *testing.T) {
	t.Parallel()
	const stored = ofWeb + "updateStrategy: {schedule: {timezone: PST}}"
	w := newWorld(t)
	admin := newAuthor(t, w.Sandbox.Config)
	admin.isAdmitted(policyKind, w.Name, "web", stored)
	admin.isAdmitted(policyKind, w.Name, "old", stored)
	h := withWebhooks(w)

	admin.isAdmitted(policyKind, h.Name, "web", stored+", paused: true")
	admin.isRefused(policyKind, h.Name, "web", strings.Replace(stored, "PST", "IST", 1), "IST")
	old := &v1alpha1.AttunePolicy{}
	h.awaitCondition("old", v1alpha1.ConditionReady, v1alpha1.ReadyInvalidConfig)
	h.Get("old", old)
	h.must(h.Sandbox.Client.Delete(t.Context(), old))
	h.awaitGone("old", old)

	h.stop()
	admin.isRefused(policyKind, h.Name, "web", stored+", weight: 7", "failed calling webhook")
	admin.isAdmitted(policyKind, h.Name, "web", stored)
	policy := &v1alpha1.AttunePolicy{}
	h.Get("web", policy)
	h.must(h.Sandbox.Client.Patch(t.Context(), policy, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"team":"a"}}}`))))
	h.must(h.Sandbox.Client.Delete(t.Context(), policy))
}

func TestOnlyAReaderOfASecretMayNameItOrRedirectIt(t *testing.T) {
	t.Parallel()
	h := withWebhooks(newWorld(t))
	h.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: tenant}, rules: [
  {apiGroups: [attune.io], resources: [attunepolicies, attunenamespacedefaults], verbs: [create, patch]},
  {apiGroups: [""], resources: [secrets], resourceNames: [own], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tenant},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant}, subjects: [{kind: Group, name: tenants}]}`)
	identity, err := h.Sandbox.User("tenant", "tenants")
	h.must(err)
	admin, tenant := newAuthor(t, h.Sandbox.Config), newAuthor(t, identity.Config)
	// No workload is called web, so nothing is ever sent.
	here, there := "address: '"+h.prometheus.URL+"', ", "address: '"+h.prometheus.URL+"/other', "
	source := func(fields, secret string) string {
		return "metricsSource: {prometheus: {" + fields + "bearerTokenSecret: {name: " + secret + ", key: token}}}"
	}
	const refusal = "tenant may not get this Secret"
	h.Eventually("the tenant's role is in force", func() error {
		if answer, refused := tenant.apply(policyKind, h.Name, "own", ofWeb+source(here, "own")); refused {
			return fmt.Errorf("refused: %s", answer)
		}
		return nil
	})

	forge := "updateStrategy: {export: {pullRequest: {enabled: false, tokenSecretRef: {name: theirs, key: token}}}}"
	for _, spec := range []string{
		"metricsSource: {prometheus: {basicAuthSecret: {name: theirs}}}", "metricsSource: {prometheus: {headersSecret: {name: theirs}}}",
		source(here, "theirs"), forge, "metricsSource: {datadog: {apiKeySecretRef: {name: theirs, key: api-key}}}",
	} {
		tenant.isRefused(policyKind, h.Name, "web", ofWeb+spec, refusal)
		tenant.isRefused(namespaceDefaultsKind, h.Name, "defaults", spec, refusal)
	}

	admin.isAdmitted(policyKind, h.Name, "web", ofWeb+source(here, "theirs"))
	tenant.isAdmitted(policyKind, h.Name, "web", ofWeb+source(here, "theirs")+", paused: true")
	for _, redirected := range []string{there, here + "tls: {insecureSkipVerify: true}, ", here + "headers: {host: other}, "} {
		tenant.isRefused(policyKind, h.Name, "web", ofWeb+source(redirected, "theirs"), refusal)
	}

	admin.isAdmitted(namespaceDefaultsKind, h.Name, "defaults", "metricsSource: {prometheus: {"+here+"}}")
	admin.isAdmitted(policyKind, h.Name, "web", ofWeb+source("", "theirs"))
	tenant.isAdmitted(namespaceDefaultsKind, h.Name, "defaults", "metricsSource: {prometheus: {"+here+"}}, cpu: {percentile: 99}")
	tenant.isRefused(namespaceDefaultsKind, h.Name, "defaults", "metricsSource: {prometheus: {"+there+"}}", refusal)
	tenant.isRefused(namespaceDefaultsKind, h.Name, "second", "metricsSource: {prometheus: {"+there+"}}", refusal)
}

func TestTheAgentsOwnSecretGoesWithItsWebhooks(t *testing.T) {
	t.Parallel()
	h := withWebhooks(newWorld(t))
	h.stop()
	key := client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: h.Name + "-webhook"}
	h.must(h.Sandbox.Client.Get(t.Context(), key, &corev1.Secret{}))
	h.must(h.Sandbox.Client.Delete(t.Context(), &registration.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: h.Name}}))
	h.Eventually("the Secret is gone", func() error {
		if err := h.Sandbox.Client.Get(t.Context(), key, &corev1.Secret{}); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("%s is still there", key)
	})
}

func TestAGetThroughTheProxyIsTurnedDownAsDoctorExpects(t *testing.T) {
	t.Parallel()
	h := withWebhooks(newWorld(t))
	result := h.Sandbox.Kubectl(t, "get", "--raw", "/api/v1/namespaces/"+sandbox.AgentNamespace+"/services/https:"+h.Name+"-webhook:443/proxy/validate")
	if !strings.Contains(result.Stderr, "MethodNotAllowed") {
		t.Errorf("got %+v", result)
	}
}

func (h *hooked) caBundle() []byte {
	h.t.Helper()
	var configuration registration.ValidatingWebhookConfiguration
	h.must(h.Sandbox.Client.Get(h.t.Context(), client.ObjectKey{Name: h.Name}, &configuration))
	return configuration.Webhooks[0].ClientConfig.CABundle
}

// The Secret is written as cert-manager writes it; cert-manager itself does not run.
func TestACertificateAndItsCAAreReplacedWithNoFailedAdmission(t *testing.T) {
	t.Parallel()
	h := installWebhooks(newWorld(t), "webhooks.certManager.enabled=true")
	issue := func(lifetime time.Duration) (until float64) {
		host := h.Name + "-webhook." + sandbox.AgentNamespace + ".svc"
		chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(certutil.SelfSignedCertKeyOptions{Host: host, MaxAge: lifetime})
		h.must(err)
		parsed, err := certutil.ParseCertsPEM(chain)
		h.must(err)
		authority, err := certutil.EncodeCertificates(parsed[1])
		h.must(err)
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.AgentNamespace, Name: h.Name + "-webhook"}}
		h.must(client.IgnoreNotFound(h.Sandbox.Client.Delete(t.Context(), secret)))
		secret.Data = map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key, "ca.crt": authority}
		h.must(h.Sandbox.Client.Create(t.Context(), secret))
		return float64(parsed[0].NotAfter.Unix())
	}
	const expiry = "attune_webhook_certificate_expiry_timestamp_seconds"
	first := issue(24 * time.Hour)
	h.serve()
	h.awaitMetric(first, expiry)

	var admitted atomic.Int64
	var probing sync.WaitGroup
	done := make(chan struct{})
	probing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(100 * time.Millisecond):
			}
			if err := h.probe(t.Context()); err != nil {
				t.Errorf("admission %d failed: %v", admitted.Load(), err)
			}
			admitted.Add(1)
		}
	})
	finish := sync.OnceFunc(func() { close(done); probing.Wait() })
	defer finish()
	h.awaitMetric(issue(48*time.Hour), expiry)
	if got, err := certutil.ParseCertsPEM(h.caBundle()); len(got) != 2 {
		t.Errorf("the bundle holds %d CAs, want the old and the new: %v", len(got), err)
	}
	finish()
	t.Logf("%d admissions during the replacement", admitted.Load())

	// Open connections hide a CA that is not trusted, and a restart ends them.
	h.stop()
	h.serve()
}
