package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/engines"
	"attune.io/attune/internal/forge"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	maxSkipped = 20
	// sameChange is the least tolerance for counting a change as one that was declined.
	sameChange = size.One / 10
)

// visit brings a forge in line with a policy's drift. It learns all that it needs
// from the forge, so one that is cut short at any call is completed by the next.
type visit struct {
	input
	outcome
	drift    proposal.Drift
	pr       *settings.PullRequest
	now      time.Time
	forge    forge.Forge
	renderer engines.Program
	blobs    *blobCache
	listing  *commitListing

	base forge.Commit
	tree *forge.Tree
	// advised holds the subjects as they are judged for the tree.
	advised  []proposal.Subject
	requests []forge.Request
	// open is nil if no request is.
	open *forge.Request
}

func (v *visit) end(reason, format string, args ...any) {
	v.reason, v.message = reason, fmt.Sprintf(format, args...)
}

func (v *visit) noDrift() {
	v.upToDate, v.status.Skipped = true, nil
	switch held := proposal.Holds(v.drift.Subjects); {
	case len(v.drift.Subjects) == 0:
		v.end(v1alpha1.GitOpsWaitingForData, "no workload has a recommendation from fresh data")
	case len(held) > 0:
		v.sizesHeld(held)
	default:
		v.end(v1alpha1.GitOpsNoDrift, "no template differs from its recommendation by %s or more", text.Percent(v.pr.MinChange))
	}
}

func (v *visit) sizesHeld(held []string) {
	if v.end(v1alpha1.GitOpsSizesHeld, "%.600s", text.Clean(held[0])); len(held) > 1 {
		v.message += fmt.Sprintf(" (and %d more)", len(held)-1)
	}
}

func (v *visit) run(ctx context.Context) (err error) {
	if v.base, err = v.forge.Head(ctx, v.pr.BaseBranch); err != nil {
		return err
	}
	if v.requests, err = v.forge.Requests(ctx, v.branch(), v.pr.BaseBranch); err != nil {
		return err
	}
	if i := slices.IndexFunc(v.requests, func(r forge.Request) bool { return r.State == forge.Open }); i >= 0 {
		v.open = &v.requests[i]
		mark := proposal.ReadMark(v.open.Body)
		if v.status.URL != v.open.URL {
			v.remember(mark)
		}
		v.status.DriftFingerprint = mark.Fingerprint()
		// Unknown is not "no drift".
		if slices.ContainsFunc(v.drift.Unknown, mark.Names) {
			v.end(v1alpha1.GitOpsWaitingForData, "%s stays as it is until its workloads have fresh data", v.open.URL)
			return nil
		}
	}
	if len(v.drift.Targets) == 0 {
		v.noDrift()
		return v.withdraw(ctx, "the workloads no longer differ from their recommendations, or what differs is held")
	}
	result, declined, err := v.edit(ctx)
	if err != nil {
		return err
	}
	if len(result.Files) > 0 {
		return v.propose(ctx, result)
	}
	switch held := proposal.Holds(v.advised); {
	case len(result.Refusals) > 0:
		first := result.Refusals[0]
		v.end(v1alpha1.GitOpsFilesNotEditable, "%s %s: %s", first.Workload.Kind, first.Workload.Name, proposal.Brief(first))
	case declined != nil:
		v.end(v1alpha1.GitOpsPullRequestUnchanged, "%s proposed this change and is %s, so it is not proposed again", declined.URL, declined.State)
	case len(held) > 0:
		v.sizesHeld(held)
	default:
		v.end(v1alpha1.GitOpsPullRequestUnchanged, "branch %s has the recommended sizes, and the cluster has not applied them yet", v.pr.BaseBranch)
	}
	return v.withdraw(ctx, "nothing is left for it to change")
}

// edit works out the change, less any workload whose change was declined, in
// which case it also returns the request that tells so.
func (v *visit) edit(ctx context.Context) (result edit.Result, declined *forge.Request, err error) {
	if v.tree, err = v.baseTree(ctx); err != nil {
		return result, nil, err
	}
	files := proposal.Files{MinChange: v.pr.MinChange}
	if files.Autoscalers, err = edit.Autoscalers(v.tree, v.pr.Path, proposal.Bare(v.drift.Subjects)); err != nil {
		return result, nil, unreadableTree(err)
	}
	var all []edit.Target
	v.advised, all = files.Plan(v.drift.Subjects)
	if result, err = v.apply(ctx, all); err != nil {
		return result, nil, err
	}
	v.status.Skipped = nil
	for _, r := range result.Refusals[:min(len(result.Refusals), maxSkipped)] {
		v.status.Skipped = append(v.status.Skipped, v1alpha1.SkippedContainer{
			Kind: r.Workload.Kind, Workload: r.Workload.Name, Container: r.Container, Message: proposal.Brief(r),
		})
	}
	mark, changed, earlier := proposal.MarkOf(result), proposal.Workloads(result), v.marks()
	kept := slices.DeleteFunc(slices.Clone(changed), func(w edit.Workload) bool {
		request := v.declinedBy(earlier, mark, w)
		declined = cmp.Or(declined, request)
		return request != nil
	})
	if kept = kept[:min(len(kept), proposal.MaxWorkloads)]; len(kept) == len(changed) {
		return result, nil, nil
	}
	var targets []edit.Target
	for _, target := range all {
		if slices.Contains(kept, target.Workload) {
			// An edit left out for sharing a value with a declined workload stays left out.
			targets = append(targets, withoutRefused(target, result.Refusals))
		}
	}
	fewer, err := v.apply(ctx, targets)
	fewer.Refusals = result.Refusals
	return fewer, declined, err
}

