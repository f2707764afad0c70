package closedloop

import (
	"errors"
	"reflect"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// attune joins the product's core to the cluster. No other file imports the product.
type attune struct {
	*cluster

	policy   *v1alpha1.AttunePolicy
	settings *settings.Settings
	record   *v1alpha1.AttuneWorkload
	read     map[string]*workload.Pod

	measured     *snapshot.Measured
	measuredAt   usage.Tick
	hpaWrittenAt time.Time
	checked      map[string]snapshot.CheckResult
	// watched is nil unless the last plan asked for the watch.
	watched  map[*pod]v1alpha1.Sizes
	readings map[*pod]*reading
}

// installer returns what creates the policy in a cluster.
func installer(p policy) (func(*cluster) agent, error) {
	object := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: workloadName, UID: "policy", Generation: 1}}
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+p.spec+"}"), &object.Spec); err != nil {
		return nil, err
	}
	resolved, err := settings.Resolve(settings.Inputs{Policy: object})
	return func(c *cluster) agent {
		a := &attune{cluster: c, policy: object, settings: resolved, record: &v1alpha1.AttuneWorkload{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "deployment-web", Generation: 1, CreationTimestamp: metav1.NewTime(c.now)},
			Spec:       v1alpha1.AttuneWorkloadSpec{Policy: object.Name, Kind: v1alpha1.KindDeployment, Name: workloadName},
		}}
		if a.restart(); resolved.Update.InitialSizing {
			c.admit = a.sizeNewPod
		}
		return a
	}, err
}

func (a *attune) restart() {
	if a.moment().recordLost {
		a.record = &v1alpha1.AttuneWorkload{ObjectMeta: a.record.ObjectMeta, Spec: a.record.Spec}
	}
	a.read, a.checked, a.readings = map[string]*workload.Pod{}, map[string]snapshot.CheckResult{}, map[*pod]*reading{}
	a.measured, a.watched, a.hpaWrittenAt = nil, nil, time.Time{}
}

