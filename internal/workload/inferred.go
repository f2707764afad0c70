package workload

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Members is what stands for a workload whose own object Attune does not read: a custom
// resource, or a value of the workload label.
type Members struct {
	Owner Ref
	// Pods holds those that the owner controls itself, or that carry the label.
	Pods []*corev1.Pod
	// Parts holds the owner's Jobs and ReplicaSets or, once Adopt has been called, the
	// workloads whose templates carry the label.
	Parts []*Workload
	// Uneven holds, by container, the resources in which the members were given different sizes.
	Uneven map[string][]size.Resource
}

// Infer returns the workloads that some pods, Jobs and ReplicaSets are members of, by
// namespace, name and kind. Objects that join none are passed over.
func Infer(objects []Object) []*Workload {
	type identity struct{ namespace, key string }
	groups := map[identity]*Members{}
	for _, object := range objects {
		owner, joins := Joins(object)
		if !joins {
			continue
		}
		id := identity{object.GetNamespace(), owner.Key()}
		m := cmp.Or(groups[id], &Members{})
		groups[id], m.Owner = m, owner
		if pod, is := object.(*corev1.Pod); is {
			m.Pods = append(m.Pods, pod)
		} else if part, _ := From(object); part != nil {
			m.Parts = append(m.Parts, part)
		}
	}
	workloads := make([]*Workload, 0, len(groups))
	for id, m := range groups {
		if !m.done() {
			workloads = append(workloads, m.workload(id.namespace))
		}
	}
	slices.SortFunc(workloads, func(a, b *Workload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return workloads
}

// done is true of an owner that ran once, as a workflow does, and whose pods are left over. A
// cluster may hold thousands. One that the agent has sized is still followed to its end.
func (m *Members) done() bool {
	return len(m.Parts) == 0 && m.Owner.GroupKind() != v1alpha1.KindLabelled && !slices.ContainsFunc(m.Pods, func(pod *corev1.Pod) bool {
		return !(&Pod{Pod: pod}).Finished() || pod.Annotations[v1alpha1.AnnotationTrial] != ""
	})
}

// member is a pod, a Job or a ReplicaSet, as evidence of what its owner asks for.
type member struct {
	*metav1.ObjectMeta

	spec     *corev1.PodSpec
	sizes    v1alpha1.Sizes
	replicas int32
	batch    bool
	// overwritten is set for a pod whose first size is lost to another writer's resize.
	overwritten bool
}

// members lists them newest first.
func (m *Members) members() (all []member) {
	for _, pod := range m.Pods {
		p := NewPod(pod)
		one := member{ObjectMeta: &pod.ObjectMeta, spec: &pod.Spec, sizes: p.CreatedSizes()}
		one.batch = pod.Spec.RestartPolicy == corev1.RestartPolicyNever || pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
		one.overwritten = p.ResizedBy() != "" && trial.ReadCreatedSize(pod.Annotations) == nil
		if !p.Finished() {
			one.replicas = 1
		}
		all = append(all, one)
	}
	for _, part := range m.Parts {
		all = append(all, member{ObjectMeta: &part.ObjectMeta, spec: &part.Template.Spec, sizes: part.TemplateSizes(), replicas: part.Replicas, batch: part.Batch})
	}
	slices.SortFunc(all, func(a, b member) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(b.Name, a.Name))
	})
	return all
}

func (m *Members) workload(namespace string) *Workload {
	all := m.members()
	w := &Workload{Kind: m.Owner.GroupKind(), Members: m, Batch: true}
	w.Namespace, w.Name, w.UID, w.CreationTimestamp = namespace, m.Owner.Name, m.Owner.UID, all[len(all)-1].CreationTimestamp
	w.Labels = sharedLabels(all)
	for _, one := range all {
		w.Replicas, w.Batch = w.Replicas+one.replicas, w.Batch && one.batch
	}
	if w.Batch {
		w.Replicas = max(w.Replicas, 1)
	}
	current := current(all)
	if slices.ContainsFunc(current, func(one member) bool { return IsTrue(one.Annotations[v1alpha1.AnnotationSkip]) }) {
		w.Annotations = map[string]string{v1alpha1.AnnotationSkip: "true"}
	}
	w.Template = corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: w.Labels}, Spec: *current[0].spec.DeepCopy()}
	w.Template.Spec.NodeName = ""
	var sizes v1alpha1.Sizes
	sizes, m.Uneven = largest(current)
	w.give(sizes, current)
	return w
}

// sharedLabels returns those that all the members share. The owner's own cannot be read.
func sharedLabels(all []member) map[string]string {
	shared := maps.Clone(all[0].Labels)
	maps.DeleteFunc(shared, func(key, value string) bool {
		return key == v1alpha1.LabelTracked || slices.ContainsFunc(all, func(one member) bool { return one.Labels[key] != value })
	})
	return shared
}

// current picks the members that show what the owner asks for today: those that run, and the
// last run of each series of Jobs. It always picks one.
func current(all []member) (picked []member) {
	series := map[string]bool{}
	for _, one := range all {
		stem := cmp.Or(one.GenerateName, one.Name[:strings.LastIndex(one.Name, "-")+1])
		if one.replicas > 0 || one.batch && !series[stem] && len(series) < maxSeries {
			picked = append(picked, one)
		}
		series[stem] = true
	}
	if intact := slices.DeleteFunc(slices.Clone(picked), func(one member) bool { return one.overwritten }); len(intact) > 0 {
		return intact
	}
	if len(picked) == 0 {
		return all[:1]
	}
	return picked
}

