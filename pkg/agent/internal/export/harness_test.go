package export

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/engines/worker"
	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/forgetest"
	"attune.io/attune/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{Pods: true, Prometheus: true}) }

// bench runs the loops' passes by hand against the real API server, on records
// that the test writes.
type bench struct {
	*sandbox.Namespace
	t     *testing.T
	clock *clocktesting.FakePassiveClock
	loop  *loop

	repository *forgetest.Repository
	forge      forge.Forge
	pulls      *pulls
	// calls and writes count what reaches the forge from the loop.
	calls, writes atomic.Int32
}

func newBench(t *testing.T) *bench {
	t.Helper()
	s := sandbox.Shared(t)
	b := &bench{Namespace: s.Namespace(t), t: t, clock: clocktesting.NewFakePassiveClock(time.Now().Truncate(time.Second))}
	b.loop = &loop{client: s.Client, live: s.Client, written: func(client.Object) {}, Options: Options{
		Renderer: worker.Self,
		Gatherer: &gather.Gatherer{Reader: s.Client}, Clock: b.clock, Guard: guard.Guard{AllowLoopback: true},
		Publish: func(*v1alpha1.AttunePolicy, events.Event) {},
	}}
	b.restart()
	return b
}

// restart loses all that the loop holds in memory.
func (b *bench) restart() {
	b.loop.Metrics = telemetry.New()
	b.pulls = newPulls(b.loop)
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) advance(d time.Duration) { b.clock.SetTime(b.clock.Now().Add(d)) }

func manifest(kind, name, cpu string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %s
metadata:
  name: %s
spec:
  replicas: 2
  selector: {matchLabels: {app: %.20[2]s}}
  template:
    metadata: {labels: {app: %.20[2]s}}
    spec:
      containers:
      - name: app
        image: app:1
        resources:
          requests:
            cpu: %[3]s # a guess
            memory: 1Gi
`, kind, name, cpu)
}

// policy applies a policy, and brings its records up to its generation.
func (b *bench) policy(name, export string) {
	b.t.Helper()
	b.Apply(fmt.Sprintf(`{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: %s}, spec: {
  targetRef: {kind: Deployment, selector: {matchLabels: {sized: "true"}}}, updateStrategy: {export: %s}}}`, name, export))
	var records v1alpha1.AttuneWorkloadList
	b.must(b.loop.client.List(b.t.Context(), &records, client.InNamespace(b.Name), client.MatchingFields{"spec.policy": name}))
	for _, record := range records.Items {
		b.editRecord(record.Name, func(*v1alpha1.AttuneWorkloadStatus) {})
	}
}

// workload makes one that asks for 1 core, and its record.
func (b *bench) workload(policy string, kind v1alpha1.WorkloadKind, name string, suggested v1alpha1.Millicores) {
	b.t.Helper()
	b.Apply(strings.Replace(manifest(string(kind), name, "1"), "      containers:", "      schedulerName: none\n      containers:", 1))
	record := workload.RecordName(kind, name)
	b.Create(&v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Name: record}, Spec: v1alpha1.AttuneWorkloadSpec{Policy: policy, Kind: kind, Name: name}})
	b.suggest(record, 1000, suggested)
}

func (b *bench) suggest(record string, template, suggested v1alpha1.Millicores) {
	b.t.Helper()
	b.editRecord(record, func(s *v1alpha1.AttuneWorkloadStatus) {
		s.Measurement.State = v1alpha1.MeasurementFresh
		s.Containers = []v1alpha1.ContainerSizes{{
			Name: "app", Template: v1alpha1.Size{CPURequest: template, MemoryRequest: 1 << 30}, Suggested: &v1alpha1.Size{CPURequest: suggested, MemoryRequest: 1 << 30},
		}}
	})
}

func (b *bench) editRecord(name string, edit func(*v1alpha1.AttuneWorkloadStatus)) {
	b.t.Helper()
	var record v1alpha1.AttuneWorkload
	var policy v1alpha1.AttunePolicy
	b.Get(name, &record)
	b.Get(record.Spec.Policy, &policy)
	record.Status.PolicyGeneration = policy.Generation
	edit(&record.Status)
	b.must(b.loop.client.Status().Update(b.t.Context(), &record))
}

const (
	web     = "deployment-web"
	webFile = "apps/web.yaml"
)

func pullRequest(r *forgetest.Repository, more string) string {
	return fmt.Sprintf(`{pullRequest: {enabled: true, provider: %s, repository: %s, apiUrl: %q, tokenSecretRef: {name: forge, key: token}, path: apps, %s}}`,
		r.Settings.Provider, r.Settings.Repository, r.Settings.APIURL, more)
}

func secret(token string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: forge}, stringData: {token: %q}}`, token)
}

