package usagefile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
)

// units are in cores and bytes. Those of one letter keep their case, since m is not M.
var units = map[size.Resource]map[string]float64{
	size.CPU: {
		"core": 1, "cores": 1, "vcpu": 1, "vcpus": 1, "m": 1e-3, "mcpu": 1e-3, "mcores": 1e-3, "millicores": 1e-3,
		"u": 1e-6, "µ": 1e-6, "n": 1e-9, "nanocores": 1e-9,
	},
	size.Memory: {
		"B": 1, "bytes": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12,
		"ki": 1 << 10, "kib": 1 << 10, "mi": 1 << 20, "mib": 1 << 20, "gi": 1 << 30, "gib": 1 << 30, "ti": 1 << 40, "tib": 1 << 40,
	},
}

func unitOf(r size.Resource, name string) (float64, bool) {
	if len(name) > 1 {
		name = strings.ToLower(name)
	}
	unit, known := units[r][name]
	return unit, known
}

// plausible is more than any container uses, in cores and bytes.
var plausible = map[size.Resource]float64{size.CPU: 10_000, size.Memory: 1 << 50}

var (
	errNoNumber = errors.New("is not a number; write it as in 0.25, 250m or 512Mi, or leave the cell empty")
	// bothMarks matches a number such as 1,234.5, in which each mark can mean only one thing.
	bothMarks = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+\.|(\.\d{3})+,)\d+$`)
	// looseUnit matches the units of memory that programs use for both powers of 1000 and of 1024.
	looseUnit = regexp.MustCompile(`^(?i:[kmgt]b?)$`)
)

// cutUnit takes the letters off the end of a number.
func cutUnit(cell string) (number, unit string) {
	if number = strings.TrimRightFunc(cell, unicode.IsLetter); number == "" {
		return cell, ""
	}
	return number, cell[len(number):]
}

// parseAmount reads a cell in its own unit or, if it has none, in its heading's.
func (r *reader) parseAmount(of size.Resource, cell string, unit float64) (int64, error) {
	switch strings.ToLower(cell) {
	case "", "nan", "null", "none", "na", "n/a", "#n/a", "#n/b", "#n/d", "#nv", "-":
		return usage.Gap, nil
	}
	number, suffix := cutUnit(ungrouped.Replace(cell))
	if suffix != "" {
		var known bool
		if unit, known = unitOf(of, suffix); !known {
			return 0, unitProblem(of, suffix)
		}
	}
	if strings.Contains(number, ",") && bothMarks.MatchString(number) {
		between := number[strings.IndexAny(number, marks):][:1]
		return scaled(of, strings.ReplaceAll(number, between, ""), unit)
	}
	// Bytes have no fraction, so a mark before three digits can only stand between thousands.
	if of == size.Memory && unit == 1 || strings.Count(number, ",")+strings.Count(number, ".") > 1 {
		number = wholeNumber(number)
	} else if err := r.doubts.noteMark(r.line, of, cell, number, unit); err != nil {
		return 0, err
	}
	return scaled(of, number, unit)
}

// scaled takes a number whose only mark is its decimal mark.
func scaled(of size.Resource, number string, unit float64) (int64, error) {
	value, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
	switch value *= unit; {
	case err != nil || math.IsNaN(value) || strings.ContainsAny(number, "xX_"):
		return 0, errNoNumber
	case value < 0:
		return 0, errors.New("is negative; leave the cell empty where there is no sample")
	case value > plausible[of]:
		return 0, errors.New("is more than any container uses; check the column's unit, and that the columns are not swapped")
	}
	return size.FromUsage(of, value), nil
}

func unitProblem(of size.Resource, suffix string) error {
	_, ofCPU := unitOf(size.CPU, suffix)
	_, ofMemory := unitOf(size.Memory, suffix)
	switch {
	case of == size.Memory && suffix == "m":
		return errors.New("is in thousandths of a byte; write Mi or M, or check that the columns are not swapped")
	case of == size.Memory && looseUnit.MatchString(suffix):
		return fmt.Errorf("could count by 1000 or by 1024; write the unit as Kubernetes does, as in 512M or 512Mi, in place of %s", suffix)
	case ofCPU || ofMemory:
		return fmt.Errorf("is not in a unit of %s; check that the columns are not swapped", of)
	}
	return errNoNumber
}
