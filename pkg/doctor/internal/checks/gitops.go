package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const pullRequestField = "updateStrategy.export.pullRequest."

// proposing returns the policies that have pull requests on.
func proposing(ctx context.Context, v *view.View) ([]*view.Policy, error) {
	policies, err := view.Policies(ctx, v)
	return slices.DeleteFunc(slices.Clone(policies), func(p *view.Policy) bool {
		return !p.Active() || p.Settings.Update.Export.PullRequest == nil || len(p.Errors) > 0 || p.Namespace == ""
	}), err
}

// pullRequestState is the agent's condition for the policy's current generation, or empty.
func pullRequestState(p *view.Policy) metav1.Condition {
	if c := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionGitOpsPullRequest); c != nil && c.ObservedGeneration == p.Generation {
		return *c
	}
	return metav1.Condition{}
}

func forgeToken(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := proposing(ctx, v)
	var references []reference
	for _, p := range policies {
		if pr := p.Settings.Update.Export.PullRequest; !pr.DryRun && pr.TokenSecretRef != nil {
			object := check.Object{Kind: kindSecret, Namespace: pr.TokenOrigin.SecretNamespace(p.Namespace, p.AgentNamespace), Name: pr.TokenSecretRef.Name}
			references = append(references, reference{p, pullRequestField + "tokenSecretRef", pr.TokenOrigin, object, pr.TokenSecretRef.Key})
		}
	}
	findings, unread := missingKeys(ctx, v, references)
	return check.Outcome{Fine: "no policy lacks its forge token", Findings: findings}, cmp.Or(err, unread)
}

// forgeEndpoint applies the agent's rules to the address, and calls nothing: only
// the agent knows what a name resolves to in the cluster.
var forgeEndpoint = check.Each(proposing, "no forge's address is blocked", func(p *view.Policy, outcome *check.Outcome) {
	pr, state := p.Settings.Update.Export.PullRequest, pullRequestState(p)
	// An agent that has not blocked the address may have been told to allow loopback.
	_, blocked := forge.NewEndpoint(pr, guard.Guard{AllowLoopback: state.Reason != "" && state.Reason != v1alpha1.GitOpsEndpointBlocked})
	finding := check.Finding{Severity: check.Fail, Object: policyObject(p)}
	if failure, ok := errors.AsType[*forge.Error](blocked); ok {
		finding.Cause, finding.Fix = failure.Problem, failure.Fix
	} else if state.Reason == v1alpha1.GitOpsEndpointBlocked {
		finding.Cause, finding.Fix = state.Message, "correct apiUrl, or allow a private address"
	} else {
		return
	}
	if class, ok := errors.AsType[*guard.BlockedError](blocked); ok && class.Class == guard.Private {
		finding.Commands = set(sourceOf(p, pr.APIURLOrigin), pullRequestField+"allowPrivateEndpoints", true)
		finding.Effect = "the agent may send the forge's token to a private address"
	}
	outcome.Add(finding)
})

var pullRequests = check.Each(proposing, "no pull request is held up", func(p *view.Policy, outcome *check.Outcome) {
	object := policyObject(p)
	switch state := pullRequestState(p); state.Reason {
	case v1alpha1.GitOpsPullRequestFailed:
		outcome.Add(check.Finding{Severity: check.Fail, Object: object, Cause: state.Message, Fix: "correct that, and the agent tries again within a minute"})
	case v1alpha1.GitOpsSizesHeld:
		outcome.Add(check.Finding{
			Object: object, Cause: "a gate keeps every change out of pull requests", Detail: state.Message,
			Fix: "see each reason and its fix", Commands: attune("diff", object),
		})
	case v1alpha1.GitOpsBranchHasOtherCommits:
		outcome.Add(check.Finding{Object: object, Cause: state.Message, Fix: "merge or delete the branch, and updates resume"})
	}
	if p.Status.GitOpsPR == nil {
		return
	}
	for _, skipped := range p.Status.GitOpsPR.Skipped {
		left := check.Object{Kind: string(skipped.Kind), Namespace: p.Namespace, Name: skipped.Workload, Policy: p.Name}
		outcome.Add(check.Finding{
			Object: left, Detail: "container " + skipped.Container, Cause: "left out of pull requests: " + skipped.Message,
			Fix: "try the edit in a checkout", Commands: attune("diff", left, "--write", ".", "--dry-run"),
		})
	}
})

// templateOwner finds a conflict before it starts: a tool that applies a workload
// from Git puts back the template that persistence wrote.
var templateOwner = check.Each(selections, "no persisted template belongs to Argo CD, Flux or Helm", func(s selection, outcome *check.Outcome) {
	for _, w := range s.matched {
		if tool := deployedBy(&w.ObjectMeta); tool != "" && s.Active() && s.Settings.Update.TemplatePersistence != "" && !w.Skipped() {
			outcome.Add(check.Finding{
				Object:   check.Object{Kind: string(w.Kind), Namespace: w.Namespace, Name: w.Name, Policy: s.Name},
				Cause:    fmt.Sprintf("%s manages the template that templatePersistence writes; when it puts the old size back, the pods roll again", tool),
				Fix:      "turn persistence off, and put sizes in Git with export.pullRequest or the plugin's diff --write",
				Effect:   "no template is written any more, so new pods start at the size in Git unless the webhook sizes them",
				Commands: set(policyObject(s.Policy), "updateStrategy.templatePersistence.enabled", false),
			})
		}
	}
})

// deployers are in order, as Flux installs charts with Helm.
var deployers = []struct {
	name     string
	managers []string
	// keys are those of its labels and annotations.
	keys []string
}{
	{"Argo CD", []string{"argocd-controller", "argocd-application-controller"}, []string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"}},
	{"Flux", []string{"kustomize-controller", "helm-controller"}, []string{"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"}},
	{"Helm", []string{"helm"}, []string{"meta.helm.sh/release-name"}},
}

func deployedBy(object *metav1.ObjectMeta) string {
	for _, d := range deployers {
		manages := func(entry metav1.ManagedFieldsEntry) bool {
			return slices.Contains(d.managers, strings.ToLower(entry.Manager))
		}
		marks := func(key string) bool { return object.Labels[key] != "" || object.Annotations[key] != "" }
		if slices.ContainsFunc(object.ManagedFields, manages) || slices.ContainsFunc(d.keys, marks) {
			return d.name
		}
	}
	return ""
}
