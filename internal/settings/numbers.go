package settings

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	unbounded = math.MaxInt32
	day       = 24 * time.Hour
	// maxWait keeps a duration far from overflow, even after backoff.
	maxWait = 365 * day
)

func (f setting) between(low, high int32) int32 {
	example := cmp.Or(f.fallback, fmt.Sprint(min(high, 50)))
	return parsed(f, example, func(text string) (int32, string) {
		number, err := strconv.ParseInt(text, 10, 32)
		switch {
		case err == nil && int32(number) >= low && int32(number) <= high:
			return int32(number), ""
		case high == unbounded:
			return 0, fmt.Sprintf("must be at least %d", low)
		}
		return 0, fmt.Sprintf("must be from %d to %d", low, high)
	})
}

// percent reads a whole percentage as a share.
func (f setting) percent(low, high int32) size.Ratio {
	return size.Ratio(f.between(low, high)) * size.Percent
}

// ratio reads a decimal from low to high.
func (f setting) ratio(low, high size.Ratio, example string) size.Ratio {
	return f.decimal(low, high, fmt.Sprintf("must be a number from %s to %s", low, high), example)
}

// ratioAbove reads a decimal above floor, up to high.
func (f setting) ratioAbove(floor, high size.Ratio, example string) size.Ratio {
	return f.decimal(floor+1, high, fmt.Sprintf("must be a number above %s and at most %s", floor, high), example)
}

func (f setting) decimal(low, high size.Ratio, rule, example string) size.Ratio {
	return parsed(f, strconv.Quote(example), func(text string) (size.Ratio, string) {
		ratio, err := size.ParseRatio(text)
		if err != nil || ratio < low || ratio > high {
			return 0, rule
		}
		return ratio, ""
	})
}

// amount reads a quantity, where 0 stands for none.
func (f setting) amount(r size.Resource) int64 {
	return parsed(f, amountExample(r), func(text string) (int64, string) { return readAmount(r, text) })
}

// positiveAmount reads a quantity for which 0 could mean either none or nothing.
func (f setting) positiveAmount(r size.Resource) int64 {
	return parsed(f, amountExample(r), func(text string) (int64, string) {
		amount, problem := readAmount(r, text)
		if amount == 0 && problem == "" {
			return 0, "must be above zero, or omit the field"
		}
		return amount, problem
	})
}

// readAmount also reports typos that parse: 512m or 512 of memory, 500Mi of CPU.
func readAmount(r size.Resource, text string) (amount int64, problem string) {
	quantity, err := v1alpha1.Quantity(text).Parse()
	if err != nil || quantity.Sign() < 0 {
		return 0, "must be a quantity that is not negative"
	}
	amount = size.FromQuantity(r, quantity)
	switch {
	case r == size.CPU && quantity.Format == resource.BinarySI:
		return 0, "must be in cores or millicores, not in a unit of memory"
	case r == size.Memory && !quantity.IsZero() && amount < size.Mi:
		return 0, "must be at least 1Mi; a bare number counts bytes, and m means thousandths of a byte"
	}
	return amount, ""
}

func amountExample(r size.Resource) string {
	if r == size.CPU {
		return "500m"
	}
	return "512Mi"
}

func (f setting) duration(low, high time.Duration, example string) time.Duration {
	return parsed(f, example, func(text string) (time.Duration, string) {
		length, err := v1alpha1.Duration(text).Parse()
		switch {
		case err != nil:
			return 0, "must be a duration with a unit of s, m, h, d or w"
		case length < low && f.fallback != "":
			return 0, fmt.Sprintf("must be at least %s, or omit the field for the default", v1alpha1.DurationOf(low))
		case length < low:
			return 0, fmt.Sprintf("must be at least %s", v1alpha1.DurationOf(low))
		case length > high:
			return 0, fmt.Sprintf("must be at most %s", v1alpha1.DurationOf(high))
		}
		return length, ""
	})
}

// wait reads a duration of at least a minute. Admission refuses less, but a
// stored object keeps working: zero is the default, and the rest is a minute.
func (f setting) wait(example string) time.Duration {
	if length, err := v1alpha1.Duration(f.text).Parse(); err == nil && length < time.Minute && !f.run.admitting {
		f.text = "1m"
		if length == 0 {
			f = f.unset()
		}
	}
	return f.duration(time.Minute, maxWait, example)
}

// isZero reports whether the field is a duration of no length.
func (f setting) isZero() bool {
	length, err := v1alpha1.Duration(f.text).Parse()
	return err == nil && length == 0
}
