package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const pullRequestField = "updateStrategy.export.pullRequest."

// proposing returns the policies that have pull requests on.
func proposing(ctx context.Context, v *view.View) ([]*view.Policy, error) {
	policies, err := v.Policies(ctx)
	return slices.DeleteFunc(slices.Clone(policies), func(p *view.Policy) bool {
		return !p.Active() || p.Settings.Update.Export.PullRequest == nil || len(p.Errors) > 0
	}), err
}

// pullRequestState is the agent's word on the policy as it is now, or empty.
func pullRequestState(p *view.Policy) metav1.Condition {
	if c := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionGitOpsPullRequest); c != nil && c.ObservedGeneration == p.Generation {
		return *c
	}
	return metav1.Condition{}
}

func forgeToken(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := proposing(ctx, v)
	outcome, read := check.Fine("no policy lacks its forge token"), map[check.Object]bool{}
	for _, p := range policies {
		pr := p.Settings.Update.Export.PullRequest
		if pr.DryRun || pr.TokenSecretRef == nil {
			continue
		}
		ref := reference{
			policy: p, field: pullRequestField + "tokenSecretRef", origin: pr.TokenOrigin, key: pr.TokenSecretRef.Key,
			object: check.Object{Kind: kindSecret, Namespace: p.Namespace, Name: pr.TokenSecretRef.Name},
		}
		if !read[ref.object] && len(read) == maxSecretReads {
			continue
		}
		read[ref.object] = true
		if found, unread := keysOf(ctx, v, ref.object); unread != nil {
			err = unread
		} else if !slices.Contains(found.Filled, ref.key) {
			outcome.Add(ref.finding(found))
		}
	}
	if len(outcome.Findings) > 0 {
		return outcome, nil
	}
	return outcome, err
}

// forgeEndpoint applies the agent's rules to the address, and calls nothing: only
// the agent knows what a name resolves to in the cluster.
func forgeEndpoint(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := proposing(ctx, v)
	outcome := check.Fine("no forge's address is refused")
	for _, p := range policies {
		pr, state := p.Settings.Update.Export.PullRequest, pullRequestState(p)
		// An agent that has not objected may have been told to allow loopback.
		_, refused := forge.NewEndpoint(pr, guard.Guard{AllowLoopback: state.Reason != "" && state.Reason != v1alpha1.GitOpsEndpointBlocked})
		finding := check.Finding{Severity: check.Fail, Object: policyObject(p)}
		if failure, ok := errors.AsType[*forge.Error](refused); ok {
			finding.Cause, finding.Fix = failure.Problem, failure.Fix
		} else if state.Reason == v1alpha1.GitOpsEndpointBlocked {
			finding.Cause, finding.Fix = state.Message, "correct apiUrl, or allow a private address"
		} else {
			continue
		}
		if class, ok := errors.AsType[*guard.BlockedError](refused); ok && class.Class == guard.Private {
			finding.Commands = []string{set(holder(p, pr.APIURLOrigin), pullRequestField+"allowPrivateEndpoints", true)}
		}
		outcome.Add(finding)
	}
	return outcome, err
}

func pullRequests(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := proposing(ctx, v)
	outcome := check.Fine("no pull request is held up")
	for _, p := range policies {
		object := policyObject(p)
		switch state := pullRequestState(p); state.Reason {
		case v1alpha1.GitOpsPullRequestFailed:
			outcome.Add(check.Finding{Severity: check.Fail, Object: object, Cause: state.Message, Fix: "mend that, and the agent tries again within a minute"})
		case v1alpha1.GitOpsBranchHasOtherCommits:
			outcome.Add(check.Finding{Object: object, Cause: state.Message, Fix: "merge or delete the branch, and updates resume"})
		}
		if p.Status.GitOpsPR == nil {
			continue
		}
		for _, skipped := range p.Status.GitOpsPR.Skipped {
			left := check.Object{Kind: string(skipped.Kind), Namespace: p.Namespace, Name: skipped.Workload, Policy: p.Name}
			outcome.Add(check.Finding{
				Object: left, Detail: "container " + skipped.Container, Cause: "left out of pull requests: " + skipped.Message,
				Fix: "try the edit in a checkout", Commands: []string{attune("diff", left, "--write", ".", "--dry-run")},
			})
		}
	}
	return outcome, err
}

// templateOwner finds a fight before it starts: a tool that applies a workload
// from Git puts back the template that persistence wrote.
func templateOwner(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := v.Policies(ctx)
	outcome := check.Fine("no persisted template belongs to Argo CD, Flux or Helm")
	for _, p := range policies {
		kind := workload.KindOf(p.Spec.TargetRef.Kind)
		if !p.Active() || p.Settings.Update.TemplatePersistence == "" || kind == nil {
			continue
		}
		byNamespace, _ := v.Workloads(ctx, kind) // target-name reports an error
		for _, w := range byNamespace[p.Namespace] {
			tool := deployedBy(&w.ObjectMeta)
			if tool == "" || !settings.Matches(p.AttunePolicy, w.Kind, w.Name, w.Labels) || workload.IsTrue(w.Annotations[v1alpha1.AnnotationSkip]) {
				continue
			}
			const field = "updateStrategy.templatePersistence.enabled"
			outcome.Add(check.Finding{
				Object:   check.Object{Kind: string(w.Kind), Namespace: w.Namespace, Name: w.Name, Policy: p.Name},
				Cause:    fmt.Sprintf("%s manages the template that templatePersistence writes; when it puts the old size back, the pods roll again", tool),
				Fix:      "turn persistence off, and put sizes in Git with export.pullRequest or kubectl attune diff --write",
				Commands: []string{set(policyObject(p), field, false)},
			})
		}
	}
	return outcome, err
}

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
