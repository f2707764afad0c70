package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sandbox.Main(m, sandbox.Options{})
}

// harness runs the policy loop alone, for one namespace, against the real API
// server. The test plays the apply loop.
type harness struct {
	*sandbox.Namespace
	t    *testing.T
	user sandbox.Identity
	stop func()

	mu     sync.Mutex
	events []events.Event
	passes int
	failed []telemetry.ErrorType
}

var attuneResources = []string{"attunepolicies", "attuneworkloads", "attunedefaults", "attunenamespacedefaults", "attuneclusterpolicies"}

func newHarness(t *testing.T) *harness {
	t.Helper()
	t.Parallel()
	h := &harness{Namespace: sandbox.Shared(t).Namespace(t), t: t}
	var err error
	h.user, err = h.Sandbox.User(h.Name)
	h.must(err)
	named := metav1.ObjectMeta{Name: h.Name}
	h.must(h.Sandbox.Client.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: named}))
	h.must(h.Sandbox.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: named,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: h.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: h.user.UserName}},
	}))
	h.permitAllBut("")
	return h
}

func (h *harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// permitAllBut lets the loop do anything but list and watch one resource.
func (h *harness) permitAllBut(denied string) {
	h.t.Helper()
	listable := append(slices.Clone(attuneResources), "namespaces", "pods")
	for _, kind := range workload.Kinds {
		listable = append(listable, kind.Resource)
	}
	everything := []string{"*"}
	h.must(h.Sandbox.Client.Update(h.t.Context(), &rbacv1.ClusterRole{
		ObjectMeta: metav1.ObjectMeta{Name: h.Name},
		Rules: []rbacv1.PolicyRule{
			{APIGroups: everything, Resources: everything, Verbs: []string{"get", "create", "update", "patch", "delete"}},
			{APIGroups: everything, Verbs: []string{"list", "watch"},
				Resources: slices.DeleteFunc(listable, func(r string) bool { return r == denied })},
		},
	}))
}

func (h *harness) start() *harness {
	h.t.Helper()
	mgr, err := manager.New(h.user.Config, manager.Options{
		Scheme:     h.Sandbox.Client.Scheme(),
		Metrics:    server.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	h.must(err)
	kinds := []cache.Kind{
		{Object: &v1alpha1.AttunePolicy{}, Resource: "attunepolicies"},
		{Object: &v1alpha1.AttuneClusterPolicy{}, Resource: "attuneclusterpolicies", ClusterScoped: true},
		{Object: &corev1.Namespace{}, Resource: "namespaces", ClusterScoped: true},
		{Object: &corev1.Pod{}, Resource: "pods"},
		{Object: &v1alpha1.AttuneDefaults{}, Resource: "attunedefaults", ClusterScoped: true},
		{Object: &v1alpha1.AttuneNamespaceDefaults{}, Resource: "attunenamespacedefaults"},
		{Object: &record{}, Resource: "attuneworkloads", Indexes: map[string]client.IndexerFunc{
			gather.ByPolicy: func(object client.Object) []string { return []string{object.(*record).Spec.Policy} },
		}},
	}
	for _, kind := range workload.Kinds {
		kinds = append(kinds, cache.Kind{Object: kind.New(), Resource: kind.Resource, Optional: kind.Optional})
	}
	m, err := cache.New(h.user.Config, cache.Options{
		Scheme: mgr.GetScheme(), Kinds: kinds, Namespaces: []string{h.Name}, Live: mgr.GetAPIReader(), Retry: time.Second,
	})
	h.must(err)
	h.must(mgr.Add(m))
	h.must(Setup(mgr, Options{
		Cache: m, Gatherer: &gather.Gatherer{Reader: m}, Workers: 2, Clock: clock.RealClock{},
		Publish: func(_ *v1alpha1.AttunePolicy, e events.Event) { h.locked(func() { h.events = append(h.events, e) }) },
		Begin:   func() func() { return func() { h.locked(func() { h.passes++ }) } },
		Failed:  func(step telemetry.ErrorType) { h.locked(func() { h.failed = append(h.failed, step) }) },
	}))
	ctx, cancel := context.WithCancel(h.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- mgr.Start(ctx) }()
	h.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			h.t.Error(err)
		}
	})
	h.t.Cleanup(h.stop)
	return h
}

func (h *harness) locked(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	do()
}

// policy applies a policy whose spec is the content of a YAML flow mapping.
func (h *harness) policy(name, spec string) {
	h.t.Helper()
	h.Apply(fmt.Sprintf("{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: %s}, spec: {%s}}", name, spec))
}

const (
	targetWeb  = "targetRef: {kind: Deployment, name: web}"
	targetTier = "targetRef: {kind: Deployment, selector: {matchLabels: {tier: front}}}"
)

func (h *harness) deployment(name string) *appsv1.Deployment {
	h.t.Helper()
	template := sandbox.Deployment{Name: name, Containers: []sandbox.Container{{CPU: "1"}}}.Template()
	d := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"tier": "front"}},
		Spec:       appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	}
	h.Create(d)
	return d
}

func (h *harness) patch(object client.Object, patch string) {
	h.t.Helper()
	h.must(h.Sandbox.Client.Patch(h.t.Context(), object, client.RawPatch(client.Merge.Type(), []byte(patch))))
}

func (h *harness) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: h.Name, Name: name}
}

// report writes a record's status, as the apply loop would.
func (h *harness) report(name string, status v1alpha1.AttuneWorkloadStatus) {
	h.t.Helper()
	blank := &record{ObjectMeta: h.named(name)}
	filled := &record{ObjectMeta: h.named(name), Status: status}
	h.must(h.Sandbox.Client.Status().Patch(h.t.Context(), filled, client.MergeFrom(blank)))
}

// waitReady waits for Ready to describe the present spec with a reason and a
// part of a message.
func (h *harness) waitReady(name, reason, part string) *v1alpha1.AttunePolicy {
	h.t.Helper()
	var policy *v1alpha1.AttunePolicy
	h.Eventually(name+" is "+reason, func() error {
		policy = &v1alpha1.AttunePolicy{}
		h.Get(name, policy)
		ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady)
		if ready == nil || ready.ObservedGeneration != policy.Generation || ready.Reason != reason || !strings.Contains(ready.Message, part) {
			return fmt.Errorf("Ready is %+v, want a message with %q", ready, part)
		}
		return nil
	})
	return policy
}

// waitRecords waits for each record's policy, which is "once NAME" for an orphan.
func (h *harness) waitRecords(want map[string]string) {
	h.t.Helper()
	h.Eventually("the records match", func() error {
		var list v1alpha1.AttuneWorkloadList
		h.must(h.Sandbox.Client.List(h.t.Context(), &list, client.InNamespace(h.Name)))
		got := map[string]string{}
		for _, r := range list.Items {
			if got[r.Name] = r.Spec.Policy; r.Orphaned() {
				got[r.Name] = "once " + r.Spec.FormerPolicy
			}
			if len(r.Finalizers) > 0 {
				return fmt.Errorf("%s has the finalizers %v", r.Name, r.Finalizers)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return fmt.Errorf("records (-want +got):\n%s", diff)
		}
		return nil
	})
}

func (h *harness) statusWrites() (count int) {
	h.t.Helper()
	requests, err := h.Sandbox.Requests(h.user.UserName)
	h.must(err)
	for _, request := range requests {
		if request.Subresource == "status" {
			count++
		}
	}
	return count
}
