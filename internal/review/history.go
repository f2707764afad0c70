package review

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/backtest"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// History is a workload's past usage.
type History struct {
	Range  usage.Range
	Tracks []usage.Track
	// Evidence and Receipt are nil where the samples give none.
	Evidence *v1alpha1.Evidence
	Receipt  *v1alpha1.Receipt
	// Missing says why there are no samples, if that is known.
	Missing string
}

// busiest is the usage of the busiest pod at each step.
func (h *History) busiest(container string, r size.Resource) usage.Series {
	for _, track := range h.Tracks {
		switch {
		case track.Container != container || track.Signal != usage.SignalOf(r):
		case len(track.Busiest.Values) > 0:
			return track.Busiest.Within(h.Range)
		default:
			return track.Highest().Within(h.Range)
		}
	}
	return usage.Series{}
}

// derivation is nil where the chain gives no target.
func (h *History) derivation(container string, r size.Resource) *v1alpha1.Derivation {
	if h.Receipt == nil {
		return nil
	}
	return h.Receipt.Derivation(container, r)
}

// Usage returns what past usage would have done under the sizes in the files.
func (c *Change) Usage(h *History) (findings []Finding) {
	after, measured := c.podOf(c.Proposed), false
	podLevel := workload.PodLevelResources(after.spec, nil)
	for container := range workload.Containers(&c.Proposed.Template.Spec) {
		own := false
		for _, r := range size.Resources {
			used := h.busiest(container.Name, r)
			if len(used.Values) == 0 {
				continue
			}
			own, measured = true, true
			s := after.sizes[container.Name]
			e := exposure{Change: c, History: h, container: container.Name, r: r, used: used, peak: slices.Max(used.Values), request: s.Request(r), limit: s.Limit(r)}
			if e.limit == 0 {
				e.limit = podLevel.Limit(r)
			}
			findings = append(findings, e.limitPassed()...)
			// Containers share a pod-level request, so none has one of its own to pass.
			if podLevel.Request(r) == 0 {
				findings = append(findings, e.requestPassed()...)
			}
		}
		if !own {
			findings = append(findings, Field{Container: container.Name}.finding(NoHistory, Note, "The container has no usage yet, so its size is not judged.").fix(checkLater))
		}
		findings = append(findings, c.oversized(h, after, container.Name)...)
	}
	if !measured {
		return []Finding{c.noHistory(h)}
	}
	return findings
}

const checkLater = "Check it again once it has run for a day."

func (c *Change) noHistory(h *History) Finding {
	if c.Live.Workload == nil {
		return Field{}.finding(NoHistory, Note, "The workload is not in namespace %s yet, and has no usage to judge its sizes by.", c.Proposed.Namespace).
			fix("%s If it runs in another namespace, name that with -n.", checkLater)
	}
	return Field{}.finding(NoHistory, Note, "The sizes are not judged, for lack of usage in the last %s: %s",
		text.Duration(c.Settings.Metrics.HistoryWindow), text.Sentence(cmp.Or(h.Missing, "its containers have no samples"))).fix(checkLater)
}

// exposure is one container's usage of one resource, with its size in the files.
type exposure struct {
	*Change
	*History

	container            string
	r                    size.Resource
	used                 usage.Series
	peak, request, limit int64
}

// passes tallies the samples above an amount, as a backtest would.
type passes struct {
	backtest.Tally

	last, now time.Time
}

// above needs an amount under the peak.
func (e exposure) above(amount int64) passes {
	inForce := slices.Repeat([]v1alpha1.Size{v1alpha1.Size{}.With(e.r, amount, 0)}, e.Range.Len())
	last := e.used.Last()
	for e.used.At(last) <= amount {
		last--
	}
	return passes{backtest.Score(e.used, e.r, inForce, e.Range), e.Range.Time(last), e.Range.Time(e.Range.Last)}
}

// repeated tells a pattern from one spike.
func (p passes) repeated() bool { return p.DaysAboveRequest > 1 || p.Above*20 > p.Samples }

