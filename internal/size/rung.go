package size

import (
	"math/bits"
	"slices"
)

// Rung numbers the sizes of a ladder that starts at one Unit and rises by 3% a
// rung. Stored receipts hold rungs, so the ladder must never change.
type Rung int

// TopRung is beyond a million cores, and a pebibyte.
const TopRung Rung = 720

// Fine counts thousandths of a Unit, in which even the lowest rungs differ.
type Fine int64

const finePerUnit = 1000

var ladder = func() (heights [TopRung + 1]Fine) {
	const guardDigits = 1000
	exact := int64(finePerUnit * guardDigits)
	for i := range heights {
		heights[i] = Fine(exact / guardDigits)
		exact += exact * 3 / 100
	}
	return heights
}()

// FineOf converts millicores or bytes, rounding up. It stops at the top rung.
func FineOf(r Resource, amount int64) Fine {
	fine := min(max(amount, 0), Max) * finePerUnit
	if r == Memory {
		fine = (fine + Mi - 1) / Mi
	}
	return min(Fine(fine), ladder[TopRung])
}

// Amount converts to millicores or bytes, rounding up to a whole Unit.
func (f Fine) Amount(r Resource) int64 { return (int64(f) + finePerUnit - 1) / finePerUnit * Unit(r) }

// Height is the size of a rung.
func (g Rung) Height() Fine { return ladder[g] }

// RungAbove is the lowest rung that is at least as high, or else the top one.
func (f Fine) RungAbove() Rung {
	if f <= ladder[0] {
		return 0
	}
	rung := Rung(nearRungs[leadingBits(f)])
	for rung < TopRung && ladder[rung] < f {
		rung++
	}
	return rung
}

// nearRungs spares a search, of which a forecast would make hundreds. It holds the
// rung above the least height that has the same leading bits.
var nearRungs = func() (rungs [64 << fractionBits]int16) {
	for length := fractionBits; length < 63; length++ {
		for fraction := range Fine(1 << fractionBits) {
			lowest := (1<<fractionBits + fraction) << (length - fractionBits)
			rung, _ := slices.BinarySearch(ladder[:TopRung], lowest)
			rungs[leadingBits(lowest)] = int16(rung)
		}
	}
	return rungs
}()

const fractionBits = 5

// leadingBits joins the place of a height's first bit with the bits that follow it.
func leadingBits(f Fine) int {
	place := bits.Len64(uint64(f)) - 1
	return place<<fractionBits | int(f>>(place-fractionBits))&(1<<fractionBits-1)
}

// RungBelow is the highest rung that is no higher, or else the lowest one.
func (f Fine) RungBelow() Rung {
	rung := f.RungAbove()
	if rung > 0 && rung.Height() > f {
		rung--
	}
	return rung
}
