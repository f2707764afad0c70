package open_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

// poolNodes has a node in each of two pools, and one in quiet whose name was a busy one's until an hour ago.
func poolNodes() (nodes []*corev1.Node) {
	for name, pool := range map[string]string{"quiet-1": "quiet", "busy-1": "busy", "reused": "quiet"} {
		age := map[bool]time.Duration{true: time.Hour, false: 30 * day}[name == "reused"]
		nodes = append(nodes, &corev1.Node{ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: map[string]string{"karpenter.sh/nodepool": pool}, CreationTimestamp: metav1.NewTime(now.Add(-age)),
		}})
	}
	return nodes
}

func livePod(name string, age time.Duration) *workload.Pod {
	return workload.NewPod(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(now.Add(-age))},
		Spec:       corev1.PodSpec{NodeName: "some", Containers: []corev1.Container{{Name: "app"}}},
	})
}

func (s *scene) inPool(pool string, pods ...*workload.Pod) usage.Subject {
	subject := s.subjects()[0]
	subject.Pods, subject.Pool = pods, &usage.Pool{Partition: v1alpha1.Partition{Pool: pool}, Nodes: poolNodes()}
	return subject
}

func TestAPastPodCountsForItsOwnPoolOrForNone(t *testing.T) {
	for name, c := range map[string]struct {
		labels prom.Labels
		// info is its node by kube-state-metrics.
		info, pool string
	}{
		"the operator's node label":        {labels: prom.Labels{"node": "busy-1", "instance": "10.0.0.1:10250"}, pool: "busy"},
		"the node as the instance":         {labels: prom.Labels{"instance": "quiet-1"}, pool: "quiet"},
		"kube-state-metrics":               {labels: prom.Labels{"instance": "10.0.0.1:10250"}, info: "busy-1", pool: "busy"},
		"a gone node's own labels":         {labels: prom.Labels{"instance": "gone", "karpenter_sh_nodepool": "busy"}, pool: "busy"},
		"its labels over a node's name":    {labels: prom.Labels{"instance": "quiet-1", "karpenter_sh_nodepool": "busy"}, pool: "busy"},
		"a gone node":                      {labels: prom.Labels{"node": "gone"}, info: "gone"},
		"a name that another node has now": {labels: prom.Labels{"node": "reused"}, info: "reused"},
		"no word of its node":              {},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.declare(v1alpha1.KindDaemonSet, "logs")
			s.add(steady("logs-qqqqq", 0.04, 90), steady("logs-bbbbb", 0.37, 270), labelled(between(steady("logs-ppppp", 2, 900), -6*time.Hour, -3*time.Hour), c.labels))
			if c.info != "" {
				s.server.Add(t, prom.Series{
					Name: "kube_pod_info", Labels: prom.Labels{"namespace": s.namespace, "pod": "logs-ppppp", "node": c.info},
					Samples: prom.Sampled(now.Add(-6*time.Hour), now.Add(-3*time.Hour), time.Minute, prom.Flat(1)),
				})
			}
			subjects := []usage.Subject{s.inPool("quiet", livePod("logs-qqqqq", day)), s.inPool("busy", livePod("logs-bbbbb", day)), s.subjects()[0]}
			wanted := []int64{40, 370, 2000}
			for i, result := range open.Measure(t.Context(), now, subjects, s.options) {
				if pool := subjects[i].Pool; pool != nil && pool.Pool == c.pool {
					wanted[i] = 2000
				}
				if peak := s.app(result).CPU.Peak; peak != wanted[i] {
					t.Errorf("subject %d has a peak of %dm, want %dm", i, peak, wanted[i])
				}
			}
		})
	}
}

func TestAPodThatTookItsNameFromAnotherPoolBringsNoUsageAlong(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindStatefulSet, "db")
	moved := between(steady("db-0", 0.1, 100), -2*time.Hour, 0)
	moved.Run = 1
	s.add(labelled(between(steady("db-0", 2, 900), -6*time.Hour, -2*time.Hour), prom.Labels{"node": "busy-1"}), labelled(moved, prom.Labels{"node": "quiet-1"}))
	s.add(steady("db-1", 0.5, 500))
	results := open.Measure(t.Context(), now, []usage.Subject{s.inPool("quiet", livePod("db-0", 2*time.Hour)), s.inPool("busy", livePod("db-1", day))}, s.options)
	s.expect(results[0], 100, 100)
	if busy := s.app(results[1]).CPU; busy.Peak != 2000 {
		t.Errorf("the pool that it left has %+v", busy)
	}
}

func TestAPoolKeepsTheUsageOfAPodWhoseNodeHasGone(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindDaemonSet, "logs")
	s.add(between(steady("logs-bbbbb", 2, 900), -6*time.Hour, -3*time.Hour), between(steady("logs-ccccc", 0.1, 100), -3*time.Hour, 0), steady("logs-xxxxx", 4, 2000))
	first, second := s.inPool("busy", livePod("logs-bbbbb", day)).Request(), s.inPool("busy", livePod("logs-ccccc", 3*time.Hour)).Request()
	window, source := cache.NewWindow(first.Spec), s.source()
	var result open.Result
	for i, request := range []usage.Request{first, second} {
		at := now.Add(time.Duration(i-1) * 3 * time.Hour)
		window.WantPods(&request, at)
		cache.Refresh(t.Context(), source, at, []*cache.Window{window}, 100, func(_ int, samples usage.Samples, err error) { result = open.ResultOf(request, samples, err) })
	}
	if cpu := s.app(result).CPU; first.Spec != second.Spec || cpu.Peak != 2000 || cpu.Points < 70 {
		t.Errorf("got %+v", cpu)
	}
}

func TestALargePoolIsReadInPieces(t *testing.T) {
	s := newScene(t)
	s.declare(v1alpha1.KindDaemonSet, "logs")
	var pods []*workload.Pod
	for n := range 3000 {
		pods = append(pods, livePod("logs-"+random(n), day))
	}
	s.add(steady(pods[0].Name, 0.1, 300), steady(pods[26].Name, 0.3, 100), steady("logs-"+random(5000), 4, 2000))
	result := open.Measure(t.Context(), now, []usage.Subject{s.inPool("quiet", pods...)}, s.options)[0]
	s.expect(result, 300, 300)
	whole := s.subjects()[0]
	whole.PodNames.Except = "logs-" + random(5000)
	if got, wanted := fmt.Sprint(result.Evidence.MeanPods), fmt.Sprint(open.Measure(t.Context(), now, []usage.Subject{whole}, s.options)[0].Evidence.MeanPods); got != wanted {
		t.Errorf("the mean number of pods is %s, want %s", got, wanted)
	}
	if length := len(result.Evidence.Query.CPU); length > 500 {
		t.Errorf("the receipt's query has %d bytes", length)
	}
}
