package size

import (
	"errors"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// Ratio is a factor in parts per million.
type Ratio int64

// Common ratios.
const (
	One     Ratio = 1_000_000
	Percent Ratio = One / 100
)

// RatioOf returns part/whole rounded down, or 0 if whole is not positive.
func RatioOf(part, whole int64) Ratio {
	return Ratio(MulDivDown(part, int64(One), whole))
}

// Of scales an amount, rounding up.
func (r Ratio) Of(amount int64) int64 { return MulDivUp(amount, int64(r), int64(One)) }

// OfDown scales an amount, rounding down.
func (r Ratio) OfDown(amount int64) int64 { return MulDivDown(amount, int64(r), int64(One)) }

// String gives the shortest decimal: 1.2, 0.05, 3.
func (r Ratio) String() string {
	if r < 0 {
		return "-" + (-r).String()
	}
	fraction := strings.TrimRight(strconv.FormatInt(int64(One+r%One), 10)[1:], "0")
	return strings.TrimSuffix(strconv.FormatInt(int64(r/One), 10)+"."+fraction, ".")
}

var decimal = regexp.MustCompile(`^[+-]?(\d{1,9}(\.\d*)?|\.\d+)$`)

// ParseRatio reads a plain decimal such as "1.5". Digits past the sixth
// decimal place are dropped.
func ParseRatio(text string) (Ratio, error) {
	text = strings.TrimSpace(text)
	if !decimal.MatchString(text) {
		return 0, errors.New("not a decimal number")
	}
	whole, fraction, _ := strings.Cut(text, ".")
	millionths, err := strconv.ParseInt(whole+(fraction + "000000")[:6], 10, 64)
	return Ratio(millionths), err
}

// MulDivDown returns a*b/c rounded down, saturating at Max. It returns 0
// unless all three are positive.
func MulDivDown(a, b, c int64) int64 {
	quotient, _ := mulDiv(a, b, c)
	return quotient
}

// MulDivUp is MulDivDown, rounded up.
func MulDivUp(a, b, c int64) int64 {
	quotient, exact := mulDiv(a, b, c)
	if !exact {
		quotient++
	}
	return quotient
}

func mulDiv(a, b, c int64) (quotient int64, exact bool) {
	if a <= 0 || b <= 0 || c <= 0 {
		return 0, true
	}
	high, low := bits.Mul64(uint64(a), uint64(b))
	if high >= uint64(c) {
		return Max, true
	}
	q, remainder := bits.Div64(high, low, uint64(c))
	if q >= uint64(Max) {
		return Max, true
	}
	return int64(q), remainder == 0
}
