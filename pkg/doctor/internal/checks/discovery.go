package checks

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/source/discover"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// discovery says which servers are passed over, and finds an address that names
// a sharded one.
func discovery(ctx context.Context, v *view.View) (check.Outcome, error) {
	found, err := view.Ask(v, "candidates for discovery", func(live *view.Live) ([]discover.Candidate, error) {
		found, err := discover.Find(ctx, live.Reader, discover.Scope{Fallback: []string{v.Namespace}, Referee: discover.NewReferee(live.Config, nil)})
		return found, view.Limit(err, "list Services")
	})
	if err != nil {
		return check.Outcome{}, err
	}
	outcome := check.Fine("no policy depends on a Prometheus that is sharded, or in another tenant's namespace")
	if sharded := slices.DeleteFunc(slices.Clone(found), func(c discover.Candidate) bool { return !c.Sharded }); len(sharded) > 0 {
		outcome = check.Fine("%s is passed over: it is %s", sharded[0].Source, sharded[0].Limit())
	}
	// Before Attune is installed there are no policies.
	policies, _ := view.Policies(ctx, v)
	records, _ := view.ActiveRecords(ctx, v)
	// The agent's flags may trust more namespaces than doctor knows of.
	unserved := map[client.ObjectKey]bool{}
	for _, r := range records {
		if r.Status.Measurement.Cause == usage.CauseConfig {
			unserved[r.Policy.Key()] = true
		}
	}
	for _, p := range policies {
		edit := on("edit", sourceOf(p, p.Settings.Metrics.Origin))
		if address, internal := parseServiceAddress(p.Settings.Metrics.Prometheus.Address); internal {
			service := client.ObjectKey{Namespace: address.namespace, Name: address.name}
			if i := slices.IndexFunc(found, func(c discover.Candidate) bool { return c.Sharded && c.Service == service }); i >= 0 {
				outcome.Add(check.Finding{
					Severity: check.Fail, Object: policyObject(p), Fix: found[i].Remedy(), Commands: edit,
					Cause: fmt.Sprintf("the address leads to %s, which is %s", found[i].Source, found[i].Limit()),
				})
			}
		}
		if !open.Discovers(p.Settings) || p.Unseen != nil || !unserved[p.Key()] {
			continue
		}
		if fit, unfit := discover.Serving(found, p.Namespace); len(fit) == 0 && len(unfit) > 0 {
			outcome.Add(check.Finding{
				Severity: check.Fail, Object: policyObject(p), Commands: edit,
				Cause: "no address is set, and discovery passes over " + text.List(discover.Describe(unfit), 3),
				Fix:   "set metricsSource.prometheus.address, best in an AttuneDefaults; " + unfit[0].Remedy(),
			})
		}
	}
	return outcome, nil
}
