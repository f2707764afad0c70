package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"time"

	"attune.io/attune/test/sandbox/prom"
)

const (
	namespaces = 10
	// The targets are set for these numbers of workloads.
	targetSize, largeSize = 1000, 10_000

	step   = 5 * time.Minute
	window = 7 * 24 * time.Hour
	page   = 4096
)

// layout is how policies select the workloads.
type layout string

const (
	perWorkload  layout = "per-workload"
	perNamespace layout = "per-namespace"
	perCluster   layout = "per-cluster"
)

var allLayouts = []layout{perWorkload, perNamespace, perCluster}

// resource is the plural of the layout's kind of policy.
func (l layout) resource() string {
	if l == perCluster {
		return "attuneclusterpolicies"
	}
	return "attunepolicies"
}

// app is a workload with one container. It is a Deployment unless it has a period.
type app struct {
	namespace, name string
	pods            int
	// age is how far back its usage goes. Zero is the whole window.
	age time.Duration
	// period makes it a CronJob, all of whose pods are past runs.
	period time.Duration
}

func namespaceName(n int) string { return fmt.Sprint("team-", n) }

// fleetOf deals two-pod Deployments out to some namespaces.
func fleetOf(size, namespaces int) []app {
	fleet := make([]app, size)
	for i := range fleet {
		fleet[i] = app{namespace: namespaceName(i % namespaces), name: fmt.Sprintf("checkout-service-%04d", i/namespaces), pods: 2}
	}
	return fleet
}

const (
	templateHash = "7d9f8c6b54"
	// nameLetters are those of Kubernetes' generated names.
	nameLetters = "bcdfghjklmnpqrstvwxz"
)

// owner names the ReplicaSet or Job of the nth pod.
func (a app) owner(n int) string {
	if a.period > 0 {
		const someUnixMinute = 29_000_000
		return fmt.Sprintf("%s-%d", a.name, someUnixMinute+n*int(a.period/time.Minute))
	}
	return a.name + "-" + templateHash
}

func (a app) pod(n int) string {
	suffix := make([]byte, 5)
	for i, rest := 0, n; i < len(suffix); i, rest = i+1, rest/len(nameLetters) {
		suffix[i] = nameLetters[rest%len(nameLetters)]
	}
	return a.owner(n) + "-" + string(suffix)
}

// load is a workload's usage: a daily wave with noise, the same from day to day
// in all but the noise.
type load uint64

func (a app) load() load {
	hash := fnv.New64a()
	hash.Write([]byte(a.namespace + "/" + a.name))
	return load(hash.Sum64())
}

// cores is between 0.04 and 0.6.
func (l load) cores(at time.Time) float64 {
	return (0.1 + float64(l%300)/1000) * (1 + 0.4*l.wave(at) + 0.1*l.noise(at))
}

// bytes is between 190 and 530 Mi, in whole pages.
func (l load) bytes(at time.Time) float64 {
	bytes := float64(200+l%300) * prom.Mi * (1 + 0.04*l.wave(at) + 0.01*l.noise(at))
	return math.Round(bytes/page) * page
}

func (l load) wave(at time.Time) float64 {
	const day = 24 * 60 * 60
	return math.Sin(2 * math.Pi * float64((at.Unix()+int64(l%day))%day) / day)
}

// noise is between -1 and 1.
func (l load) noise(at time.Time) float64 {
	x := (uint64(l) + uint64(at.Unix())) * 0x9e3779b97f4a7c15
	x = (x ^ x>>31) * 0xbf58476d1ce4e5b9
	return float64(int64(x^x>>29)) / math.MaxInt64
}
