package checks

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

type reasons = []v1alpha1.Reason

// verdictCheck is a check that only gives some of the agent's verdicts a name.
type verdictCheck struct {
	fine    string
	reasons reasons
}

var (
	podsDeferred   = verdictCheck{"no resize waits on a kubelet", reasons{v1alpha1.ReasonResizeDeferred, v1alpha1.ReasonResizeStuck}}
	podsInfeasible = verdictCheck{"no node has refused a size", reasons{v1alpha1.ReasonInfeasibleBlocked}}
	editWar        = verdictCheck{"no other writer keeps undoing the agent's work", reasons{v1alpha1.ReasonEditWar}}
	outOfSync      = verdictCheck{"the agent's resizes are in place", reasons{v1alpha1.ReasonResizeFailed, v1alpha1.ReasonRevertFailed, v1alpha1.ReasonDrifted}}
)

// reportedElsewhere lists the reasons that another check covers, or that only
// say what the policy asks for.
var reportedElsewhere = slices.Concat(startupBoost.reasons, oomBump.reasons,
	podsDeferred.reasons, podsInfeasible.reasons, editWar.reasons, outOfSync.reasons, followerReasons, reasons{
		v1alpha1.ReasonInvalidConfig, v1alpha1.ReasonPaused, v1alpha1.ReasonNamespaceFrozen,
		v1alpha1.ReasonInsufficientData, v1alpha1.ReasonMetricsUnavailable, v1alpha1.ReasonStaleRecommendation, v1alpha1.ReasonAmbiguousMetrics,
		v1alpha1.ReasonTrackingUnreadable, v1alpha1.ReasonModeDoesNotResize, v1alpha1.ReasonFeatureOff,
	})

// deliberate lists the blocks that someone chose. They warn, and do not fail.
var deliberate = reasons{
	v1alpha1.ReasonNamespaceFrozen, v1alpha1.ReasonUndoHeld, v1alpha1.ReasonAwaitingPromotion, v1alpha1.ReasonWorkloadSkipped,
	v1alpha1.ReasonScaledToZero, v1alpha1.ReasonDoNotDisrupt, v1alpha1.ReasonTemplateWorkloadRef,
}

func (c verdictCheck) run(ctx context.Context, v *view.View) (check.Outcome, error) {
	findings, err := verdictFindings(ctx, v, func(verdict v1alpha1.Verdict) bool { return slices.Contains(c.reasons, verdict.Reason) })
	return check.Outcome{Fine: c.fine, Findings: findings}, err
}

// otherVerdicts needs no list of reasons, so a new gate shows from its first day.
// A wait counts if it offers a fix, for then it may not end by itself.
func otherVerdicts(ctx context.Context, v *view.View) (check.Outcome, error) {
	findings, err := verdictFindings(ctx, v, func(verdict v1alpha1.Verdict) bool {
		passing := verdict.Effect == v1alpha1.EffectWait && (verdict.Fix == "" || verdict.Until != nil)
		return !passing && !slices.Contains(reportedElsewhere, verdict.Reason)
	})
	return check.Outcome{Fine: "nothing else holds a change back", Findings: findings}, err
}

func verdictFindings(ctx context.Context, v *view.View, wanted func(v1alpha1.Verdict) bool) (findings []check.Finding, err error) {
	records, err := v.Recorded(ctx)
	for _, r := range records {
		for _, verdict := range r.Status.Verdicts {
			if wanted(verdict.Verdict) {
				findings = append(findings, verdictFinding(r, verdict))
			}
		}
	}
	return findings, err
}

// trailingCommand takes only plain and quoted words, so that no record can hand a
// shell anything but kubectl and its arguments.
var trailingCommand = regexp.MustCompile(`(?:^|: | )(kubectl(?: [\w./=-]+| '[ -&(-~]*')+)$`)

func verdictFinding(r view.Sized, verdict v1alpha1.VerdictSummary) check.Finding {
	finding := check.Finding{
		Object: workloadObject(r.AttuneWorkload), Topic: string(verdict.Reason),
		Cause: fmt.Sprintf("%s (%s)", strings.TrimSuffix(verdict.Message, "."), verdict.Reason), Fix: verdict.Fix,
	}
	if verdict.Effect == v1alpha1.EffectBlock && !slices.Contains(deliberate, verdict.Reason) {
		finding.Severity = check.Fail
	}
	var details []string
	if _, name, _ := strings.Cut(verdict.Object, "/"); name != "" && !strings.Contains(verdict.Message, name) && !slices.Contains(verdict.SamplePods, name) {
		details = append(details, verdict.Object)
	}
	if len(verdict.SamplePods) > 0 {
		pods := "pod " + verdict.SamplePods[0]
		if verdict.Pods > 1 {
			pods += fmt.Sprintf(" and %d more", verdict.Pods-1)
		}
		details = append(details, pods)
	}
	finding.Detail = strings.Join(details, ", ")
	if match := trailingCommand.FindStringSubmatch(verdict.Fix); match != nil {
		finding.Fix, finding.Commands = strings.TrimSuffix(verdict.Fix, match[0]), []string{match[1]}
		if strings.HasSuffix(finding.Fix, " or") || strings.HasSuffix(finding.Fix, " then") {
			finding.Fix += " run this"
		}
		if strings.HasPrefix(match[1], "kubectl attune doctor") {
			// The reader is there already.
			finding.Fix, finding.Commands = cmp.Or(finding.Fix, "see the other findings"), nil
		}
	}
	if verdict.Fix == "" {
		finding.Fix, finding.Commands = "see all that holds it", []string{attune("explain", finding.Object)}
	}
	return finding
}

func synced(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome, err := outOfSync.run(ctx, v)
	if err != nil {
		return outcome, err
	}
	explained := map[check.Object]bool{}
	for _, finding := range outcome.Findings {
		explained[finding.Object] = true
	}
	records, err := v.Sized(ctx)
	for _, r := range records {
		if sync, object := r.Status.Sync, workloadObject(r.AttuneWorkload); sync != nil && !sync.Synced && !explained[object] &&
			!slices.Contains(followerReasons, sync.Reason) {
			outcome.Add(check.Finding{
				Severity: check.Fail, Object: object,
				Cause: fmt.Sprintf("the pods do not have the size that the agent wants (%s)", sync.Reason),
				Fix:   "see what holds them", Commands: []string{attune("explain", object)},
			})
		}
	}
	return outcome, err
}

// conditions reports what the agent says of a policy as a whole.
func conditions(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := v.Policies(ctx)
	outcome := check.Fine("no policy reports another problem")
	for _, p := range policies {
		if !p.Active() || p.Status.ObservedGeneration != p.Generation {
			continue
		}
		add := func(severity check.Severity, reason, message string) {
			outcome.Add(check.Finding{
				Severity: severity, Object: policyObject(p), Topic: reason,
				Cause: fmt.Sprintf("%s (%s)", strings.TrimSuffix(text.Sentence(message), "."), reason),
				Fix:   "see the details", Commands: []string{attune("explain", policyObject(p))},
			})
		}
		ready := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady)
		switch {
		case ready == nil || ready.Status != metav1.ConditionFalse:
			for _, e := range p.Status.WorkloadErrors {
				add(check.Warn, e.Reason, e.Workload+": "+e.Error)
			}
		case ready.Reason == v1alpha1.ReadyInsufficientData:
			add(check.Warn, ready.Reason, ready.Message)
		default:
			add(check.Fail, ready.Reason, ready.Message)
		}
	}
	return outcome, err
}
