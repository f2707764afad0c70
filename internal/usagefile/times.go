package usagefile

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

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
