package scan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// nearLimit is the share of a limit from which usage is a risk.
const nearLimit = 90 * size.Percent

// exposure is one container's size and usage of one resource.
type exposure struct {
	v1alpha1.Usage

	resource       size.Resource
	request, limit int64
	// killed is how long ago the latest OOM kill within the window was.
	killed *time.Duration
}

// riskRule's find gives no message where the risk is absent.
type riskRule struct {
	reason   explain.RiskReason
	resource size.Resource
	// severe risks hurt the container already, or are about to.
	severe bool
	find   func(exposure) (size.Ratio, string)
}

// riskRules has the most severe first. A container's resource gets the first that applies.
var riskRules = []riskRule{
	{explain.RiskOOMKilled, size.Memory, true, exposure.oomKilled},
	{explain.RiskMemoryNearLimit, size.Memory, true, func(e exposure) (size.Ratio, string) { return e.nearLimit("peak", e.AnyPodPeak()) }},
	{explain.RiskThrottled, size.CPU, true, exposure.throttled},
	{explain.RiskCPUNearLimit, size.CPU, true, func(e exposure) (size.Ratio, string) { return e.nearLimit("p95", e.often()) }},
	{explain.RiskMemoryAboveRequest, size.Memory, false, func(e exposure) (size.Ratio, string) { return e.aboveRequest("p99", e.often()) }},
	{explain.RiskCPUAboveRequest, size.CPU, false, func(e exposure) (size.Ratio, string) { return e.aboveRequest("p95", e.often()) }},
	{explain.RiskNoMemoryRequest, size.Memory, false, exposure.unrequested},
	{explain.RiskNoCPURequest, size.CPU, false, exposure.unrequested},
}

func (e exposure) often() int64 { return usage.Often(&e.Usage, e.resource) }

func (e exposure) oomKilled() (size.Ratio, string) {
	if e.killed == nil {
		return 0, ""
	}
	message := "OOM-killed " + text.Duration(*e.killed) + " ago"
	if e.limit > 0 {
		message += "; its limit is now " + text.Size(e.resource, e.limit)
	}
	return 0, message
}

func (e exposure) throttled() (size.Ratio, string) {
	if !recommend.Throttled(&e.Usage) {
		return 0, ""
	}
	ratio := size.Ratio(e.Throttled)
	return ratio, fmt.Sprintf("%s of CPU periods are throttled at the limit of %s", text.Percent(ratio), text.Size(e.resource, e.limit))
}

func (e exposure) nearLimit(measure string, used int64) (size.Ratio, string) {
	if e.limit == 0 || used < nearLimit.Of(e.limit) {
		return 0, ""
	}
	return e.share(measure, used, "limit", e.limit)
}

func (e exposure) aboveRequest(measure string, used int64) (size.Ratio, string) {
	if e.request == 0 || used <= e.request {
		return 0, ""
	}
	return e.share(measure, used, "request", e.request)
}

func (e exposure) share(measure string, used int64, bound string, amount int64) (size.Ratio, string) {
	ratio := size.RatioOf(used, amount)
	return ratio, fmt.Sprintf("%s %s %s is %s of the %s %s",
		e.resource, measure, text.Rough(e.resource, used), text.Percent(ratio), text.Size(e.resource, amount), bound)
}

func (e exposure) unrequested() (size.Ratio, string) {
	if e.request > 0 {
		return 0, ""
	}
	return 0, fmt.Sprintf("no %s request, so nothing is reserved", e.resource)
}

func (e exposure) risk() (explain.Risk, bool) {
	for _, rule := range riskRules {
		if rule.resource != e.resource {
			continue
		}
		if ratio, message := rule.find(e); message != "" {
			return explain.Risk{Resource: e.resource, Reason: rule.reason, Ratio: int64(ratio), Message: message}, true
		}
	}
	return explain.Risk{}, false
}

func risksOf(one *scanned) (risks []explain.Risk) {
	if one.Record.Status.Pods.Total == 0 && !one.Workload.Value.Batch {
		return nil
	}
	sizes, own := one.sizes(), workload.PodLevelResources(&one.Workload.Value.Template.Spec, nil)
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		_, excluded := one.Settings.Value.Excluded(name)
		for _, r := range size.Resources {
			// The pod's own resources stand for those that a container lacks.
			has := sizes[name]
			e := exposure{resource: r, request: cmp.Or(has.Request(r), own.Request(r)), limit: cmp.Or(has.Limit(r), own.Limit(r)), killed: one.sinceOOMKill(name)}
			if measured := recommend.UsageOf(one.Measured.Evidence, name, r); measured != nil {
				e.Usage = *measured
			}
			// A container that is left alone can still take its pod down.
			if risk, found := e.risk(); found && (!excluded || severe(risk)) {
				risk.Container = name
				risks = append(risks, risk)
			}
		}
	}
	slices.SortStableFunc(risks, compareRisks)
	return risks
}

// sizes has every container that runs, excluded ones too.
func (one *scanned) sizes() v1alpha1.Sizes {
	sizes := v1alpha1.Sizes{}
	for _, pod := range one.Subject.Pods {
		if pod.Live() {
			maps.Copy(sizes, pod.StatusResources)
		}
	}
	for _, c := range one.Record.Status.Containers {
		sizes[c.Name] = c.Current
	}
	return sizes
}

// sinceOOMKill counts the kill of a child process too, which only the metrics show.
func (one *scanned) sinceOOMKill(container string) *time.Duration {
	var last time.Time
	if memory := recommend.UsageOf(one.Measured.Evidence, container, size.Memory); memory != nil && memory.KilledAt != nil {
		last = memory.KilledAt.Time
	}
	for _, pod := range one.Subject.Pods {
		if kill, killed := pod.LastOOMKill(container); killed && kill.At.After(last) {
			last = kill.At
		}
	}
	if since := one.Now.Sub(last); since < one.Settings.Value.Metrics.HistoryWindow {
		return &since
	}
	return nil
}

func ruleOf(reason explain.RiskReason) int {
	return slices.IndexFunc(riskRules, func(rule riskRule) bool { return rule.reason == reason })
}

// severe reports whether a risk hurts its container already, or is about to.
func severe(risk explain.Risk) bool { return riskRules[ruleOf(risk.Reason)].severe }

func compareRisks(a, b explain.Risk) int {
	return cmp.Or(cmp.Compare(ruleOf(a.Reason), ruleOf(b.Reason)), cmp.Compare(b.Ratio, a.Ratio))
}

// byRisk orders workloads by their most severe risk, and those with none by waste.
func byRisk(a, b explain.ScannedWorkload) int {
	if len(a.Risks) == 0 || len(b.Risks) == 0 {
		return cmp.Or(cmp.Compare(len(b.Risks), len(a.Risks)), byWaste(a, b))
	}
	return cmp.Or(compareRisks(a.Risks[0], b.Risks[0]), byWaste(b, a))
}

// recommended reports whether any of a workload's containers has a target.
func recommended(w *explain.ScannedWorkload) bool {
	return slices.ContainsFunc(w.Containers, func(c explain.ContainerRecommendation) bool { return len(c.Confidence) > 0 })
}

// byWaste orders workloads by the money that their targets would save, and puts
// those without targets last.
func byWaste(a, b explain.ScannedWorkload) int {
	switch hasA, hasB := recommended(&a), recommended(&b); {
	case hasA && !hasB:
		return -1
	case hasB && !hasA:
		return 1
	}
	return cmp.Or(cmp.Compare(summary.Net(b.Waste), summary.Net(a.Waste)), cmp.Compare(b.Waste.CPUReduction, a.Waste.CPUReduction))
}
