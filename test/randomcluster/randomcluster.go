// Package randomcluster makes up clusters from a seed, for tests of packing. It has a plain
// reading of the scheduler's rules of its own, which shares no code with the one under test.
package randomcluster

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
)

// Nowhere is the node of a pod that has none.
const Nowhere = -1

// Cluster is nodes, and pods on them.
type Cluster struct {
	// Name starts the names of its nodes, and is its namespace.
	Name  string
	Nodes []Node
	Pods  []Pod
}

// Node is a node. One outside pool 0 has its pool's taint.
type Node struct {
	Pool, Zone, GPUs, MaxPods int
	Has                       packing.Amounts
}

// Pod is a replica of an App.
type Pod struct {
	*App

	Node int
}

// Rule is the one constraint that an App has, besides its pool.
type Rule int

// The rules.
const (
	Free Rule = iota
	OnePerNode
	OnePerZone
	SpreadOverZones
	SpreadOverNodes
	// BesideOther needs a pod of App.Other on its node.
	BesideOther
	HostPort
	GPU
	// ZonalVolume keeps each pod in the zone where it is.
	ZonalVolume
	// PrefersZone is drawn to zone 0, and may run anywhere.
	PrefersZone
	Bare
	DaemonSet
)

// App is a workload.
type App struct {
	Name                string
	Requests, Suggested packing.Amounts
	// Pool is the tainted pool that it needs, or 0.
	Pool  int
	Rule  Rule
	Other *App
	Port  int32
}

// Shape says how large a cluster is.
type Shape struct {
	Nodes, PodsPerNode int
}

const zones = 3

// New fills nodes to about two thirds. Most pods are suggested less than they have, and some more.
func New(seed uint64, shape Shape) *Cluster {
	dice, c := rand.New(rand.NewPCG(seed, 0)), &Cluster{Name: fmt.Sprintf("c%d", seed)}
	tainted, mixed := dice.IntN(2)*(shape.Nodes/3), dice.IntN(3) == 0
	for i := range shape.Nodes {
		n := Node{Zone: i % zones, MaxPods: 2*shape.PodsPerNode + 2, Has: packing.Amounts{CPU: 8000, Memory: 32 * size.Gi}}
		if i < tainted {
			n.Pool, n.GPUs, n.Has.Memory = 1, 2, 64*size.Gi
		} else if mixed && dice.IntN(2) == 0 {
			n.Has = packing.Amounts{CPU: 16000, Memory: 64 * size.Gi}
		}
		c.Nodes = append(c.Nodes, n)
	}
	agent := &App{Name: "agent", Rule: DaemonSet, Requests: packing.Amounts{CPU: 200, Memory: 256 * size.Mi}, Suggested: packing.Amounts{CPU: 100, Memory: 256 * size.Mi}}
	for i := range c.Nodes {
		c.Pods = append(c.Pods, Pod{agent, i})
	}
	state, wanted := c.NewState(size.One, false), shape.Nodes*(shape.PodsPerNode+1)
	for apps := 0; len(c.Pods) < wanted && apps < wanted; apps++ {
		app := newApp(dice, apps, shape, c.Pods[len(c.Pods)-1].App)
		if dice.IntN(shape.Nodes) < tainted {
			app.Pool = 1
		}
		for range min(1+dice.IntN(max(3, min(shape.Nodes/2, 18))), wanted-len(c.Pods)) {
			c.addReplica(dice, state, app)
		}
	}
	return c
}

func newApp(dice *rand.Rand, number int, shape Shape, previous *App) *App {
	// Sizes vary fivefold, and CPU against memory threefold.
	scale := func(amount int64, least, spread float64) int64 {
		return int64(float64(amount) * (least + spread*dice.Float64()))
	}
	cpu := scale(5400/int64(shape.PodsPerNode), 0.33, 1.33)
	mebibytes := scale(cpu*4, 0.45, 0.9)
	app := &App{
		Name: fmt.Sprintf("app-%d", number), Requests: packing.Amounts{CPU: cpu, Memory: mebibytes * size.Mi},
		Suggested: packing.Amounts{CPU: scale(cpu, 0.15, 0.7), Memory: scale(mebibytes, 0.3, 0.7) * size.Mi},
	}
	// Among many pods, one port would be taken on every node.
	app.Port = int32(8080 + number%(1+shape.PodsPerNode/8*8))
	if dice.IntN(10) == 0 {
		app.Suggested.CPU = scale(cpu, 1, 0.4)
	}
	if dice.IntN(2) == 0 {
		app.Rule = OnePerNode + Rule(dice.IntN(int(DaemonSet-OnePerNode)))
	}
	// One bare pod on each node would leave nothing to plan.
	if app.Rule == Bare && dice.IntN(shape.PodsPerNode) > 1 || app.Rule == BesideOther && previous.Rule == DaemonSet {
		app.Rule = Free
	}
	if app.Rule == BesideOther {
		app.Other = previous
	}
	return app
}

// addReplica takes the emptier of two nodes that will do, or adds no pod.
func (c *Cluster) addReplica(dice *rand.Rand, s *State, app *App) {
	c.Pods, s.At = append(c.Pods, Pod{app, Nowhere}), append(s.At, Nowhere)
	pod, found := len(c.Pods)-1, []int(nil)
	for try := 0; try < 24 && len(found) < 2; try++ {
		if node := dice.IntN(len(c.Nodes)); s.Allows(pod, node) {
			found = append(found, node)
		}
	}
	if len(found) == 0 {
		c.Pods, s.At = c.Pods[:pod], s.At[:pod]
		return
	}
	c.Pods[pod].Node = slices.MinFunc(found, func(a, b int) int {
		return cmp.Compare(s.used[a].CPU*c.Nodes[b].Has.CPU, s.used[b].CPU*c.Nodes[a].Has.CPU)
	})
	s.Move(pod, c.Pods[pod].Node)
}
