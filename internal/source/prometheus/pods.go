package prometheus

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// podKey names a pod.
type podKey struct{ namespace, name string }

func (a podKey) compare(b podKey) int {
	return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
}

func (s *Source) podOf(labels map[string]string) podKey {
	return podKey{labels[s.config.NamespaceLabel], labels[s.config.PodLabel]}
}

// byName matches one pod.
func byName(pod string) string { return regexp.QuoteMeta(pod) }

// bySiblings matches a pod and those that differ from it only after the last dash,
// so that a query does not grow with the number of replicas.
func bySiblings(pod string) string {
	if dash := strings.LastIndexByte(pod, '-'); dash >= 0 {
		return regexp.QuoteMeta(pod[:dash+1]) + "[^-]+"
	}
	return byName(pod)
}

// podsQuery joins one term for each namespace of the pods.
func (s *Source) podsQuery(pods []podKey, pattern func(pod string) string, term func(matchers []string) string) string {
	patterns := map[string][]string{}
	for _, pod := range pods {
		patterns[pod.namespace] = append(patterns[pod.namespace], pattern(pod.name))
	}
	var terms []string
	for _, namespace := range slices.Sorted(maps.Keys(patterns)) {
		slices.Sort(patterns[namespace])
		terms = append(terms, term(s.podMatchers(namespace, strings.Join(slices.Compact(patterns[namespace]), "|"), "", usage.ContainerNames{})))
	}
	return strings.Join(terms, " or ")
}

// inPieces calls ask for all the items, and for halves of those that may be too
// large to ask for at once.
func inPieces[T any](items []T, ask func([]T) error) error {
	if len(items) == 0 {
		return nil
	}
	err := ask(items)
	if err == nil || len(items) == 1 || usage.AsError(err).Cause != usage.CauseTooLarge && !errors.Is(err, errRefused) {
		return err
	}
	if err := inPieces(items[:len(items)/2], ask); err != nil {
		return err
	}
	return inPieces(items[len(items)/2:], ask)
}

// watchQuery evaluates a query at one time. A partial answer is used: harm that
// it shows is real, and what it lacks is reported as not seen.
func (s *Source) watchQuery(ctx context.Context, query string, at time.Time, visit visitor) error {
	if len(query) > maxQueryBytes {
		return wire.TooLarge(backend, nil)
	}
	_, err := s.query(ctx, "watch", "/api/v1/query", url.Values{"query": {query}, "time": {seconds(at.UnixMilli())}}, visit)
	return err
}

// eachValue visits the series whose value is a possible one.
func eachValue(visit func(labels map[string]string, value float64)) visitor {
	return func(labels map[string]string, points []point) (int, error) {
		if len(points) > 0 && points[0].Value >= 0 && !math.IsInf(points[0].Value, 0) {
			visit(labels, points[0].Value)
		}
		return seriesBytes, nil
	}
}
