package doctor

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/doctor"
)

const (
	troubleshootingPage = "docs/troubleshooting.md"
	gatesPage           = "docs/gates.md"
	// Without -o wide, a finding shows this many objects and commands.
	fewObjects  = 5
	fewCommands = 3
)

var checkMarks = map[doctor.Status]ui.Span{
	doctor.StatusPass: ui.MarkGood, doctor.StatusWarn: ui.MarkWarn, doctor.StatusFail: ui.MarkBad, doctor.StatusSkip: ui.MarkSkip,
	doctor.StatusNote: ui.Dim.Of("i"),
}

// headlineChecks say something worth reading even when they pass.
var headlineChecks = []string{
	"kubernetes-version", "pods-resize", "cgroup-v2", "crds", "agent-running", "agent-version", "agent-permissions",
	"settings", "metrics-backend", "cadvisor-series", "synced",
}

func printDoctor(p *ui.Printer, found *doctor.Report, wide bool) {
	counts := map[doctor.Status]int{}
	for _, status := range []doctor.Status{doctor.StatusFail, doctor.StatusWarn, doctor.StatusNote} {
		for _, c := range found.Checks {
			for _, finding := range slices.Concat(c.Findings, c.Notes) {
				if finding.Status == status {
					printFinding(p, &finding, found.Namespace, wide)
					counts[status]++
				}
			}
		}
	}
	if wide {
		printEveryCheck(p, found.Checks)
	} else {
		printPassed(p, found.Checks)
		printSkipped(p, found.Checks)
	}
	printDiagnosis(p, found, counts)
}

func printFinding(p *ui.Printer, finding *doctor.Finding, namespace string, wide bool) {
	p.Gap()
	id := " (" + finding.ID + ")"
	message := ui.Prose(strings.TrimSuffix(finding.Message, id))
	if finding.Status == doctor.StatusNote {
		message = slices.Insert(message, 0, ui.Dim.Of("If you turn resizing on: "))
	}
	p.Item(checkMarks[finding.Status], append(message, ui.Bold.Of(id))...)
	p = p.Indented(2)
	const labelWidth = len("Effect:")
	objects, commands := finding.Objects, finding.Commands
	var likewise []doctor.Object
	if !wide {
		objects, likewise = splitLikewise(objects)
		commands = commands[:min(len(commands), fewCommands)]
	}
	for i, line := range objectLines(objects, namespace, wide) {
		p.Field(map[bool]string{true: "On:"}[i == 0], labelWidth, line...)
	}
	for _, line := range objectLines(likewise, namespace, wide) {
		p.Field("", labelWidth, slices.Concat(ui.Text{ui.Dim.Of("likewise ")}, line)...)
	}
	if finding.Fix != "" {
		p.Field("Fix:", labelWidth, ui.Prose(finding.Fix)...)
	} else {
		p.Line(ui.Dim.Of("Fix:"))
	}
	printCommands(p.Indented(labelWidth+1), commands, len(finding.Commands)-len(commands))
	if finding.Effect != "" {
		p.Field("Effect:", labelWidth, ui.Prose(finding.Effect)...)
	}
	if finding.Reach > 0 {
		p.Field("Reach:", labelWidth, ui.Plain.Of(text.Plural(finding.Reach, "workload")))
	}
}

// splitLikewise sets apart the objects that would repeat the cause with other figures.
func splitLikewise(all []doctor.Object) (same, likewise []doctor.Object) {
	for _, o := range all {
		if o.Likewise {
			likewise = append(likewise, doctor.Object{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name})
		} else {
			same = append(same, o)
		}
	}
	return same, likewise
}

func printCommands(p *ui.Printer, commands []string, more int) {
	for _, command := range commands {
		lines := []string{command}
		if p.Width > 0 {
			lines = foldShell(command, p.Room())
		}
		for _, line := range lines {
			p.Line(ui.Code(line))
		}
	}
	if more > 0 {
		p.Wrap(ui.Dim.F("and %s; -o wide shows all", text.Plural(more, "more command")))
	}
}

// objectLines gives each object a line if there is more to say than its name.
func objectLines(objects []doctor.Object, namespace string, wide bool) (lines []ui.Text) {
	var names []string
	more := 0
	if !wide && len(objects) > fewObjects {
		objects, more = objects[:fewObjects], len(objects)-fewObjects
	}
	detailed := slices.ContainsFunc(objects, func(o doctor.Object) bool { return o.Detail != "" })
	for _, o := range objects {
		name := summary.ShortName(v1alpha1.WorkloadKind(o.Kind), o.Name)
		switch o.Kind {
		case "AttunePolicy":
			name = "policy/" + o.Name
		case "AttuneClusterPolicy":
			name = v1alpha1.PolicyRef{Cluster: true, Name: o.Name}.String()
		}
		if o.Namespace != "" && o.Namespace != namespace {
			name += " in " + o.Namespace
		}
		names = append(names, name)
		if detailed {
			lines = append(lines, ui.Text{ui.Plain.Of(name), ui.Dim.Of(strings.TrimSuffix(": "+o.Detail, ": "))})
		}
	}
	rest := fmt.Sprintf("and %s more", text.Count(more))
	switch {
	case detailed && more > 0:
		return append(lines, ui.Text{ui.Dim.Of(rest)})
	case more > 0:
		return []ui.Text{{ui.Plain.Of(strings.Join(names, ", ") + " " + rest)}}
	case !detailed && len(names) > 0:
		return []ui.Text{{ui.Plain.Of(text.List(names, len(names)))}}
	}
	return lines
}

