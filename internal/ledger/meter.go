package ledger

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Meter measures one workload. Its zero value is ready.
type Meter struct {
	// original and newest are the original size and the newest pod's creation, at the last reading.
	original v1alpha1.Sizes
	newest   time.Time
	// earlier holds the pods that got their size before the owner last changed the original.
	earlier map[types.UID]earlierOriginal
}

// earlierOriginal stands for as long as the pod gets no other size.
type earlierOriginal struct {
	sizes  v1alpha1.Sizes
	change int64
}

// Read returns what the running pods have less, and more, than their original size. Only a
// size that the agent gave counts. It asks for the prices only if there is one.
func (m *Meter) Read(w *workload.Workload, pods []*workload.Pod, original v1alpha1.Sizes, prices func() settings.Prices) Rates {
	var written v1alpha1.Sizes
	if _, annotated := w.Annotations[v1alpha1.AnnotationOriginalSize]; annotated {
		written = w.TemplateSizes()
	} else if !slices.ContainsFunc(pods, sizedByAgent) {
		// This is most workloads, which should cost no memory.
		*m = Meter{}
		return Rates{}
	}
	m.noticeEdit(pods, original)
	var total figures
	for _, pod := range pods {
		if pod.Status.Phase != corev1.PodRunning || written == nil && !sizedByAgent(pod) {
			continue
		}
		owners := original
		if was, found := m.earlier[pod.UID]; w.Inferred() {
			// An operator may give each of its pods a size of its own.
			owners = pod.CreatedSizes()
		} else if found {
			owners = was.sizes
		}
		if from, has := compare(pod, owners, written); !maps.Equal(from, has) {
			total = total.plus(figuresOf(savings.Realized(w, pod, from, has, prices())))
		}
	}
	return total.rates()
}

// noticeEdit keeps an owner's new template from counting for the pods that it has not replaced yet.
func (m *Meter) noticeEdit(pods []*workload.Pod, original v1alpha1.Sizes) {
	edited, newest := m.original != nil && !maps.Equal(m.original, original), m.newest
	var earlier map[types.UID]earlierOriginal
	for _, pod := range pods {
		was, found := m.earlier[pod.UID]
		if found = found && was.change == changeOf(pod); !found && edited && !pod.CreationTimestamp.After(m.newest) {
			was, found = earlierOriginal{m.original, changeOf(pod)}, true
		}
		if found {
			if earlier == nil {
				earlier = map[types.UID]earlierOriginal{}
			}
			earlier[pod.UID] = was
		}
		newest = later(newest, pod.CreationTimestamp.Time)
	}
	m.original, m.newest, m.earlier = original, newest, earlier
}

func changeOf(pod *workload.Pod) int64 {
	if pod.Trial == nil {
		return 0
	}
	return pod.Trial.Change
}

func sizedByAgent(pod *workload.Pod) bool {
	return pod.Trial != nil || pod.Boost != nil || pod.Annotations[v1alpha1.AnnotationInitialSize] != ""
}

// compare returns the requests that a pod would have without the agent, and those that count
// for it. Written is the template's size, if the agent wrote that.
func compare(pod *workload.Pod, original, written v1alpha1.Sizes) (from, has v1alpha1.Sizes) {
	var admitted trial.InitialSize
	if read := trial.ReadInitialSize(pod.Annotations); read != nil {
		admitted = *read
	}
	given := admitted.To
	if pod.Trial != nil {
		given = pod.Trial.To
	}
	sized, overridden := sizedByAgent(pod), pod.ResizedBy() != ""
	from, has = maps.Clone(pod.StatusResources), maps.Clone(pod.StatusResources)
	for name, status := range pod.StatusResources {
		owners, known := original[name]
		asked, wasAdmitted := admitted.From[name]
		for _, r := range size.Resources {
			request, was := status.Request(r), owners.Request(r)
			switch {
			case wasAdmitted && asked.Request(r) == 0:
				was = 0
			case !known, !sized && request != written[name].Request(r):
				continue
			}
			if overridden && sized {
				// What another writer did beyond the agent's size is not the agent's.
				ours := was
				if to, found := given[name]; found {
					ours = to.Request(r)
				}
				request = min(max(request, min(was, ours)), max(was, ours))
			}
			from[name], has[name] = from[name].With(r, was, status.Limit(r)), has[name].With(r, request, status.Limit(r))
		}
	}
	return from, has
}
