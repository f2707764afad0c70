package command

import (
	"cmp"
	"slices"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// caveatList gives each caveat once, with the workloads that it is about.
type caveatList struct {
	order []string
	names map[string][]string
}

func (l *caveatList) add(name string, caveats []string) {
	if l.names == nil {
		l.names = map[string][]string{}
	}
	for _, caveat := range caveats {
		if l.names[caveat] == nil {
			l.order = append(l.order, caveat)
		}
		l.names[caveat] = append(l.names[caveat], name)
	}
}

// lines has the commonest first.
func (l *caveatList) lines() []ui.Text {
	slices.SortStableFunc(l.order, func(a, b string) int { return cmp.Compare(len(l.names[b]), len(l.names[a])) })
	lines := make([]ui.Text, len(l.order))
	for i, caveat := range l.order {
		lines[i] = prose(text.List(l.names[caveat], 3) + ": " + text.Sentence(caveat))
	}
	return lines
}

func printCaveats(p *ui.Printer, lines []ui.Text, wide bool) {
	const most = 10
	for i, line := range lines {
		if i == most && !wide {
			p.Wrap(ui.Dim.F("  and %d more; -o wide lists them", len(lines)-most))
			break
		}
		p.Item(ui.MarkWarn, line...)
	}
}

// placedName names a workload in a sentence, in a report that may span namespaces.
func placedName(subject explain.Subject, namespaces bool) string {
	if namespaces {
		return shortName(subject) + " in " + subject.Namespace
	}
	return shortName(subject)
}
