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
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// verdictsOf returns the check that reports the verdicts which the catalogue assigns to it.
func verdictsOf(id verdict.Check, fine string) func(context.Context, *view.View) (check.Outcome, error) {
	return func(ctx context.Context, v *view.View) (check.Outcome, error) {
		findings, err := verdictFindings(ctx, v, func(held v1alpha1.Verdict) bool { return verdict.Lookup(held.Reason).Check == id })
		return check.Outcome{Fine: fine, Findings: findings}, err
	}
}

// otherVerdicts needs no list of reasons, so a new gate shows from its first day.
// A wait counts if it offers a fix, for then it may not end by itself.
func otherVerdicts(ctx context.Context, v *view.View) (check.Outcome, error) {
	findings, err := verdictFindings(ctx, v, func(held v1alpha1.Verdict) bool {
		passing := held.Effect == v1alpha1.EffectWait && (held.Fix == "" || held.Until != nil)
		return !passing && verdict.Lookup(held.Reason).Check == verdict.CheckOther
	})
	return check.Outcome{Fine: "nothing else holds a change back", Findings: findings}, err
}

func verdictFindings(ctx context.Context, v *view.View, wanted func(v1alpha1.Verdict) bool) (findings []check.Finding, err error) {
	records, err := v.Recorded(ctx)
	for _, r := range records {
		for _, held := range r.Status.Verdicts {
			if wanted(held.Verdict) {
				findings = append(findings, verdictFinding(r, held))
			}
		}
	}
	return findings, err
}

// trailingCommand takes only plain and quoted words, so that no record can hand a
// shell anything but kubectl and its arguments.
var trailingCommand = regexp.MustCompile(`(?:^|: | )(kubectl(?: [\w./=-]+| '[ -&(-~]*')+)$`)

func verdictFinding(r view.Sized, held v1alpha1.VerdictSummary) check.Finding {
	finding := check.Finding{
		Object: workloadObject(r.AttuneWorkload), Topic: string(held.Reason),
		Cause: fmt.Sprintf("%s (%s)", strings.TrimSuffix(held.Message, "."), held.Reason), Fix: held.Fix,
	}
	if held.Effect == v1alpha1.EffectBlock && !verdict.Lookup(held.Reason).Deliberate {
		finding.Severity = check.Fail
	}
	var details []string
	if _, name, _ := strings.Cut(held.Object, "/"); name != "" && !strings.Contains(held.Message, name) && !slices.Contains(held.SamplePods, name) {
		details = append(details, held.Object)
	}
	if len(held.SamplePods) > 0 {
		pods := "pod " + held.SamplePods[0]
		if held.Pods > 1 {
			pods += fmt.Sprintf(" and %d more", held.Pods-1)
		}
		details = append(details, pods)
	}
	finding.Detail = strings.Join(details, ", ")
	if match := trailingCommand.FindStringSubmatch(held.Fix); match != nil {
		finding.Fix, finding.Commands = strings.TrimSuffix(held.Fix, match[0]), []string{match[1]}
		if strings.HasSuffix(finding.Fix, " or") || strings.HasSuffix(finding.Fix, " then") {
			finding.Fix += " run this"
		}
		if strings.HasPrefix(match[1], "kubectl attune doctor") {
			// The reader is there already.
			finding.Fix, finding.Commands = cmp.Or(finding.Fix, "see the other findings"), nil
		}
	}
	if held.Fix == "" {
		finding.Fix, finding.Commands = "see all that holds it", []string{attune("explain", finding.Object)}
	}
	return finding
}

func synced(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome, err := verdictsOf(verdict.CheckSynced, "the agent's resizes are in place")(ctx, v)
	if err != nil {
		return outcome, err
	}
	explained := map[check.Object]bool{}
	for _, finding := range outcome.Findings {
		explained[finding.Object] = true
	}
	records, err := v.Sized(ctx)
	for _, r := range records {
		if sync, object := r.Status.Sync, workloadObject(r.AttuneWorkload); sync != nil && !sync.Synced && !explained[object] {
			if id := verdict.Lookup(sync.Reason).Check; id == verdict.CheckTemplateWrites || id == verdict.CheckHPATargets {
				continue
			}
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
