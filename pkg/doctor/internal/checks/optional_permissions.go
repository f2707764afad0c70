package checks

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/permission"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// demand is a need beyond the default roles, with who has it and why.
type demand struct {
	permission.Need

	severity check.Severity
	object   check.Object
	// why ends the finding's cause.
	why string
}

var whyNeeded = map[permission.Value]string{
	permission.SecretNamespaces: "which the policy needs",
	permission.ExportConfigMaps: "which export.configMap needs",
	permission.WriteTemplates:   "which templatePersistence needs",
}

// demands lists those of the policies and then those of the records, which outlast a setting or a policy.
func demands(ctx context.Context, v *view.View, agent agentinfo.Agent) (all []demand) {
	policies, _ := view.Policies(ctx, v) // Other checks report what cannot be read.
	persisting := map[check.Object]bool{}
	for _, p := range policies {
		if !p.Active() || len(p.Errors) > 0 || p.Namespace == "" {
			continue
		}
		for _, need := range permission.Of(p.Settings, p.Spec.TargetRef.WorkloadKind(), permission.Agent{Namespace: agent.Namespace, OwnDatadogKeys: agent.Flags.OwnDatadogKeys}) {
			all = append(all, demand{need, check.Fail, policyObject(p), whyNeeded[need.Value]})
			persisting[policyObject(p)] = persisting[policyObject(p)] || need.Value == permission.WriteTemplates
		}
	}
	records, _ := v.Records(ctx)
	for _, record := range records {
		policy := policyNamed(record.Namespace, record.Spec.Policy)
		if !persisting[policy] && (v.Policy == "" || v.Policy == policy.Policy) {
			all = append(all, demandsOf(record)...)
		}
	}
	return slices.DeleteFunc(all, func(d demand) bool { return d.object.Namespace != "" && !agent.Watches(d.object.Namespace) })
}

func demandsOf(record *v1alpha1.AttuneWorkload) (all []demand) {
	needs, severity, why := permission.ToRestore(record), check.Fail, "so a size that it must take back stays in the pod template"
	// The original may have more than the template: an injected container, or a LimitRange's defaults.
	if state := &record.Status.State; len(needs) == 0 && state.Original != nil && !sparse.ContainsAll(state.Original, state.Template) {
		needs, severity, why = permission.ToWrite(record.Namespace, record.Spec.Kind), check.Warn, "so after harm it could not take back the size that it wrote to the pod template"
	}
	for _, need := range needs {
		all = append(all, demand{need, severity, workloadObject(record), why})
	}
	return all
}

// optionalPermissions gives every finding the same upgrade, so that no fix undoes another.
func optionalPermissions(ctx context.Context, v *view.View, agent agentinfo.Agent, recommendOnly bool) (findings []check.Finding, err error) {
	all := demands(ctx, v, agent)
	if len(all) == 0 {
		return nil, nil
	}
	lacking, err := view.Ask(v, "optional permissions that the agent lacks", func(live *view.Live) ([]grant, error) {
		return deniedAnywhere(ctx, live, agent, all)
	})
	byNamespace := map[string][]grant{}
	for _, g := range lacking {
		byNamespace[g.Namespace] = append(byNamespace[g.Namespace], g)
	}
	refusedOf := func(need permission.Need) []grant {
		needed := grantsOf(need)
		return slices.DeleteFunc(slices.Clone(byNamespace[need.Namespace]), func(g grant) bool { return !slices.ContainsFunc(needed, g.sameResource) })
	}
	var missing []permission.Need
	for _, d := range all {
		refused := refusedOf(d.Need)
		if slices.ContainsFunc(d.Ways(), func(way permission.Need) bool { return len(refusedOf(way)) == 0 }) {
			continue
		}
		finding := check.Finding{Severity: d.severity, Object: d.object, Topic: "the agent lacks what the chart's " + string(d.Value) + " grants"}
		var actions []string
		for _, g := range refused {
			actions, finding.Commands = append(actions, g.String()), append(finding.Commands, g.byHand(agent)...)
		}
		finding.Cause = "the agent may not " + strings.Join(actions, ", or ") + ", " + d.why
		finding.Fix = "grant it, as the chart's " + string(d.Value) + " does"
		finding.Effect = agentMay
		findings, missing = append(findings, finding), append(missing, d.Need)
	}
	if len(findings) == 0 {
		return nil, err
	}
	if upgrade, possible := upgradeFor(ctx, v, releaseOf(ctx, v, agent), missing, recommendOnly); possible {
		for i := range findings {
			findings[i].Fix, findings[i].Commands = "upgrade the chart with "+string(missing[i].Value), upgrade
		}
	}
	return findings, err
}

// upgradeFor is not possible if Helm does not keep the roles, or if it might take a namespace off the list.
func upgradeFor(ctx context.Context, v *view.View, r release, missing []permission.Need, recommendOnly bool) (_ check.Script, possible bool) {
	has := func(value permission.Value) bool {
		return slices.ContainsFunc(missing, func(n permission.Need) bool { return n.Value == value })
	}
	var granted []string
	var err error
	if has(permission.SecretNamespaces) {
		granted, err = view.Ask(v, "namespaces in which the agent may get Secrets", func(live *view.Live) (names []string, err error) {
			roles, err := live.API.RbacV1().Roles("").List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + r.FullName + "-secrets"})
			if err != nil {
				return nil, view.Limit(err, "list the agent's Roles")
			}
			for _, role := range roles.Items {
				names = append(names, role.Namespace)
			}
			return names, nil
		})
	}
	values := permission.Settings(missing, granted)
	if recommendOnly && has(permission.WriteTemplates) {
		values = append(values, "recommendOnly=false")
	}
	return r.upgrade("--set", values...), err == nil && !r.OwnRoles
}

// deniedAnywhere asks about the whole cluster first, which usually answers for every namespace.
func deniedAnywhere(ctx context.Context, live *view.Live, agent agentinfo.Agent, all []demand) ([]grant, error) {
	var narrow, wide []grant
	asked := map[permission.Need]bool{}
	for _, d := range all {
		everywhere := permission.Need{Value: d.Value, Kind: d.Kind}
		if !asked[everywhere] {
			wide = append(wide, grantsOf(everywhere)...)
		}
		asked[everywhere] = true
		for _, way := range d.Ways() {
			narrow = append(narrow, grantsOf(way)...)
		}
	}
	wide, err := denied(ctx, live, agent, wide)
	if err != nil {
		return nil, err
	}
	narrow = slices.DeleteFunc(narrow, func(g grant) bool {
		return !slices.ContainsFunc(wide, func(w grant) bool { return w.Group == g.Group && w.Resource == g.Resource })
	})
	// Many policies need the same.
	slices.SortFunc(narrow, func(a, b grant) int { return strings.Compare(a.Namespace+" "+a.String(), b.Namespace+" "+b.String()) })
	return denied(ctx, live, agent, slices.CompactFunc(narrow, grant.sameResource))
}

func grantsOf(need permission.Need) (grants []grant) {
	for _, request := range need.Requests() {
		g := grant{Group: request.Group, Resource: request.Resource, Namespace: request.Namespace, Names: strings.Fields(request.Name)}
		if !slices.ContainsFunc(grants, g.sameResource) {
			grants = append(grants, g)
		}
		last := &grants[len(grants)-1]
		last.Verbs = append(last.Verbs, request.Verb)
	}
	return grants
}

func (g grant) sameResource(other grant) bool {
	return g.Namespace == other.Namespace && g.Resource == other.Resource && g.Group == other.Group && slices.Equal(g.Names, other.Names)
}
