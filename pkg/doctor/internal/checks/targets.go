package checks

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

var vpaAPI = gather.VPAKind.GroupVersion()

// selection is a policy with the workloads that its targetRef matches.
type selection struct {
	*view.Policy

	kind *workload.Kind
	// notServed is set when the kind's CRD is missing.
	notServed bool
	// candidates holds all in the namespace that its kind could select.
	candidates, matched []*workload.Workload
}

// selections leaves out policies that are being deleted, and those whose
// targetRef does not parse.
func selections(ctx context.Context, v *view.View) ([]selection, error) {
	return view.Once(v, "selections", func() (all []selection, err error) {
		policies, err := view.Policies(ctx, v)
		for _, p := range policies {
			s := selection{Policy: p, kind: workload.Describe(p.Spec.TargetRef.WorkloadKind())}
			target, invalid := settings.TargetOf(p.Spec.TargetRef)
			if invalid != nil || p.DeletionTimestamp != nil {
				continue
			}
			byNamespace, err := candidatesOf(ctx, v, s.kind)
			if s.notServed = meta.IsNoMatchError(err); err != nil && !s.notServed {
				return nil, err
			}
			s.candidates = byNamespace[p.Namespace]
			s.matched = matching(target, s.candidates)
			all = append(all, s)
		}
		return all, err
	})
}

// candidatesOf returns, by namespace, what a targetRef of a kind could select. For an unknown kind
// that is everything, since it may own a known one.
func candidatesOf(ctx context.Context, v *view.View, kind *workload.Kind) (map[string][]*workload.Workload, error) {
	if kind.Name.Known() {
		return v.Workloads(ctx, kind)
	}
	return view.Once(v, "workloads of any kind", func() (map[string][]*workload.Workload, error) {
		inferred, err := v.Inferred(ctx)
		all := map[string][]*workload.Workload{}
		for namespace, some := range inferred {
			all[namespace] = slices.Clone(some)
		}
		for i := range workload.Kinds {
			byNamespace, failure := v.Workloads(ctx, &workload.Kinds[i])
			if err == nil && !meta.IsNoMatchError(failure) {
				err = failure
			}
			for namespace, some := range byNamespace {
				all[namespace] = append(all[namespace], some...)
			}
		}
		return all, err
	})
}

func matching(target settings.Target, candidates []*workload.Workload) (matched []*workload.Workload) {
	for _, w := range candidates {
		if w.SelectedBy(target) {
			matched = append(matched, w)
		}
	}
	return matched
}

// sizable drops the workloads that the agent leaves alone.
func sizable(all []*workload.Workload) []*workload.Workload {
	return slices.DeleteFunc(slices.Clone(all), func(w *workload.Workload) bool { return w.Skipped() || w.CheckTarget() != nil })
}

// otherKind finds a kind for which the policy's name or selector does match.
func (s selection) otherKind(ctx context.Context, v *view.View) (v1alpha1.WorkloadKind, bool) {
	byNamespace, _ := candidatesOf(ctx, v, workload.Describe(v1alpha1.AnyKind)) // what can be read will do
	for _, w := range sizable(byNamespace[s.Namespace]) {
		ref := s.Spec.TargetRef
		ref.APIGroup, ref.Kind = w.Kind.Split()
		if target, invalid := settings.TargetOf(ref); invalid == nil && w.SelectedBy(target) {
			return w.Kind, true
		}
	}
	return "", false
}

// setKind returns the command that gives the policy another kind.
func (s selection) setKind(to v1alpha1.WorkloadKind) check.Script {
	group, kind := to.Split()
	if group == "" && s.Spec.TargetRef.APIGroup == "" {
		return set(policyObject(s.Policy), "targetRef.kind", kind)
	}
	fields := map[string]*string{"kind": new(string(kind)), "apiGroup": nil}
	if group != "" {
		fields["apiGroup"] = &group
	}
	return set(policyObject(s.Policy), "targetRef", fields)
}

// listed is the resource that shows what the policy could select.
func (s selection) listed() string { return cmp.Or(s.kind.Resource, "pods") }

func workloadCRD(ctx context.Context, v *view.View) (check.Outcome, error) {
	all, err := selections(ctx, v)
	outcome := check.Fine("every kind that a policy needs is installed")
	for _, s := range all {
		if !s.notServed {
			continue
		}
		finding := check.Finding{
			Severity: check.Fail, Object: policyObject(s.Policy),
			Cause: fmt.Sprintf("the %s %s CRD is not installed", s.kind.GVK.GroupVersion(), s.kind.Name),
			Fix:   "install the controller that provides it, or target another kind; the agent notices by itself",
		}
		if kind, found := s.otherKind(ctx, v); found {
			finding.Fix = fmt.Sprintf("install the controller that provides it, or target the %s that matches", kind)
			finding.Commands = s.setKind(kind)
			finding.Effect = policyTakesUp
		}
		outcome.Add(finding)
	}
	if err == nil {
		err = missingVPAKind(ctx, v, &outcome)
	}
	return outcome, err
}

