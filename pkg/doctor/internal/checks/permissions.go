package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"attune.io/attune/charts"
	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const (
	parallelReviews = 16
	// maxReviewedNamespaces bounds the reviews for an agent that has a Role in each.
	maxReviewedNamespaces = 10
)

// grant is some verbs on one resource, in a namespace or in all.
type grant struct {
	Group     string   `json:"group,omitempty"`
	Resource  string   `json:"resource"`
	Names     []string `json:"names,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	Verbs     []string `json:"verbs"`
}

// neededGrants reads the file that the chart's roles are made from.
func neededGrants(ownNamespace string) (grants []grant, err error) {
	for document := range strings.SplitSeq(charts.Roles, "\n---\n") {
		var role rbacv1.Role
		if err := yaml.Unmarshal([]byte(document), &role); err != nil {
			return nil, err
		}
		namespace := ""
		if role.Kind == "Role" {
			namespace = ownNamespace
		}
		for _, rule := range role.Rules {
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					grants = append(grants, grant{group, resource, rule.ResourceNames, namespace, rule.Verbs})
				}
			}
		}
	}
	return grants, nil
}

// subject returns who the agent is. One that cannot write its Lease still has a pod.
func subject(ctx context.Context, v *view.View) (agentinfo.Agent, error) {
	agents, err := view.Agents(ctx, v)
	if err != nil {
		return agentinfo.Agent{}, err
	}
	if len(agents) > 0 && agents[0].User != "" {
		return agents[0], nil
	}
	pods, err := v.AgentPods(ctx)
	if err != nil || len(pods) == 0 {
		return agentinfo.Agent{}, err
	}
	agent := agentinfo.Agent{Namespace: pods[0].Namespace}
	agent.User = fmt.Sprintf("system:serviceaccount:%s:%s", agent.Namespace, cmp.Or(pods[0].Spec.ServiceAccountName, "default"))
	for _, container := range pods[0].Spec.Containers {
		for _, arg := range container.Args {
			readFlag(&agent.Info, arg)
		}
	}
	agent.Groups = []string{"system:serviceaccounts", "system:serviceaccounts:" + agent.Namespace, "system:authenticated"}
	return agent, nil
}

// readFlag takes an argument as the chart writes it.
func readFlag(info *agentinfo.Info, arg string) {
	switch name, value, _ := strings.Cut(arg, "="); name {
	case "--watch-namespaces":
		info.WatchNamespaces = strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
	case "--enable-webhooks":
		info.Flags.EnableWebhooks = value != "false"
	case "--metrics-secure":
		info.Flags.MetricsSecure = value != "false"
	case "--datadog-api-key-secret":
		info.Flags.OwnDatadogKeys = value != ""
	case "--webhook-name":
		info.Flags.WebhookName = value
	case "--webhook-issue-certificate":
		info.Flags.WebhookIssueCertificate = value != "false"
	}
}

func agentPermissions(ctx context.Context, v *view.View) (check.Outcome, error) {
	agent, err := subject(ctx, v)
	if err != nil || agent.User == "" {
		return check.Skip("the agent's identity is not known"), err
	}
	lacking, err := view.Ask(v, "permissions that the agent lacks", func(live *view.Live) ([]grant, error) {
		needed, err := scopedGrants(ctx, v, live, agent)
		if err != nil {
			return nil, err
		}
		return denied(ctx, live, agent, slices.Concat(needed, webhookGrants(ctx, v, agent), reviewGrants(agent)))
	})
	outcome := check.Fine("it has every permission that it needs")
	policies, _ := view.Policies(ctx, v) // Then none needs a write.
	writes := slices.ContainsFunc(policies, func(p *view.Policy) bool {
		return p.Settings.Update.Type.Resizes() || p.Settings.Update.TemplatePersistence != ""
	})
	exports := slices.ContainsFunc(policies, func(p *view.Policy) bool { return p.Settings.Update.Export.ConfigMap })
	for _, g := range lacking {
		// The chart leaves these writes out on purpose. A bundle of v0.1.0 lists the optional ones here too.
		if g.changesWorkloads() && !writes || g.Resource == "configmaps" && !exports {
			g.Verbs = slices.DeleteFunc(slices.Clone(g.Verbs), func(verb string) bool { return verb != "get" && verb != "list" && verb != "watch" })
		}
		if len(g.Verbs) > 0 {
			outcome.Add(g.finding(agent))
		}
	}
	if err != nil {
		return outcome, err
	}
	recommendOnly := slices.ContainsFunc(lacking, func(g grant) bool { return g.Resource == "pods/resize" })
	optional, err := optionalPermissions(ctx, v, agent, recommendOnly)
	outcome.Findings = append(outcome.Findings, optional...)
	if v.Live == nil && view.IsUnavailable(err) {
		// Such a bundle has no second answer.
		return outcome, nil
	}
	return outcome, err
}

func (g grant) changesWorkloads() bool {
	resource, _, _ := strings.Cut(g.Resource, "/")
	return resource == "pods" || slices.Contains([]string{"apps", "batch", "argoproj.io", "autoscaling", "keda.sh"}, g.Group)
}

// reviewGrants is what it takes to tell who scrapes the metrics.
func reviewGrants(agent agentinfo.Agent) []grant {
	if !agent.Flags.MetricsSecure {
		return nil
	}
	return []grant{{Group: authenticationv1.GroupName, Resource: "tokenreviews", Verbs: []string{"create"}}}
}

// scopedGrants drops the kinds that are not installed and, for an agent that
// watches only some namespaces, asks for the rest in those.
func scopedGrants(ctx context.Context, v *view.View, live *view.Live, agent agentinfo.Agent) (scoped []grant, err error) {
	needed, err := neededGrants(agent.Namespace)
	if err != nil {
		return nil, err
	}
	var groups metav1.APIGroupList
	if err := live.GetJSON(ctx, "/apis", &groups); err != nil {
		return nil, err
	}
	versions := map[string]string{"": "v1"}
	for _, group := range groups.Groups {
		versions[group.Name] = group.PreferredVersion.Version
	}
	watched := agent.WatchNamespaces[:min(len(agent.WatchNamespaces), maxReviewedNamespaces)]
	if v.Namespace != "" && slices.Contains(agent.WatchNamespaces, v.Namespace) {
		watched = []string{v.Namespace}
	}
	for _, g := range needed {
		if versions[g.Group] == "" {
			continue
		}
		namespaces := []string{g.Namespace}
		if g.Namespace == "" && len(watched) > 0 {
			served, err := v.Served(ctx, schema.GroupVersion{Group: g.Group, Version: versions[g.Group]})
			if err != nil {
				return nil, err
			}
			if served[g.Resource].Namespaced {
				namespaces = watched
			}
		}
		for _, g.Namespace = range namespaces {
			scoped = append(scoped, g)
		}
	}
	return scoped, nil
}

// denied asks the API server, so that every authorizer has its say.
func denied(ctx context.Context, live *view.Live, agent agentinfo.Agent, needed []grant) ([]grant, error) {
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(parallelReviews)
	for i := range needed {
		g := &needed[i]
		reviews.Go(func() error {
			var refused []string
			for _, verb := range g.Verbs {
				review, err := live.API.AuthorizationV1().SubjectAccessReviews().Create(ctx, g.review(agent, verb), metav1.CreateOptions{})
				if err != nil {
					return view.Limit(err, "ask what the agent may do")
				}
				if !review.Status.Allowed {
					refused = append(refused, verb)
				}
			}
			g.Verbs = refused
			return nil
		})
	}
	if err := reviews.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(needed, func(g grant) bool { return len(g.Verbs) == 0 }), nil
}

func (g grant) review(agent agentinfo.Agent, verb string) *authorizationv1.SubjectAccessReview {
	resource, subresource, _ := strings.Cut(g.Resource, "/")
	attributes := &authorizationv1.ResourceAttributes{Namespace: g.Namespace, Verb: verb, Group: g.Group, Resource: resource, Subresource: subresource}
	if len(g.Names) > 0 {
		attributes.Name = g.Names[0]
	}
	return &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{User: agent.User, Groups: agent.Groups, ResourceAttributes: attributes},
	}
}

func (g grant) finding(agent agentinfo.Agent) check.Finding {
	object := check.Object{Kind: "User", Name: agent.User}
	if account, found := strings.CutPrefix(agent.User, "system:serviceaccount:"); found {
		object.Kind = "ServiceAccount"
		object.Namespace, object.Name, _ = strings.Cut(account, ":")
	}
	cause, value := "the agent may not "+g.String(), ""
	if g.Namespace != "" {
		cause += " in namespace " + g.Namespace
	}
	if g.changesWorkloads() {
		value = ", without recommendOnly if policies are to resize"
	}
	return check.Finding{
		Severity: check.Fail, Object: object, Topic: "the agent lacks permissions", Cause: cause,
		Fix: "upgrade the chart" + value + ", or grant it by hand", Commands: g.byHand(agent),
		Effect: agentMay,
	}
}

// resource is as kubectl takes it: deployments.apps, or pods/resize.
func (g grant) resource() string {
	resource, subresource, _ := strings.Cut(g.Resource, "/")
	return strings.TrimSuffix(strings.TrimSuffix(resource+"."+g.Group, ".")+"/"+subresource, "/")
}

func (g grant) String() string {
	verbs := strings.ReplaceAll(text.List(g.Verbs, len(g.Verbs)), " and ", " or ")
	return strings.Join(append([]string{verbs + " " + g.resource()}, g.Names...), " named ")
}

// byHand returns the commands that make a role for it, and bind that to the agent.
func (g grant) byHand(agent agentinfo.Agent) check.Script {
	name := strings.Join(slices.Concat([]string{"attune"}, g.Verbs, []string{strings.NewReplacer("/", "-", ".", "-").Replace(g.resource())}, g.Names), "-")
	kind := "clusterrole"
	if g.Namespace != "" {
		kind = "role"
	}
	rule := []string{"create", kind, name, "--verb=" + strings.Join(g.Verbs, ","), "--resource=" + g.resource()}
	for _, only := range g.Names {
		rule = append(rule, "--resource-name="+only)
	}
	return slices.Concat(
		kubectl(append(rule, inNamespace(g.Namespace)...)...),
		kubectl(append([]string{"create", kind + "binding", name, "--" + kind + "=" + name, "--user=" + agent.User}, inNamespace(g.Namespace)...)...),
	)
}
