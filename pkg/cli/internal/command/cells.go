package command

import (
	"maps"
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/ui"
)

// The small pieces that several reports share.

var absent = ui.Dim.Of("-")

func amount(r size.Resource, value int64) string {
	if value == 0 {
		return "none"
	}
	return text.Size(r, value)
}

// moved shows a new amount: green below the old, yellow above it.
func moved(r size.Resource, from, to int64) ui.Span {
	switch {
	case to < from:
		return ui.Good.Of(amount(r, to))
	case to > from:
		return ui.Warn.Of(amount(r, to))
	}
	return ui.Plain.Of(amount(r, to))
}

func money(savings v1alpha1.WorkloadSavings) ui.Span {
	switch net := report.Net(savings); {
	case net > 0:
		return ui.Good.Of(text.Dollars(net))
	case net < 0:
		return ui.Warn.Of(text.Dollars(net))
	}
	return ui.Dim.Of(text.Dollars(0))
}

// moves lists the values that differ, as "cpu 2 → 1". Containers are named where
// there are several.
func moves(from, to v1alpha1.Sizes) []ui.Text {
	var lines []ui.Text
	for _, name := range slices.Sorted(maps.Keys(to)) {
		prefix := ""
		if len(to) > 1 {
			prefix = name + " "
		}
		for _, r := range size.Resources {
			move := func(label string, before, after int64) {
				if before != after && after != 0 {
					lines = append(lines, ui.Text{ui.Plain.F("%s%s%s %s → ", prefix, r, label, amount(r, before)), moved(r, before, after)})
				}
			}
			move("", from[name].Request(r), to[name].Request(r))
			move(" limit", from[name].Limit(r), to[name].Limit(r))
		}
	}
	return lines
}

// joined puts pieces in one line, and keeps each whole when that is wrapped.
func joined(pieces []ui.Text) ui.Text {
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

func activityStyle(activity v1alpha1.Activity) ui.Style {
	switch activity {
	case v1alpha1.ActivityBlocked, v1alpha1.ActivityReverting:
		return ui.Bad
	case v1alpha1.ActivityWaiting, v1alpha1.ActivityCollecting:
		return ui.Warn
	case v1alpha1.ActivityResizing, v1alpha1.ActivityObserving:
		return ui.Accent
	default:
		return ui.Good
	}
}

func activityCell(activity v1alpha1.Activity) ui.Span {
	if activity == "" {
		return ui.Dim.Of("New")
	}
	return activityStyle(activity).Of(string(activity))
}