func missingVPAKind(ctx context.Context, v *view.View, outcome *check.Outcome) error {
	policies, err := view.Policies(ctx, v)
	for _, p := range policies {
		if p.Settings.Metrics.Backend != settings.BackendVPA {
			continue
		}
		served, err := v.Served(ctx, vpaAPI)
		if err != nil || served["verticalpodautoscalers"].Served {
			return err
		}
		outcome.Add(check.Finding{
			Severity: check.Fail, Object: policyObject(p),
			Cause:    fmt.Sprintf("metricsSource.vpa needs the %s VerticalPodAutoscaler CRD, which is not installed", vpaAPI),
			Fix:      "install the Vertical Pod Autoscaler, or stop using it as the source",
			Effect:   "usage is read from the next source that is set, or from a Prometheus that is discovered",
			Commands: set[*string](sourceOf(p, p.Settings.Metrics.Origin), "metricsSource.vpa", nil),
		})
	}
	return err
}

func targetName(ctx context.Context, v *view.View) (check.Outcome, error) {
	named := func(s selection) bool { return s.Spec.TargetRef.Name != "" }
	return emptyTargets(ctx, v, check.Fine("every workload that a policy names exists"), named, selection.mistyped)
}

// emptyTargets adds a finding for each policy in question that sizes nothing.
func emptyTargets(ctx context.Context, v *view.View, outcome check.Outcome, inQuestion func(selection) bool,
	noMatch func(selection, context.Context, *view.View) check.Finding,
) (check.Outcome, error) {
	all, err := selections(ctx, v)
	for _, s := range all {
		switch {
		case !inQuestion(s) || s.notServed:
		case len(s.matched) == 0:
			outcome.Add(noMatch(s, ctx, v))
		case len(sizable(s.matched)) == 0:
			outcome.Add(s.leftAlone(s.matched[0]))
		}
	}
	return outcome, err
}

func (s selection) mistyped(ctx context.Context, v *view.View) check.Finding {
	ref := s.Spec.TargetRef
	finding := check.Finding{
		Severity: check.Fail, Object: policyObject(s.Policy), Topic: "targetRef names a workload that does not exist",
		Cause: fmt.Sprintf("there is no %s %q", ref.Kind, ref.Name),
		Fix:   "create it, or correct targetRef; a policy sizes only its own namespace", Commands: kubectl("get", s.listed(), "-n", s.Namespace),
	}
	if !s.kind.Name.Known() {
		// Its owner may be there, between two runs.
		finding.Severity, finding.Cause = check.Warn, fmt.Sprintf("no pod belongs to a %s %q", s.kind.Name, ref.Name)
	}
	var names []string
	for _, w := range sizable(s.candidates) {
		if w.Kind == s.kind.Name {
			names = append(names, w.Name)
		}
	}
	if kind, found := s.otherKind(ctx, v); found {
		finding.Cause += fmt.Sprintf(", but there is a %s of that name", kind)
		finding.Fix, finding.Effect, finding.Commands = "correct targetRef", policyTakesUp, s.setKind(kind)
	} else if nearest, found := text.Nearest(ref.Name, names); found {
		finding.Cause += fmt.Sprintf("; did you mean %q?", nearest)
		finding.Fix, finding.Effect, finding.Commands = "correct targetRef", policyTakesUp, set(finding.Object, "targetRef.name", nearest)
	}
	return finding
}

