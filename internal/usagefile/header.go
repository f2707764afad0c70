package usagefile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"attune.io/attune/internal/size"
)

type column int

const (
	timeColumn column = iota
	cpuColumn
	memoryColumn
	// The rest may be missing. They say whose usage a row is.
	podColumn
	containerColumn
	ownerColumn
)

var columnNames = [...]string{"timestamp", "cpu_cores", "memory_bytes"}

// headings match each column's heading, without case or punctuation. An amount's must end
// in a unit: a bare "cpu" or "memory" would leave that to a guess.
var headings = [...]*regexp.Regexp{
	timeColumn:      regexp.MustCompile(`^(?:timestamp|time|datetime|date)(?:utc)?$`),
	cpuColumn:       regexp.MustCompile(`^(?:container)?cpu(?:usage|used|use)?(?:in)?(.+)$`),
	memoryColumn:    regexp.MustCompile(`^(?:container)?mem(?:ory)?(?:usage|used|use)?(?:workingset|wss)?(?:in)?(.+)$`),
	podColumn:       regexp.MustCompile(`^(?:k8s|kube)?(?:pod|replica|instance)(?:name|id)?$`),
	containerColumn: regexp.MustCompile(`^(?:k8s|kube)?container(?:name)?$`),
	ownerColumn:     regexp.MustCompile(`^(?:k8s|kube)?(?:cluster|namespace|workload|deployment|statefulset|daemonset|app|service|series|name)(?:name)?$`),
}

const (
	separators = ",;\t|"
	// maxTitleLines is how far down the header may stand.
	maxTitleLines = 50
	headerAdvice  = "start the file with the line timestamp,cpu_cores,memory_bytes"
)

// place is a column of the file.
type place struct {
	index   int
	heading string
	// unit is in cores or bytes.
	unit float64
}

func (p place) in(cells []string) string {
	if p.index < len(cells) {
		return cells[p.index]
	}
	return ""
}

// layout says where a file keeps what.
type layout struct {
	*splitter

	// headerLine is counted from 1.
	headerLine int
	separator  rune
	// width counts the header's cells.
	width int
	// places holds the cells that are headed as each column.
	places [len(headings)][]place
}

// findHeader reads up to the first line that names every column.
func findHeader(all *lines) (*layout, error) {
	nearest, empty := &layout{}, true
	for (empty || all.number < maxTitleLines) && len(nearest.missing()) > 0 && all.next() {
		if strings.TrimSpace(all.Text()) == "" {
			continue
		}
		empty = false
		for _, separator := range separators {
			if l := layoutOf(all.Text(), all.number, separator); len(l.missing()) < len(nearest.missing()) {
				nearest = l
			}
		}
	}
	switch missing := nearest.missing(); {
	case all.failure() != nil:
		return nil, all.failure()
	case empty:
		return nil, errors.New("it is empty")
	case len(missing) == len(columnNames):
		return nil, errors.New("line 1: there is no header; " + headerAdvice)
	case len(missing) > 0:
		return nil, fmt.Errorf("line %d: the header has no column %s; %s", nearest.headerLine, strings.Join(missing, " or "), headerAdvice)
	}
	if err := nearest.ambiguity(); err != nil {
		return nil, fmt.Errorf("line %d: %w", nearest.headerLine, err)
	}
	return nearest, nil
}

func layoutOf(line string, number int, separator rune) *layout {
	l := &layout{splitter: newSplitter(separator), headerLine: number, separator: separator}
	// A line that is no CSV is a title, and gives no cells.
	cells, _ := l.cells(strings.TrimLeft(line, "# "))
	l.width = len(cells)
	for i, cell := range cells {
		if c, unit, known := columnOf(cell); known {
			l.places[c] = append(l.places[c], place{i, strings.ToLower(cell), unit})
		}
	}
	// A node's "instance" may stand beside the pod.
	slices.SortStableFunc(l.places[podColumn], func(a, b place) int { return strings.Count(b.heading, "pod") - strings.Count(a.heading, "pod") })
	// A column with the very name leaves no doubt, whatever else the file holds.
	for _, c := range []column{cpuColumn, memoryColumn} {
		if named := slices.DeleteFunc(slices.Clone(l.places[c]), func(p place) bool { return p.heading != columnNames[c] }); len(named) > 0 {
			l.places[c] = named
		}
	}
	return l
}

func columnOf(heading string) (c column, unit float64, known bool) {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	for i, pattern := range headings {
		switch match := pattern.FindStringSubmatch(letters); {
		case match == nil:
		case column(i) == cpuColumn:
			unit, known = unitOf(size.CPU, match[1])
			return cpuColumn, unit, known
		case column(i) == memoryColumn:
			unit, known = unitOf(size.Memory, match[1])
			return memoryColumn, unit, known
		default:
			return column(i), 0, true
		}
	}
	return 0, 0, false
}

func (l *layout) missing() []string {
	var names []string
	for c, name := range columnNames {
		if len(l.places[c]) == 0 {
			names = append(names, name)
		}
	}
	return names
}

func (l *layout) ambiguity() error {
	for c, name := range columnNames {
		if places := l.places[c]; len(places) > 1 {
			return fmt.Errorf("columns %d and %d could both be %s; remove one", places[0].index+1, places[1].index+1, name)
		}
	}
	return nil
}

func (l *layout) cell(cells []string, c column) string {
	if len(l.places[c]) == 0 {
		return ""
	}
	return l.places[c][0].in(cells)
}
