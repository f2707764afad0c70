package hpa

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// tunedKey lists the targets that the agent last left, as "cpu=100,app/memory=80".
// A target that differs from its entry is another writer's.
const tunedKey = "attune.io/tuned-targets"

// keys are the annotations that hold one resource's bases.
type keys struct {
	// percent, request and containers are for the whole pod's metric.
	percent, request, containers string
	// perContainer lists the others, as "app=60% of 500m,proxy=80% of 100m".
	perContainer string
}

func keysOf(r size.Resource) keys {
	const prefix = "attune.io/original-"
	name := string(r)
	return keys{prefix + "target-" + name, prefix + name + "-request", prefix + name + "-request-containers", prefix + "container-" + name}
}

// BaseKeys returns the annotations to delete for a metric's base to start afresh.
func BaseKeys(metric v1alpha1.HPAMetric) []string {
	k := keysOf(metric.Resource)
	if metric.Container != "" {
		return []string{k.perContainer}
	}
	return []string{k.percent, k.request, k.containers}
}

// RequestKey returns the annotation that holds the whole pod's original request.
func RequestKey(r size.Resource) string { return keysOf(r).request }

func tunedName(metric v1alpha1.HPAMetric) string {
	return strings.TrimPrefix(metric.Container+"/"+string(metric.Resource), "/")
}

// ReadBase returns a target's base, if the HPA holds one. Half a base is none,
// as when someone is deleting it.
func ReadBase(h *Autoscaler, target Target) (base Base, stored bool, err error) {
	k := keysOf(target.Resource)
	percent, request := h.Annotations[k.percent], h.Annotations[k.request]
	stored = strings.TrimSpace(percent) != "" && strings.TrimSpace(request) != ""
	if target.Container == "" {
		base.Containers = items(h.Annotations[k.containers])
	} else {
		var entry string
		entry, stored = entries(h.Annotations[k.perContainer])[target.Container]
		percent, request, _ = strings.Cut(entry, "of")
		k.percent, k.request = k.perContainer, k.perContainer
	}
	if !stored {
		return Base{}, false, nil
	}
	if base.Percent = parsePercent(percent); base.Percent == 0 {
		return Base{}, true, fmt.Errorf("%s has %.40q where a percent such as 60 belongs", k.percent, strings.TrimSpace(percent))
	}
	if base.Request = parseRequest(target.Resource, request); base.Request == 0 {
		return Base{}, true, fmt.Errorf("%s has %.40q where a request such as 500m or 1Gi belongs", k.request, strings.TrimSpace(request))
	}
	if base.Tuned = parsePercent(entries(h.Annotations[tunedKey])[tunedName(target.HPAMetric)]); base.Tuned == 0 {
		base.Tuned = target.Percent
	}
	return base, true, nil
}

// Tune gives an HPA a target, and stores the base that it came from. The HPA
// must not belong to a cache.
func Tune(h *Autoscaler, target Target, base Base) {
	if !slices.Contains(Targets(h), target) {
		SetTarget(h, target.HPAMetric, Utilization(target.Percent))
	}
	setEntry(h, tunedKey, tunedName(target.HPAMetric), strconv.Itoa(int(target.Percent)))
	// A base that says the same keeps its spelling, which may be a person's.
	old, _, _ := ReadBase(h, target)
	if old.Percent == base.Percent && old.Request == base.Request && slices.Equal(old.Containers, base.Containers) {
		return
	}
	k, request := keysOf(target.Resource), size.Format(target.Resource, base.Request)
	if target.Container != "" {
		setEntry(h, k.perContainer, target.Container, fmt.Sprintf("%d%% of %s", base.Percent, request))
		return
	}
	metav1.SetMetaDataAnnotation(&h.ObjectMeta, k.percent, strconv.Itoa(int(base.Percent)))
	metav1.SetMetaDataAnnotation(&h.ObjectMeta, k.request, request)
	if delete(h.Annotations, k.containers); len(base.Containers) > 0 {
		h.Annotations[k.containers] = strings.Join(base.Containers, ",")
	}
}

// WasTuned reports whether the agent has left anything on an HPA.
func WasTuned(h *Autoscaler) bool {
	_, tuned := h.Annotations[tunedKey]
	return tuned
}

// HasMoved reports whether the agent has ever set a target.
func HasMoved(h *Autoscaler, target Target) bool {
	_, listed := entries(h.Annotations[tunedKey])[tunedName(target.HPAMetric)]
	return listed
}

// Stands reports whether a target is the one that the agent last left, with its base.
func Stands(h *Autoscaler, target Target) bool {
	base, stored, err := ReadBase(h, target)
	return stored && err == nil && base.Tuned == target.Percent
}

// Restored is HandedBack with the original targets, which suit only pods of the original size.
func Restored(h *Autoscaler) *Autoscaler {
	return HandedBack(h, func(_ v1alpha1.HPAMetric, base Base) autoscalingv2.MetricTarget { return Utilization(base.Percent) })
}

// Absolute is HandedBack with targets that suit pods of any size.
func Absolute(h *Autoscaler) *Autoscaler {
	return HandedBack(h, func(metric v1alpha1.HPAMetric, base Base) autoscalingv2.MetricTarget {
		return base.AverageValue(metric.Resource)
	})
}

// HandedBack returns a copy of an HPA with other targets in place of the agent's and none
// of its annotations, or nil if the agent has left nothing on it. A target that someone
// else has set since stays, as do those of an ignored HPA.
func HandedBack(h *Autoscaler, choose func(v1alpha1.HPAMetric, Base) autoscalingv2.MetricTarget) *Autoscaler {
	if !WasTuned(h) {
		return nil
	}
	restored := h.DeepCopy()
	for _, target := range Targets(h) {
		if base, _, _ := ReadBase(h, target); Stands(h, target) && TreatmentOf(h, false) != Ignored {
			SetTarget(restored, target.HPAMetric, choose(target.HPAMetric, base))
		}
	}
	for _, r := range size.Resources {
		k := keysOf(r)
		for _, key := range []string{k.percent, k.request, k.containers, k.perContainer, tunedKey} {
			delete(restored.Annotations, key)
		}
	}
	return restored
}

// parsePercent returns zero for anything but a positive whole percent.
func parsePercent(text string) int32 {
	percent, err := strconv.ParseInt(strings.Trim(text, "% \t\r\n"), 10, 32)
	if err != nil {
		return 0
	}
	return int32(max(percent, 0))
}

// parseRequest returns zero for anything but a positive quantity.
func parseRequest(r size.Resource, text string) int64 {
	quantity, err := v1alpha1.Quantity(text).Parse()
	if err != nil || quantity.Sign() <= 0 {
		return 0
	}
	return size.FromQuantity(r, quantity)
}

// items splits a list at its commas, and sorts it.
func items(list string) []string {
	var found []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			found = append(found, item)
		}
	}
	slices.Sort(found)
	return found
}

func entries(list string) map[string]string {
	byName := map[string]string{}
	for _, item := range items(list) {
		name, value, _ := strings.Cut(item, "=")
		byName[strings.TrimSpace(name)] = value
	}
	return byName
}

func setEntry(h *Autoscaler, key, name, value string) {
	byName := entries(h.Annotations[key])
	byName[name] = value
	var list []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		list = append(list, name+"="+byName[name])
	}
	metav1.SetMetaDataAnnotation(&h.ObjectMeta, key, strings.Join(list, ","))
}
