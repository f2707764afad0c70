package strain_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/strain"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	step   = 5 * time.Minute
	absent = -1
)

var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// figures is a step in cores and shares.
type figures struct{ usage, waiting, throttled, load float64 }

// Measured on a kubelet, for a container that wanted 0.4 cores.
var (
	quietAmple = figures{0.41, 0.07, absent, absent}
	quietTight = figures{0.40, 0.05, absent, absent}
	busyAmple  = figures{0.32, 0.27, absent, absent}
	busyTight  = figures{0.07, 0.47, absent, absent}
	// busyLoop ran under a limit of 100m.
	busyLoop = figures{0.10, 0.65, 1, absent}
	gap      = figures{absent, absent, absent, absent}
)

func share(value float64) *size.Ratio {
	if value == absent {
		return nil
	}
	return new(size.Ratio(value*float64(size.One) + 0.5))
}

// reading ends now.
func reading(all ...figures) (r strain.Reading) {
	for i, f := range all {
		end := now.Add(-time.Duration(len(all)-1-i) * step)
		s := strain.Step{Start: end.Add(-step), End: end, Waiting: share(f.waiting), Throttled: share(f.throttled), NodeLoad: share(f.load)}
		if f.usage != absent {
			s.Usage = new(v1alpha1.Millicores(size.FromUsage(size.CPU, f.usage)))
		}
		r.Steps = append(r.Steps, s)
	}
	return r
}

func twice(f figures) strain.Reading { return reading(f, f) }

// cpu is a container that has run at its size for a day.
func cpu(request, limit, originalRequest, originalLimit v1alpha1.Millicores) strain.Conditions {
	return strain.Conditions{
		Size:     v1alpha1.Size{CPURequest: request, CPULimit: limit},
		Original: v1alpha1.Size{CPURequest: originalRequest, CPULimit: originalLimit},
		Since:    now.Add(-24 * time.Hour), StartedAt: now.Add(-48 * time.Hour),
	}
}

func since(c strain.Conditions, ago time.Duration) strain.Conditions {
	c.Since = now.Add(-ago)
	return c
}

func started(c strain.Conditions, ago time.Duration) strain.Conditions {
	c.StartedAt = now.Add(-ago)
	return c
}

func onBusyNode(c strain.Conditions) strain.Conditions {
	c.NodeBusy = true
	return c
}

type judged struct {
	reading    strain.Reading
	conditions strain.Conditions
	want       v1alpha1.Harm
}

func check(t *testing.T, cases map[string]judged) {
	t.Helper()
	for name, c := range cases {
		forMemory, _, _ := strain.Judge(c.reading, c.conditions, size.Memory)
		forCPU, _, detail := strain.Judge(c.reading, c.conditions, size.CPU)
		if got := forMemory + forCPU; got != c.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, detail, c.want)
		}
	}
}

const starvation = v1alpha1.HarmStarvation

func TestStarvationIsReadFromPressureAndUsage(t *testing.T) {
	cut := cpu(20, 0, 900, 0)
	check(t, map[string]judged{
		"quiet node, ample request":            {twice(quietAmple), cpu(900, 0, 3000, 0), ""},
		"quiet node, tight request":            {twice(quietTight), onBusyNode(cut), ""},
		"busy node, ample request":             {twice(busyAmple), onBusyNode(cpu(900, 0, 3000, 0)), ""},
		"busy node, request at its usage":      {twice(busyAmple), cpu(330, 0, 3000, 0), ""},
		"busy node, tight request":             {twice(busyTight), cut, starvation},
		"under a limit that it does not reach": {twice(figures{0.07, 0.47, 0, absent}), cpu(20, 200, 900, 200), starvation},
		"the same, throttling unknown":         {twice(busyTight), cpu(20, 1000, 900, 1000), starvation},
		"at its original request":              {twice(busyTight), cpu(20, 0, 20, 0), ""},
		"throttling itself":                    {twice(busyLoop), cpu(20, 100, 100, 100), ""},
		"throttling itself, with no series":    {twice(figures{0.10, 0.65, absent, absent}), cpu(20, 100, 100, 100), ""},
		"throttling itself in bursts":          {twice(figures{0.03, 0.25, 0.9, absent}), cpu(20, 100, 100, 100), ""},
		"many threads that fill a quiet node":  {twice(figures{1.9, 0.97, absent, absent}), cpu(500, 0, 2000, 0), ""},
		"four loops on two shared cores":       {twice(figures{1.45, 0.81, absent, absent}), cpu(800, 0, 2000, 0), ""},
		"one loop beside those four":           {twice(figures{0.107, 0.476, absent, absent}), cpu(20, 0, 400, 0), starvation},
		"many threads, half of the time":       {twice(figures{2.1, 0.55, absent, absent}), cpu(1000, 0, 4000, 0), ""},
		"many threads, held to their request":  {twice(figures{0.6, 0.97, absent, absent}), cpu(500, 0, 3000, 0), starvation},
		"one thread that gets a third":         {twice(figures{0.3, 0.7, absent, absent}), cpu(200, 0, 1000, 0), starvation},
		"idle, and slow to be woken":           {twice(figures{0.002, 0.03, absent, absent}), cut, ""},
		"pressure without usage":               {twice(figures{absent, 0.47, absent, absent}), cut, ""},
	})
}

