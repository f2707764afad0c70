package prometheus

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
)

// ownerLabel is put on each series of a result, to say whose it is.
const ownerLabel = "attune_owner"

// batch is one query for many workloads. The server groups by the prefix that
// each pod's name matched, so neither the query nor its result grows with the
// number of pods.
type batch struct {
	query string
	// owners is keyed by the value of ownerLabel.
	owners map[string]owner
}

type owner struct {
	signal usage.Signal
	// workloads holds indexes into the query's list. There are several only if
	// they ask for the very same pods.
	workloads []int
}

// selectorGroup is the workloads that can share one selector.
type selectorGroup struct {
	selectorKind

	prefixes  []string
	workloads map[string][]int
	// containers and ceiling cover those of each workload.
	containers usage.ContainerNames
	ceiling    int64
}

// selectorKind is what the workloads of a group have in common.
type selectorKind struct {
	namespace, suffix, except, strays             string
	batch, splitsAtDash, anyContainer, hasCeiling bool
	owner                                         usage.PodOwner
}

// accepts is false for a prefix that extends another in the group, or is extended by
// one: a pod could match both, and would be counted for only one.
func (a *selectorGroup) accepts(kind selectorKind, prefix string) bool {
	return a.selectorKind == kind && !slices.ContainsFunc(a.prefixes, func(other string) bool {
		return other != prefix && (kind.owner != usage.PodOwner{} || strings.HasPrefix(other, prefix) || strings.HasPrefix(prefix, other))
	})
}

func (a *selectorGroup) pattern() string {
	return "(" + text.Join(a.prefixes, "|", regexp.QuoteMeta) + ")" + grouped(a.suffix)
}

// prefixPattern finds the prefix in the name of a pod that has matched. Not listing
// them again halves a query, so that it holds twice the workloads.
func (a *selectorGroup) prefixPattern() string {
	if a.splitsAtDash {
		return "(.*-)" + a.suffix
	}
	return a.pattern()
}

func (r reading) selectorGroups(chosen []int) []*selectorGroup {
	var groups []*selectorGroup
	for _, index := range chosen {
		w := r.query.Workloads[index]
		kind := selectorKind{
			namespace: w.Namespace, suffix: w.Pods.Suffix, except: w.Pods.Except, batch: w.Batch, splitsAtDash: w.Pods.SplitsAtDash(),
			anyContainer: w.Containers == usage.ContainerNames{}, hasCeiling: r.ceilings[index] > 0, owner: w.Pods.Owner, strays: r.strays[index],
		}
		at := slices.IndexFunc(groups, func(a *selectorGroup) bool { return a.accepts(kind, w.Pods.Prefix) })
		if at < 0 {
			at, groups = len(groups), append(groups, &selectorGroup{selectorKind: kind, workloads: map[string][]int{}})
		}
		a := groups[at]
		a.containers, a.ceiling = a.containers.With(w.Containers.List()...), max(a.ceiling, r.ceilings[index])
		if a.workloads[w.Pods.Prefix] == nil {
			a.prefixes = append(a.prefixes, w.Pods.Prefix)
		}
		a.workloads[w.Pods.Prefix] = append(a.workloads[w.Pods.Prefix], index)
	}
	return groups
}

func (r reading) batchOf(chosen []int) batch {
	s, q, b := r.source, r.query, batch{owners: map[string]owner{}}
	keep := append([]string{ownerLabel}, s.clusterLabels()...)
	var terms []string
	for _, a := range r.selectorGroups(chosen) {
		pods := podSelection{a.namespace, a.pattern(), a.except, a.containers, a.owner, a.strays}
		for _, signal := range r.signals {
			if signal == usage.Pods && a.batch {
				continue
			}
			id := strconv.Itoa(len(terms)) + ":"
			tagged := func(raw func(matchers []string) string) string {
				if a.owner != (usage.PodOwner{}) {
					// It has one prefix, which the names of its pods need not have.
					return tag(pods.in(s, q.Step, raw), ownerLabel, id+a.prefixes[0], s.config.PodLabel, ".*")
				}
				return tag(pods.in(s, q.Step, raw), ownerLabel, id+"$1", s.config.PodLabel, a.prefixPattern())
			}
			if signal.IsMark() {
				terms = append(terms, s.joinedMarks(tagged(func(m []string) string { return s.rawMarks(signal, m, q.Range, a) }), signal, keep))
			} else {
				terms = append(terms, s.joined(tagged(func(m []string) string { return s.raw(signal, m, q.Sampling, a.batch) }), signal, q.Sampling, keep))
			}
			for prefix, workloads := range a.workloads {
				b.owners[id+prefix] = owner{signal, workloads}
			}
		}
	}
	b.query = strings.Join(terms, " or ")
	return b
}
