package cache

import (
	"encoding/binary"
	"math/bits"

	"attune.io/attune/internal/usage"
)

// packed is a series held without loss in about two bytes a value. Each is
// stored as its distance from the last, in the largest power of two that
// divides them all, which for memory is the page size.
type packed struct {
	id     usage.SeriesID
	first  usage.Tick
	length int32
	shift  uint8
	data   []byte
}

// gapCode stands for a run of gaps, whose length follows. Distances are stored one above their zigzag code.
const gapCode = 0

func pack(s usage.Series) packed {
	var setBits uint64
	for _, v := range s.Values {
		if v != usage.Gap {
			setBits |= uint64(v)
		}
	}
	p := packed{id: s.SeriesID, first: s.First, length: int32(len(s.Values)), shift: uint8(bits.TrailingZeros64(setBits) % 64)}
	// A week at the default step fits, and so stays off the heap.
	data := make([]byte, 0, 8<<10)
	var previous int64
	for i := 0; i < len(s.Values); i++ {
		v := s.Values[i]
		if v == usage.Gap {
			first := i
			for i+1 < len(s.Values) && s.Values[i+1] == usage.Gap {
				i++
			}
			data = binary.AppendUvarint(append(data, gapCode), uint64(i-first+1))
			continue
		}
		distance := v>>p.shift - previous
		previous += distance
		data = binary.AppendUvarint(data, uint64(distance<<1^distance>>63)+1)
	}
	p.data = make([]byte, len(data))
	copy(p.data, data)
	return p
}

// scratch lends the memory for unpacked values, so that a read of many windows makes the
// garbage of one. Its zero value is ready.
type scratch struct{ values []int64 }

// take returns values that may hold anything.
func (s *scratch) take(count int) []int64 {
	if count > cap(s.values)-len(s.values) {
		s.values = make([]int64, 0, max(count, 2*cap(s.values)))
	}
	from := len(s.values)
	s.values = s.values[:from+count]
	return s.values[from : from+count : from+count]
}

// reset ends the loan of all that was taken.
func (s *scratch) reset() { s.values = s.values[:0] }

// unpack adds gaps up to a tick.
func (p packed) unpack(last usage.Tick, from *scratch) usage.Series {
	values := from.take(int(last - p.first + 1))
	for i := int(p.length); i < len(values); i++ {
		values[i] = usage.Gap
	}
	data, previous := p.data, int64(0)
	for i := 0; i < int(p.length); i++ {
		code, width := binary.Uvarint(data)
		data = data[width:]
		if code == gapCode {
			gaps, width := binary.Uvarint(data)
			data = data[width:]
			for n := range int(gaps) {
				values[i+n] = usage.Gap
			}
			i += int(gaps) - 1
			continue
		}
		previous += int64((code-1)>>1) ^ -int64((code-1)&1)
		values[i] = previous << p.shift
	}
	return usage.Series{SeriesID: p.id, First: p.first, Values: values}
}

func (p packed) last() usage.Tick { return p.first + usage.Tick(p.length) - 1 }
