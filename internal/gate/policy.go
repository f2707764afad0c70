package gate

import (
	"cmp"
	"fmt"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func invalidSettings(j *Judge, _ plan.Action) verdict.List {
	if j.settings != nil || j.s.Orphaned {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonInvalidConfig, cmp.Or(j.s.Settings.Why(), "the policy is gone")).On(j.policy()).
		Fix(j.onPolicy("edit", ""))
}

func modeForbids(j *Judge, a plan.Action) verdict.List {
	if j.settings == nil || j.settings.Update.Type.Resizes() {
		return nil
	}
	update := &j.settings.Update
	if update.AdviceOnly {
		return kindNotAsked(j)
	}
	if update.Type == v1alpha1.UpdateRecommend &&
		(a == plan.OpenForNewPods || (a.Is(plan.Persists) && update.TemplatePersistence == v1alpha1.PersistOnRecommendation) ||
			(a.Is(plan.Admits) && j.workload != nil && j.workload.Batch)) {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonModeDoesNotResize,
		fmt.Sprintf("updateStrategy.type is %s, which resizes nothing", update.Type)).On(j.policy()).Fix(j.patchStrategy("type", `"Auto"`, "Pods are resized in place."))
}

func featureOff(j *Judge, a plan.Action) verdict.List {
	s := j.settings
	off := func(message string, fix verdict.Fix) verdict.List {
		return verdict.Block(v1alpha1.ReasonFeatureOff, message).On(j.policy()).Fix(fix)
	}
	switch {
	case s == nil, s.Update.AdviceOnly:
		return nil
	case a == plan.Bump && s.OOMBump == nil:
		return off("memory.oomBump is not set", j.patchPolicy(`{"memory":{"oomBump":{}}}`, "Memory rises after an OOM kill."))
	case a == plan.Boost && s.StartupBoost == nil:
		return off("cpu.startupBoost is not set", j.patchPolicy(`{"cpu":{"startupBoost":{"multiplier":"2","duration":"2m"}}}`, "A starting container gets twice its CPU."))
	case a == plan.Evict && s.Update.ResizeMethod != v1alpha1.InPlaceOrRecreate:
		return off("updateStrategy.resizeMethod is InPlaceOnly", j.patchStrategy("resizeMethod", `"InPlaceOrRecreate"`, "A pod that outgrows its node is evicted."))
	case a.Is(plan.EvictHarmed|plan.Surge) && !s.Update.EvictAfterHarm:
		return off("updateStrategy.evictAfterHarm is off", j.patchStrategy("evictAfterHarm", "true", "A harmed pod is replaced if its node has no room for its size."))
	case a.Is(plan.Persists) && s.Update.TemplatePersistence == "":
		return off("updateStrategy.templatePersistence is off", j.patchStrategy("templatePersistence", `{"enabled":true}`, "Templates are written, which rolls pods out."))
	case a.Is(plan.Admits) && !s.Update.InitialSizing:
		return append(off("updateStrategy.initialSizing is off", j.patchStrategy("initialSizing", "true", "New pods start at the wanted size.")), namespaceLeftOut(j)...)
	case a.Is(plan.Admits):
		return append(namespaceLeftOut(j), webhookMissing(j)...)
	default:
		return nil
	}
}

func paused(j *Judge, _ plan.Action) verdict.List {
	if j.settings == nil || !j.settings.Paused {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonPaused, "the policy is paused").On(j.policy()).Fix(j.patchPolicy(`{"paused":false}`, "Changes start again."))
}

func frozen(j *Judge, _ plan.Action) verdict.List {
	ns := j.s.Namespace
	if !ns.Known() {
		return unreadable(v1alpha1.ReasonNamespaceFrozen, "namespace for "+v1alpha1.AnnotationFreeze, ns.Why(), "namespaces")
	}
	var why string
	switch {
	case ns.Value == nil:
		return nil
	case workload.IsTrue(ns.Value.Annotations[v1alpha1.AnnotationFreeze]):
		why = "namespace has " + v1alpha1.AnnotationFreeze + "=true"
	case workload.FrozenSince(ns.Value, j.s.Policy.FrozenWithAll):
		why = "the namespace was made while all were frozen"
	default:
		return nil
	}
	return verdict.Block(v1alpha1.ReasonNamespaceFrozen, why+"; only reverts and undos run").On("Namespace/" + ns.Value.Name).
		Fix(verdict.Run("", "Changes start again in the whole namespace.", verdict.Kubectl("attune", "unfreeze", "-n", ns.Value.Name)))
}

func resizeUnserved(j *Judge, _ plan.Action) verdict.List {
	if j.s.Cluster.Resize {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonResizeUnsupported, "the API server does not serve pods/resize").
		Advise("upgrade to Kubernetes 1.33, or on 1.32 turn on the feature gate InPlacePodVerticalScaling")
}

// Cooldown returns the wait between changes, and how many times the policy's
// cooldown that is.
func Cooldown(s *settings.Settings, state v1alpha1.State) (effective time.Duration, multiplier int32) {
	return s.Update.CooldownAfter(state.ConsecutiveReverts), settings.Backoff(state.ConsecutiveReverts)
}

func coolingDown(j *Judge, a plan.Action) verdict.List {
	state := *j.d.State
	if j.settings == nil || state.LastChangeAt == nil || (!a.Is(plan.Opens) && j.settings.Update.Type != v1alpha1.UpdateOneShot) {
		return nil
	}
	cooldown, multiplier := Cooldown(j.settings, state)
	end := state.LastChangeAt.Add(cooldown)
	if !j.d.Now.Before(end) {
		return nil
	}
	message := fmt.Sprintf("the cooldown of %s since the last change is not over", text.Duration(cooldown))
	if multiplier > 1 {
		message += fmt.Sprintf("; it is %d times as long after a revert", multiplier)
	}
	return verdict.Wait(v1alpha1.ReasonCooldownActive, message).On(j.policy()).Until(end)
}

func outsideWindow(j *Judge, _ plan.Action) verdict.List {
	if j.settings == nil || j.settings.Update.Schedule.Open(j.d.Now) {
		return nil
	}
	schedule := j.settings.Update.Schedule
	message := "outside the resize window, " + schedule.String()
	opening := schedule.NextOpening(j.d.Now)
	if opening.IsZero() {
		return verdict.Block(v1alpha1.ReasonOutsideWindow, message+", which never opens").On(j.policy()).Advise("correct updateStrategy.schedule")
	}
	return verdict.Wait(v1alpha1.ReasonOutsideWindow, message).On(j.policy()).Until(opening)
}
