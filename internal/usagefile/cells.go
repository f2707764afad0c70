package usagefile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
)

func (l *layout) parseRow(cells []string) (Row, error) {
	if len(cells) > l.width {
		return Row{}, fmt.Errorf("it has %d cells and the header %d; put numbers that hold a %q in quotes", len(cells), l.width, l.separator)
	}
	var row Row
	var problems [len(columnNames)]error
	row.At, problems[timeColumn] = parseTime(l.cell(cells, timeColumn))
	row.CPU, problems[cpuColumn] = l.parseAmount(size.CPU, l.cell(cells, cpuColumn))
	row.Memory, problems[memoryColumn] = l.parseAmount(size.Memory, l.cell(cells, memoryColumn))
	for c, problem := range problems {
		if problem != nil {
			return Row{}, fmt.Errorf("%s %.40q %w", columnNames[c], l.cell(cells, column(c)), problem)
		}
	}
	return row, nil
}

// Times outside these years are a number in another unit, or a mistake.
var (
	earliest = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	latest   = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

	errNoTime = errors.New("is not a time from 2000 to 2199; write Unix seconds or milliseconds, or as in 2026-03-01T09:05:00Z")
	// A time without a zone is UTC. None starts with a day or a month, whose order is a guess.
	timeLayouts = []string{
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05", "2006-01-02 15:04Z07:00", "2006-01-02 15:04",
		"2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04:05 Z0700", "2006-01-02",
	}
	timeNormalizer = strings.NewReplacer(" UTC", "", "T", " ", "/", "-")
	// ungrouped removes the marks between thousands that cannot be decimal marks.
	ungrouped = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "")
	// grouped matches a whole number with its thousands marked, such as 1,048,576.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+(\.0+)?|(\.\d{3})+(,0+)?)$`)
	// shortened matches what a spreadsheet shows of a long number, such as 1.77E+12.
	shortened = regexp.MustCompile(`^\d([.,]\d{0,7})?[eE]\+?\d+$`)
	suffixed  = regexp.MustCompile(`^\d{1,15}(\.\d{1,9})?([numkMGT]|[KMGT]i)$`)
)

func parseTime(cell string) (time.Time, error) {
	if strings.ContainsAny(cell, "eE") && shortened.MatchString(cell) {
		return time.Time{}, errors.New("has lost its last digits; format the column as a whole number, and save it again")
	}
	within := func(t time.Time) bool { return !t.Before(earliest) && t.Before(latest) }
	if number, err := strconv.ParseFloat(strings.Replace(wholeNumber(ungrouped.Replace(cell)), ",", ".", 1), 64); err == nil {
		// Seconds, milliseconds, microseconds or nanoseconds: only one gives such a year.
		for _, perMilli := range []float64{1e-3, 1, 1e3, 1e6} {
			if millis := math.Round(number / perMilli); millis > 0 && millis < float64(latest.UnixMilli()) && within(time.UnixMilli(int64(millis))) {
				return time.UnixMilli(int64(millis)).UTC(), nil
			}
		}
		return time.Time{}, errNoTime
	}
	normalized := timeNormalizer.Replace(strings.ToUpper(cell))
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, normalized); err == nil && within(t) {
			return t.UTC(), nil
		}
	}
	return time.Time{}, errNoTime
}

// wholeNumber takes the marks out of a count whose thousands are marked.
func wholeNumber(cell string) string {
	if !strings.ContainsAny(cell, ",.") {
		return cell
	}
	parts := grouped.FindStringSubmatch(cell)
	if parts == nil {
		return cell
	}
	return strings.NewReplacer(",", "", ".", "").Replace(strings.TrimSuffix(cell, parts[3]+parts[5]))
}

// plausible is more than any container uses, in cores and bytes.
var plausible = map[size.Resource]float64{size.CPU: 10_000, size.Memory: 1 << 50}

func (l *layout) parseAmount(r size.Resource, cell string) (int64, error) {
	switch strings.ToLower(cell) {
	case "", "nan", "null", "none", "na", "n/a", "#n/a", "-":
		return usage.Gap, nil
	}
	if cell = ungrouped.Replace(cell); r == size.Memory {
		cell = wholeNumber(cell)
	} else if err := l.keepDecimalMark(cell); err != nil {
		return 0, err
	}
	cell = strings.Replace(cell, ",", ".", 1)
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil && suffixed.MatchString(cell) {
		var quantity resource.Quantity
		quantity, err = resource.ParseQuantity(cell)
		value = quantity.AsApproximateFloat64()
	}
	switch {
	case err != nil || math.IsNaN(value):
		return 0, errors.New("is not a number; write it as in 0.25, 250m or 512Mi, or leave the cell empty")
	case value < 0:
		return 0, errors.New("is negative; leave the cell empty where there is no sample")
	case value > plausible[r]:
		return 0, errors.New("is more than any container uses; check the column's unit")
	}
	return size.FromUsage(r, value), nil
}

// keepDecimalMark fails for a column that has both 0.5 and 1,250: the second could
// be read in two ways.
func (l *layout) keepDecimalMark(cell string) error {
	i := strings.IndexAny(cell, ",.")
	switch {
	case i < 0:
	case l.decimalMark == 0:
		l.decimalMark = cell[i]
	case l.decimalMark != cell[i]:
		return fmt.Errorf("has a %q where earlier rows have a %q; use one decimal mark, and none between thousands", cell[i], l.decimalMark)
	}
	return nil
}
