package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

var causeWords = map[v1alpha1.ChangeCause]string{
	v1alpha1.CauseCatchUp:       "a pod lacked the accepted size",
	v1alpha1.CauseDrift:         "drift",
	v1alpha1.CauseOOMBump:       "memory.oomBump",
	v1alpha1.CauseStartupBoost:  "a starting pod gets cpu.startupBoost",
	v1alpha1.CauseInitialSizing: "a new pod was sized at its creation",
	v1alpha1.CauseRequestMoved:  "the HPA's target follows the request",
	v1alpha1.CauseBackUp:        "back up at once",
	v1alpha1.CauseHarm:          "back to the original size",
	v1alpha1.CauseUnscheduled:   "a new pod found no node with the requests that it was given",
	v1alpha1.CauseUnwatched:     "back to the original size, with no metrics to watch",
	v1alpha1.CauseUndo:          "someone asked for an undo",
}

// Why words a change's cause.
func Why(row *v1alpha1.HistoryEntry) string {
	kind, factors := causeWords[row.Cause], Describe(row.Factors)
	if kind != "" && factors != "" {
		return kind + ": " + factors
	}
	return cmp.Or(kind, factors, "the recommendation; what moved it was not recorded")
}

// Why words a row's cause. For a change that was stored without one, it compares the
// receipts that are left.
func (s *Story) Why(row Row) string {
	switch e := row.Event; {
	case e == nil:
	case e.Type == v1alpha1.EventResume:
		return "someone asked to resume"
	case e.Type == v1alpha1.EventRevert:
		return "after " + Describe(e.Factors)
	default:
		return Describe(e.Factors)
	}
	entry := *row.Change
	entry.Factors = s.Factors(row.Change)
	return Why(&entry)
}

// Factors returns a change's factors or, if it was stored without any, what its kind and its receipts show.
func (s *Story) Factors(row *v1alpha1.HistoryEntry) []v1alpha1.Factor {
	if len(row.Factors) == 0 && row.Cause == v1alpha1.CauseOOMBump {
		return []v1alpha1.Factor{{Input: v1alpha1.InputHarm, Name: string(v1alpha1.HarmOOMKill)}}
	}
	past := s.status.PastReceipts
	i := slices.IndexFunc(past, func(p v1alpha1.PastReceipt) bool { return p.Change == row.ID })
	if len(row.Factors) > 0 || row.Cause != v1alpha1.CauseRecommendation || i < 0 {
		return row.Factors
	}
	before := v1alpha1.AttuneWorkloadStatus{History: s.status.History, PastReceipts: past[:i]}
	return Move{Status: &before, Receipt: &past[i].Receipt, From: row.From, To: row.To}.Factors()
}

