package edit

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	kindHPA = "HorizontalPodAutoscaler"
	// defaultTarget is the share of the CPU request at which an HPA with no metrics scales.
	defaultTarget = 80
)

// Autoscaler is an HPA as the files have it.
type Autoscaler struct {
	// HPA has the name, the annotations and the metrics on resources. A target that is no number is 0.
	HPA hpa.Autoscaler
	// Movable is set if an edit can write each of its utilization targets.
	Movable bool
}

// Move is an HPA's target that was rewritten.
type Move struct {
	v1alpha1.HPAMove

	Workload Workload
	File     string
}

// Autoscalers returns the HPAs that Apply would find for each target. It reads no sizes of them.
func Autoscalers(repository fs.FS, scope string, targets []Target) (map[Workload][]Autoscaler, error) {
	t, err := load(repository, scope, targets...)
	if err != nil {
		return nil, err
	}
	index, found := indexScalers(t), map[Workload][]Autoscaler{}
	for _, target := range targets {
		for _, s := range index.of(t, target) {
			found[target.Workload] = append(found[target.Workload], Autoscaler{HPA: s.Autoscaler, Movable: !s.ambiguous && canMove(t, s)})
		}
	}
	return found, t.failure
}

// scaler is an HPA, with the places of its utilization targets.
type scaler struct {
	hpa.Autoscaler

	object *object
	places []targetPlace
	// ambiguous is set if another manifest could be this HPA too.
	ambiguous bool
}

// targetPlace has no path if the target is not written as a number.
type targetPlace struct {
	hpa.Target

	path yamltext.Path
}

// scalerIndex holds the HPAs by what they scale.
type scalerIndex map[kindAndName][]*object

func indexScalers(t *tree) scalerIndex {
	index := scalerIndex{}
	for _, o := range slices.Concat(t.objects, t.variants) {
		if o.kind != kindHPA {
			continue
		}
		ref := o.value().Get("spec", "scaleTargetRef")
		kind, name := ref.Get("kind").Text(), ref.Get("name").Text()
		// Kustomize renames a reference along with its object, if that is in the same build.
		prefix, suffix, _ := strings.Cut(o.identity().name, o.identities[0].name)
		for _, key := range slices.Compact([]kindAndName{{kind, name}, {kind, prefix + name + suffix}}) {
			index[key] = append(index[key], o)
		}
	}
	return index
}

// of chooses among the manifests of one HPA as for a workload's.
func (index scalerIndex) of(t *tree, target Target) (scalers []*scaler) {
	candidates := index[kindAndName{string(target.Kind), target.Name}]
	for _, o := range candidates {
		name := o.identity().name
		if !o.identity().fits(identity{name, target.Namespace}) || slices.ContainsFunc(scalers, func(s *scaler) bool { return s.Name == name }) {
			continue
		}
		if chosen, _ := t.find(target, kindHPA, name); chosen == nil || slices.Contains(candidates, chosen) {
			s := newScaler(cmp.Or(chosen, o))
			s.ambiguous, scalers = chosen == nil, append(scalers, s)
		}
	}
	return scalers
}

func newScaler(o *object) *scaler {
	s, value := &scaler{object: o}, o.value()
	s.Name, s.Namespace, s.Annotations = o.identity().name, o.identity().namespace, stringMap(value.Get("metadata", "annotations"))
	metrics := value.Get("spec", "metrics").Items()
	if len(metrics) == 0 {
		s.addMetric("", size.CPU, s.utilization("", size.CPU, value, yamltext.Keys("spec", "targetCPUUtilizationPercentage")))
	}
	for i, metric := range metrics {
		key := "resource"
		if metric.Get(key) == nil {
			key = "containerResource"
		}
		source := metric.Get(key)
		container, r := source.Get("container").Text(), corev1.ResourceName(source.Get("name").Text())
		if source.Get("target", "averageUtilization") != nil {
			at := yamltext.Keys("spec", "metrics").Then(yamltext.Index(i)).Then(yamltext.Keys(key, "target", "averageUtilization")...)
			s.addMetric(container, r, s.utilization(container, r, value, at))
		} else if amount, err := v1alpha1.Quantity(source.Get("target", "averageValue").Text()).Parse(); err == nil {
			s.addMetric(container, r, autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: &amount})
		}
	}
	return s
}

// utilization reads a target, and notes its place.
func (s *scaler) utilization(container string, r size.Resource, value *yamltext.Node, at yamltext.Path) autoscalingv2.MetricTarget {
	place := targetPlace{Target: hpa.Target{HPAMetric: v1alpha1.HPAMetric{HPA: s.Name, Container: container, Resource: r}}}
	if node := value.Find(at); node == nil {
		place.Percent = defaultTarget
	} else if percent, err := strconv.ParseInt(node.Text(), 10, 32); err == nil && percent > 0 {
		place.Percent, place.path = int32(percent), at
	}
	s.places = append(s.places, place)
	return hpa.Utilization(place.Percent)
}

func (s *scaler) addMetric(container string, r size.Resource, target autoscalingv2.MetricTarget) {
	spec := autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{Name: r, Target: target}}
	if container != "" {
		spec = autoscalingv2.MetricSpec{
			Type:              autoscalingv2.ContainerResourceMetricSourceType,
			ContainerResource: &autoscalingv2.ContainerResourceMetricSource{Name: r, Container: container, Target: target},
		}
	}
	s.Spec.Metrics = append(s.Spec.Metrics, spec)
}

// canMove tries the edit, and takes it back.
func canMove(t *tree, s *scaler) bool {
	defer t.rollBack(len(t.undo))
	return !slices.ContainsFunc(s.places, func(p targetPlace) bool {
		if p.path == nil {
			return true
		}
		_, err := setTarget(t, s, p, p.Percent+1)
		return err != nil
	})
}

func setTarget(t *tree, s *scaler, p targetPlace, percent int32) (file string, err error) {
	// A merge patch replaces the whole list, so one that lacks the target cannot take it.
	for i, l := range s.object.layers {
		if l.kind == mergeLayer && l.node().Find(p.path) == nil {
			closed := *l
			closed.shared, s.object.layers[i] = true, &closed
		}
	}
	return t.set(s.object, p.path, yamltext.Int(int(percent)))
}

// retarget moves the targets that the changes call for. A request must not be written without its
// target, so a failure voids the edit.
func retarget(t *tree, targets []Target, changes, kept map[Workload][]Change) (moves []Move, err error) {
	index := indexScalers(t)
	for _, target := range targets {
		if target.Retarget == nil || len(changes[target.Workload]) == 0 {
			continue
		}
		t.editing = target.Workload
		for _, wanted := range target.Retarget(slices.Concat(changes[target.Workload], kept[target.Workload])) {
			move := Move{HPAMove: wanted, Workload: target.Workload}
			for _, s := range index.of(t, target) {
				for _, p := range s.places {
					if p.HPAMetric == wanted.HPAMetric && p.path != nil && err == nil {
						move.File, err = setTarget(t, s, p, wanted.To)
					}
				}
			}
			if move.File == "" || err != nil {
				return nil, fmt.Errorf("the target of HPA %s cannot move with %s: %w", wanted.HPA, target.Workload, cmp.Or(err, errNoFile))
			}
			moves = append(moves, move)
		}
	}
	return moves, nil
}
