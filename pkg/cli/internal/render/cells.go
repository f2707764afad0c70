// Package render words the sizes, totals and states that several reports show.
package render

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Absent stands for a missing value.
var Absent = ui.Dim.Of("-")

// Amount formats a request or a limit.
func Amount(r size.Resource, value int64) string {
	if value == 0 {
		return "none"
	}
	return text.Size(r, value)
}

// Moved shows a new amount: green below the old, yellow above it.
func Moved(r size.Resource, from, to int64) ui.Span {
	switch {
	case to < from:
		return ui.Good.Of(Amount(r, to))
	case to > from:
		return ui.Warn.Of(Amount(r, to))
	}
	return ui.Plain.Of(Amount(r, to))
}

// Money shows the net monthly saving.
func Money(savings v1alpha1.WorkloadSavings) ui.Span {
	switch net := summary.Net(savings); {
	case net > 0:
		return ui.Good.Of(text.Dollars(net))
	case net < 0:
		return ui.Warn.Of(text.Dollars(net))
	}
	return ui.Dim.Of(text.Dollars(0))
}

// Moves lists the values that differ, as "cpu 2 → 1". Containers are named where
// there are several.
func Moves(from, to v1alpha1.Sizes) []ui.Text {
	var lines []ui.Text
	for _, name := range slices.Sorted(maps.Keys(to)) {
		prefix := ""
		if len(to) > 1 {
			prefix = name + " "
		}
		for _, r := range size.Resources {
			move := func(label string, before, after int64) {
				if before != after && after != 0 {
					lines = append(lines, ui.Text{ui.Plain.F("%s%s%s %s → ", prefix, r, label, Amount(r, before)), Moved(r, before, after)})
				}
			}
			move("", from[name].Request(r), to[name].Request(r))
			move(" limit", from[name].Limit(r), to[name].Limit(r))
		}
	}
	return lines
}

// Joined puts pieces in one line, and keeps each whole when that is wrapped.
func Joined(pieces []ui.Text) ui.Text {
	var line ui.Text
	for i, piece := range pieces {
		if i > 0 {
			line = append(line, ui.Plain.Of(", "))
		}
		for _, span := range piece {
			span.Unbroken = true
			line = append(line, span)
		}
	}
	return line
}

// ActivityStyle is an activity's colour.
func ActivityStyle(activity v1alpha1.Activity) ui.Style {
	switch activity {
	case v1alpha1.ActivityBlocked, v1alpha1.ActivityReverting:
		return ui.Bad
	case v1alpha1.ActivityWaiting, v1alpha1.ActivityOrphaned, v1alpha1.ActivityCollecting:
		return ui.Warn
	case v1alpha1.ActivityResizing, v1alpha1.ActivityObserving:
		return ui.Accent
	default:
		return ui.Good
	}
}

// ActivityCell shows an activity.
func ActivityCell(activity v1alpha1.Activity) ui.Span {
	if activity == "" {
		return ui.Dim.Of("New")
	}
	return ActivityStyle(activity).Of(string(activity))
}

// Name writes a workload, or one of its pools, as an argument.
func Name(subject explain.Subject) string {
	if subject.Pool != "" {
		return summary.ShortName(subject.Kind, subject.Name) + "@" + subject.Pool
	}
	return summary.ShortName(subject.Kind, subject.Name)
}

// PlacedName names a workload in a sentence, in a report that may span namespaces.
func PlacedName(subject explain.Subject, namespaces bool) string {
	if namespaces {
		return Name(subject) + " in " + subject.Namespace
	}
	return Name(subject)
}

// CommandOn returns a plugin command on one workload.
func CommandOn(verb string, subject explain.Subject) verdict.Command {
	if verb != "explain" && verb != "history" {
		subject.Pool = ""
	}
	return ui.Attune(verb, "-n", subject.Namespace, Name(subject))
}

// Once returns a cell that a terminal or a page shows on a group's first row only.
// A pipe gets it on every row, for grep and awk.
func Once(compact, first bool, cell ui.Span) ui.Span {
	if first || !compact {
		return cell
	}
	return ui.Span{}
}

// StepOf converts seconds.
func StepOf(seconds int64) time.Duration { return time.Duration(seconds) * time.Second }

// FinePercent never shows a shortfall as none.
func FinePercent(percent float64) string {
	if percent > 0 && percent < 0.005 {
		return "<0.01%"
	}
	return fmt.Sprintf("%.2f%%", percent)
}

// Outcome shows how a change ended.
func Outcome(entry *v1alpha1.HistoryEntry) ui.Span {
	span := ui.Good.Of(string(entry.Result))
	switch {
	case entry.Result == v1alpha1.ResultReverted || entry.Result == v1alpha1.ResultFailed:
		span.Style = ui.Bad
	case entry.EndedAt == nil && entry.Result == v1alpha1.ResultSuccess:
		span = ui.Accent.Of("Under way")
	}
	if entry.Reason != "" {
		span.Text += ": " + entry.Reason
	}
	return span
}

// HPAMove shows a change of an HPA's target.
func HPAMove(move *v1alpha1.HPAMove) ui.Text {
	return ui.Text{ui.Plain.F("HPA %s %s %d%% → ", move.HPA, move.Label(), move.From), ui.Accent.F("%d%%", move.To)}
}
