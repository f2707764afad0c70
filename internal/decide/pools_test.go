package decide_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const byZone = "groupBy: {nodeLabel: zone}, "

// zoned is a world whose pods each have a node of their own, in a pool. Its records pass in turn.
type zoned struct {
	*world

	// records is by pool, with the main one under "". cpuIn is each pool's usage.
	records map[string]*v1alpha1.AttuneWorkload
	cpuIn   map[string]int64
	nodes   []*corev1.Node
}

// newZoned has usage that gives targets of 48m in quiet and 444m in busy.
func newZoned(t *testing.T, template, spec string, pools ...string) *zoned {
	t.Helper()
	z := &zoned{world: newWorld(t, 0, template, spec), cpuIn: map[string]int64{"": 370, "busy": 370, "quiet": 40}}
	z.records = map[string]*v1alpha1.AttuneWorkload{"": z.record}
	for _, pool := range pools {
		z.addPodIn(pool)
	}
	z.now = z.now.Add(2 * time.Hour)
	z.tweak = func(s *snapshot.Snapshot) {
		if _, used := z.cpuIn[s.Record.Spec.Partition.Pool]; !used {
			s.Measured = &snapshot.Measured{Measurement: v1alpha1.Measurement{State: v1alpha1.MeasurementEmpty}}
		}
		s.AllNodes, s.Records = snapshot.Known(z.nodes), &snapshot.Records{Main: z.records[""]}
		for _, node := range z.nodes {
			s.Nodes[node.Name] = snapshot.Known(snapshot.Node{Node: node, Requested: snapshot.Known(snapshot.Amounts{})})
		}
		for _, partition := range s.Records.Partitions() {
			if record := z.records[partition.Pool]; record != nil {
				s.Records.Pools = append(s.Records.Pools, record)
			}
		}
	}
	return z
}

func (z *zoned) addPodIn(pool string) *modelPod {
	pod, node := z.addPod(), z.node.DeepCopy()
	node.Name, node.Labels = "node-"+pod.Name, map[string]string{"zone": pool}
	pod.edit().Spec.NodeName, z.nodes = node.Name, append(z.nodes, node)
	return pod
}

// rollOut replaces each pod on its node.
func (z *zoned) rollOut() {
	for range len(z.pods) {
		node := z.pods[0].Spec.NodeName
		z.replace(0).edit().Spec.NodeName = node
	}
}

// round gives each record one pass, in an order, as the agent would.
func (z *zoned) round(order ...string) (wrote bool) {
	for _, pool := range order {
		if z.record, z.cpu = z.records[pool], z.cpuIn[pool]; z.record == nil {
			continue
		}
		wrote = z.pass() || wrote
		if z.records[pool] = z.record; z.plan.Released {
			delete(z.records, pool)
		}
		for _, partition := range z.record.Status.State.Partitions {
			if z.records[partition.Pool] == nil {
				z.records[partition.Pool] = workload.NewPoolRecord(z.record, partition)
			}
		}
	}
	z.record = z.records[""]
	return wrote
}

// run settles once a minute for the first ten, and then once an hour.
func (z *zoned) run(d time.Duration) {
	z.t.Helper()
	for passed := time.Duration(0); ; {
		for rounds := 0; z.round(slices.Sorted(maps.Keys(z.records))...) || z.kubelet(); rounds++ {
			if rounds > 100 {
				z.t.Fatalf("the agent never stops writing:\n%s", z.dump())
			}
		}
		if passed >= d {
			return
		}
		step := time.Hour
		if passed < 10*time.Minute || z.records[""].Status.Activity == v1alpha1.ActivityObserving {
			step = time.Minute
		}
		z.now, passed = z.now.Add(step), passed+step
	}
}

func (z *zoned) wantCPU(wanted string) {
	z.t.Helper()
	var got []string
	for _, pod := range z.pods {
		got = append(got, pod.seen().StatusResources[app].CPURequest.String())
	}
	if strings.Join(got, " ") != wanted {
		z.t.Fatalf("the pods have %v, want %s\n%s", got, wanted, z.dump())
	}
}

func TestPoolsComeDownApartAndTheTemplateFollowsTheLargest(t *testing.T) {
	z := newZoned(t, "1 1Gi", byZone+"updateStrategy: {type: Auto, templatePersistence: {enabled: true}}", "quiet", "busy", "quiet")
	z.run(12 * time.Hour)
	z.wantCPU("48m 444m 48m")
	z.wantTemplate("444m 1Gi")
	ids := map[int64]string{}
	for pool, record := range z.records {
		for _, row := range record.Status.History {
			if other, used := ids[row.ID]; used {
				t.Errorf("pools %q and %q both have a change %d", other, pool, row.ID)
			}
			ids[row.ID] = pool
			if (row.Method == v1alpha1.MethodTemplatePersistence) != (pool == "") {
				t.Errorf("pool %q has the row %+v", pool, row)
			}
		}
	}

	// The main record passes first, and must not write its old size over the edit.
	z.template = *z.template.DeepCopy()
	z.template.Containers[0].Resources = workload.Requirements(sized("3 1Gi"))
	z.round("", "", "")
	z.wantTemplate("3 1Gi")
	z.rollOut()
	z.run(6 * time.Hour)
	z.wantTemplate("3 1Gi")
	z.wantCPU("3 3 3")
}