func (a *attune) snapshot() *snapshot.Snapshot {
	s := snapshot.Isolated()
	s.Now, s.Record, s.Settings, s.Cluster = a.now, a.record, snapshot.Known(a.settings), workload.Cluster{Minor: 34, Resize: true}
	s.SetPolicy(a.policy)
	s.Workload = snapshot.Read(workload.From(a.deployment))
	s.Namespace = snapshot.Known(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	s.AllNodes = snapshot.Known(a.nodes[:])
	if a.hpa != nil {
		s.HPAs = snapshot.Known([]autoscalingv2.HorizontalPodAutoscaler{*a.hpa})
	}
	return s
}

func (a *attune) sizeNewPod(incoming *corev1.Pod) {
	admitted := decide.Admit(a.snapshot(), incoming)
	admitted.ApplyTo(incoming)
}

func (a *attune) pass() (again bool, wake time.Time, err error) {
	s, pods := a.snapshot(), slices.Concat(a.pods, a.evicted)
	slices.SortFunc(pods, func(p, q *pod) int { return slices.Compare([]byte(p.Name), []byte(q.Name)) })
	s.Nodes = map[string]snapshot.Fact[snapshot.Node]{}
	for _, p := range pods {
		if read := a.read[p.Name]; read == nil || read.Pod != p.Pod {
			a.read[p.Name] = workload.NewPod(p.Pod)
		}
		s.Pods.Value = append(s.Pods.Value, a.read[p.Name])
		s.Nodes[p.Spec.NodeName] = snapshot.Known(snapshot.Node{Node: a.nodes[p.node], Requested: snapshot.Known(snapshot.Amounts{})})
	}
	s.Measured, s.CheckResults, s.Strain, s.HPAWrittenAt = a.measure(s), a.checked, a.strain(), a.hpaWrittenAt
	decided := decide.Decide(s)

	// A watch that begins is read at once, which wakes the agent.
	again = !reflect.DeepEqual(&decided.Status.State, &a.record.Status.State) || decided.Watch && a.watched == nil
	a.record = &v1alpha1.AttuneWorkload{ObjectMeta: a.record.ObjectMeta, Spec: a.record.Spec, Status: decided.Status}
	if a.watched = nil; decided.Watch {
		a.watched = map[*pod]v1alpha1.Sizes{}
		for _, p := range a.pods {
			a.watched[p] = a.read[p.Name].WatchedSizes(a.now)
		}
	}
	for _, check := range decided.Checks {
		again = a.answer(check) || again
	}
	return again, decided.Wake, errors.Join(append(decided.Errors, a.execute(&decided, pods))...)
}

var errNotModelled = errors.New("the plan evicts a pod or writes the template, which these policies do not allow")

func (a *attune) execute(decided *plan.Plan, pods []*pod) error {
	for _, action := range decided.Pods {
		if action.Evict {
			return errNotModelled
		}
		written := a.edit(pods[slices.IndexFunc(pods, func(p *pod) bool { return p.Name == action.Pod.Name })])
		if action.Metadata.ApplyTo(&written.ObjectMeta); action.Resize != nil {
			shape.Apply(&written.Spec, action.Resize)
			written.Generation++
		}
	}
	for _, write := range decided.HPAs {
		a.hpa, a.hpaWrittenAt, a.changed = write.To, a.now, true
	}
	if decided.Template != nil {
		return errNotModelled
	}
	return nil
}

func (a *attune) answer(check snapshot.MetricCheck) (isNew bool) {
	share := snapshot.Unknown[size.Ratio]("the backend has no throttling samples")
	for _, p := range a.pods {
		if last := p.series.last[1]; p.Name == check.Pod && last.scraped {
			share = snapshot.Known(size.Ratio(millionths(last.throttled)))
		}
	}
	isNew = !a.checked[check.Pod].Since.Equal(check.Since)
	a.checked[check.Pod] = snapshot.CheckResult{Since: check.Since, Throttled: map[string]snapshot.Fact[size.Ratio]{app: share}}
	return isNew
}

// lastScraped is the step that the newest samples cover.
func (a *attune) lastScraped() *moment { return &a.moments[int(a.now.Sub(epoch)/stepLength)-1] }

var errOutage = errors.New("connection refused")

// measure gives what the measure loop would hold by now.
func (a *attune) measure(s *snapshot.Snapshot) *snapshot.Measured {
	window := usage.Window(a.now, a.settings.Metrics.HistoryWindow, stepLength)
	if a.measured != nil && a.measuredAt == window.Last {
		return a.measured
	}
	if a.measured, a.measuredAt = (&snapshot.Measured{}), window.Last; a.lastScraped().outage {
		a.measured.Measurement = usage.Unavailable(errOutage)
		return a.measured
	}
	request := usage.Subject{
		Settings: a.settings, Workload: s.Workload.Value, Pods: s.Pods.Value, Raises: a.record.Status.State.Raises,
		LargestNode: v1alpha1.SizeOf(nodeSize.requirements()),
	}.Request()
	samples, m, zero := usage.Samples{Range: window, Query: v1alpha1.Query{Backend: "prometheus"}}, a.metrics, window.TickAt(epoch)
	series := func(signal usage.Signal, pod string, c column) usage.Series {
		return usage.Series{SeriesID: usage.SeriesID{Container: app, Signal: signal, Pod: pod}, First: zero + usage.Tick(c.first), Values: c.values}
	}
	samples.Series = []usage.Series{series(usage.CPU, "", m.cpu), series(usage.Memory, "", m.memory)}
	for _, start := range request.EarlierStarts(window) {
		samples.Earlier = append(samples.Earlier, usage.Join(samples.Series, start)...)
	}
	for signal, marks := range map[usage.Signal]*column{
		usage.Began: &m.began, usage.AfterBegan: &m.afterBegan, usage.Ended: &m.ended,
		usage.Kills: &m.kills, usage.Waiting: &m.waiting, usage.ThrottledTime: &m.throttled,
	} {
		marks.dropBefore(int(window.First - zero))
		samples.Series = append(samples.Series, series(signal, "", *marks))
	}
	for _, p := range a.pods {
		if last := p.series.last[1]; last.scraped {
			at := func(value int64) column { return column{int(window.Last - zero), []int64{value}} }
			samples.Recent = append(samples.Recent, series(usage.CPU, p.Name, at(last.cpu)), series(usage.Memory, p.Name, at(last.memory)),
				series(usage.Throttle, p.Name, at(millionths(last.throttled))))
		}
	}
	a.measured.Measurement, a.measured.Evidence = usage.Assess(samples, request)
	return a.measured
}

// reading has room for a strain.Reading's values, so that a step allocates nothing.
type reading struct {
	strain.Reading

	steps  [2]strain.Step
	usage  [2]v1alpha1.Millicores
	shares [2][3]size.Ratio
}

func (a *attune) readStrain(p *pod) *reading {
	r := a.readings[p]
	if r == nil {
		r = &reading{}
		a.readings[p] = r
	}
	r.Reading = strain.Reading{Steps: r.steps[:], OOMEvents: p.series.last[1].scraped, LastOOMKill: p.series.lastKill}
	for i, s := range p.series.last {
		step, shares := &r.steps[i], &r.shares[i]
		if *step = (strain.Step{Start: timeOf(a.step + i - 1), End: timeOf(a.step + i)}); !s.scraped {
			continue
		}
		r.usage[i] = v1alpha1.Millicores(s.cpu)
		*shares = [3]size.Ratio{size.Ratio(millionths(s.waiting)), size.Ratio(millionths(s.throttled)), size.Ratio(millionths(s.nodeLoad))}
		if step.Usage = &r.usage[i]; a.noPressure {
			step.NodeLoad = &shares[2]
		} else {
			step.Waiting = &shares[0]
		}
		if p.has.cpuLimit > 0 {
			step.Throttled = &shares[1]
		}
	}
	return r
}

// watch passes over a kill that an earlier read has shown, although the real one wakes the agent again.
func (a *attune) watch() (wakes bool) {
	for _, p := range a.pods {
		r := a.readStrain(p).Reading
		if r.LastOOMKill.Before(a.now) {
			r.LastOOMKill = time.Time{}
		}
		wakes = wakes || a.watched != nil && strain.MayHarm(r, a.watched[p][app])
	}
	return wakes
}

func (a *attune) strain() (fact snapshot.Fact[strain.Readings]) {
	switch {
	case a.watched == nil:
		return fact
	case a.lastScraped().outage:
		return snapshot.Unknown[strain.Readings](errOutage.Error())
	}
	readings := strain.Readings{}
	for _, p := range a.pods {
		if r := a.readings[p]; r != nil {
			readings[p.Name] = map[string]strain.Reading{app: r.Reading}
		}
	}
	return snapshot.Known(readings)
}
