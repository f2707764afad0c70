package gate

import (
	"fmt"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates keep a change from starting on top of an earlier one.

func heldByUndo(j *Judge, _ plan.Action) verdict.List {
	if !j.sizing() || j.d.State.Undo == "" {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonUndoHeld, "The size is held since an undo.").Fix(j.d.Attune("", "resume"))
}

func reverting(j *Judge, _ plan.Action) verdict.List {
	if !j.sizing() || j.d.State.Revert == nil {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonReverted, "The last change is being reverted.")
}

// templateOnTrial holds, because only the last template write can be taken back.
func templateOnTrial(j *Judge, _ plan.Action) verdict.List {
	write := j.d.Whole().LastWrite()
	observed := func(pod *plan.Pod) bool {
		return (pod.FromTemplate(write.Change) || j.d.OfPool() && pod.Trial != nil && pod.Trial.Cause == v1alpha1.CauseTemplate) && pod.Trial.Active() && !pod.Stalled()
	}
	if !j.sizing() || write == nil || write.Proven || write.Restore || !j.d.Pods.Any(observed) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonObserving, "Pods from the new template are under observation.")
}

func needsProof(j *Judge, _ plan.Action) verdict.List {
	switch {
	case j.settings != nil && j.settings.Update.Type == v1alpha1.UpdateCanary:
		return verdict.Wait(v1alpha1.ReasonCanaryInProgress, "New pods keep the template's size until a canary is promoted.")
	case j.d.State.ConsecutiveReverts > 0:
		return verdict.Wait(v1alpha1.ReasonReverted, "The last change was reverted, so new pods keep the template's size until the next.")
	default:
		return nil
	}
}

const (
	// EditWarCount is how often another writer may undo our work before we stop.
	EditWarCount = 3
	// maxBackoff bounds the stop, which doubles each further time.
	maxBackoff = 24 * time.Hour
)

// editWar holds while another writer keeps undoing our work.
func editWar(over v1alpha1.ConflictTarget, what string) func(*Judge, plan.Action) verdict.List {
	return func(j *Judge, a plan.Action) verdict.List {
		conflict := j.d.Conflict(over)
		if j.settings == nil || a.Is(plan.Opens) && !j.sizing() || !conflict.Active || conflict.Count < EditWarCount {
			return nil
		}
		backoff := max(time.Hour, 4*j.settings.Update.Cooldown) << min(conflict.Count-EditWarCount, 5)
		until := conflict.At.Add(min(backoff, maxBackoff))
		if !until.After(j.d.Now) {
			return nil
		}
		verdicts := verdict.Block(v1alpha1.ReasonEditWar, fmt.Sprintf("%s has undone the %s %d times, so the agent has stopped.", plan.Writer(conflict.Manager), what, conflict.Count))
		if conflict.Manager != "" {
			verdicts.On("FieldManager/" + conflict.Manager)
		}
		return verdicts.Until(until).Fix(j.d.Attune("Stop the other writer, then", "resume"))
	}
}

func podJustDrifted(j *Judge, _ plan.Action) verdict.List {
	conflict := j.d.Conflict(v1alpha1.ConflictPods)
	if !j.sizing() || !conflict.Active || !conflict.At.Add(j.settings.Update.Cooldown).After(j.d.Now) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonCooldownActive, "The template waits, since its rollout would replace a pod that another writer has just resized.").
		On(j.workload.String()).Until(conflict.At.Add(j.settings.Update.Cooldown))
}

func templateUndone(j *Judge, _ plan.Action) verdict.List {
	write, last := j.d.State.TemplateWrite, j.d.State.LastChangeAt
	if !j.sizing() || write == nil || !write.Undone || last == nil || j.d.Resumed(v1alpha1.ConflictTemplate) || !last.Add(j.settings.Update.Cooldown).After(j.d.Now) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonTemplateUndone, plan.Writer(workload.LastWriter(j.workload.ManagedFields))+" put the template's size back.").
		On(j.workload.String()).Until(last.Add(j.settings.Update.Cooldown)).
		Fix(j.d.Attune("Turn templatePersistence off, and put the size where the template comes from", "diff"))
}

// Move is the move of one request.
type Move struct {
	Container string
	Resource  size.Resource
	From, To  int64
	// Size is the container's whole size after the move, and Before the one that it has.
	Before, Size v1alpha1.Size
	// Pod is set for the move of one pod, and nil for that of the workload.
	Pod *plan.Pod
}

// MoveOf returns the move of one resource between two sizes of a container.
func MoveOf(container string, r size.Resource, from, to v1alpha1.Size) Move {
	return Move{Container: container, Resource: r, From: from.Request(r), To: to.Request(r), Before: from, Size: to}
}

// valuesHeld is for the writes that move one resource, and so have nothing left if that is held.
func valuesHeld(j *Judge, w *write) (verdicts verdict.List) {
	_, moved := sparse.Changed(w.From, w.To)
	for name, r := range sparse.Values(moved) {
		verdicts = append(verdicts, j.Value(w.Action, MoveOf(name, r, w.From[name], w.To[name]))...)
	}
	return verdicts
}

// rejected holds a request that was reverted too often. One revert may be chance,
// so a size gets another try, but not after an OOM kill.
func rejected(j *Judge, m Move) verdict.List { return rejectedAfter(j, 3, m) }

func rejectedAfter(j *Judge, tries int32, m Move) verdict.List {
	for _, old := range j.d.State.Rejections {
		lower := old.Request < m.From && m.To < old.Request
		enough := old.Count >= tries || old.Harm == v1alpha1.HarmOOMKill
		if old.Container == m.Container && old.Resource == m.Resource && enough && (lower || !sparse.ExceedsThreshold(old.Request, m.To)) {
			return verdict.Block(v1alpha1.ReasonSizeRejected, fmt.Sprintf("A %s request of %s for container %s was reverted %s (%s), so it is not tried again.",
				m.Resource, size.Format(m.Resource, old.Request), m.Container, text.Plural(old.Count, "time"), old.Harm)).
				Fix(j.d.Attune(fmt.Sprintf("Raise %[1]s.overhead or %[1]s.minAllowed, or try again", m.Resource), "resume"))
		}
	}
	return nil
}