func TestHarmInOnePoolLeavesTheOthersAndCountsOnceForTheWorkload(t *testing.T) {
	z := newZoned(t, "500m 2Gi", byZone+"memory: {allowDecrease: true}, updateStrategy: {type: Auto}", "quiet", "busy")
	z.run(12 * time.Hour)
	z.pods[1].kill("OOMKilled")
	z.run(time.Minute)
	memory := func(i int) string { return z.pods[i].seen().StatusResources[app].MemoryRequest.String() }
	main := z.records[""].Status
	if got := fmt.Sprint(memory(0), " ", memory(1), " ", main.State.Accepted.Sizes[app].MemoryRequest, " ", main.Containers[0].Suggested.MemoryRequest); got != "703Mi 2Gi 2Gi 2Gi" {
		t.Errorf("the pods, the safe size and the suggestion have %s", got)
	}
	if len(main.State.HarmedSizes) != 1 || main.State.Brake.HarmedAt == nil || !main.State.Brake.Lowered || len(z.records["quiet"].Status.State.HarmedSizes) > 0 {
		t.Errorf("the main record has %+v", main.State)
	}
}

func TestPoolsTakeTurnsWithAResizeThatRestarts(t *testing.T) {
	z := newZoned(t, "1 1Gi", byZone+"updateStrategy: {type: Auto, maxConcurrentResizes: 5}", "quiet", "busy")
	for _, pod := range z.pods {
		pod.edit().Spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: size.CPU, RestartPolicy: corev1.RestartContainer}}
	}
	resized := 0
	z.check = func(plan.PodAction) { resized++ }
	if z.round("", "busy", "quiet", "", "busy", "quiet"); resized != 1 {
		t.Fatalf("%d pods were resized at once", resized)
	}
	z.kubelet()
	z.pods[1].kill("Completed")
	z.run(3 * time.Minute)
	z.wantCPU("500m 500m")
}

func TestAPoolWithNoUsageStartsAtTheSafeSizeAndHoldsTheFile(t *testing.T) {
	z := newZoned(t, "1 1Gi", byZone+"updateStrategy: {type: Auto}", "quiet", "busy")
	z.run(12 * time.Hour)
	z.addPodIn("new")
	z.round("", "")
	held := z.record.Status.Containers[0].Held
	z.round("new")
	if accepted := z.records["new"].Status.State.Accepted.Sizes[app].CPURequest; accepted != 444 || len(held) != 1 || held[0].Reason != verdict.ReasonPoolNeedsMore {
		t.Errorf("the pool starts at %s, and the file's holds are %+v", accepted, held)
	}
	z.run(time.Minute)
	z.wantCPU("48m 444m 444m")
}

func TestOneSizeAgainTakesEveryPodToTheSafeSize(t *testing.T) {
	z := newZoned(t, "1 1Gi", byZone+"updateStrategy: {type: Auto}", "quiet", "busy")
	z.run(12 * time.Hour)
	z.setPolicy("groupBy: {}, updateStrategy: {type: Auto}")
	z.check = func(action plan.PodAction) {
		if action.Resize[app].CPURequest != 444 {
			t.Errorf("pod %s is given %v", action.Pod.Name, action.Resize)
		}
	}
	z.run(3 * time.Hour)
	z.wantCPU("444m 444m")
	if z.run(7 * 24 * time.Hour); len(z.records) != 1 {
		t.Errorf("the records of %v are left", slices.Sorted(maps.Keys(z.records)))
	}
}

func TestAPoolThatScalesToZeroKeepsItsSizeForAWindow(t *testing.T) {
	z := newZoned(t, "1 1Gi", byZone+"updateStrategy: {type: Auto}", "quiet", "busy")
	z.run(12 * time.Hour)
	z.pods = z.pods[:1]
	z.run(24 * time.Hour)
	if busy := z.records["busy"]; !busy.Idle() || busy.Status.Savings != (v1alpha1.WorkloadSavings{}) || z.record.Status.State.Accepted.Sizes[app].CPURequest != 444 {
		t.Fatalf("the idle pool has %+v", busy.Status)
	}
	z.addPodIn("busy")
	z.run(10 * time.Minute)
	z.wantCPU("48m 444m")
	z.pods = z.pods[:1]
	if z.run(8 * 24 * time.Hour); z.records["busy"] != nil || len(z.record.Status.State.Partitions) != 1 {
		t.Errorf("the main record lists %v", z.record.Status.State.Partitions)
	}
}

func TestWhatKeepsAWorkloadAtOneSize(t *testing.T) {
	var many []string
	for n := range 51 {
		many = append(many, fmt.Sprint("zone-", n))
	}
	two := []string{"quiet", "busy"}
	for says, c := range map[string]struct {
		spec  string
		pools []string
		edit  func(*zoned)
	}{
		"more than 50 pools": {byZone, many, nil},
		"has the label zone": {byZone, []string{"", ""}, nil},
		"to the template":    {byZone + "updateStrategy: {templatePersistence: {enabled: true, when: OnRecommendation}}", two, nil},
		"HPA web has one":    {byZone, two, func(z *zoned) { z.autoscale(size.CPU) }},
		"a run is sized":     {byZone, two, func(z *zoned) { z.batch = true }},
	} {
		z := newZoned(t, "1 1Gi", c.spec, c.pools...)
		if c.edit != nil {
			c.edit(z)
		}
		z.run(0)
		if found := verdict.Find(&z.record.Status, verdict.ReasonOneSize); len(z.records) != 1 || len(found) != 1 || !strings.Contains(found[0].Message, says) {
			t.Errorf("%s: there are %d records, and the verdicts %+v", says, len(z.records), found)
		}
	}
}