func TestAContainerThatUsesItsWholeRequestNeedsLessPressure(t *testing.T) {
	onNode := func(cores v1alpha1.Millicores, c strain.Conditions) strain.Conditions {
		c.NodeCPU = cores * 1000
		return c
	}
	check(t, map[string]judged{
		"half of its work, on a large node": {twice(figures{1.4, 0.37, absent, absent}), onNode(16, cpu(670, 0, 3000, 0)), starvation},
		"the same could fill a small one":   {twice(figures{1.4, 0.37, absent, absent}), onNode(4, cpu(670, 0, 3000, 0)), ""},
		"the same, under its request":       {twice(figures{1.4, 0.37, absent, absent}), onNode(16, cpu(2000, 0, 3000, 0)), ""},
		"it waits longer than it runs":      {twice(figures{0.125, 0.25, absent, absent}), onNode(16, cpu(95, 0, 500, 0)), starvation},
		"a quiet node, above its request":   {twice(quietTight), onNode(16, cpu(20, 0, 900, 0)), ""},
		"a busy node, as with any request":  {twice(busyAmple), onNode(16, cpu(330, 0, 3000, 0)), ""},
	})
}

func TestWithoutPressureUsageAndTheNodesLoadDecide(t *testing.T) {
	cut := cpu(20, 0, 900, 0)
	check(t, map[string]judged{
		"loaded node, tight request":      {twice(figures{0.07, absent, absent, 0.99}), cut, starvation},
		"loaded node, ample request":      {twice(figures{0.32, absent, absent, 0.99}), cpu(900, 0, 3000, 0), ""},
		"quiet node, though all reserved": {twice(figures{0.40, absent, absent, 0.3}), onBusyNode(cut), ""},
		"load unknown, all reserved":      {twice(figures{0.07, absent, absent, absent}), onBusyNode(cut), starvation},
		"load unknown, room left":         {twice(figures{0.07, absent, absent, absent}), cut, ""},
		"it gets its original anyway":     {twice(figures{0.95, absent, absent, 0.99}), cut, ""},
		"held by its own limit":           {twice(figures{0.10, absent, absent, 0.99}), cpu(20, 100, 900, 100), ""},
		"idle":                            {twice(figures{0.003, absent, absent, 0.99}), cpu(2, 0, 900, 0), ""},
	})
}

