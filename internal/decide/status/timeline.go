package status

import (
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// Holds are counted apart, so that one which flaps cannot push out a kill or an edit.
	keptHolds, keptEvents = 20, 40
	maxEditedSettings     = 12
	// What comes again within repeatWindow shares a row.
	repeatWindow = 10 * time.Minute
)

type event = v1alpha1.TimelineEvent

// chronicle writes the timeline's events and settings.
type chronicle struct{ *report }

// update adds what this pass has noticed. It copies nothing unless there is news.
func (r chronicle) update() {
	r.logSettingEdits()
	r.logTemplateEdits()
	r.logKills()
	for _, pod := range r.Pods {
		r.logPodEdit(pod)
		r.logRevert(pod)
	}
	if resumed := r.State.Resumed; resumed != r.status.State.Resumed && resumed != "" {
		r.addEvent(event{ID: r.status.State.LastID, At: r.Time(), Type: v1alpha1.EventResume})
	}
	r.logHolds()
}

func (r chronicle) addEvent(e event) {
	e.Part = timeline.NextPart(&r.status, e.ID, true)
	events := append(slices.Clone(r.status.Timeline.Events), e)
	slices.SortStableFunc(events, func(a, b event) int { return a.At.Compare(b.At.Time) })
	var holds, others []event
	for _, e := range events {
		if e.Type != v1alpha1.EventHold {
			others = append(others, e)
		} else if e.EndedAt != nil {
			holds = append(holds, e)
		}
	}
	kept := slices.Concat(holds[max(0, len(holds)-keptHolds):],
		newest(others, keptEvents, keptEventContainers, func(e *event) int { return max(len(e.To), len(e.Factors)) }))
	r.status.Timeline.Events = slices.DeleteFunc(events, func(e event) bool {
		return !isOpenHold(&e) && !slices.ContainsFunc(kept, func(k event) bool { return k.ID == e.ID && k.Part == e.Part })
	})
}

func isOpenHold(e *event) bool { return e.Type == v1alpha1.EventHold && e.EndedAt == nil }

// editEvent returns an event in a copy of the list.
func (r chronicle) editEvent(i int) *event {
	r.status.Timeline.Events = slices.Clone(r.status.Timeline.Events)
	return &r.status.Timeline.Events[i]
}

// lastEvent returns the index of the newest event that matches, or -1.
func (r *report) lastEvent(kind v1alpha1.EventKind, matches func(*event) bool) int {
	events := r.status.Timeline.Events
	for i := range slices.Backward(events) {
		if events[i].Type == kind && matches(&events[i]) {
			return i
		}
	}
	return -1
}

func lastSeen(e *event) time.Time { return ptr.Deref(e.EndedAt, e.At).Time }

// addPod counts a pod once, as far as the names that are kept can tell.
func (r chronicle) addPod(i int, name string) {
	if e := &r.status.Timeline.Events[i]; len(e.PodNames) < maxSamplePods && !slices.Contains(e.PodNames, name) {
		e = r.editEvent(i)
		e.PodNames = addNames(e.PodNames, name)
		e.Pods = max(e.Pods, int32(len(e.PodNames))) //nolint:gosec // at most three
	}
}

// logSettingEdits compares the settings with those last seen. First sight is not an edit.
func (r chronicle) logSettingEdits() {
	kept := r.status.Timeline.Settings
	if !r.Valid || slices.Equal(kept, r.Settings.Chosen()) {
		return
	}
	if r.status.Timeline.Settings = r.Settings.Chosen(); kept == nil {
		return
	}
	for edits := range slices.Chunk(timeline.SettingEdits(kept, r.Settings), maxEditedSettings) {
		r.addEvent(event{ID: r.status.State.LastID, At: r.Time(), Type: v1alpha1.EventSettingEdit, Factors: edits})
	}
}

