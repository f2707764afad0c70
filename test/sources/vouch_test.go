package sources_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/tenancy"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// lookAlike makes a namespace with a Service named prometheus, and a pod for each account.
func (c *cluster) lookAlike(namespace string, accounts ...string) {
	c.t.Helper()
	ctx := c.t.Context()
	c.must(c.CreateNamespace(ctx, namespace))
	c.must(c.Apply(ctx, namespace, "{apiVersion: v1, kind: Service, metadata: {name: prometheus}, spec: {ports: [{port: 9090}]}}"))
	c.t.Cleanup(func() {
		c.must(c.Client.DeleteAllOf(context.Background(), &corev1.Service{}, client.InNamespace(namespace)))
		c.must(c.Client.DeleteAllOf(context.Background(), &corev1.Pod{}, client.InNamespace(namespace)))
	})
	for i, account := range accounts {
		if !slices.Contains(accounts[:i], account) {
			_, err := c.ServiceAccount(ctx, namespace, account)
			c.must(err)
		}
		c.must(c.Client.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint(account, "-", i)},
			Spec:       corev1.PodSpec{ServiceAccountName: account, SchedulerName: "none", Containers: []corev1.Container{{Name: "app", Image: "app"}}},
		}))
	}
}

// letListPods binds in one namespace or, for "", in all.
func (c *cluster) letListPods(namespace string, subject rbacv1.Subject) {
	c.t.Helper()
	c.must(c.Apply(c.t.Context(), "", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: scraper},
  rules: [{apiGroups: [""], resources: [pods], verbs: [list]}]}`))
	name, role := metav1.ObjectMeta{Namespace: namespace, GenerateName: "scraper-"}, rbacv1.RoleRef{Kind: "ClusterRole", Name: "scraper"}
	var binding client.Object = &rbacv1.RoleBinding{ObjectMeta: name, RoleRef: role, Subjects: []rbacv1.Subject{subject}}
	if namespace == "" {
		binding = &rbacv1.ClusterRoleBinding{ObjectMeta: name, RoleRef: role, Subjects: []rbacv1.Subject{subject}}
	}
	c.must(c.Client.Create(c.t.Context(), binding))
	c.t.Cleanup(func() { c.must(c.Client.Delete(context.Background(), binding)) })
}

func serviceAccount(namespace, name string) rbacv1.Subject {
	return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}
}

func TestAUsualNamespaceServesOthersOnceAnAdministratorVouchesForIt(t *testing.T) {
	c := newClusterWithoutAgent(t)
	c.lookAlike("observability", "server")
	c.must(c.Expose(t.Context(), client.ObjectKey{Namespace: "observability", Name: "prometheus"}, 9090, strings.TrimPrefix(c.Prometheus.URL, "http://")))
	const host = "prometheus.observability.svc:9090"
	c.resolving(host)
	n := c.tenant()
	n.policy("")
	c.start()
	const why, remedy = "a namespace that a tenant may have made", "its address is http://" + host
	n.awaitFailure(why)
	n.awaitFailure(remedy)
	c.says(n.plugin(nil, "doctor"), why, remedy)
	c.says(n.plugin(nil, "scan"), "deploy/web", host+", discovered")

	c.letListPods("", serviceAccount("observability", "server"))
	n.awaitUsage("prometheus")
	c.must(c.CheckAgentPermissions())
}

func TestOnlyAnAdministratorsGrantVouchesForANamespace(t *testing.T) {
	c := newCluster(t)
	c.agent.Kill()
	// The tenant's is the older, and grants what a tenant can. The real one's scraper is past the first page.
	c.lookAlike("mimir", "server")
	c.letListPods("mimir", serviceAccount("mimir", "server"))
	c.lookAlike("thanos", append(slices.Repeat([]string{"exporter"}, 101), "server")...)
	c.letListPods("", rbacv1.Subject{Kind: rbacv1.GroupKind, Name: "system:serviceaccounts"})
	nobody, err := c.User("nobody")
	c.must(err)
	agent, unable := discover.NewReferee(c.agent.Config, nil), discover.NewReferee(nobody.Config, nil)

	expect := func(what string, scope discover.Scope, want ...string) {
		t.Helper()
		sandbox.Eventually(t, what, func() error {
			found, err := discover.Find(t.Context(), c.Client, scope)
			fit, _ := discover.Serving(found, "shop")
			var got []string
			for _, one := range fit {
				got = append(got, one.Service.Namespace)
			}
			if err != nil || !slices.Equal(got, want) {
				return fmt.Errorf("got %+v, %w", found, err)
			}
			return nil
		})
	}
	expect("the agent trusts no name", discover.Scope{Referee: agent})
	expect("a user goes by names", discover.Scope{Referee: agent, Lenient: true}, "mimir", "thanos")

	c.letListPods("", serviceAccount("thanos", "server"))
	expect("the agent trusts the grant", discover.Scope{Referee: agent}, "thanos")
	expect("a user picks what the agent does", discover.Scope{Referee: agent, Lenient: true}, "thanos")
	expect("an error trusts none", discover.Scope{Referee: unable})
	expect("a user who cannot check goes by names", discover.Scope{Referee: unable, Lenient: true}, "mimir", "thanos")
	expect("a flag vouches", discover.Scope{Referee: agent, Only: []string{"mimir"}}, "mimir")
	expect("an unwatched namespace goes by its name", discover.Scope{Referee: discover.NewReferee(nobody.Config, []string{"thanos"})}, "mimir")

	// Its maker could point a Service at any private address, and name that in a policy.
	for namespace, reached := range map[string]bool{"mimir": false, "thanos": true, metav1.NamespaceSystem: true} {
		policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}}
		policy.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: "http://elsewhere." + namespace + ".svc"}
		source, err := open.Source(t.Context(), settings.Salvage(settings.Inputs{Policy: policy}), open.Options{
			Cluster: c.Client, Rules: tenancy.Rules{MonitoringNamespaces: discover.UsualNamespaces}, Discovery: discover.Scope{Referee: agent},
			// Whatever is dialled, only the sandbox's Prometheus is called.
			Guard: guard.Guard{Resolver: resolvingTo("10.9.8.7"), Proxy: http.ProxyURL(nil), Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(c.Prometheus.URL, "http://"))
			}},
		})
		c.must(err)
		_, err = source.(usage.SLOChecker).Evaluate(t.Context(), "shop", "vector(1)", time.Now())
		source.Close()
		if (err == nil) != reached || err != nil && usage.AsError(err).Cause != usage.CauseBlocked {
			t.Errorf("a Service in %s gave %v", namespace, err)
		}
	}
}
