package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

func aboutSchedule(e settings.Error) bool {
	return strings.HasPrefix(e.Field, "updateStrategy.schedule")
}

func validSettings(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := v.Policies(ctx)
	outcome := check.Fine("%s, with valid settings", text.Plural(len(policies), "policy"))
	if len(policies) == 0 {
		outcome.Fine = "no policies yet; `kubectl attune init` writes one"
		if v.Namespace != "" {
			outcome.Fine = fmt.Sprintf("no policies in namespace %s; -A checks all namespaces", v.Namespace)
		}
	}
	for _, p := range policies {
		for _, e := range p.Errors {
			if !aboutSchedule(e) {
				outcome.Add(invalid(p, e))
			}
		}
	}
	return outcome, err
}

func scheduleOpens(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := v.Policies(ctx)
	outcome := check.Fine("no schedule holds a change back")
	closed := 0
	for _, p := range policies {
		for _, e := range p.Errors {
			if aboutSchedule(e) {
				outcome.Add(invalid(p, e))
			}
		}
		if schedule := p.Settings.Update.Schedule; !schedule.Open(v.Now) {
			// The zone is spelled out, since a wrong one is the usual surprise.
			outcome.Fine = fmt.Sprintf("%s waits for %s, which opens %s", p.Name, schedule, text.Relative(schedule.NextOpening(v.Now), v.Now))
			closed++
		}
	}
	if closed > 1 {
		outcome.Fine = fmt.Sprintf("%d policies wait for a window that will open", closed)
	}
	return outcome, err
}

func invalid(p *view.Policy, e settings.Error) check.Finding {
	finding := check.Finding{
		Severity: check.Fail, Object: policyObject(p),
		Cause: e.Error(), Topic: e.Problem,
		Fix: "correct the value", Commands: []string{on("edit", holder(p, e.Origin))},
	}
	if patch, found := mend(p, e); found {
		finding.Fix = "set a valid value, such as this one"
		if patch.Op == opRemove {
			finding.Fix = "correct the field, or remove it"
		}
		finding.Commands = []string{patch.command(holder(p, e.Origin))}
	}
	return finding
}

func idleSettings(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := v.Policies(ctx)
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
			finding.Commands = []string{on("edit", holderOf(p, w.Field))}
			if patch, found := dropIdle(p, w); found {
				finding.Fix, finding.Commands = finding.Fix+", or remove it", []string{patch.command(policyObject(p))}
			}
			outcome.Add(finding)
		}
	}
	return outcome, err
}

// defaultsCount finds defaults objects that an earlier name hides, or that are invalid.
func defaultsCount(ctx context.Context, v *view.View) (check.Outcome, error) {
	defaults, unseen := v.Defaults(ctx)
	var all []check.Object
	for i := range defaults.ClusterDefaults {
		all = append(all, check.Object{Kind: "AttuneDefaults", Name: defaults.ClusterDefaults[i].Name})
	}
	for i := range defaults.NamespaceDefaults {
		d := &defaults.NamespaceDefaults[i]
		all = append(all, check.Object{Kind: "AttuneNamespaceDefaults", Namespace: d.Namespace, Name: d.Name})
	}
	slices.SortStableFunc(all, func(a, b check.Object) int { return strings.Compare(a.Name, b.Name) })
	outcome := check.Fine("no defaults object is hidden or invalid")
	first := map[string]string{}
	for _, o := range all {
		if first[o.Namespace] == "" {
			first[o.Namespace] = o.Name
			continue
		}
		outcome.Add(check.Finding{
			Object: o, Topic: "only the first defaults object of a scope, by name, counts",
			Cause: fmt.Sprintf("these defaults are ignored: only the first by name counts, and that is %q", first[o.Namespace]),
			Fix:   "move what you need into the first, then delete the other", Commands: []string{on("delete", o)},
		})
	}
	outcome.Findings = append(outcome.Findings, latentErrors(ctx, v, defaults)...)
	if len(outcome.Findings) > 0 {
		return outcome, nil
	}
	return outcome, unseen
}

// latentErrors finds invalid defaults that no policy in view inherits yet.
func latentErrors(ctx context.Context, v *view.View, defaults settings.Inputs) (findings []check.Finding) {
	policies, _ := v.Policies(ctx) // The settings check reports the error.
	type fault struct {
		holder check.Object
		field  string
	}
	inherited := map[fault]bool{}
	for _, p := range policies {
		for _, e := range p.Errors {
			inherited[fault{holder(p, e.Origin), e.Field}] = true
		}
	}
	add := func(o check.Object, errs settings.Errors) {
		for _, e := range errs {
			if !inherited[fault{o, e.Field}] {
				findings = append(findings, check.Finding{
					Object: o, Cause: e.Error(), Topic: e.Problem,
					Fix: "correct it before a policy inherits it", Commands: []string{on("edit", o)},
				})
			}
		}
	}
	for i := range defaults.ClusterDefaults {
		d := &defaults.ClusterDefaults[i]
		add(check.Object{Kind: "AttuneDefaults", Name: d.Name}, settings.ValidateDefaults(d))
	}
	for i := range defaults.NamespaceDefaults {
		d := &defaults.NamespaceDefaults[i]
		add(check.Object{Kind: "AttuneNamespaceDefaults", Namespace: d.Namespace, Name: d.Name}, settings.ValidateNamespaceDefaults(d))
	}
	return findings
}
