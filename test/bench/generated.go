package main

import (
	"bufio"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// generated answers the range queries of the agent and the baselines from the
// apps' curves, with one series for each app that a term's selector names. It
// has no storage and evaluates no PromQL.
type generated map[string]app

var (
	selectorTerm = regexp.MustCompile(`(\w+)\{namespace="([^"]+)",pod=~"\(?([\w|-]+)`)
	ownerTag     = regexp.MustCompile(`,"(\w+)","([^"$]*)\$1"`)
)

func startGenerated(apps []app) *backend {
	g := generated{}
	for _, a := range apps {
		g[a.namespace+"/"+a.name+"-"] = a
	}
	return tap(g, "", func() {})
}

func (g generated) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	seconds := func(name string) int64 {
		value, _ := strconv.ParseFloat(r.FormValue(name), 64)
		return int64(value)
	}
	first, last, stride := seconds("start"), seconds("end"), seconds("step")
	if strings.Contains(r.FormValue("query"), `{namespace="kube-system"}`) {
		// The agent asks which clusters the store holds.
		fmt.Fprint(w, `{"status":"success","data":{"resultType":"vector","result":[]}}`)
		return
	}
	if r.URL.Path != "/api/v1/query_range" || stride <= 0 {
		http.Error(w, "the generated server answers only range queries", http.StatusNotImplemented)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriterSize(w, 64<<10)
	defer out.Flush()
	fmt.Fprint(out, `{"status":"success","data":{"resultType":"matrix","result":[`)
	separator := ""
	for term := range strings.SplitSeq(r.FormValue("query"), " or ") {
		for _, s := range g.series(term) {
			fmt.Fprintf(out, `%s{"metric":{"container":%q%s},"values":[`, separator, containerName, s.labels)
			for at := first; at <= last; at += stride {
				point := append(strconv.AppendInt(append(out.AvailableBuffer(), '['), at, 10), `,"`...)
				point = append(strconv.AppendFloat(point, s.curve(time.Unix(at, 0)), 'f', -1, 64), `"]`...)
				if at+stride <= last {
					point = append(point, ',')
				}
				_, _ = out.Write(point)
			}
			fmt.Fprint(out, "]}")
			separator = ","
		}
	}
	fmt.Fprint(out, "]}}")
}

type generatedSeries struct {
	labels string
	curve  func(time.Time) float64
}

func (g generated) series(term string) []generatedSeries {
	selector, tag := selectorTerm.FindStringSubmatch(term), ownerTag.FindStringSubmatch(term)
	if selector == nil {
		return nil
	}
	var found []generatedSeries
	for prefix := range strings.SplitSeq(selector[3], "|") {
		a, known := g[selector[2]+"/"+prefix]
		curve := map[string]func(time.Time) float64{cpuMetric: a.load().cores, memoryMetric: a.load().bytes}[selector[1]]
		if !known || curve == nil {
			continue
		}
		if strings.HasPrefix(term, "min by") {
			// The CPU counter of pods that never restart, which is above any ceiling.
			if strings.Contains(term, "}<") {
				continue
			}
			curve = func(at time.Time) float64 { return float64(at.Unix()) }
		}
		labels := ""
		if tag != nil {
			labels = fmt.Sprintf(",%q:%q", tag[1], tag[2]+prefix)
		}
		if !strings.Contains(term, ",pod) (") {
			found = append(found, generatedSeries{labels, curve})
			continue
		}
		for n := range a.pods {
			found = append(found, generatedSeries{fmt.Sprintf(`%s,"pod":%q`, labels, a.pod(n)), curve})
		}
	}
	return found
}
