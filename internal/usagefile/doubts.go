package usagefile

import (
	"fmt"
	"regexp"
	"strings"

	"attune.io/attune/internal/size"
)

// doubts holds what one cell cannot settle, and the whole file may.
type doubts struct {
	// cpuMark is the decimal mark of the CPU column so far, if any.
	cpuMark byte
	// proved holds the marks that some number can only have as its decimal mark.
	proved string
	// twoWays holds, for each mark, the first number in which it could also stand between thousands.
	twoWays [len(marks)]suspects
	// amounts counts the rows with CPU and with memory. The suspects look like another unit.
	cpuAmounts, memoryAmounts                  int
	manyCores, underMi, underPage, beyondNodes suspects
}

const marks = ".,"

// suspects counts some cells, and keeps the first.
type suspects struct {
	count, line int
	column      column
	cell        string
}

func (s *suspects) add(line int, c column, cell string) {
	if s.count++; s.count == 1 {
		s.line, s.column, s.cell = line, c, cell
	}
}

func (s *suspects) problem(why string) error {
	return fmt.Errorf("line %d: %s %.40q %s", s.line, columnNames[s.column], s.cell, why)
}

var thousandOrFraction = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

// noteMark takes a number with at most one mark. It fails for a CPU column that has both 0.5 and 1,250.
func (d *doubts) noteMark(line int, of size.Resource, cell, number string, unit float64) error {
	i := strings.IndexAny(number, marks)
	if i < 0 {
		return nil
	}
	mark, c := number[i], memoryColumn
	if of == size.CPU {
		if d.cpuMark != 0 && d.cpuMark != mark {
			return fmt.Errorf("has a %q where earlier rows have a %q; use one decimal mark, and none between thousands", mark, d.cpuMark)
		}
		d.cpuMark, c = mark, cpuColumn
	}
	// No container uses a thousand cores.
	if (of != size.CPU || unit != 1) && thousandOrFraction.MatchString(number) {
		d.twoWays[strings.IndexByte(marks, mark)].add(line, c, cell)
	} else if strings.IndexByte(d.proved, mark) < 0 {
		d.proved += string(mark)
	}
	return nil
}

const (
	page = 4096
	// A row with this many cores, and so little memory for each, is in millicores or percent.
	manyCores     = 32 * size.Core
	memoryPerCore = 64 * size.Mi
	// maxMemory is more than a container has. Bytes under a heading in Mi come to far more.
	maxMemory = 8 << 10 * size.Gi
)

// weigh counts the amounts that have no unit of their own, and are unlikely in cores or bytes.
func (d *doubts) weigh(line int, l *layout, cells []string, row Row) {
	bare := func(c column) bool {
		_, unit := cutUnit(l.cell(cells, c))
		return unit == "" && l.places[c][0].unit == 1
	}
	if cpu := int64(row.CPU); cpu > 0 && row.Memory > 0 {
		if d.cpuAmounts++; cpu >= manyCores && row.Memory < cpu/size.Core*memoryPerCore && bare(cpuColumn) {
			d.manyCores.add(line, cpuColumn, l.cell(cells, cpuColumn))
		}
	}
	if row.Memory <= 0 {
		return
	}
	if row.Memory > maxMemory {
		d.beyondNodes.add(line, memoryColumn, l.cell(cells, memoryColumn))
	}
	if d.memoryAmounts++; row.Memory < size.Mi && bare(memoryColumn) {
		d.underMi.add(line, memoryColumn, l.cell(cells, memoryColumn))
		if row.Memory < page {
			d.underPage.add(line, memoryColumn, l.cell(cells, memoryColumn))
		}
	}
}

// settle refuses a file that could be read in two ways.
func (d *doubts) settle(separator rune) error {
	proved := d.proved
	if proved == "" && separator == ',' {
		proved = "."
	}
	for i, numbers := range d.twoWays {
		if mark := marks[i : i+1]; numbers.count > 0 && proved != mark {
			return numbers.problem(fmt.Sprintf("could have its %q before a fraction or between thousands; write numbers without a mark between thousands", mark))
		}
	}
	const notBytes = "is too little to be bytes, as in many other rows; name the unit in the heading, as in memory_mib, or in each cell, as in 300Mi or 300B"
	switch {
	case d.underPage.count*10 > d.memoryAmounts:
		return d.underPage.problem(notBytes)
	case d.underMi.count*2 > d.memoryAmounts:
		return d.underMi.problem(notBytes)
	case d.beyondNodes.count*2 > d.memoryAmounts:
		return d.beyondNodes.problem("is more than any node has, as in most other rows; if these are bytes, name the column memory_bytes")
	case d.manyCores.count*2 > d.cpuAmounts:
		return d.manyCores.problem("is too much to be cores, as in most other rows; name the unit in the heading, as in cpu_millicores, or in each cell, as in 250m or 48 cores")
	}
	return nil
}
