package checks

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// invalidSettings reports a policy's errors in its schedule, or the others.
func invalidSettings(p *view.Policy, schedule bool, outcome *check.Outcome) {
	for _, e := range p.Errors {
		if strings.HasPrefix(e.Field, "updateStrategy.schedule") == schedule {
			outcome.Add(invalid(p, e))
		}
	}
}

func validSettings(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	outcome := check.Fine("%s, with valid settings", text.Plural(countPolicies(policies), "policy"))
	if len(policies) == 0 {
		outcome = check.Fine("no policies in namespace %s; -A checks all namespaces", v.Namespace)
		if v.Namespace == "" {
			outcome = check.Outcome{Fine: "no policies yet; write one", Next: verdict.Kubectl("attune", "init")}
		}
	}
	for _, p := range policies {
		invalidSettings(p, false, &outcome)
	}
	return outcome, err
}

func scheduleOpens(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	outcome := check.Fine("no schedule holds a change back")
	var closed []*view.Policy
	for _, p := range policies {
		invalidSettings(p, true, &outcome)
		if schedule := p.Settings.Update.Schedule; !schedule.Open(v.Now) {
			// The zone is named, since a wrong one is the usual surprise.
			outcome.Fine = fmt.Sprintf("%s waits for %s, which opens %s", p.Name, schedule, text.Relative(schedule.NextOpening(v.Now), v.Now))
			closed = append(closed, p)
		}
	}
	if count := countPolicies(closed); count > 1 {
		outcome.Fine = fmt.Sprintf("%d policies wait for a window that will open", count)
	}
	return outcome, err
}

func invalid(p *view.Policy, e settings.Error) check.Finding {
	finding := check.Finding{
		Severity: check.Fail, Object: policyObject(p),
		Cause: e.Error(), Topic: e.Problem,
		Fix: "correct the value", Commands: on("edit", sourceOf(p, e.Origin)),
	}
	if patch, found := findCorrection(p, e); found {
		finding.Fix = "set a valid value, such as this one"
		if patch.Op == opRemove {
			finding.Fix = "correct the field, or remove it"
		}
		finding.Commands = patch.command(sourceOf(p, e.Origin))
		finding.Effect = "the settings are valid again, so the agent goes back to work under them"
	}
	return finding
}

func idleSettings(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	outcome := check.Fine("every setting can take effect")
	for _, p := range policies {
		if p.Unseen != nil {
			// Whether a field is idle depends on those that it inherits.
			return check.Outcome{}, p.Unseen
		}
		if len(p.Errors) > 0 {
			continue
		}
		for _, w := range p.Settings.Warnings() {
			if w.Field == "targetRef.selector" {
				continue // target-selector says more
			}
			finding := check.Finding{Object: policyObject(p), Cause: w.Message, Fix: "change it or what it depends on"}
			finding.Commands = on("edit", sourceOfField(p, w.Field))
			if patch, found := dropIdle(p, w); found {
				finding.Fix, finding.Commands = finding.Fix+", or remove it", patch.command(policyObject(p))
				finding.Effect = "no size changes, since the field does nothing"
			}
			outcome.Add(finding)
		}
	}
	return outcome, err
}

// defaultsCount finds defaults objects that an earlier name hides, or that are invalid.
func defaultsCount(ctx context.Context, v *view.View) (check.Outcome, error) {
	defaults, unseen := v.Defaults(ctx)
	errs := map[check.Object]settings.Errors{}
	layers := map[check.Object]settings.Layer{}
	for _, d := range defaults.ClusterDefaults {
		o := check.Object{Kind: "AttuneDefaults", Name: d.Name}
		errs[o], layers[o] = settings.ValidateDefaults(&d), settings.LayerOf(&d)
	}
	for _, d := range defaults.NamespaceDefaults {
		errs[check.Object{Kind: "AttuneNamespaceDefaults", Namespace: d.Namespace, Name: d.Name}] = settings.ValidateNamespaceDefaults(&d)
	}
	all := slices.SortedFunc(maps.Keys(errs), func(a, b check.Object) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
	})
	policies, _ := view.Policies(ctx, v) // The settings check reports the error.
	for _, p := range policies {
		// It also reports the invalid values that a policy inherits.
		for _, inherited := range p.Errors {
			o := sourceOf(p, inherited.Origin)
			errs[o] = slices.DeleteFunc(errs[o], func(e settings.Error) bool { return e.Field == inherited.Field })
		}
	}
	outcome := check.Fine("no defaults object is hidden or invalid")
	type scope struct {
		namespace string
		layer     settings.Layer
	}
	first := map[scope]string{}
	for _, o := range all {
		in := scope{o.Namespace, layers[o]}
		if first[in] = cmp.Or(first[in], o.Name); first[in] != o.Name {
			outcome.Add(check.Finding{
				Object: o, Topic: "only the first defaults object of a scope, by name, counts",
				Cause: fmt.Sprintf("these defaults are ignored: only the first by name counts, and that is %q", first[in]),
				Fix:   "move what you need into the first, then delete the other", Commands: on("delete", o),
				Effect: "no size changes, since they are ignored",
			})
		}
		for _, e := range errs[o] {
			outcome.Add(check.Finding{Object: o, Cause: e.Error(), Topic: e.Problem, Fix: "correct it before a policy inherits it", Commands: on("edit", o)})
		}
	}
	return outcome, unseen
}
