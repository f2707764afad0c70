package settings

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Warning is a valid setting that cannot do what its author expects.
type Warning struct {
	// Field is its path under spec.
	Field string
	// Message is a sentence that starts with the field.
	Message string
}

// Warnings lists the settings that can never take effect. It leaves out unused
// values from defaults, because those are meant for many policies.
func (s *Settings) Warnings() []Warning {
	w := &warner{Settings: s}
	w.metrics()
	for _, r := range size.Resources {
		w.resource(r)
		w.adaptive(r)
	}
	w.containerEntries()
	w.mode()
	w.destinations()
	return w.found
}

// DefaultsWarnings is Warnings for defaults alone. Policies decide what most of
// their fields do, so little is certain.
func DefaultsWarnings(defaults v1alpha1.DefaultsSpec) []Warning {
	w := &warner{Settings: Salvage(Inputs{ClusterDefaults: []v1alpha1.AttuneDefaults{{Spec: defaults}}})}
	w.dataPoints()
	return w.found
}

type warner struct {
	*Settings
	found []Warning
}

func (w *warner) add(field, format string, args ...any) {
	warning := Warning{Field: field, Message: field + " " + fmt.Sprintf(format, args...)}
	if !slices.Contains(w.found, warning) {
		w.found = append(w.found, warning)
	}
}

// noEffect warns that fields have no effect, if the policy itself turns them on.
func (w *warner) noEffect(because string, fields ...string) {
	for _, field := range fields {
		if slices.ContainsFunc(w.values, func(v Value) bool {
			return v.Origin.inPolicy() && v.Text != "false" && (v.Field == field || strings.HasPrefix(v.Field, field+"."))
		}) {
			w.add(field, "has no effect %s", because)
		}
	}
}

func (w *warner) metrics() {
	if w.Policy != "" && w.target.scope == nil && w.target.name == "" && w.target.selector == nil {
		w.add("targetRef.selector", "is empty and matches nothing; add matchLabels or matchExpressions")
	}
	if w.Metrics.Backend != BackendPrometheus {
		w.noEffect("without Prometheus",
			"metricsSource.cpuRecordingMetric", "metricsSource.memoryRecordingMetric", "updateStrategy.sloGuardrails")
	}
	if w.Metrics.Backend == BackendVPA {
		w.noEffect("with a VPA as the source", "cpu.percentile", "memory.percentile", "cpu.surge", "memory.surge")
		return
	}
	w.dataPoints()
}

func (w *warner) dataPoints() {
	m := w.Metrics
	if steps := int64(m.HistoryWindow/m.QueryStep) + 1; steps < m.MinimumDataPoints && m.PodAggregation != v1alpha1.AggregationNone {
		w.add("metricsSource.minimumDataPoints",
			"is %d, but a historyWindow of %s holds at most %d samples at a queryStep of %s, so nothing will be recommended",
			m.MinimumDataPoints, v1alpha1.DurationOf(m.HistoryWindow), steps, v1alpha1.DurationOf(m.QueryStep))
	}
}

// every reports whether something holds for a resource of every container.
func (w *warner) every(r size.Resource, holds func(Resource) bool) bool {
	for _, container := range w.containers {
		if !holds(container.Of(r)) {
			return false
		}
	}
	return holds(w.For("").Of(r))
}