// newForgeBench has policy shop, whose Deployment web should go from 1 core to 200m.
func newForgeBench(t *testing.T, provider v1alpha1.Provider) *bench {
	t.Helper()
	b := newBench(t)
	b.repository = forgetest.New(t, provider, forgetest.Files{webFile: manifest("Deployment", "web", "1"), "apps/api.yaml": manifest("Deployment", "api", "1")})
	b.forge, b.loop.tls = b.repository.Client(t), b.repository.TLS()
	b.Apply(secret(b.repository.Token + "\n"))
	b.policy("shop", pullRequest(b.repository, "labels: [sizes]"))
	b.workload("shop", v1alpha1.KindDeployment, "web", 200)
	return b
}

// pass runs one pass now, through an interceptor if one is given.
func (b *bench) pass(intercept forgetest.Interceptor) (metav1.Condition, v1alpha1.GitOpsPRStatus) {
	b.t.Helper()
	b.calls.Store(0)
	b.writes.Store(0)
	b.repository.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if b.calls.Add(1); r.Method != http.MethodGet {
			b.writes.Add(1)
		}
		if intercept == nil {
			next.ServeHTTP(w, r)
		} else {
			intercept(w, r, next)
		}
	})
	defer b.repository.Intercept(nil)
	_, err := b.pulls.Reconcile(b.t.Context(), reconcile.Request{NamespacedName: b.Key("shop")})
	b.must(err)
	return gitOpsStatus(b.Namespace, "shop")
}

func gitOpsStatus(ns *sandbox.Namespace, name string) (condition metav1.Condition, status v1alpha1.GitOpsPRStatus) {
	var policy v1alpha1.AttunePolicy
	ns.Get(name, &policy)
	if found := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionGitOpsPullRequest); found != nil {
		condition = *found
	}
	if policy.Status.GitOpsPR != nil {
		status = *policy.Status.GitOpsPR
	}
	return condition, status
}

// expect runs a pass when the next is due, and checks how it ends and whether it wrote.
func (b *bench) expect(reason string, writes bool) (metav1.Condition, v1alpha1.GitOpsPRStatus) {
	b.t.Helper()
	b.advance(recheck)
	condition, status := b.pass(nil)
	if condition.Reason != reason || (b.writes.Load() > 0) != writes {
		b.t.Fatalf("got %s (%s) after %d writes, want %s with writes %v", condition.Reason, condition.Message, b.writes.Load(), reason, writes)
	}
	return condition, status
}

func branchOf(namespace, policy string) string {
	v := &visit{input: input{policy: &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: policy}}}}
	v.pr = &settings.PullRequest{BaseBranch: "main", Path: "apps"}
	return v.branch()
}

func (b *bench) branch() string { return branchOf(b.Name, "shop") }

// requests checks the states of all the policy's requests, newest first.
func (b *bench) requests(states ...forge.State) []forge.Request {
	b.t.Helper()
	requests, err := b.forge.Requests(b.t.Context(), b.branch(), "main")
	b.must(err)
	var got []forge.State
	for _, r := range requests {
		got = append(got, r.State)
	}
	if fmt.Sprint(got) != fmt.Sprint(states) {
		b.t.Fatalf("the requests are %v, want %v", got, states)
	}
	return requests
}

func (b *bench) wantOnBranch(cpu string) {
	b.t.Helper()
	if got := b.repository.Checkout(b.branch())[webFile]; got != manifest("Deployment", "web", cpu) {
		b.t.Fatalf("want cpu %s, got\n%s", cpu, got)
	}
}
