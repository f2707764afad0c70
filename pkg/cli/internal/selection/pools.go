package selection

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
)

// All returns each workload's main record with those of its pools, or else the one record that was named.
func (s Selection) All() []v1alpha1.AttuneWorkload {
	if s.only != nil {
		return []v1alpha1.AttuneWorkload{*s.only}
	}
	if len(s.Pools) == 0 {
		return s.Records
	}
	all := slices.Concat(s.Records, s.Pools)
	slices.SortStableFunc(all, func(a, b v1alpha1.AttuneWorkload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Spec.Name, b.Spec.Name), cmp.Compare(a.Spec.Kind, b.Spec.Kind),
			cmp.Compare(a.Spec.Partition.Pool, b.Spec.Partition.Pool))
	})
	return all
}

// Busy is All without the pools that have no pod.
func (s Selection) Busy() []v1alpha1.AttuneWorkload {
	if s.only != nil || len(s.Pools) == 0 {
		return s.All()
	}
	return slices.DeleteFunc(s.All(), func(r v1alpha1.AttuneWorkload) bool { return r.Idle() })
}

// setPoolsApart leaves one record for each workload in Records.
func (f finder) setPoolsApart(ctx context.Context, s *Selection, scope Scope) error {
	if scope.Name == "" || s.Policy != nil || len(s.Records) != 1 {
		s.Pools = slices.DeleteFunc(slices.Clone(s.Records), func(r v1alpha1.AttuneWorkload) bool { return !r.OfPool() })
		s.Records = slices.DeleteFunc(s.Records, func(r v1alpha1.AttuneWorkload) bool { return r.OfPool() })
		if scope.Pool != "" {
			return session.Problemf("%q is a policy, and only a workload has pools", scope.Name).Fixf("Name one, as in ds/NAME@%s.", scope.Pool)
		}
		return nil
	}
	g, named := &gather.Gatherer{Reader: f.reader}, s.Records[0]
	records, err := gather.Records(ctx, g, &named)
	if err != nil || records.Main == nil {
		return err
	}
	s.Records = []v1alpha1.AttuneWorkload{*records.Main}
	if scope.FormerPools {
		if records.Pools, err = poolsOf(ctx, f.reader, records.Main); err != nil {
			return err
		}
	}
	var names []string
	for _, pool := range records.Pools {
		if s.Pools, names = append(s.Pools, *pool), append(names, pool.Spec.Partition.Pool); pool.Spec.Partition.Pool == scope.Pool {
			s.only = pool
		}
	}
	switch {
	case !scope.ByPool && (scope.Pool != "" || named.OfPool()):
		return session.Problemf("this command is about a whole workload, and not one of its pools").
			Fixf("Name the workload, as in %s/%s.", strings.ToLower(string(named.Spec.Kind)), named.Spec.Name)
	case scope.Pool != "" && len(names) == 0:
		return session.Problemf("%s has one size, and no record for each pool", named.Spec.Name).Fixf("Leave out @%s.", scope.Pool)
	case scope.Pool != "" && s.only == nil:
		return session.Problemf("%s has no pool %q", named.Spec.Name, scope.Pool).Fixf("Its pools are %s.", text.List(names, len(names)))
	case scope.ByPool && scope.form == formRecord:
		s.only = &named
	case scope.ByPool && s.Pod != nil && workload.NodeOf(&s.Pod.Spec) != "":
		if pool := gather.PoolOf(ctx, g, records.Main, &s.Pod.Spec, g); pool.OfPool() {
			s.only = pool
		}
	}
	return nil
}

// poolsOf returns every pool's record of a workload, whether or not its main record lists it.
func poolsOf(ctx context.Context, reader client.Reader, main *v1alpha1.AttuneWorkload) (pools []*v1alpha1.AttuneWorkload, err error) {
	if !main.Divided() && main.Status.State.PodsSince == nil {
		return nil, nil
	}
	all, err := finder{reader, main.Namespace}.records(ctx)
	for i := range all {
		if all[i].OfPool() && workload.MainName(&all[i]) == main.Name {
			pools = append(pools, &all[i])
		}
	}
	return pools, err
}
