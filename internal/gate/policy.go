package gate

import (
	"cmp"
	"fmt"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func invalidSettings(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.settings != nil {
		return nil
	}
	return block(v1alpha1.ReasonInvalidConfig, j.policy(), cmp.Or(j.s.Settings.Unknown, "the policy is gone"),
		j.kubectl("edit attunepolicy %s", j.policyName()))
}

func modeForbids(j *Judge, a Action) []v1alpha1.Verdict {
	if j.settings == nil || j.settings.Update.Type.Resizes() {
		return nil
	}
	update := &j.settings.Update
	if update.Type == v1alpha1.UpdateRecommend &&
		((a == Persist && update.TemplatePersistence == v1alpha1.PersistOnRecommendation) ||
			(a == Admit && j.workload != nil && j.workload.Batch)) {
		return nil
	}
	return block(v1alpha1.ReasonModeDoesNotResize, j.policy(),
		fmt.Sprintf("updateStrategy.type is %s, which resizes nothing", update.Type), j.patchStrategy("type", `"Auto"`))
}

func featureOff(j *Judge, a Action) []v1alpha1.Verdict {
	s := j.settings
	off := func(message, fix string) []v1alpha1.Verdict {
		return block(v1alpha1.ReasonFeatureOff, j.policy(), message, fix)
	}
	switch {
	case s == nil:
		return nil
	case a == Bump && s.OOMBump == nil:
		return off("memory.oomBump is not set", j.patchPolicy(`{"memory":{"oomBump":{}}}`))
	case a == Boost && s.StartupBoost == nil:
		return off("cpu.startupBoost is not set", j.patchPolicy(`{"cpu":{"startupBoost":{"multiplier":"2","duration":"2m"}}}`))
	case a == Evict && s.Update.ResizeMethod != v1alpha1.InPlaceOrRecreate:
		return off("updateStrategy.resizeMethod is InPlaceOnly, which never evicts", j.patchStrategy("resizeMethod", `"InPlaceOrRecreate"`))
	case a == Persist && s.Update.TemplatePersistence == "":
		return off("updateStrategy.templatePersistence is off", j.patchStrategy("templatePersistence", `{"enabled":true}`))
	case a == Admit && !s.Update.InitialSizing:
		return append(off("updateStrategy.initialSizing is off", j.patchStrategy("initialSizing", "true")), j.namespaceNotOptedIn()...)
	case a == Admit:
		return j.namespaceNotOptedIn()
	default:
		return nil
	}
}

func (j *Judge) namespaceNotOptedIn() []v1alpha1.Verdict {
	ns := j.s.Namespace.Value
	if ns == nil || ns.Labels[v1alpha1.LabelInitialSizing] == "enabled" {
		return nil
	}
	return block(v1alpha1.ReasonFeatureOff, "Namespace/"+ns.Name, "the namespace has not opted in to initial sizing",
		fmt.Sprintf("kubectl label --overwrite namespace %s %s=enabled", ns.Name, v1alpha1.LabelInitialSizing))
}

func paused(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.settings == nil || !j.settings.Paused {
		return nil
	}
	return block(v1alpha1.ReasonPaused, j.policy(), "the policy is paused", j.patchPolicy(`{"paused":false}`))
}

func frozen(j *Judge, _ Action) []v1alpha1.Verdict {
	ns := j.s.Namespace
	if !ns.Known() {
		return unreadable(v1alpha1.ReasonNamespaceFrozen, "namespace for "+v1alpha1.AnnotationFreeze, ns.Unknown, "namespaces")
	}
	if ns.Value == nil || !workload.IsTrue(ns.Value.Annotations[v1alpha1.AnnotationFreeze]) {
		return nil
	}
	return block(v1alpha1.ReasonNamespaceFrozen, "Namespace/"+ns.Value.Name,
		"namespace has "+v1alpha1.AnnotationFreeze+"=true; only reverts run",
		fmt.Sprintf("kubectl annotate namespace %s %s-", ns.Value.Name, v1alpha1.AnnotationFreeze))
}

func resizeUnserved(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.s.Cluster.Resize {
		return nil
	}
	return block(v1alpha1.ReasonResizeUnsupported, "", "the API server does not serve pods/resize",
		"upgrade to Kubernetes 1.33, or on 1.32 turn on the feature gate InPlacePodVerticalScaling")
}

// Cooldown returns the wait between changes, and how many times the policy's
// cooldown that is.
func Cooldown(s *settings.Settings, state v1alpha1.State) (effective time.Duration, multiplier int32) {
	return s.Update.CooldownAfter(state.ConsecutiveReverts), settings.Backoff(state.ConsecutiveReverts)
}

func coolingDown(j *Judge, a Action) []v1alpha1.Verdict {
	state := j.status.State
	if j.settings == nil || state.LastChangeAt == nil || (a != Open && j.settings.Update.Type != v1alpha1.UpdateOneShot) {
		return nil
	}
	cooldown, multiplier := Cooldown(j.settings, state)
	end := state.LastChangeAt.Add(cooldown)
	if !j.s.Now.Before(end) {
		return nil
	}
	message := fmt.Sprintf("the cooldown of %s since the last change is not over", text.Duration(cooldown))
	if multiplier > 1 {
		message += fmt.Sprintf("; it is %d times as long after a revert", multiplier)
	}
	return until(end, wait(v1alpha1.ReasonCooldownActive, j.policy(), message, ""))
}

func outsideWindow(j *Judge, _ Action) []v1alpha1.Verdict {
	if j.settings == nil || j.settings.Update.Schedule.Open(j.s.Now) {
		return nil
	}
	schedule := j.settings.Update.Schedule
	message := "outside the resize window, " + schedule.String()
	opening := schedule.NextOpening(j.s.Now)
	if opening.IsZero() {
		return block(v1alpha1.ReasonOutsideWindow, j.policy(), message+", which never opens", "correct updateStrategy.schedule")
	}
	return until(opening, wait(v1alpha1.ReasonOutsideWindow, j.policy(), message, ""))
}