// marks is in the order of the requests.
func (v *visit) marks() []proposal.Mark {
	marks := make([]proposal.Mark, len(v.requests))
	for i, request := range v.requests {
		marks[i] = proposal.ReadMark(request.Body)
	}
	return marks
}

// declinedBy returns the request that proposed a workload's change and was declined, if
// any. If its last merged change is not in the files, a person reverted it.
func (v *visit) declinedBy(earlier []proposal.Mark, mark proposal.Mark, w edit.Workload) *forge.Request {
	mergedSince := false
	for i, old := range earlier {
		request := &v.requests[i]
		closed, merged := request.State == forge.Closed && !old.Withdrawn, request.State == forge.Merged && old.Names(w)
		if (closed || merged && !mergedSince) && old.Covers(mark, w, max(v.pr.MinChange, sameChange)) {
			return request
		}
		mergedSince = mergedSince || merged
	}
	return nil
}

func withoutRefused(target edit.Target, refusals []edit.Refusal) edit.Target {
	sizes := v1alpha1.Sizes{}
	for name, s := range target.Sizes {
		if !slices.ContainsFunc(refusals, func(r edit.Refusal) bool { return r.Workload == target.Workload && r.Container == name }) {
			sizes[name] = s
		}
	}
	target.Sizes = sizes
	return target
}

func (v *visit) apply(ctx context.Context, targets []edit.Target) (edit.Result, error) {
	result, err := engines.Apply(ctx, v.renderer, v.tree, v.pr.Path, targets)
	return result, unreadableTree(err)
}

func unreadableTree(err error) error {
	if _, fromForge := errors.AsType[*forge.Error](err); err != nil && !fromForge {
		return &forge.Error{Problem: err.Error(), Fix: "check updateStrategy.export.pullRequest.path"}
	}
	return err
}

func (v *visit) cooldownEnd() time.Time {
	if v.status.LastAttempt == nil {
		return time.Time{}
	}
	return v.status.LastAttempt.Add(v.pr.Cooldown)
}

func (v *visit) remember(mark proposal.Mark) {
	v.status.URL, v.status.DriftFingerprint, v.status.LastAttempt = v.open.URL, mark.Fingerprint(), new(metav1.NewTime(v.now).Rfc3339Copy())
}

func (v *visit) propose(ctx context.Context, result edit.Result) error {
	if end := v.cooldownEnd(); v.open == nil && v.now.Before(end) {
		v.end(v1alpha1.GitOpsPullRequestCooldown, "the next pull request waits until %s", end.UTC().Format(time.RFC3339))
		return nil
	}
	head, err := v.head(ctx)
	if err != nil {
		return err
	}
	mark := proposal.MarkOf(result)
	if v.open != nil {
		old := proposal.ReadMark(v.open.Body)
		if old.Matches(mark, v.pr.MinChange) && trailer(head, fingerprintTrailer) == old.Fingerprint() {
			return v.isOpen(ctx)
		}
	}
	if replaceable, err := v.replaceable(ctx, head); err != nil || !replaceable {
		return err
	}
	request := proposal.Request{Policy: v.policy, Subjects: v.advised, Result: result}
	words := forge.Text{Title: request.Title(), Body: request.Body()}
	if err := v.push(ctx, head, words.Title, mark, result.Files); err != nil {
		return err
	}
	if v.open != nil {
		v.result, err = resultUpdated, v.forge.Update(ctx, v.open.Number, words, false)
	} else {
		v.open, v.result = &forge.Request{}, resultCreated
		*v.open, err = v.forge.Open(ctx, v.branch(), v.pr.BaseBranch, words)
	}
	if err != nil {
		return err
	}
	v.remember(mark)
	return v.isOpen(ctx)
}

// isOpen labels a request that has no label at all, so a person may change them.
func (v *visit) isOpen(ctx context.Context) error {
	v.end(v1alpha1.GitOpsPullRequestOpen, "%s is open", v.open.URL)
	if len(v.open.Labels) > 0 || len(v.pr.Labels) == 0 {
		return nil
	}
	return v.forge.Label(ctx, v.open.Number, v.pr.Labels)
}

// withdraw closes the open request, unless a person has made it theirs.
func (v *visit) withdraw(ctx context.Context, why string) error {
	if v.open == nil {
		return nil
	}
	head, err := v.head(ctx)
	if err != nil {
		return err
	}
	if replaceable, err := v.replaceable(ctx, head); err != nil || !replaceable {
		return err
	}
	v.result = resultClosed
	return v.forge.Update(ctx, v.open.Number, forge.Text{Title: v.open.Title, Body: proposal.Withdraw(v.open.Body, why)}, true)
}