// maxSeries keeps old runs out where each has a name of its own.
const maxSeries = 4

// largest returns each container's largest request with its limit, so that the result does not
// depend on which pod is the newest.
func largest(members []member) (sizes v1alpha1.Sizes, uneven map[string][]size.Resource) {
	sizes, uneven = v1alpha1.Sizes{}, map[string][]size.Resource{}
	for _, one := range members {
		for name, has := range one.sizes {
			most, seen := sizes[name]
			for _, r := range size.Resources {
				order := cmp.Or(cmp.Compare(has.Request(r), most.Request(r)), cmp.Compare(has.Limit(r), most.Limit(r)))
				if order > 0 {
					most = most.With(r, has.Request(r), has.Limit(r))
				}
				if seen && order != 0 && !slices.Contains(uneven[name], r) {
					uneven[name] = append(uneven[name], r)
				}
			}
			sizes[name] = most
		}
	}
	return sizes, uneven
}

// give completes the template with the containers that only some members have, and sets their sizes.
func (w *Workload) give(sizes v1alpha1.Sizes, members []member) {
	spec := &w.Template.Spec
	for _, one := range members {
		for c := range Containers(one.spec) {
			if Container(spec, c.Name) == nil {
				spec.Containers = append(spec.Containers, *c.DeepCopy())
			}
		}
	}
	for c := range Containers(spec) {
		for _, r := range size.Resources {
			c.Resources.Requests = withAmount(c.Resources.Requests, r, sizes[c.Name].Request(r))
			c.Resources.Limits = withAmount(c.Resources.Limits, r, sizes[c.Name].Limit(r))
		}
	}
}

func withAmount(list corev1.ResourceList, r size.Resource, amount int64) corev1.ResourceList {
	switch {
	case amount == size.In(list, r):
	case amount == 0:
		delete(list, r)
	case list == nil:
		return corev1.ResourceList{r: size.ToQuantity(r, amount)}
	default:
		list[r] = size.ToQuantity(r, amount)
	}
	return list
}

// CreatedSizes returns what the pod's owner gave each container, with the agent's changes taken back.
func (p *Pod) CreatedSizes() v1alpha1.Sizes {
	sizes := maps.Clone(p.SpecResources)
	var earlier []v1alpha1.Sizes
	if p.Trial != nil {
		earlier = append(earlier, p.Trial.From)
	}
	if initial := trial.ReadInitialSize(p.Annotations); initial != nil {
		earlier = append(earlier, initial.From)
	}
	for _, from := range append(earlier, trial.ReadCreatedSize(p.Annotations)) {
		for name, was := range from {
			if _, exists := sizes[name]; exists {
				sizes[name] = was
			}
		}
	}
	return sizes
}

// Joined returns an inferred workload as it will be with a pod that is being created. That pod
// is the first sign of an edit to the owner.
func (w *Workload) Joined(pod *corev1.Pod) *Workload {
	if owner, _ := Joins(pod); !w.Inferred() || owner.Key() != w.String() {
		return w
	}
	joined, members := *w, *w.Members
	joined.Members = &members
	_, members.Uneven = largest([]member{{sizes: w.TemplateSizes()}, {sizes: SpecSizes(&pod.Spec)}})
	for name, resources := range w.Members.Uneven {
		members.Uneven[name] = append(members.Uneven[name], resources...)
	}
	return &joined
}

// Adopt gives a labelled workload the workloads that control its pods. Their rollouts, their
// autoscalers and their opting out are its own.
func (w *Workload) Adopt(controllers []*Workload) {
	for _, c := range controllers {
		gvk := c.GVK()
		w.OwnerReferences = append(w.OwnerReferences, metav1.OwnerReference{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind, Name: c.Name, UID: c.UID})
		w.Rollout = cmp.Or(w.Rollout, c.Rollout)
		if c.Skipped() {
			w.Annotations = map[string]string{v1alpha1.AnnotationSkip: "true"}
		}
		if c.Template.Labels[v1alpha1.LabelWorkload] == w.Name {
			w.Members.Parts = append(w.Members.Parts, c)
		}
	}
}

// Inferred reports whether the workload is known only by its members.
func (w *Workload) Inferred() bool { return w.Members != nil }

// GVK is the kind of the workload's object. A labelled workload has no object.
func (w *Workload) GVK() schema.GroupVersionKind {
	if w.Inferred() {
		return schema.FromAPIVersionAndKind(w.Members.Owner.APIVersion, w.Members.Owner.Kind)
	}
	return KindOf(w.Kind).GVK
}

// Source names where an inferred workload's size is set.
func (w *Workload) Source() string {
	if w.Kind != v1alpha1.KindLabelled {
		return w.String()
	}
	var names []string
	for _, owner := range w.OwnerReferences {
		names = append(names, Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name}.Key())
	}
	return cmp.Or(strings.Join(names[:min(len(names), 3)], ", "), "what creates the pods with "+v1alpha1.LabelWorkload+"="+w.Name)
}
