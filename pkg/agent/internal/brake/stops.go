package brake

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Decreases stop in a namespace when minHarmed, and one in harmedShare, of its lowered
// workloads are harmed within harmWindow. They stop everywhere when minNamespaces are stopped at once.
const (
	minHarmed     = 3
	harmedShare   = 10
	harmWindow    = time.Hour
	minNamespaces = 3
)

// stops says where decreases are stopped. Each of its times is one that a record gave,
// so that shards, and an agent after its restart, arrive at the same.
type stops struct {
	in   map[string]*namespace
	wake func(Key)
	// everywhere is the start of the last stop in all namespaces.
	everywhere time.Time
}

type namespace struct {
	name string
	// own is false for another shard's, of which only the records with a stop or a resume are kept.
	own       bool
	workloads map[string]*workload
	// exposed counts the workloads that are lowered or among the harmed.
	exposed int
	// harmed holds those harmed within the window, oldest first.
	harmed []*workload
	times
}

// times holds the latest of each that a namespace's records have shown.
type times struct{ stopped, everywhere, resumed time.Time }

type workload struct {
	lowered, harmed bool
	harmedAt        time.Time
}

// set changes what a workload counts as.
func (ns *namespace) set(w *workload, lowered, harmed bool) {
	if was, is := w.lowered || w.harmed, lowered || harmed; is && !was {
		ns.exposed++
	} else if was && !is {
		ns.exposed--
	}
	w.lowered, w.harmed = lowered, harmed
}

func (ns *namespace) dropHarm(w *workload) {
	if w.harmed {
		i := slices.Index(ns.harmed, w)
		ns.harmed = slices.Delete(ns.harmed, i, i+1)
		ns.set(w, w.lowered, false)
	}
}

func (s *stops) observe(key Key, stored *v1alpha1.Brake, own bool) {
	ns := s.in[key.Namespace]
	if ns == nil {
		ns = &namespace{name: key.Namespace, own: own, workloads: map[string]*workload{}}
		s.in[key.Namespace] = ns
	}
	w := ns.workloads[key.Name]
	if w == nil {
		w = &workload{}
		ns.workloads[key.Name] = w
	}
	if at := stored.HarmedAt; at != nil && at.After(w.harmedAt) {
		ns.dropHarm(w)
		i, _ := slices.BinarySearchFunc(ns.harmed, at.Time, func(other *workload, at time.Time) int { return other.harmedAt.Compare(at) })
		w.harmedAt, ns.harmed = at.Time, slices.Insert(ns.harmed, i, w)
		ns.set(w, w.lowered, true)
	}
	ns.set(w, stored.Lowered, w.harmed)
	s.update(ns, times{latest(ns.stopped, stored.Stop.Namespace), latest(ns.everywhere, stored.Stop.Everywhere), latest(ns.resumed, stored.ResumedAt)})
}

func (s *stops) forget(key Key) {
	ns := s.in[key.Namespace]
	if ns == nil || ns.workloads[key.Name] == nil {
		return
	}
	w := ns.workloads[key.Name]
	ns.dropHarm(w)
	ns.set(w, false, false)
	if delete(ns.workloads, key.Name); len(ns.workloads) == 0 {
		delete(s.in, ns.name)
		s.update(ns, times{})
	}
}

// stop returns the stop in a namespace. It starts one here, and not as records arrive,
// because the share is only right once all have been read.
func (s *stops) stop(name string, now time.Time) (stop v1alpha1.Stop) {
	ns := s.in[name]
	if ns == nil {
		return stop
	}
	for len(ns.harmed) > 0 && (now.Sub(ns.harmed[0].harmedAt) > harmWindow || !ns.harmed[0].harmedAt.After(ns.resumed)) {
		ns.set(ns.harmed[0], ns.harmed[0].lowered, false)
		ns.harmed = ns.harmed[1:]
	}
	inForce := func(since time.Time) *metav1.Time {
		if since.After(ns.resumed) && now.Sub(since) < v1alpha1.StopDuration {
			return new(metav1.NewTime(since.UTC()))
		}
		return nil
	}
	if harmed := len(ns.harmed); inForce(ns.stopped) == nil && harmed >= minHarmed && harmed*harmedShare >= ns.exposed {
		s.update(ns, times{ns.harmed[harmed-1].harmedAt, ns.everywhere, ns.resumed})
	}
	return v1alpha1.Stop{Namespace: inForce(ns.stopped), Everywhere: inForce(s.everywhere)}
}

// update wakes the records whose stop has changed. It walks the namespaces only when a stop starts or is resumed.
func (s *stops) update(ns *namespace, to times) {
	was := ns.times
	if to == was {
		return
	}
	ns.times = to
	if everywhere := s.stoppedEverywhere(); !everywhere.Equal(s.everywhere) {
		s.everywhere = everywhere
		for _, other := range s.in {
			s.wakeAll(other)
		}
	} else if to.stopped != was.stopped || to.resumed != was.resumed {
		s.wakeAll(ns)
	}
}

func (s *stops) wakeAll(ns *namespace) {
	if ns.own {
		for name := range ns.workloads {
			s.wake(Key{Namespace: ns.name, Name: name})
		}
	}
}

// stoppedEverywhere returns the start of the last stop in all namespaces. It stands
// while any namespace has it, so that a resume in one does not end it for the others.
func (s *stops) stoppedEverywhere() (since time.Time) {
	var starts []time.Time
	for _, ns := range s.in {
		if ns.everywhere.After(ns.resumed) && ns.everywhere.After(since) {
			since = ns.everywhere
		}
		if ns.stopped.After(ns.resumed) {
			starts = append(starts, ns.stopped)
		}
	}
	slices.SortFunc(starts, time.Time.Compare)
	for i := minNamespaces - 1; i < len(starts); i++ {
		if oldest := starts[i+1-minNamespaces]; oldest.After(since) && starts[i].Sub(oldest) < v1alpha1.StopDuration {
			since = starts[i]
		}
	}
	return since
}

func latest(known time.Time, stored *metav1.Time) time.Time {
	if stored != nil && stored.After(known) {
		return stored.Time
	}
	return known
}