func TestOnlyStrainThatLastsUnderThisSizeCounts(t *testing.T) {
	cut := cpu(20, 0, 900, 0)
	check(t, map[string]judged{
		"one step":                      {reading(quietTight, busyTight), cut, ""},
		"every other step":              {reading(busyTight, quietTight, busyTight, quietTight, busyTight), cut, ""},
		"two steps, then over":          {reading(busyTight, busyTight, quietTight), cut, starvation},
		"two steps around a gap":        {reading(busyTight, gap, busyTight), cut, starvation},
		"one step before the resize":    {twice(busyTight), since(cut, 2*step-time.Second), ""},
		"both steps after the resize":   {twice(busyTight), since(cut, 2*step), starvation},
		"one step before the start":     {twice(busyTight), started(cut, 2*step-time.Second), ""},
		"from its start, and beyond it": {twice(busyTight), started(cut, 2*step), starvation},
		"nothing read":                  {strain.Reading{}, onBusyNode(cut), ""},
	})

	short := twice(busyTight)
	for i := range short.Steps {
		short.Steps[i].End = now.Add(time.Duration(i-1) * time.Minute)
		short.Steps[i].Start = short.Steps[i].End.Add(-time.Minute)
	}
	check(t, map[string]judged{
		"short steps during a start": {short, started(cut, 4*time.Minute), ""},
		"short steps after a start":  {short, started(cut, 6*time.Minute), starvation},
	})
}

func TestAResizeDoesNotRestartTheCountOfStrainedSteps(t *testing.T) {
	resized := func(ago time.Duration, before, is strain.Conditions) strain.Conditions {
		is.Before = before.Size
		return since(is, ago)
	}
	cut, raised, original := cpu(20, 100, 900, 900), cpu(90, 450, 900, 900), cpu(900, 900, 900, 900)
	starved, loaded := figures{0.07, 0.47, 0, absent}, figures{0.07, absent, absent, 0.99}
	check(t, map[string]judged{
		"a small rise between the steps": {twice(starved), resized(step, cut, raised), starvation},
		"a small rise after both":        {twice(starved), resized(0, cut, raised), starvation},
		"the same, without pressure":     {twice(loaded), resized(0, cut, raised), starvation},
		"throttled before and after":     {twice(busyLoop), resized(step, cut, raised), v1alpha1.HarmThrottle},
		"one step at the original":       {twice(starved), resized(step, original, cut), ""},
		"one step before a put-back":     {twice(starved), resized(step, cut, original), ""},
	})
	killed := strain.Reading{OOMEvents: true, LastOOMKill: now.Add(-time.Minute)}
	c := strain.Conditions{Original: v1alpha1.Size{MemoryLimit: 200}, Before: v1alpha1.Size{MemoryLimit: 100}, Size: v1alpha1.Size{MemoryLimit: 130}, Since: now}
	if harm, at, _ := strain.Judge(killed, c, size.Memory); harm != v1alpha1.HarmOOMKill || c.SizeAt(at) != c.Before {
		t.Errorf("a kill just before a rise gives %q at %v", harm, c.SizeAt(at))
	}
}

func TestThrottlingHarmsOnlyUnderALoweredLimit(t *testing.T) {
	half := figures{0.08, 0.3, 0.5, absent}
	check(t, map[string]judged{
		"lowered":        {twice(busyLoop), cpu(100, 100, 100, 500), v1alpha1.HarmThrottle},
		"added":          {twice(busyLoop), cpu(100, 100, 100, 0), v1alpha1.HarmThrottle},
		"the original":   {twice(busyLoop), cpu(100, 100, 100, 100), ""},
		"half":           {twice(half), cpu(100, 100, 100, 500), ""},
		"for one step":   {reading(half, busyLoop), cpu(100, 100, 100, 500), ""},
		"while starting": {reading(busyLoop, half), started(cpu(100, 100, 100, 500), 2*step), ""},
	})
}

func TestAChildsKillHarmsOnlyUnderLessMemory(t *testing.T) {
	memory := func(request, limit v1alpha1.Bytes) strain.Conditions {
		return strain.Conditions{
			Size: v1alpha1.Size{MemoryRequest: request, MemoryLimit: limit}, Original: v1alpha1.Size{MemoryRequest: 100, MemoryLimit: 200},
			Since: now.Add(-time.Hour), StartedAt: now,
		}
	}
	killed := strain.Reading{OOMEvents: true, LastOOMKill: now.Add(-time.Minute)}
	check(t, map[string]judged{
		"a lower limit":     {killed, memory(100, 150), v1alpha1.HarmOOMKill},
		"a lower request":   {killed, memory(50, 200), v1alpha1.HarmOOMKill},
		"the original":      {killed, memory(100, 200), ""},
		"before the resize": {killed, since(memory(100, 150), time.Second), ""},
		"no kill":           {strain.Reading{OOMEvents: true}, strain.Conditions{Original: v1alpha1.Size{MemoryRequest: 1}}, ""},
	})
	if _, at, _ := strain.Judge(killed, memory(100, 150), size.Memory); !at.Equal(killed.LastOOMKill) {
		t.Errorf("the kill is dated %s", at)
	}
}

