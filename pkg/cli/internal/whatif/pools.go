package whatif

import (
	"slices"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/snapshot"
)

// byPool returns a workload's pair, after one for each node pool that it has on either side.
func (p *pair) byPool() []*pair {
	divide := func(side *snapshot.Snapshot) (*snapshot.Snapshot, []*snapshot.Snapshot) {
		if side == nil {
			return nil, nil
		}
		main, parts := decide.Divide(side)
		for _, part := range parts {
			part.Measured = snapshot.Stored(part.Record)
		}
		return main, parts
	}
	today, before := divide(p.today)
	after, parts := today, before
	if p.after != p.today {
		after, parts = divide(p.after)
	}
	p.today, p.after = today, after
	var pairs []*pair
	for _, part := range before {
		pairs = append(pairs, &pair{today: part})
	}
	for _, part := range parts {
		i := slices.IndexFunc(before, func(s *snapshot.Snapshot) bool { return s.Record.Name == part.Record.Name })
		if i < 0 {
			i, pairs = len(pairs), append(pairs, &pair{})
		}
		pairs[i].after, pairs[i].query = part, pairs[i].today != part && (p.query || part.Measured == nil)
	}
	return append(pairs, p)
}
