package backends

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"attune.io/attune/test/sandbox/prom"
)

// The keys that Datadog accepts.
const (
	DatadogAPIKey = "planted-datadog-api-key"
	DatadogAppKey = "planted-datadog-app-key"
)

const (
	datadogMaxPoints = 1500
	datadogMaxURL    = 8 << 10
)

var (
	datadogQuery = regexp.MustCompile(`^(max|avg):([\w.]+)\{([^{}]*)\} by \{([\w,]+)\}\.rollup\((max|avg|count), (\d+)\)\.fill\(null\)$`)
	datadogJoins = map[string]func([]float64) float64{"max": slices.Max[[]float64], "avg": mean, "count": count}
)

// NewDatadog starts a server for GET /api/v1/query. A usage's label
// kube_cluster_name becomes that tag.
func NewDatadog(t testing.TB) *Server {
	t.Helper()
	var s *Server
	s = serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodGet || r.URL.Path != "/api/v1/query":
			http.NotFound(w, r)
		case len(r.RequestURI) > datadogMaxURL:
			w.WriteHeader(http.StatusRequestURITooLong)
		case r.Header.Get("DD-API-KEY") != DatadogAPIKey || r.Header.Get("DD-APPLICATION-KEY") != DatadogAppKey:
			Echo(http.StatusForbidden)(w, r, nil)
		default:
			_ = json.NewEncoder(w).Encode(datadogAnswerTo(r, s.published())) //nolint:errchkjson // The client may have gone.
		}
	})
	return s
}

type datadogAnswer struct {
	Status string          `json:"status"`
	Error  string          `json:"error,omitempty"`
	Series []datadogSeries `json:"series"`
}

type datadogSeries struct {
	Tags     []string      `json:"tag_set"`
	Points   [][2]*float64 `json:"pointlist"`
	Interval int64         `json:"interval"`
}

func datadogAnswerTo(r *http.Request, usages []prom.Usage) datadogAnswer {
	parts := datadogQuery.FindStringSubmatch(r.FormValue("query"))
	if parts == nil {
		return datadogAnswer{Status: "error", Error: "Error parsing query"}
	}
	from, _ := strconv.ParseInt(r.FormValue("from"), 10, 64)
	to, _ := strconv.ParseInt(r.FormValue("to"), 10, 64)
	interval, _ := strconv.ParseInt(parts[6], 10, 64)
	for (to-from)/interval >= datadogMaxPoints {
		interval *= 2
	}
	groups := map[string]buckets{}
	for _, u := range usages {
		tags := map[string]string{
			"kube_namespace": u.Namespace, "pod_name": u.Pod, "kube_container_name": u.Container, "kube_cluster_name": u.Labels["kube_cluster_name"],
		}
		filter, curve := newTagFilter(parts[3], tags), datadogCurve(u, parts[2])
		matches := filter.or()
		if filter.broken || len(filter.tokens) > 0 {
			return datadogAnswer{Status: "error", Error: "Error parsing query"}
		}
		if !matches || curve == nil {
			continue
		}
		var group []string
		for tag := range strings.SplitSeq(parts[4], ",") {
			group = append(group, tag+":"+cmp.Or(tags[tag], "N/A"))
		}
		key, own := strings.Join(group, ","), buckets{}
		if groups[key] == nil {
			groups[key] = buckets{}
		}
		own.add(u, curve, time.Unix(from, 0), time.Unix(to+1, 0), interval)
		for at, values := range own {
			groups[key][at] = append(groups[key][at], datadogJoins[parts[5]](values))
		}
	}
	answer := datadogAnswer{Status: "ok"}
	for key, group := range groups {
		if len(group) > 0 {
			answer.Series = append(answer.Series, datadogSeries{strings.Split(key, ","), pointList(group, interval, datadogJoins[parts[1]]), interval})
		}
	}
	return answer
}

// pointList has a null for each gap.
func pointList(b buckets, interval int64, join func([]float64) float64) (points [][2]*float64) {
	starts := slices.Sorted(maps.Keys(b))
	for at := starts[0]; at <= starts[len(starts)-1]; at += interval {
		point := [2]*float64{new(float64(at * 1000))}
		if len(b[at]) > 0 {
			point[1] = new(join(b[at]))
		}
		points = append(points, point)
	}
	return points
}

func datadogCurve(u prom.Usage, metric string) prom.Curve {
	switch {
	case metric == "kubernetes.cpu.usage.total" && u.CPU != nil:
		return scaled(u.CPU, 1e9)
	case metric == "kubernetes.memory.working_set":
		return u.Memory
	case metric == "kubernetes.cpu.cfs.periods" && u.Throttled != nil:
		return prom.Flat(10)
	case metric == "kubernetes.cpu.cfs.throttled.periods" && u.Throttled != nil:
		return scaled(u.Throttled, 10)
	}
	return nil
}

// tagFilter evaluates AND, OR, brackets and a trailing * as it parses them.
type tagFilter struct {
	tokens []string
	tags   map[string]string
	broken bool
}

func newTagFilter(text string, tags map[string]string) *tagFilter {
	return &tagFilter{tokens: strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(text)), tags: tags}
}

func (f *tagFilter) take(token string) bool {
	if len(f.tokens) == 0 || f.tokens[0] != token {
		return false
	}
	f.tokens = f.tokens[1:]
	return true
}

func (f *tagFilter) or() bool {
	holds := f.and()
	for f.take("OR") {
		holds = f.and() || holds
	}
	return holds
}

func (f *tagFilter) and() bool {
	holds := f.term()
	for f.take("AND") {
		holds = f.term() && holds
	}
	return holds
}

func (f *tagFilter) term() bool {
	if f.take("(") {
		holds := f.or()
		f.broken = !f.take(")") || f.broken
		return holds
	}
	if len(f.tokens) == 0 || !strings.Contains(f.tokens[0], ":") {
		f.broken = true
		return false
	}
	tag, want, _ := strings.Cut(f.tokens[0], ":")
	f.tokens = f.tokens[1:]
	if prefix, wild := strings.CutSuffix(want, "*"); wild {
		return strings.HasPrefix(f.tags[tag], prefix)
	}
	return f.tags[tag] == want
}