// checkGroups splits the checks where their heading changes.
func checkGroups(checks []doctor.Check) (all [][]doctor.Check) {
	for i, c := range checks {
		if i == 0 || c.Group != checks[i-1].Group {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], c)
	}
	return all
}

func printPassed(p *ui.Printer, checks []doctor.Check) {
	p.Gap()
	for _, group := range checkGroups(checks) {
		counts := map[doctor.Status]int{}
		var headlines []string
		for _, c := range group {
			if counts[c.Status]++; c.Status == doctor.StatusPass && slices.Contains(headlineChecks, c.ID) && len(c.Notes) == 0 {
				headlines = append(headlines, c.Message)
			}
		}
		mark := ui.MarkGood
		switch failed, warned := counts[doctor.StatusFail], counts[doctor.StatusWarn]; {
		case failed > 0 && warned > 0:
			mark, headlines = ui.MarkBad, []string{fmt.Sprintf("%d failed and %d warned; see above", failed, warned)}
		case failed > 0:
			mark, headlines = ui.MarkBad, []string{fmt.Sprintf("%d failed; see above", failed)}
		case warned > 0:
			mark, headlines = ui.MarkWarn, []string{fmt.Sprintf("%d warned; see above", warned)}
		case counts[doctor.StatusPass] == 0:
			continue
		}
		label := fmt.Sprintf("%s %-8s %5s ", mark.Text, group[0].Group, fmt.Sprintf("%d/%d", counts[doctor.StatusPass], len(group)-counts[doctor.StatusSkip]))
		p.Item(mark.Style.Of(label), ui.Prose(strings.Join(headlines, "; "))...)
	}
}

// printSkipped gives a line to each reason, and one to all missing permissions.
func printSkipped(p *ui.Printer, checks []doctor.Check) {
	const refused = "you may not "
	var refusals []string
	var skipped render.Groups[string]
	for _, c := range checks {
		if c.Status != doctor.StatusSkip {
			continue
		}
		reason := c.Message
		if action, found := strings.CutPrefix(reason, refused); found {
			if reason = refused; !slices.Contains(refusals, action) {
				refusals = append(refusals, action)
			}
		}
		skipped.Add(c.ID, reason)
	}
	for _, reason := range skipped.Keys {
		ids := skipped.Names[reason]
		what := text.List(ids, len(ids))
		if len(ids) > 3 {
			what = text.Plural(len(ids), "check")
		}
		if reason == refused {
			reason += strings.Join(refusals, ", or ")
		}
		p.Item(ui.MarkSkip, ui.Dim.F("Skipped %s: %s", what, reason))
	}
}

func printEveryCheck(p *ui.Printer, checks []doctor.Check) {
	width := 0
	for _, c := range checks {
		width = max(width, len(c.ID))
	}
	for _, group := range checkGroups(checks) {
		body := p.Heading(group[0].Group)
		for _, c := range group {
			mark := checkMarks[c.Status]
			body.Item(mark.Style.F("%s %-*s ", mark.Text, width, c.ID), ui.Prose(c.Message)...)
		}
	}
}

func printDiagnosis(p *ui.Printer, found *doctor.Report, counts map[doctor.Status]int) {
	failures, warnings := counts[doctor.StatusFail], counts[doctor.StatusWarn]
	where := "in all namespaces"
	if found.Namespace != "" {
		where = "in namespace " + found.Namespace
	}
	if kind, name, one := strings.Cut(found.Workload, "/"); one {
		where = "for " + summary.ShortName(v1alpha1.WorkloadKind(kind), name) + " " + where
	} else if found.Policy != "" {
		where = "for policy " + found.Policy + " " + where
	}
	verdict := ui.Good.Of("No failures")
	if failures > 0 {
		verdict = ui.Bad.Of(text.Plural(failures, "failure"))
	}
	p.Gap()
	if warnings == 0 {
		p.Wrap(verdict, ui.Plain.F(" %s.", where))
	} else {
		p.Wrap(verdict, ui.Plain.Of(" and "), ui.Warn.Of(text.Plural(warnings, "warning")), ui.Plain.F(" %s.", where))
	}
	if failures+warnings > 0 {
		p.Wrap(ui.Dim.F("Each id in parentheses has an entry in %s or %s, and --ignore ID silences it.", troubleshootingPage, gatesPage))
	}
}