func (p passes) String() string {
	return fmt.Sprintf("was passed on %d of %s, last on %s", p.DaysAboveRequest, text.Plural(p.Days, "day"), weekday(p.last, p.now))
}

// weekday adds the date where the day alone could mean two.
func weekday(at, now time.Time) string {
	if now.Sub(at) > 6*24*time.Hour {
		return at.UTC().Format("Monday 2 January at 15:04 UTC")
	}
	return at.UTC().Format("Monday at 15:04 UTC")
}

func (e exposure) limitPassed() []Finding {
	field, reason, severity, harm := Field{e.container, e.r, true}, MemoryLimitPassed, Error, "OOM-killed"
	if e.r == size.CPU {
		reason, severity, harm = CPULimitPassed, Warning, "throttled"
	}
	if e.limit == 0 {
		return nil
	}
	subject := fmt.Sprintf("The %s limit of %s", noun(e.r), text.Size(e.r, e.limit))
	if e.peak <= e.limit {
		if reached := e.reached(); reached != "" {
			return []Finding{field.finding(reason, severity, "%s is too low already: %s.", subject, reached).fix("Raise the limit. Usage cannot show by how much, since the limit caps it.")}
		}
		return nil
	}
	passed := e.above(e.limit)
	if e.r == size.CPU && !passed.repeated() {
		severity = Note
	}
	return []Finding{field.finding(reason, severity, "%s %s. Usage peaked at %s, so the container would have been %s.", subject, passed, text.Rough(e.r, e.peak), harm).
		fix("Raise the limit to %s or more.", size.Format(e.r, e.roomFor(e.container, e.r, e.peak)))}
}

// reached says how the container has suffered under a limit at least as high as that of the
// files. Samples never pass the limit that is in force, so they cannot show it.
func (e exposure) reached() string {
	for _, pod := range e.Pods {
		had := pod.StatusResources[e.container].Limit(e.r)
		// A pod that was resized may have had another limit then.
		if had < e.limit || pod.Generation > 1 {
			continue
		}
		if kill, killed := pod.LastOOMKill(e.container); e.r == size.Memory && killed && kill.At.After(e.Range.Time(e.Range.First)) {
			return fmt.Sprintf("the container was OOM-killed at %s on %s", text.Size(e.r, had), weekday(kill.At, e.Range.Time(e.Range.Last)))
		}
		if cpu := recommend.UsageOf(e.Evidence, e.container, size.CPU); e.r == size.CPU && recommend.Throttled(cpu) {
			return fmt.Sprintf("%s of the container's CPU periods are throttled at %s", text.Percent(size.Ratio(cpu.Throttled)), text.Size(e.r, had))
		}
	}
	return ""
}

func (e exposure) requestPassed() []Finding {
	summary := recommend.UsageOf(e.Evidence, e.container, e.r)
	if summary == nil || min(e.peak, usage.Often(summary, e.r)) <= e.request {
		return nil
	}
	passed := e.above(e.request)
	if !passed.repeated() {
		return nil
	}
	field, reason := Field{e.container, e.r, false}, MemoryRequestPassed
	if e.r == size.CPU {
		reason = CPURequestPassed
	}
	finding := field.finding(reason, Warning, "The %s request of %s %s. Usage was above it %s of the time, and peaked at %s.",
		noun(e.r), text.Size(e.r, e.request), passed, text.Percent(max(size.RatioOf(passed.Above, passed.Samples), size.Percent)), text.Rough(e.r, e.peak))
	if e.request == 0 {
		finding.Message = fmt.Sprintf("There is no %s request, so nothing is reserved for usage that peaked at %s.", noun(e.r), text.Rough(e.r, e.peak))
	}
	enough := size.RoundUp(e.r, usage.Often(summary, e.r))
	if d := e.derivation(e.container, e.r); d != nil {
		enough = max(enough, d.Target)
	}
	enough = e.atLeastPeak(e.History, e.container, e.r, enough)
	return []Finding{finding.fix("Request %s%s.", size.Format(e.r, enough), e.alongside(e.container, e.r, enough))}
}