func (r chronicle) logTemplateEdits() {
	var from, to v1alpha1.Sizes
	for _, noticed := range r.decided.History {
		if edit, is := noticed.(plan.TemplateEdited); is {
			if to == nil {
				from, to = v1alpha1.Sizes{}, v1alpha1.Sizes{}
			}
			sparse.Set(from, edit.Container, edit.Resource, edit.From.Request(edit.Resource), edit.From.Limit(edit.Resource))
			sparse.Set(to, edit.Container, edit.Resource, edit.To.Request(edit.Resource), edit.To.Limit(edit.Resource))
		}
	}
	if to != nil {
		r.addEvent(event{
			ID: r.Accepted().Change, At: r.Time(), Type: v1alpha1.EventTemplateEdit, From: from, To: to,
			Factors: []v1alpha1.Factor{{Input: v1alpha1.InputTemplateEdit, Manager: workload.LastWriter(r.Workload.ManagedFields)}},
		})
	}
}

// logKills lists each pod whose kill is newer than the last that the record knew.
func (r chronicle) logKills() {
	for _, kill := range r.State.Kills {
		var known time.Time
		for _, old := range r.status.State.Kills {
			if old.Container == kill.Container {
				known = old.At.Time
			}
		}
		if !kill.At.After(known) {
			continue
		}
		for _, pod := range r.Pods {
			last, _ := pod.LastOOMKill(kill.Container)
			at := slices.MaxFunc([]time.Time{last.At, r.Snapshot.Strain.Value[pod.Name][kill.Container].LastOOMKill}, time.Time.Compare)
			if at = at.UTC().Truncate(time.Second); at.After(known) {
				r.logKill(pod, kill.Container, at)
			}
		}
	}
}

func (r chronicle) logKill(pod *plan.Pod, container string, at time.Time) {
	id := r.status.State.LastID
	i := r.lastEvent(v1alpha1.EventKill, func(e *event) bool {
		return e.ID == id && len(e.Factors) > 0 && e.Factors[0].Container == container && at.Sub(lastSeen(e)).Abs() < repeatWindow
	})
	if i < 0 {
		r.addEvent(event{
			ID: id, At: metav1.NewTime(at), Type: v1alpha1.EventKill, Pods: 1, PodNames: []string{pod.Name},
			Factors: []v1alpha1.Factor{{Input: v1alpha1.InputHarm, Name: string(v1alpha1.HarmOOMKill), Container: container, Pod: pod.Name}},
		})
		return
	}
	r.repeat(i, at)
	r.addPod(i, pod.Name)
}

func (r chronicle) repeat(i int, at time.Time) {
	e := r.editEvent(i)
	if e.Repeats++; at.After(lastSeen(e)) {
		e.EndedAt = new(metav1.NewTime(at))
	}
}

// logPodEdit lists another writer's resize, at the time that the pod's managed fields give.
func (r chronicle) logPodEdit(pod *plan.Pod) {
	at := pod.ResizedByOtherAt().UTC()
	if at.IsZero() || r.forgotten(at) {
		return
	}
	if i := r.lastEvent(v1alpha1.EventPodEdit, func(e *event) bool { return !lastSeen(e).Before(at) }); i >= 0 {
		if e := &r.status.Timeline.Events[i]; !e.At.After(at) && sparse.ContainsAll(pod.Base, e.To) {
			r.addPod(i, pod.Name)
		}
		return
	}
	from, to := sparse.Changed(r.beforeEdit(pod), pod.Base)
	// Once the agent has chosen a size again, the pod no longer shows what the edit was.
	if stored := pod.Pod.Trial; len(to) == 0 || stored != nil && stored.At.After(at) {
		return
	}
	if i := r.lastEvent(v1alpha1.EventPodEdit, func(e *event) bool { return maps.Equal(e.To, to) && at.Sub(lastSeen(e)) < repeatWindow }); i >= 0 {
		r.repeat(i, at)
		r.addPod(i, pod.Name)
		return
	}
	r.addEvent(event{
		ID: r.status.State.LastID, At: metav1.NewTime(at), Type: v1alpha1.EventPodEdit, From: from, To: to, Pods: 1, PodNames: []string{pod.Name},
		Factors: []v1alpha1.Factor{{Input: v1alpha1.InputPodEdit, Manager: pod.ResizedBy()}},
	})
}