// leftAlone explains a match that the agent does not size.
func (s selection) leftAlone(w *workload.Workload) check.Finding {
	object := policyObject(s.Policy)
	if parent, owned := w.Parent(); owned && parent.GroupKind() == v1alpha1.KindLabelled {
		return check.Finding{
			Severity: check.Fail, Object: object, Topic: "targetRef matches a part of a labelled workload",
			Cause: fmt.Sprintf("the pods of %s have the label %s", w, v1alpha1.LabelWorkload), Fix: "target the workload that it names", Effect: policyTakesUp,
			Commands: set(object, "targetRef", map[string]*string{
				"apiGroup": new(v1alpha1.GroupVersion.Group), "kind": &parent.Kind, "name": &parent.Name, "selector": nil,
			}),
		}
	} else if w.Inferred() {
		return check.Finding{
			Object: object, Topic: "the policy's workloads have opted out", Fix: "delete the policy, or remove the annotation in " + w.Source(),
			Cause: fmt.Sprintf("the policy sizes nothing: the pods of %s have opted out with %s", w, v1alpha1.AnnotationSkip),
		}
	} else if owned && w.CheckTarget() != nil {
		return check.Finding{
			Severity: check.Fail, Object: object, Topic: "targetRef matches one revision of a workload",
			Cause: fmt.Sprintf("%s is only one revision of %s", w, parent), Fix: "target its owner", Effect: policyTakesUp,
			Commands: set(object, "targetRef", map[string]*string{"kind": &parent.Kind, "name": &parent.Name, "selector": nil}),
		}
	}
	return check.Finding{
		Object: object, Topic: "the policy's workloads have opted out",
		Cause: fmt.Sprintf("the policy sizes nothing: %s has opted out with %s", w, v1alpha1.AnnotationSkip), Fix: "delete the policy, or opt in again",
		Effect:   policyTakesUp,
		Commands: on("annotate", check.Object{Kind: string(w.Kind), Namespace: w.Namespace, Name: w.Name}, v1alpha1.AnnotationSkip+"-"),
	}
}

func targetSelector(ctx context.Context, v *view.View) (check.Outcome, error) {
	selecting := func(s selection) bool { return s.Spec.TargetRef.Selector != nil }
	return emptyTargets(ctx, v, check.Fine("every selector matches a workload"), selecting, selection.unmatched)
}

func (s selection) unmatched(ctx context.Context, v *view.View) check.Finding {
	selector := s.Spec.TargetRef.Selector
	finding := check.Finding{
		Severity: check.Fail, Object: policyObject(s.Policy), Topic: "targetRef.selector matches no workload",
		Cause: fmt.Sprintf("no %s has the labels %s", s.kind.Name, metav1.FormatLabelSelector(selector)),
		Fix:   "select labels that the workloads have", Commands: kubectl("get", s.listed(), "-n", s.Namespace, "--show-labels"),
	}
	if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		finding.Cause = "targetRef.selector is empty, and an empty selector matches nothing"
	} else if kind, found := s.otherKind(ctx, v); found {
		finding.Cause += fmt.Sprintf(", but a %s has", kind)
		finding.Fix, finding.Effect, finding.Commands = "correct targetRef", policyTakesUp, s.setKind(kind)
	} else if w := s.matchByPodLabels(); w != nil {
		finding.Cause += fmt.Sprintf("; the pods of %s have, but a selector reads the workload's own", w)
		finding.Fix, finding.Effect = "label the workload", policyTakesUp
		finding.Commands = on("label", check.Object{Kind: string(w.Kind), Namespace: w.Namespace, Name: w.Name}, append(selectedLabels(selector, w), "--overwrite")...)
	} else if key, value, found := s.nearestValue(); found {
		finding.Cause += fmt.Sprintf("; did you mean %s=%s?", key, value)
		finding.Fix, finding.Effect, finding.Commands = "correct targetRef", policyTakesUp, set(finding.Object, "targetRef.selector.matchLabels", map[string]string{key: value})
	}
	return finding
}

func (s selection) selects(selector *metav1.LabelSelector, labels map[string]string) bool {
	target, err := settings.TargetOf(v1alpha1.TargetRef{Kind: v1alpha1.AnyKind, Selector: selector})
	return err == nil && target.Matches(s.kind.Name, "", labels)
}

func (s selection) matchByPodLabels() *workload.Workload {
	for _, w := range sizable(s.candidates) {
		if selector := s.Spec.TargetRef.Selector; w.Kind == s.kind.Name && s.selects(selector, w.Template.Labels) && len(selectedLabels(selector, w)) > 0 {
			return w
		}
	}
	return nil
}

// selectedLabels returns those of a pod template's labels that a selector reads.
func selectedLabels(selector *metav1.LabelSelector, w *workload.Workload) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(w.Template.Labels)) {
		_, read := selector.MatchLabels[key]
		if read || slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == key }) {
			pairs = append(pairs, key+"="+w.Template.Labels[key])
		}
	}
	return pairs
}

// nearestValue finds the one mistyped value that keeps a selector from matching.
func (s selection) nearestValue() (key, value string, found bool) {
	selector := s.Spec.TargetRef.Selector
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		var values []string
		corrected := selector.DeepCopy()
		for _, w := range sizable(s.candidates) {
			if corrected.MatchLabels[key] = w.Labels[key]; s.selects(corrected, w.Labels) {
				values = append(values, w.Labels[key])
			}
		}
		if value, found := text.Nearest(selector.MatchLabels[key], values); found {
			return key, value, true
		}
	}
	return "", "", false
}