func (w *warner) resource(r size.Resource) {
	prefix := string(r) + "."
	if w.every(r, func(c Resource) bool { return c.Uncontrolled }) {
		w.noEffect("while controlledResources leaves it out", string(r))
		return
	}
	if w.every(r, func(c Resource) bool { return !c.ControlsLimit }) {
		w.noEffect("unless "+prefix+"controlledValues is RequestsAndLimits",
			prefix+"minLimit", prefix+"maxLimit", prefix+"decreaseUsageMarginPercent")
	}
	if w.every(r, func(c Resource) bool { return !c.AllowDecrease }) {
		w.noEffect("unless "+prefix+"allowDecrease is true", prefix+"maxDecreasePercent")
	}
	if w.every(r, func(c Resource) bool { return c.Estimator != v1alpha1.EstimatorAdaptive }) {
		w.noEffect("unless "+prefix+"estimator is Adaptive", prefix+"risk")
	}
	if w.every(r, func(c Resource) bool { return c.Estimator == v1alpha1.EstimatorAdaptive }) {
		w.noEffect("with the Adaptive estimator", prefix+"percentile", prefix+"overhead", prefix+"burstSensitivity", prefix+"surge")
	}
	if w.every(r, func(c Resource) bool { return c.FromCPURatio > 0 }) {
		w.noEffect("with memory.memoryFromCpuRatio", prefix+"percentile", prefix+"overhead", prefix+"burstSensitivity", prefix+"surge")
	}
	if !w.every(r, func(c Resource) bool { return c.MaxAllowed == 0 || c.MinAllowed <= c.MaxAllowed }) {
		w.add(prefix+"minAllowed", "is above maxAllowed, which wins; lower the one or raise the other")
	}
	const minSurgeSamples = 3
	if surge := w.For("").Of(r).Surge; surge != nil && surge.Window < minSurgeSamples*w.Metrics.QueryStep {
		w.add(prefix+"surge.window", "holds fewer than %d samples at a queryStep of %s, so no surge will be seen",
			minSurgeSamples, v1alpha1.DurationOf(w.Metrics.QueryStep))
	}
}

func (w *warner) containerEntries() {
	for _, name := range w.ExcludedNames() {
		if _, listed := w.containers[name]; listed {
			why, _ := w.Excluded(name)
			w.add("containerPolicies["+name+"]", "has no effect, because the container is excluded (%s)", why)
		}
	}
}

func (w *warner) mode() {
	const prefix = "updateStrategy."
	mode := w.Update.Type
	under := "with updateStrategy.type " + string(mode)
	if !mode.Resizes() {
		w.noEffect(under, prefix+"sloGuardrails", prefix+"resizeMethod", prefix+"maxConcurrentResizes", prefix+"hpaTargetBounds",
			prefix+"maxCpuIncreasePerMinute", prefix+"maxMemoryIncreasePerMinute", "cpu.startupBoost.multiplier")
	} else if !w.Update.AutoRevert {
		w.noEffect("unless updateStrategy.autoRevert is true", prefix+"sloGuardrails")
	}
	if !w.Update.InitialSizing {
		w.noEffect("unless new pods are sized, by updateStrategy.initialSizing or a type that resizes", prefix+"addMissingRequests")
	}
	if mode != v1alpha1.UpdateCanary {
		w.noEffect(under, prefix+"canary.percentage", prefix+"canary.autoPromote")
	}
	if mode == v1alpha1.UpdateOneShot {
		w.noEffect(under, prefix+"maxConcurrentResizes")
	}
	if mode == v1alpha1.UpdateObserve {
		w.noEffect(under, prefix+"schedule", prefix+"initialSizing", prefix+"tuneHPAs", prefix+"templatePersistence.enabled", prefix+"export", "memory.oomBump")
	}
}

func (w *warner) destinations() {
	kind := w.target.kind
	const persistence = "updateStrategy.templatePersistence"
	if w.Update.TemplatePersistence == "" {
		w.noEffect("unless enabled is true", persistence+".when")
	}
	if kind == v1alpha1.KindJob {
		w.noEffect("on a Job, whose template cannot change", persistence+".enabled")
	}
	if w.Update.Type != v1alpha1.UpdateRecommend {
		return
	}
	if w.Update.TemplatePersistence == v1alpha1.PersistAfterSuccessfulResize {
		w.noEffect("with when AfterSuccessfulResize, because Recommend never resizes; use when OnRecommendation", persistence+".enabled")
	}
	if kind.Known() && kind != v1alpha1.KindJob && kind != v1alpha1.KindCronJob {
		w.noEffect("with updateStrategy.type Recommend, except on Jobs and CronJobs", "updateStrategy.initialSizing")
	}
}