// Describe words some factors. Where they are about several requests, each is named.
func Describe(factors []v1alpha1.Factor) string {
	var containers, requests []string
	for _, f := range factors {
		if f.Resource != "" {
			containers, requests = append(containers, f.Container), append(requests, f.Container+" "+string(f.Resource))
		}
	}
	manyContainers, manyRequests := len(slices.Compact(containers)) > 1, len(slices.Compact(requests)) > 1
	var parts []string
	for i, f := range factors {
		part := describe(f)
		switch {
		case f.SharePercent > 0:
			part += fmt.Sprintf(" (%d%% of the move)", f.SharePercent)
		case f.SharePercent < 0:
			part += fmt.Sprintf(" (%d%% against it)", -f.SharePercent)
		}
		if first := i == 0 || factors[i-1].Container != f.Container || factors[i-1].Resource != f.Resource; first && manyRequests && f.Resource != "" {
			if part = string(f.Resource) + ": " + part; manyContainers {
				part = f.Container + " " + part
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func describe(f v1alpha1.Factor) string {
	if words, known := factorWords[f.Input]; known {
		return words(f)
	}
	return strings.TrimSpace(string(f.Input) + " " + f.Name)
}

func arrow(f v1alpha1.Factor) string {
	return cmp.Or(f.From, "unset") + " → " + cmp.Or(f.To, "unset")
}

// optional returns a prefix and a value, or nothing for an empty value.
func optional(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

var factorWords = map[v1alpha1.Input]func(v1alpha1.Factor) string{
	v1alpha1.InputSetting: describeSetting,
	v1alpha1.InputUsage: func(f v1alpha1.Factor) string {
		if f.From == f.To {
			return "the shape of the usage, whose " + f.Name + " is still " + f.To
		}
		return "usage: " + f.Name + " " + arrow(f)
	},
	v1alpha1.InputHistory: func(f v1alpha1.Factor) string {
		if f.From == f.To {
			return "the history is longer or fuller, which allows a smaller margin"
		}
		return "the history that usage covers " + arrow(f)
	},
	v1alpha1.InputHold: func(f v1alpha1.Factor) string {
		if f.To != "" {
			return "a hold began (" + recommend.HoldText(v1alpha1.Hold(f.Name)) + ")"
		}
		return "a hold ended (" + recommend.HoldText(v1alpha1.Hold(f.Name)) + ")"
	},
	v1alpha1.InputOOMFloor: func(f v1alpha1.Factor) string { return "the floor after an OOM kill " + arrow(f) },
	v1alpha1.InputOriginal: func(f v1alpha1.Factor) string { return "the size that it may go back to " + arrow(f) },
	v1alpha1.InputAlgorithm: func(f v1alpha1.Factor) string {
		return "an upgrade of the agent (algorithm " + arrow(f) + ")"
	},
	v1alpha1.InputStep: func(f v1alpha1.Factor) string {
		if f.Change == 0 {
			return fmt.Sprintf("step %d of %d to %s", f.Step, f.Steps, f.To)
		}
		return fmt.Sprintf("step %d of %d to %s, begun by change %d", f.Step, f.Steps, f.To, f.Change)
	},
	v1alpha1.InputGap: func(f v1alpha1.Factor) string {
		if f.Detail != "" {
			return fmt.Sprintf("%s sets the target at %s (usage: %s %s)", f.Detail, f.To, f.Name, f.From)
		}
		return fmt.Sprintf("usage (%s %s) calls for %s", f.Name, f.From, f.To)
	},
	v1alpha1.InputRetry:    func(f v1alpha1.Factor) string { return fmt.Sprintf("another try after change %d", f.Change) },
	v1alpha1.InputFollows:  func(f v1alpha1.Factor) string { return fmt.Sprintf("the size of change %d", f.Change) },
	v1alpha1.InputReplicas: func(v1alpha1.Factor) string { return "some pods differed from the others" },
	v1alpha1.InputOutgrown: func(f v1alpha1.Factor) string { return "usage of " + f.To + " outgrew the lowered " + f.From },
	v1alpha1.InputHPA: func(v1alpha1.Factor) string {
		return "an HPA that is not tuned has come to count the lowered request"
	},
	v1alpha1.InputAdjustment: func(f v1alpha1.Factor) string { return f.Detail },
	v1alpha1.InputVerdict: func(f v1alpha1.Factor) string {
		return f.Name + optional(" on ", f.Origin) + optional(": ", strings.TrimSuffix(f.Detail, "."))
	},
	v1alpha1.InputLifted: func(f v1alpha1.Factor) string { return "it had waited for the end of " + f.Name },
	v1alpha1.InputHarm: func(f v1alpha1.Factor) string {
		return Harm(v1alpha1.Harm(f.Name)) + optional(" of container ", f.Container) + optional(" in pod ", f.Pod) + optional(": ", f.Detail)
	},
	v1alpha1.InputTemplateEdit: func(f v1alpha1.Factor) string { return "the pod template was edited" + optional(" by ", f.Manager) },
	v1alpha1.InputPodEdit: func(f v1alpha1.Factor) string {
		return "a pod was resized by " + cmp.Or(f.Manager, "another writer")
	},
}

func describeSetting(f v1alpha1.Factor) string {
	words := f.Name + " " + arrow(f)
	if f.From+f.To == "" {
		words = f.Name + " changed"
	}
	if f.Origin == "built-in" {
		return words + ", since it is no longer set"
	}
	return words + optional(", set in ", f.Origin) + optional(" by ", f.Manager)
}

var harmWords = map[v1alpha1.Harm]string{
	v1alpha1.HarmOOMKill:    "an OOM kill",
	v1alpha1.HarmRestart:    "restarts",
	v1alpha1.HarmNotReady:   "lost readiness",
	v1alpha1.HarmThrottle:   "CPU throttling",
	v1alpha1.HarmStarvation: "CPU starvation",
}

// Harm words a harm, as in "reverted after an OOM kill".
func Harm(harm v1alpha1.Harm) string {
	if name, breached := strings.CutPrefix(string(harm), "slo:"); breached {
		return "a breach of the guardrail " + name
	}
	return cmp.Or(harmWords[harm], text.Shorten(string(harm), 100))
}
