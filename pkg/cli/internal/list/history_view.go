package list

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/ui"
)

type historyView struct {
	rows  []render.Happening
	scope *selection.Flags
	wide  bool
	// now is in the zone in which times are shown.
	now, since, until time.Time
}

func (v *historyView) clock(t time.Time) string { return text.ClockIn(t, v.now) }

func (v *historyView) stamp(t time.Time) string { return t.In(v.now.Location()).Format(time.RFC3339) }

func (v *historyView) render(p *ui.Printer, parts []selection.Part) {
	var bounds []string
	if !v.since.IsZero() {
		bounds = append(bounds, "since "+v.clock(v.since))
	}
	if !v.until.IsZero() {
		bounds = append(bounds, "until "+v.clock(v.until))
	}
	switch {
	case len(v.rows) > 0 && p.Width > 0:
		v.printDays(p)
	case len(v.rows) > 0:
		v.printTable(p)
	case len(bounds) > 0:
		v.scope.SayNone("changes "+strings.Join(bounds, " and "), parts, "")
	default:
		v.scope.SayNone("changes yet", parts, "%s says what comes next.", ui.Attune("explain"))
	}
}

// printDays is for a terminal, where a cause needs most of a line.
func (v *historyView) printDays(p *ui.Printer) {
	widestRef, day := 0, ""
	for i := range v.rows {
		widestRef = max(widestRef, len(v.rows[i].Ref))
	}
	for i := range v.rows {
		h := &v.rows[i]
		at := h.Row.At().In(v.now.Location())
		if heading := at.Format("Mon 2 Jan 2006, MST"); heading != day {
			day = heading
			p.Heading(day)
		}
		lead := ui.Dim.F("  %s  %-*s ", at.Format(time.TimeOnly), widestRef, h.Ref)
		p.Item(lead, v.headline(h, at)...)
		body := p.Indented(p.Measure(lead) + 1)
		body.Wrap(ui.Plain.Of(h.Why))
		if pods := render.PodList(h.PodNames, h.Pods); pods != "" && !strings.Contains(h.Why, pods) {
			body.Wrap(ui.Dim.Of(podsLabel(h.Pods) + pods))
		} else if pods == "" && h.Pods > 0 {
			body.Wrap(ui.Dim.Of(text.Plural(h.Pods, "pod")))
		}
	}
}

func podsLabel(count int32) string {
	if count == 1 {
		return "pod "
	}
	return "pods "
}

func (v *historyView) headline(h *render.Happening, at time.Time) ui.Text {
	name := render.PlacedName(h.Subject, v.scope.AllNamespaces)
	if h.Context != "" {
		name += " of " + h.Context
	}
	line := ui.Text{ui.Bold.Of(name), ui.Plain.Of(" "), h.Kind}
	if method := methodOf(h); method != "" && (v.wide || method != v1alpha1.MethodInPlace) {
		line = append(line, ui.Dim.F(" (%s)", method))
	}
	if len(h.Moves) > 0 {
		line = slices.Concat(line, ui.Text{ui.Plain.Of(": ")}, render.Joined(h.Moves))
	}
	if result := h.Result(func(t time.Time) string { return text.ClockIn(t, at) }); result.Text != "" {
		line = append(line, ui.Dim.Of(" · "), result)
	}
	if v.wide && h.Policy != "" {
		line = append(line, ui.Dim.Of(" · policy "+h.Policy))
	}
	return line
}

func methodOf(h *render.Happening) v1alpha1.Method {
	if h.Row.Change == nil {
		return ""
	}
	return h.Row.Change.Method
}

// printTable gives each row one line, for grep.
func (v *historyView) printTable(p *ui.Printer) {
	table := ui.Table{Columns: v.scope.Place(
		ui.Column{Title: "TIME"}, ui.Column{Title: "WORKLOAD"}, ui.Column{Title: "ID"}, ui.Column{Title: "EVENT"}, ui.Column{Title: "CHANGE"},
		ui.Column{Title: "METHOD", Omit: !v.wide}, ui.Column{Title: "POLICY", Omit: !v.wide},
		ui.Column{Title: "RESULT"}, ui.Column{Title: "PODS", Right: true}, ui.Column{Title: "WHY"},
	)}
	for i := range v.rows {
		h := &v.rows[i]
		why, count := h.Why, ""
		if pods := render.PodList(h.PodNames, h.Pods); !strings.Contains(why, pods) {
			why += " (" + podsLabel(h.Pods) + pods + ")"
		}
		if h.Pods > 0 {
			count = text.Count(h.Pods)
		}
		var cells []ui.Span
		for _, cell := range []string{
			h.Context, h.Namespace, v.stamp(h.Row.At()), render.Name(h.Subject), h.Ref, h.Kind.Text, movesOf(h), string(methodOf(h)), h.Policy, h.Result(v.stamp).Text, count, why,
		} {
			if cells = append(cells, ui.Plain.Of(cell)); cell == "" {
				cells[len(cells)-1] = render.Absent
			}
		}
		table.Add(cells...)
	}
	p.Table(&table)
}

func movesOf(h *render.Happening) string {
	return text.Join(render.Joined(h.Moves), "", func(span ui.Span) string { return span.Text })
}

func (v *historyView) csv() [][]string {
	rows := [][]string{{"time", "context", "namespace", "kind", "name", "policy", "id", "event", "change", "method", "result", "why", "pods", "pod_names", "pool"}}
	// A spreadsheet may not read the file as UTF-8.
	plain := strings.NewReplacer("→", "to")
	for i := range v.rows {
		h := &v.rows[i]
		rows = append(rows, []string{
			v.stamp(h.Row.At()), h.Context, h.Namespace, string(h.Subject.Kind), h.Name, h.Policy, h.Ref, h.Kind.Text, plain.Replace(movesOf(h)),
			string(methodOf(h)), h.Result(v.stamp).Text, plain.Replace(h.Why), strconv.Itoa(int(h.Pods)), strings.Join(h.PodNames, " "), h.Pool,
		})
	}
	return rows
}
