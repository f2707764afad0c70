package agent_test

import (
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ownUser runs the agent as a user of its own, with these rules.
func (w *world) ownUser(rules ...rbacv1.PolicyRule) {
	w.t.Helper()
	var err error
	w.identity, err = w.Sandbox.User(w.Name)
	w.must(err)
	w.allow("base", rules)
}

// everything is the rule of a user whose permissions are not what a test is about.
var everything = rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"*"}}

// allow gives that user more rules, and waits until they are in force.
func (w *world) allow(name string, rules []rbacv1.PolicyRule) {
	w.t.Helper()
	named := metav1.ObjectMeta{Name: w.Name + "-" + name}
	w.must(w.Sandbox.Client.Create(w.t.Context(), &rbacv1.ClusterRole{ObjectMeta: named, Rules: rules}))
	w.must(w.Sandbox.Client.Create(w.t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: named,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: named.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: w.Name}},
	}))
	rule := rules[slices.IndexFunc(rules, func(rule rbacv1.PolicyRule) bool { return len(rule.ResourceNames) == 0 })]
	first := authorizationv1.ResourceAttributes{Group: rule.APIGroups[0], Resource: rule.Resources[0], Verb: rule.Verbs[0]}
	w.Eventually("the role is in force", func() error {
		if allowed, err := w.Sandbox.Can(w.t.Context(), w.Name, first); err != nil || allowed {
			return err
		}
		return fmt.Errorf("%+v is refused", first)
	})
}

// without gives the agent the chart's cluster role less one resource, until mended.
func without(resource string) func(*world) outage {
	return func(w *world) outage {
		var role rbacv1.ClusterRole
		w.must(w.Sandbox.Client.Get(w.t.Context(), client.ObjectKey{Name: "attune"}, &role))
		var kept, withheld []rbacv1.PolicyRule
		for _, rule := range role.Rules {
			if slices.Contains(rule.Resources, resource) {
				withheld = append(withheld, rule)
			} else {
				kept = append(kept, rule)
			}
		}
		w.ownUser(kept...)
		return outage{mend: func() { w.allow("rest", withheld) }}
	}
}