func (r chronicle) beforeEdit(pod *plan.Pod) v1alpha1.Sizes {
	if stored := pod.Pod.Trial; stored != nil {
		return sparse.Overlay(pod.Base, stored.To)
	}
	return sparse.Overlay(pod.Base, r.State.Template)
}

// forgotten reports whether a row of some time may have been dropped. A pod goes on showing
// what happened to it, and that must not be listed again.
func (r chronicle) forgotten(at time.Time) bool {
	events := r.status.Timeline.Events
	if len(events) < keptEvents {
		return false
	}
	i := slices.IndexFunc(events, func(e event) bool { return e.Type != v1alpha1.EventHold })
	return i >= 0 && !at.After(events[i].At.Time)
}

// logRevert reads the pod, since a revert goes ahead even if the record cannot be written.
// A put-back has a row in the history.
func (r chronicle) logRevert(pod *plan.Pod) {
	t := pod.Trial
	if t == nil || t.Harm == "" || t.Cause == v1alpha1.CauseHarm || !pod.In(trial.Reverting, trial.Reverted) || r.Now.Sub(t.At) > plan.StuckTimeout || r.forgotten(t.At) {
		return
	}
	pods := r.Pods.Count(func(other *plan.Pod) bool { return other.Of(t.Change) && other.Trial.Harm != "" })
	i := r.lastEvent(v1alpha1.EventRevert, func(e *event) bool { return e.ID == t.Change && (t.Change > 0 || t.At.Sub(e.At.Time) < repeatWindow) })
	if i >= 0 {
		if r.addPod(i, pod.Name); r.status.Timeline.Events[i].Pods < pods {
			r.editEvent(i).Pods = pods
		}
		return
	}
	from, to := sparse.Changed(t.Before(), t.To)
	r.addEvent(event{
		ID: t.Change, At: metav1.NewTime(t.At), Type: v1alpha1.EventRevert, From: from, To: to, Pods: pods, PodNames: []string{pod.Name},
		Factors: []v1alpha1.Factor{r.harmFactor(t.Harm, pod.Name)},
	})
}

// logHolds gives each reason to hold one row, from its start to its end.
func (r chronicle) logHolds() {
	for i := range r.status.Timeline.Events {
		if e := &r.status.Timeline.Events[i]; isOpenHold(e) && !r.has(func(v v1alpha1.VerdictSummary) bool { return v.Reason == timeline.Holds(e) && holds(v) }) {
			r.editEvent(i).EndedAt = new(r.Time())
		}
	}
	for _, v := range r.status.Verdicts {
		if !holds(v) {
			continue
		}
		i := r.lastEvent(v1alpha1.EventHold, func(e *event) bool {
			// What a person chose to hold again is news, however soon.
			return timeline.Holds(e) == v.Reason && (e.EndedAt == nil || v.Effect == v1alpha1.EffectWait && r.Now.Sub(e.EndedAt.Time) < repeatWindow)
		})
		if i < 0 {
			r.addEvent(holdEvent(v, r.State.LastID, r.Time()))
		} else if r.status.Timeline.Events[i].EndedAt != nil {
			e := r.editEvent(i)
			e.EndedAt, e.Repeats = nil, e.Repeats+1
		}
	}
}

func holds(v v1alpha1.VerdictSummary) bool {
	return v.Effect != v1alpha1.EffectWarn && !verdict.Lookup(v.Reason).Routine
}

func holdEvent(v v1alpha1.VerdictSummary, id int64, at metav1.Time) event {
	f := v1alpha1.Factor{Input: v1alpha1.InputVerdict, Name: string(v.Reason), Origin: v.Object, Detail: text.Shorten(v.Message, plan.MaxMessage)}
	if strings.HasPrefix(f.Origin, "Pod/") {
		f.Origin = ""
	}
	return event{ID: id, At: at, Type: v1alpha1.EventHold, Factors: []v1alpha1.Factor{f}, Pods: v.Pods, PodNames: v.SamplePods}
}
