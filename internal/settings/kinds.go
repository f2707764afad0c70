package settings

import (
	"regexp"

	"attune.io/attune/pkg/api/v1alpha1"
)

var kindName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,62}$`)

// IsKind reports whether a CRD could have a kind of that name.
func IsKind(name string) bool { return kindName.MatchString(name) }

// resolveKind wants a group for any kind that is not built in, so that a typo is no custom resource.
func resolveKind(s stack[v1alpha1.TargetRef]) {
	type ref = v1alpha1.TargetRef
	group := scalar(s, "apiGroup", func(r *ref) string { return r.APIGroup })
	group.matching(isObjectName, "must be an API group, without a version", "postgresql.cnpg.io")
	kind := scalar(s, "kind", func(r *ref) v1alpha1.WorkloadKind { return r.Kind }).require(s.layers[0].origin, "Deployment")
	switch written := v1alpha1.WorkloadKind(kind.text); {
	case group.set() && written == v1alpha1.AnyKind:
		group.reject(`must be left out with kind "*"`, `kind: "*"`)
	case group.set():
		kind.matching(IsKind, "must be one kind of that API group, as its objects spell it", "Cluster")
	case written == "" || written.Known() || written == v1alpha1.AnyKind || written == "ReplicationController":
		kind.matching(func(string) bool { return true }, "", "")
	default:
		kind.reject(`must be one of Deployment, StatefulSet, DaemonSet, ReplicaSet, Job, CronJob, Rollout or "*", or have a targetRef.apiGroup`, "Deployment")
	}
}

// OneKind reports whether the target names its kind, and does not take whatever there is.
func (t Target) OneKind() bool { return t.kind != "" && t.kind != v1alpha1.AnyKind }

// asksFor reports whether the target has a kind resized. An unknown one must be named,
// since its operator may fight back.
func (t Target) asksFor(kind v1alpha1.WorkloadKind) bool {
	if t.scope != nil {
		return kind.Known() || listsKind(t.scope, kind)
	}
	return kind.Known() || t.kind != v1alpha1.AnyKind
}

// ForKind returns the settings as they apply to a workload: those of Recommend, where
// the policy does not ask for its kind to be resized. It returns nil for nil.
func (s *Settings) ForKind(kind v1alpha1.WorkloadKind) *Settings {
	if s == nil || s.target.asksFor(kind) || s.Update.Type == v1alpha1.UpdateObserve {
		return s
	}
	advised := *s
	advised.Update.Type, advised.Update.AdviceOnly = v1alpha1.UpdateRecommend, s.Update.AdviceOnly || s.Update.Type.Resizes()
	advised.Update.InitialSizing, advised.Update.InitialSizingAsked, advised.Update.TemplatePersistence = false, false, ""
	return &advised
}
