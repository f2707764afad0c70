package recommend

import (
	"math/big"
	"math/bits"

	"attune.io/attune/internal/size"
)

// log2 returns the base-2 logarithm of a/b, rounded down. It needs
// 0 < b <= a <= size.Max. Squaring doubles a logarithm, so each squaring of the
// mantissa shows one more bit of the fraction.
func log2(a, b int64) size.Ratio {
	const point, fractionBits = 61, 32
	var logarithm uint64
	for ; b*2 <= a; b *= 2 {
		logarithm++
	}
	high, low := bits.Mul64(uint64(a), 1<<point)
	mantissa, _ := bits.Div64(high, low, uint64(b))
	for range fractionBits {
		high, low = bits.Mul64(mantissa, mantissa)
		mantissa = high<<(64-point) | low>>point
		logarithm <<= 1
		if mantissa >= 2<<point {
			mantissa >>= 1
			logarithm++
		}
	}
	return size.Ratio(logarithm * uint64(size.One) >> fractionBits)
}

// sqrt returns the square root of a/b, rounded down, for a/b up to 9000.
func sqrt(a, b int64) size.Ratio {
	square := big.NewInt(size.MulDivDown(a, int64(size.One*size.One), b))
	return size.Ratio(square.Sqrt(square).Int64())
}
