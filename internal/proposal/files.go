package proposal

import (
	"maps"
	"slices"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Files describes an edit of a tree of manifests.
type Files struct {
	// Autoscalers holds the tree's HPAs.
	Autoscalers map[edit.Workload][]edit.Autoscaler
	Force       bool
	MinChange   size.Ratio
}

// Bare returns a target with no sizes for each subject, by which its HPAs are found.
func Bare(subjects []Subject) []edit.Target {
	targets := make([]edit.Target, len(subjects))
	for i, s := range subjects {
		targets[i] = edit.Target{Workload: s.ID(), Live: s.Workload.Value}
	}
	return targets
}

// Plan judges the subjects for the tree. It returns those that have advice, and what
// their files should say. It is the only way from a record to a file.
func (f Files) Plan(subjects []Subject) (advised []Subject, targets []edit.Target) {
	quotas, neighbours := advice.Quotas{}, Bare(subjects)
	for _, s := range subjects {
		inFiles := f.Autoscalers[s.ID()]
		options := advice.Options{Force: f.Force, Quotas: quotas, Skips: below(f.MinChange), Moves: func(name string) bool {
			return slices.ContainsFunc(inFiles, func(a edit.Autoscaler) bool { return a.HPA.Name == name && a.Movable })
		}}
		for _, a := range inFiles {
			options.HPAs = append(options.HPAs, a.HPA)
		}
		if s = s.Advise(options); s.Advice == nil {
			continue
		}
		advised = append(advised, s)
		if sizes := s.toWrite(); len(sizes) > 0 {
			targets = append(targets, edit.Target{
				Workload: s.ID(), Live: s.Workload.Value, Neighbours: neighbours,
				Sizes: sizes, Helm: s.helmValues(), MinChange: f.MinChange, Retarget: s.retarget,
				Allows: func(changes []edit.Change) bool { _, to := s.edited(changes); return f.Force || s.Advice.Allows(to) },
			})
		}
	}
	return advised, targets
}

func (s Subject) helmValues() []v1alpha1.HelmValues {
	if s.Settings.Value == nil {
		return nil
	}
	return s.Settings.Value.Update.Export.HelmValues
}

// retarget goes by what the edit really changed. A file's target is meant for the file's
// request, which the cluster may not have yet, so a second edit moves nothing.
func (s Subject) retarget(changes []edit.Change) []v1alpha1.HPAMove {
	return s.Advice.Targets(s.edited(changes))
}

// edited returns the sizes before and after some changes.
func (s Subject) edited(changes []edit.Change) (from, to v1alpha1.Sizes) {
	from, to = maps.Clone(s.Advice.From), maps.Clone(s.Advice.From)
	for _, c := range changes {
		was, is, r := from[c.Container], to[c.Container], c.Resource
		switch written, _ := edit.ParseAmount(r, c.From); {
		case c.Container == edit.PodLevel:
		case c.Field == edit.Limit:
			to[c.Container] = is.With(r, is.Request(r), c.Amount)
		default:
			to[c.Container] = is.With(r, c.Amount, is.Limit(r))
			if written > 0 {
				from[c.Container] = was.With(r, written, was.Limit(r))
			}
		}
	}
	return from, to
}
