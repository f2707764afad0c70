package ledger

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// maxPageBytes leaves room for the metadata, and for a heartbeat's gaps and labels, under 100 KiB.
	maxPageBytes  = 92 << 10
	maxLabelBytes = 1200
)

// economy is a way to make a page smaller. None changes a total.
type economy func(page *Page, now time.Time)

// economies gives up what is missed least first. After the last, the longest names and
// labels and the largest amounts of a full page still fit.
var economies = []economy{
	byWeekAfter(180), byWeekAfter(92), mergeDeleted(48, 7), byWeekAfter(62), mergeDeleted(48, 1), mergeDeleted(48, 0),
	byMonthAfter(92), byWeekAfter(31), byMonthAfter(31), mergeDeleted(24, 0), byWeekAfter(7), mergeDeleted(8, 0), mergeDeleted(1, 0), byMonthAfter(-31),
}

// fit drops what has expired, and then makes the page small enough.
func fit(page *Page, now time.Time) {
	rewrite(page, now)
	for _, save := range economies {
		if encoded, _ := json.Marshal(page); len(encoded) <= maxPageBytes { //nolint:errchkjson // plain data
			return
		}
		save(page, now)
	}
}

// rewrite stores each entry anew, at the page's grain.
func rewrite(page *Page, now time.Time) {
	for i := range page.Entries {
		amounts := kept(&page.Entries[i], now)
		amounts.store(&page.Entries[i], grainOf(page))
	}
	page.Entries = slices.DeleteFunc(page.Entries, func(e v1alpha1.LedgerEntry) bool { return e.Ended && len(e.Days) == 0 })
}

func byWeekAfter(age day) economy {
	return func(page *Page, now time.Time) {
		if coarsen(page, grain{weeklyBefore: (dayOf(now) - age).week()}) {
			rewrite(page, now)
		}
	}
}

func byMonthAfter(age day) economy {
	return func(page *Page, now time.Time) {
		if before := (dayOf(now) - age).month(); coarsen(page, grain{before, before}) {
			rewrite(page, now)
		}
	}
}

func coarsen(page *Page, to grain) (changed bool) {
	was := grainOf(page)
	if to.weeklyBefore > was.weeklyBefore {
		page.WeeklyBefore, changed = new(metav1.NewTime(to.weeklyBefore.start())), true
	}
	if to.monthlyBefore > was.monthlyBefore {
		page.MonthlyBefore, changed = new(metav1.NewTime(to.monthlyBefore.start())), true
	}
	return changed
}

// mergeDeleted gives the workloads that went at least age days ago so many entries, by their labels.
func mergeDeleted(entries int, age day) economy {
	return func(page *Page, now time.Time) {
		var stay, merge []v1alpha1.LedgerEntry
		for _, e := range page.Entries {
			if e.Ended && (e.Merged > 0 || dayOf(now)-dayOf(e.Since.Time) >= age || age == 0) {
				merge = append(merge, e)
			} else {
				stay = append(stay, e)
			}
		}
		if len(merge) <= entries {
			return
		}
		page.Entries = stay
		for _, group := range groupByTraits(merge, entries) {
			page.Entries = append(page.Entries, group.entry(grainOf(page), now))
		}
	}
}

// The policy and the namespace are kept or dropped as labels are. No label has these keys.
const policyTrait, namespaceTrait = " policy", " namespace"

// group is deleted workloads with the same traits.
type group struct {
	traits  map[string]string
	members []*v1alpha1.LedgerEntry
}

func (g *group) workloads() (count int64) {
	for _, e := range g.members {
		count += max(e.Merged, 1)
	}
	return count
}

// groupByTraits drops labels until there are few enough groups. Those that name single
// workloads go first, and one that many share, such as a team's, last.
func groupByTraits(entries []v1alpha1.LedgerEntry, most int) []*group {
	groups := make([]*group, len(entries))
	for i := range entries {
		e := &entries[i]
		traits := map[string]string{policyTrait: e.Policy, namespaceTrait: e.Namespace}
		maps.Copy(traits, e.Labels)
		groups[i] = &group{traits, []*v1alpha1.LedgerEntry{e}}
	}
	for groups = regroup(groups); len(groups) > most; groups = regroup(groups) {
		dropped := leastShared(groups)
		for _, g := range groups {
			maps.DeleteFunc(g.traits, func(key, _ string) bool { return dropped[key] })
		}
	}
	return groups
}

func regroup(groups []*group) (joined []*group) {
	byTraits := map[string]*group{}
	for _, g := range groups {
		key, _ := json.Marshal(g.traits) //nolint:errchkjson // a map of strings
		if same := byTraits[string(key)]; same != nil {
			same.members = append(same.members, g.members...)
		} else {
			byTraits[string(key)], joined = g, append(joined, g)
		}
	}
	return joined
}

// leastShared returns the keys with the fewest workloads to a value.
func leastShared(groups []*group) map[string]bool {
	values, workloads := map[string]map[string]bool{}, map[string]int64{}
	for _, g := range groups {
		count := g.workloads()
		for key, value := range g.traits {
			if values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][value], workloads[key] = true, workloads[key]+count
		}
	}
	least, keys := int64(-1), map[string]bool{}
	for key := range values {
		shared := workloads[key] / int64(len(values[key]))
		if least < 0 || shared < least {
			least, keys = shared, map[string]bool{}
		}
		if shared == least {
			keys[key] = true
		}
	}
	return keys
}

func (g *group) entry(at grain, now time.Time) v1alpha1.LedgerEntry {
	merged := v1alpha1.LedgerEntry{
		Policy: g.traits[policyTrait], Namespace: g.traits[namespaceTrait], Merged: g.workloads(), Ended: true, Start: g.members[0].Start,
	}
	delete(g.traits, policyTrait)
	delete(g.traits, namespaceTrait)
	var amounts days
	for _, e := range g.members {
		amounts.addAll(kept(e, now))
		merged.Start, merged.Since = metav1.NewTime(earlier(merged.Start.Time, e.Start.Time)), metav1.NewTime(later(merged.Since.Time, e.Since.Time))
	}
	merged.Labels = g.traits
	amounts.store(&merged, at)
	return merged
}

// shortest returns as many of the labels as an entry has room for, the shortest first.
func shortest(labels map[string]string) map[string]string {
	const punctuation = len(`"":"",`)
	length := func(key string) int { return len(key) + len(labels[key]) + punctuation }
	total := 0
	for key := range labels {
		total += length(key)
	}
	if total <= maxLabelBytes {
		return labels
	}
	kept, room := map[string]string{}, maxLabelBytes
	for _, key := range slices.SortedFunc(maps.Keys(labels), func(a, b string) int { return cmp.Or(cmp.Compare(length(a), length(b)), cmp.Compare(a, b)) }) {
		if room -= length(key); room >= 0 {
			kept[key] = labels[key]
		}
	}
	return kept
}
