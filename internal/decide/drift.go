package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// warRounds is how often another writer may undo our work before we stop.
	warRounds = 3
	// longestTruce bounds the pause, which doubles with each further round.
	longestTruce = 24 * time.Hour
)

// noticeDrift finds pods that another writer has resized. They are put back by
// an ordinary change, a whole cooldown later: it may have been an emergency.
func (p *pass) noticeDrift() {
	p.forgetOldRaises()
	p.acceptFormerSize()
	g := p.acceptedGoal()
	if p.state.Open != nil {
		g = p.openGoal()
	}
	var manager string
	drifted := false
	for pod := range p.livePods() {
		touched := pod.trial == nil && pod.ResizedBy() != "" && p.state.Accepted != nil ||
			pod.trial != nil && !pod.trial.Active() && (!pod.sent() || pod.in(workload.PhaseOverridden))
		if !touched || !p.resizes() || pod.boosting() || g.sizes == nil && !pod.in(workload.PhaseOverridden) {
			continue
		}
		if g.sizes != nil && maps.Equal(p.fitGoal(pod, g).Sizes, pod.base) {
			continue
		}
		pod.drifted, drifted, manager = true, true, cmp.Or(manager, pod.ResizedBy())
		p.note(pod, warn(v1alpha1.ReasonDrifted, writer(pod.ResizedBy())+" resized the pod. It is put back after a cooldown.",
			"To keep that size, set minAllowed, or: "+p.command("pause")))
	}
	if p.contest(v1alpha1.ContestedPods, drifted, manager) {
		p.startCooldown()
	}
}

// acceptFormerSize gives a workload that the agent has never had to change a size
// to drift from: the one that it had before another writer's resize. Otherwise
// that resize would become the baseline, and be stepped down at once.
func (p *pass) acceptFormerSize() {
	last := &p.Record.Status
	if p.state.Accepted != nil || p.state.Open != nil || !p.resizes() || last.Sync == nil || !derived(last.Receipt) {
		return
	}
	had, sized := v1alpha1.Sizes{}, p.results(nextOf)
	for _, c := range last.Containers {
		had[c.Name] = c.Current
	}
	former := p.controlled(had, sized)
	moved := func(sizes v1alpha1.Sizes) bool { return !maps.Equal(p.controlled(sizes, sized), former) }
	byAnother := func(pod *pod) bool {
		return pod.trial == nil && pod.ResizedBy() != "" && !pod.boosting() && moved(pod.held())
	}
	if p.anyLive(byAnother) && moved(largest(had, p.currentPods(), (*pod).held)) {
		p.state.Accepted = &v1alpha1.Accepted{Change: p.nextID(), Sizes: former}
	}
}

func writer(manager string) string {
	if manager == "" {
		return "Another writer"
	}
	return fmt.Sprintf("Field manager %q", manager)
}

// contest records whether something stands undone, and reports a new round.
func (p *pass) contest(over v1alpha1.Contested, standing bool, manager string) bool {
	i := slices.IndexFunc(p.state.Contests, func(c v1alpha1.Contest) bool { return c.Over == over })
	if i < 0 {
		if !standing {
			return false
		}
		i, p.state.Contests = len(p.state.Contests), append(p.state.Contests, v1alpha1.Contest{Over: over})
	}
	contest := &p.state.Contests[i]
	fresh := standing && !contest.Standing
	contest.Standing = standing
	switch {
	case fresh:
		contest.Rounds++
		contest.At, contest.Manager = p.now(), manager
	case !standing && p.reached(contest.At.Add(2*longestTruce)):
		p.state.Contests = slices.Delete(p.state.Contests, i, i+1)
	}
	return fresh
}

// editWar objects while another writer keeps undoing our work.
func (p *pass) editWar(over v1alpha1.Contested) []v1alpha1.Verdict {
	for _, contest := range p.state.Contests {
		if contest.Over != over || !contest.Standing || contest.Rounds < warRounds {
			continue
		}
		truce := max(time.Hour, 4*p.settings.Update.Cooldown) << min(contest.Rounds-warRounds, 5)
		until := contest.At.Add(min(truce, longestTruce))
		if p.reached(until) {
			return nil
		}
		what := map[v1alpha1.Contested]string{
			v1alpha1.ContestedPods: "pods' size", v1alpha1.ContestedTemplate: "pod template", v1alpha1.ContestedHPA: "HPA's target",
		}[over]
		verdict := wait(v1alpha1.ReasonEditWar,
			fmt.Sprintf("%s has undone the %s %d times, so the agent has stopped.", writer(contest.Manager), what, contest.Rounds), until)
		verdict.Effect, verdict.Object = v1alpha1.EffectBlock, strings.TrimSuffix("FieldManager/"+contest.Manager, "FieldManager/")
		verdict.Fix = "Stop the other writer, then: " + p.command("resume")
		return []v1alpha1.Verdict{verdict}
	}
	return nil
}
