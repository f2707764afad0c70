// Package usagefile reads one container's usage from CSV, as exports and
// spreadsheets write it.
package usagefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
)

const (
	// MaxBytes limits a file, before and after it is decompressed.
	MaxBytes = 64 << 20
	// MaxRows is more than MaxBytes can hold of plain numbers.
	MaxRows = 3_000_000
	maxPods = 100_000
	// chunkRows are stored together. One growing slice would be copied again and again.
	chunkRows = 1 << 14
)

// Row is one line of usage. It covers the time since its pod's row before.
type Row struct {
	// At is in Unix milliseconds.
	At int64
	// Memory is in bytes and CPU in millicores. An empty cell is usage.Gap.
	Memory int64
	CPU    int32
	// Pod numbers the file's pods from 0.
	Pod int32
}

// Read returns a file's rows by pod, then by time. The file may be gzipped. If it names
// containers, the given one is read; with none given, it must name only one.
func Read(file io.Reader, container string) ([]Row, error) {
	all, err := openLines(file)
	if err != nil {
		return nil, err
	}
	header, err := findHeader(all)
	if err != nil {
		return nil, err
	}
	r := &reader{layout: header, container: container, pods: map[string]int32{}, owners: map[string]string{}}
	for all.next() {
		if line := all.Bytes(); len(line) == 0 || isComment(line) {
			continue
		}
		r.line = all.number
		if err := r.take(all.row()); err != nil {
			return nil, cmp.Or(all.failure(), fmt.Errorf("line %d: %w", r.line, err))
		}
	}
	switch err := cmp.Or(all.failure(), r.doubts.settle(r.separator)); {
	case err != nil:
		return nil, err
	case r.count == 0 && r.passedOver != "":
		return nil, fmt.Errorf("no row is of container %q; --container takes a name such as %.40q", container, r.passedOver)
	case r.count == 0:
		return nil, fmt.Errorf("there are no rows under the header on line %d", header.headerLine)
	}
	rows := slices.Concat(r.chunks...)
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Pod, b.Pod), cmp.Compare(a.At, b.At)) })
	return rows, nil
}

// errorValue matches a row whose first cell is a spreadsheet's #N/A, #DIV/0! or the like.
var errorValue = regexp.MustCompile(`^#((?i:N/[ABD]|NV)|[\p{Lu}/0¡¿]+[!?]|#+) *[` + separators + `]`)

func isComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("#")) && !errorValue.Match(line)
}

// reader gathers the rows under a header.
type reader struct {
	*layout

	line   int
	chunks [][]Row
	count  int
	doubts doubts

	// passedOver is a container other than the wanted one.
	container, passedOver string
	pods                  map[string]int32
	// owners holds the one value of each column that says whose usage it is.
	owners map[string]string
}

func (r *reader) take(line string) error {
	cells, err := r.cells(line)
	if err != nil || len(cells) == 0 {
		return err
	}
	row, err := r.parseRow(cells)
	if err != nil {
		// Exports that were joined may differ in their columns and units.
		if next := layoutOf(line, r.line, r.separator); len(next.missing()) == 0 {
			r.layout = next
			return next.ambiguity()
		}
		return err
	}
	if name := r.cell(cells, containerColumn); r.container != "" && name != "" && name != r.container {
		r.passedOver = name
		return nil
	}
	if err := r.keepOwner(cells); err != nil {
		return err
	}
	if row.Pod, err = r.podOf(cells); err != nil {
		return err
	}
	r.doubts.weigh(r.line, r.layout, cells, row)
	return r.add(row)
}

func (r *reader) parseRow(cells []string) (Row, error) {
	if len(cells) > r.width {
		return Row{}, fmt.Errorf("it has %d cells and the header %d; put numbers that hold a %q in quotes", len(cells), r.width, r.separator)
	}
	wrong := func(c column, problem error) error {
		return fmt.Errorf("%s %.40q %w", columnNames[c], r.cell(cells, c), problem)
	}
	at, err := parseTime(r.cell(cells, timeColumn))
	if err != nil {
		return Row{}, wrong(timeColumn, err)
	}
	cpu, err := r.parseAmount(size.CPU, r.cell(cells, cpuColumn), r.places[cpuColumn][0].unit)
	if err != nil {
		return Row{}, wrong(cpuColumn, err)
	}
	memory, err := r.parseAmount(size.Memory, r.cell(cells, memoryColumn), r.places[memoryColumn][0].unit)
	if err != nil {
		return Row{}, wrong(memoryColumn, err)
	}
	return Row{At: at.UnixMilli(), CPU: int32(cpu), Memory: memory}, nil //nolint:gosec // parseAmount bounds it
}

// keepOwner fails for a row of another container or workload than the earlier ones.
func (r *reader) keepOwner(cells []string) error {
	for _, c := range []column{containerColumn, ownerColumn} {
		for _, p := range r.places[c] {
			switch name, first := p.in(cells), r.owners[p.heading]; {
			case first == "":
				r.owners[p.heading] = name
			case name != "" && name != first && c == containerColumn:
				return fmt.Errorf("it is of container %.40q, and earlier rows are of %.40q; choose one with --container", name, first)
			case name != "" && name != first:
				return fmt.Errorf("its %s is %.40q, and that of earlier rows is %.40q; keep one container's rows, or head the column \"pod\" if these are its pods",
					p.heading, name, first)
			}
		}
	}
	return nil
}

func (r *reader) podOf(cells []string) (int32, error) {
	name := r.cell(cells, podColumn)
	number, known := r.pods[name]
	if !known {
		if len(r.pods) == maxPods {
			return 0, fmt.Errorf("the file has more than %s; export a shorter time", text.Plural(maxPods, "pod"))
		}
		number = int32(len(r.pods)) //nolint:gosec // at most maxPods
		r.pods[strings.Clone(name)] = number
	}
	return number, nil
}

func (r *reader) add(row Row) error {
	if r.count == MaxRows {
		return errors.New("the file has more than " + text.Plural(MaxRows, "row") + "; export a shorter time, or longer steps")
	}
	if r.count%chunkRows == 0 {
		r.chunks = append(r.chunks, make([]Row, 0, chunkRows))
	}
	last := &r.chunks[len(r.chunks)-1]
	*last, r.count = append(*last, row), r.count+1
	return nil
}
