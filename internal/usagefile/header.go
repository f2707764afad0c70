package usagefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

type column int

const (
	timeColumn column = iota
	cpuColumn
	memoryColumn
)

var columnNames = [...]string{"timestamp", "cpu_cores", "memory_bytes"}

// headings are the headings of each column, without case or punctuation. A bare
// "cpu" or "memory" is not among them, since it leaves the unit to a guess.
var headings = map[string]column{
	"timestamp": timeColumn, "time": timeColumn, "datetime": timeColumn, "date": timeColumn,
	"cpucores": cpuColumn, "memorybytes": memoryColumn,
}

const (
	separators = ",;\t|"
	// maxTitleLines is how far down the header may stand.
	maxTitleLines = 50
	headerAdvice  = "start the file with the line timestamp,cpu_cores,memory_bytes"
)

// layout says where a file keeps what.
type layout struct {
	// line is the header's, counted from 1.
	line      int
	separator rune
	// width counts the header's cells.
	width int
	// places holds the cells that are headed as each column.
	places [len(columnNames)][]int
	// decimalMark is the one that the file's numbers have used so far, if any.
	decimalMark byte
}

func findHeader(lines []string) (*layout, error) {
	nearest := &layout{}
	for i, line := range lines[:min(len(lines), maxTitleLines)] {
		for _, separator := range separators {
			if l := layoutOf(line, i+1, separator); len(l.missing()) < len(nearest.missing()) {
				nearest = l
			}
		}
	}
	switch missing := nearest.missing(); {
	case !slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" }):
		return nil, errors.New("it is empty")
	case len(missing) == len(columnNames):
		return nil, errors.New("line 1: there is no header; " + headerAdvice)
	case len(missing) > 0:
		return nil, fmt.Errorf("line %d: the header has no column %s; %s", nearest.line, strings.Join(missing, " or "), headerAdvice)
	}
	for c, places := range nearest.places {
		if len(places) > 1 {
			return nil, fmt.Errorf("line %d: columns %d and %d could both be %s; remove one", nearest.line, places[0]+1, places[1]+1, columnNames[c])
		}
	}
	return nearest, nil
}

func layoutOf(line string, number int, separator rune) *layout {
	// A line that is no CSV is a title, and gives no cells.
	cells, _ := newCSVReader(strings.TrimLeft(line, "# "), separator).Read()
	l := &layout{line: number, separator: separator, width: len(trimmed(cells))}
	for i, cell := range cells {
		if c, known := columnOf(cell); known {
			l.places[c] = append(l.places[c], i)
		}
	}
	return l
}

func columnOf(heading string) (column, bool) {
	c, known := headings[strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)]
	return c, known
}

func (l *layout) missing() []string {
	var names []string
	for c, places := range l.places {
		if len(places) == 0 {
			names = append(names, columnNames[c])
		}
	}
	return names
}

func (l *layout) cell(cells []string, c column) string {
	if place := l.places[c][0]; place < len(cells) {
		return cells[place]
	}
	return ""
}

// repeatsHeader is true where two exports were joined.
func (l *layout) repeatsHeader(cells []string) bool {
	c, known := columnOf(l.cell(cells, cpuColumn))
	return known && c == cpuColumn
}
