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
	// Without -o wide, a finding shows this many objects and commands.
	fewObjects  = 5
	fewCommands = 3
)

var checkMarks = map[doctor.Status]ui.Span{
	doctor.StatusPass: ui.MarkGood, doctor.StatusWarn: ui.MarkWarn, doctor.StatusFail: ui.MarkBad, doctor.StatusSkip: ui.MarkSkip,
}

// headlineChecks say something worth reading even when they pass.
var headlineChecks = []string{
	"kubernetes-version", "pods-resize", "cgroup-v2", "crds", "agent-running", "agent-version", "agent-permissions",
	"settings", "metrics-backend", "cadvisor-series", "synced",
}

func printDoctor(p *ui.Printer, found *doctor.Report, wide bool) {
	counts := map[doctor.Status]int{}
	for _, status := range []doctor.Status{doctor.StatusFail, doctor.StatusWarn} {
		for _, c := range found.Checks {
			for i := range c.Findings {
				if c.Findings[i].Status == status {
					printFinding(p, c.ID, &c.Findings[i], found.Namespace, wide)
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
	printDiagnosis(p, found, counts[doctor.StatusFail], counts[doctor.StatusWarn])
}

func printFinding(p *ui.Printer, id string, finding *doctor.Finding, namespace string, wide bool) {
	p.Gap()
	p.Item(checkMarks[finding.Status], slices.Concat(ui.Text{ui.Bold.Of(id + ": ")}, ui.Prose(finding.Message))...)
	p = p.Indented(2)
	const labelWidth = len("Fix:")
	objects, commands := finding.Objects, finding.Commands
	if !wide {
		objects, commands = objects[:min(len(objects), fewObjects)], commands[:min(len(commands), fewCommands)]
	}
	for i, line := range objectLines(objects, len(finding.Objects)-len(objects), namespace) {
		p.Field(map[bool]string{true: "On:"}[i == 0], labelWidth, line...)
	}
	if finding.Fix != "" {
		p.Field("Fix:", labelWidth, ui.Prose(finding.Fix)...)
	} else {
		p.Line(ui.Dim.Of("Fix:"))
	}
	p = p.Indented(labelWidth + 1)
	for _, command := range commands {
		lines := []string{command}
		if p.Width > 0 {
			lines = foldShell(command, p.Room())
		}
		for _, line := range lines {
			p.Line(ui.Code(line))
		}
	}
	if more := len(finding.Commands) - len(commands); more > 0 {
		p.Wrap(ui.Dim.F("and %s; -o wide shows all", text.Plural(more, "more command")))
	}
}

// objectLines gives each object a line if there is more to say than its name.
func objectLines(objects []doctor.Object, more int, namespace string) (lines []ui.Text) {
	var names []string
	detailed := slices.ContainsFunc(objects, func(o doctor.Object) bool { return o.Detail != "" })
	for _, o := range objects {
		name := summary.ShortName(v1alpha1.WorkloadKind(o.Kind), o.Name)
		if o.Kind == "AttunePolicy" {
			name = "policy/" + o.Name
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
		passed := 0
		var headlines []string
		for _, c := range group {
			if c.Status != doctor.StatusPass {
				continue
			}
			if passed++; slices.Contains(headlineChecks, c.ID) {
				headlines = append(headlines, c.Message)
			}
		}
		if passed == 0 {
			continue
		}
		mark := ui.MarkGood
		for _, status := range []doctor.Status{doctor.StatusWarn, doctor.StatusFail} {
			if slices.ContainsFunc(group, func(c doctor.Check) bool { return c.Status == status && !c.Optional }) {
				mark = checkMarks[status]
			}
		}
		label := fmt.Sprintf("%s %-8s %5s ", mark.Text, group[0].Group, fmt.Sprintf("%d/%d", passed, len(group)))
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

func printDiagnosis(p *ui.Printer, found *doctor.Report, failures, warnings int) {
	where := "in all namespaces"
	if found.Namespace != "" {
		where = "in namespace " + found.Namespace
	}
	if found.Policy != "" {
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
		p.Wrap(ui.Dim.F("Each check has an entry in %s.", troubleshootingPage))
	}
}
