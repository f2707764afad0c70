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
	namespace, suffix, except string
	batch                     bool
	prefixes                  []string
	workloads                 map[string][]int
}

// accepts is false for a prefix that extends another in the group, or is extended by
// one: a pod could match both, and would be counted for only one.
func (a *selectorGroup) accepts(w usage.Workload) bool {
	if a.namespace != w.Namespace || a.suffix != w.Pods.Suffix || a.except != w.Pods.Except || a.batch != w.Batch {
		return false
	}
	return !slices.ContainsFunc(a.prefixes, func(other string) bool {
		return other != w.Pods.Prefix && (strings.HasPrefix(other, w.Pods.Prefix) || strings.HasPrefix(w.Pods.Prefix, other))
	})
}

func (a *selectorGroup) pattern() string {
	return "(" + text.Join(a.prefixes, "|", regexp.QuoteMeta) + ")" + grouped(a.suffix)
}

func selectorGroups(all []usage.Workload, chosen []int) []*selectorGroup {
	var groups []*selectorGroup
	for _, index := range chosen {
		w := all[index]
		at := slices.IndexFunc(groups, func(a *selectorGroup) bool { return a.accepts(w) })
		if at < 0 {
			at = len(groups)
			groups = append(groups, &selectorGroup{
				namespace: w.Namespace, suffix: w.Pods.Suffix, except: w.Pods.Except, batch: w.Batch, workloads: map[string][]int{},
			})
		}
		a := groups[at]
		if a.workloads[w.Pods.Prefix] == nil {
			a.prefixes = append(a.prefixes, w.Pods.Prefix)
		}
		a.workloads[w.Pods.Prefix] = append(a.workloads[w.Pods.Prefix], index)
	}
	return groups
}

func batchOf(s *Source, q usage.Query, signals []usage.Signal, chosen []int) batch {
	b := batch{owners: map[string]owner{}}
	keep := append([]string{ownerLabel}, clusterLabels...)
	var terms []string
	for _, a := range selectorGroups(q.Workloads, chosen) {
		pattern := a.pattern()
		matchers := s.podMatchers(a.namespace, pattern, a.except)
		for _, signal := range signals {
			id := strconv.Itoa(len(terms)) + ":"
			tagged := func(raw string) string { return tag(raw, ownerLabel, id+"$1", s.config.PodLabel, pattern) }
			if signal.IsMark() {
				terms = append(terms, s.joinedMarks(tagged(rawMarks(signal, matchers, q.Range, a.batch)), signal, keep))
			} else {
				terms = append(terms, s.joined(tagged(s.raw(signal, matchers, q.Sampling)), signal, q.Sampling, keep))
			}
			for prefix, workloads := range a.workloads {
				b.owners[id+prefix] = owner{signal, workloads}
			}
		}
	}
	b.query = strings.Join(terms, " or ")
	return b
}