func TestAHarmComesWithItsTimeAndFigures(t *testing.T) {
	_, at, detail := strain.Judge(reading(busyTight, busyTight, quietTight), cpu(20, 0, 900, 0), size.CPU)
	if want := "it waited for CPU 47% of the time and used 70m, under a request of 20m"; detail != want || !at.Equal(now.Add(-step)) {
		t.Errorf("got %q at %s", detail, at)
	}
}

func TestAMissingSeriesIsNamed(t *testing.T) {
	type signals = []v1alpha1.WatchSignal
	counted := func(f figures) strain.Reading {
		r := twice(f)
		r.OOMEvents = true
		return r
	}
	for name, c := range map[string]struct {
		reading strain.Reading
		limit   v1alpha1.Millicores
		want    signals
	}{
		"all there":            {counted(figures{absent, 0.01, 0, absent}), 100, nil},
		"nothing there":        {twice(gap), 100, signals{v1alpha1.SignalUsage, v1alpha1.SignalThrottling, v1alpha1.SignalOOMEvents}},
		"usage only":           {counted(figures{0.1, absent, absent, absent}), 0, signals{v1alpha1.SignalPressure}},
		"high pressure only":   {counted(figures{absent, 0.5, absent, absent}), 0, signals{v1alpha1.SignalUsage}},
		"no periods, no limit": {counted(quietAmple), 0, nil},
		"no periods, a limit":  {counted(quietAmple), 500, signals{v1alpha1.SignalThrottling}},
	} {
		if got, told := strain.Unseen(c.reading, v1alpha1.Size{CPULimit: c.limit}, now.Add(-time.Hour)); !slices.Equal(got, c.want) || !told {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if got, told := strain.Unseen(twice(gap), v1alpha1.Size{}, now.Add(-step)); got != nil || told {
		t.Errorf("a new container lacks %v", got)
	}
}

func TestOnlyTheOnsetOfStrainIsWorsening(t *testing.T) {
	has := v1alpha1.Size{CPURequest: 20}
	if !strain.Worsening(reading(quietTight, busyTight), has) || strain.Worsening(twice(busyTight), has) || strain.Worsening(twice(quietTight), has) {
		t.Error("want true for the first strained step alone")
	}
}

func TestEveryHarmNeedsLessThanTheOriginalAndIsForeseenByMayHarm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	value := func(most float64) float64 {
		if random.IntN(4) == 0 {
			return absent
		}
		return most * random.Float64() * random.Float64()
	}
	amount := func() v1alpha1.Millicores { return v1alpha1.Millicores(random.IntN(4) * random.IntN(700)) }
	found := map[v1alpha1.Harm]int{}
	for range 20_000 {
		var steps []figures
		for range 3 {
			steps = append(steps, figures{value(2), value(1), value(1), value(1)})
		}
		r, c := reading(steps...), cpu(amount(), amount(), amount(), amount())
		c.NodeBusy, c.NodeCPU = random.IntN(2) == 0, 8*amount()
		harm, _, _ := strain.Judge(r, c, size.CPU)
		if found[harm]++; harm != "" && !strain.MayHarm(r, c.Size) {
			t.Fatalf("MayHarm misses %s in %v under %+v", harm, steps, c)
		}
		c.Original = c.Size
		if harm, _, _ := strain.Judge(r, c, size.CPU); harm != "" {
			t.Fatalf("%s at the original size, in %v", harm, steps)
		}
	}
	if found[starvation] < 50 || found[v1alpha1.HarmThrottle] < 50 {
		t.Errorf("too few harms to prove anything: %v", found)
	}
}
