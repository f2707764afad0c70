package trial

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// MetadataPatch is a change to a pod's metadata, in the form of a JSON merge patch: a
// nil value removes the key.
type MetadataPatch struct {
	Labels      map[string]*string `json:"labels,omitempty"`
	Annotations map[string]*string `json:"annotations,omitempty"`
	// OwnerReferences, if set, replaces the pod's.
	OwnerReferences []metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

// Empty reports whether there is nothing to write.
func (m *MetadataPatch) Empty() bool {
	return len(m.Labels)+len(m.Annotations)+len(m.OwnerReferences) == 0
}

// SetTrial stores a trial, with the keys that let people find tracked pods. A
// nil trial removes it.
func (m *MetadataPatch) SetTrial(t *Trial, policy string) {
	var trial, tracked, owner, at, pending *string
	if t != nil {
		trial = encode(t)
	}
	if t.Active() {
		tracked, owner, at = new("true"), &policy, new(stamp(t.At))
		if t.Overdue && t.Phase == Applying {
			pending = new("true")
		}
	}
	m.label(v1alpha1.LabelTracked, tracked)
	m.annotate(v1alpha1.AnnotationTrial, trial)
	m.annotate(v1alpha1.AnnotationPolicy, owner)
	m.annotate(v1alpha1.AnnotationResizedAt, at)
	m.annotate(v1alpha1.AnnotationResizeApplyPending, pending)
}

// SetBoost stores a boost.
func (m *MetadataPatch) SetBoost(b *Boost) {
	m.annotate(v1alpha1.AnnotationStartupBoost, encode(b))
	m.annotate(v1alpha1.AnnotationStartupBoostAt, new(stamp(b.At)))
}

// ReadCreatedSize returns what a pod's owner gave it, if that has been kept.
func ReadCreatedSize(annotations map[string]string) v1alpha1.Sizes {
	return ptr.Deref(readJSON[v1alpha1.Sizes](annotations[v1alpha1.AnnotationCreatedSize]), nil)
}

// SetCreatedSize stores that. RemoveAll leaves it, since the original size outlives the record.
func (m *MetadataPatch) SetCreatedSize(sizes v1alpha1.Sizes) {
	m.annotate(v1alpha1.AnnotationCreatedSize, encode(&sizes))
}

// HarmedSizes returns the annotation that copies the harmed sizes that have not been lifted.
func HarmedSizes(all []v1alpha1.HarmedSize) string {
	kept := slices.DeleteFunc(slices.Clone(all), func(h v1alpha1.HarmedSize) bool { return h.Lifted })
	if len(kept) == 0 {
		return ""
	}
	return *encode(&kept)
}

// ReadHarmedSizes returns a pod's copy of the harmed sizes.
func ReadHarmedSizes(annotations map[string]string) []v1alpha1.HarmedSize {
	return ptr.Deref(readJSON[[]v1alpha1.HarmedSize](annotations[v1alpha1.AnnotationHarmedSizes]), nil)
}

// SetHarmedSizes stores that annotation, or removes it if it is empty.
func (m *MetadataPatch) SetHarmedSizes(text string) {
	if m.annotate(v1alpha1.AnnotationHarmedSizes, &text); text == "" {
		m.annotate(v1alpha1.AnnotationHarmedSizes, nil)
	}
}

// ManualRaises returns the annotation for a pod's raises, which is empty if it has none.
func ManualRaises(raises []v1alpha1.ManualRaise) string {
	if len(raises) == 0 {
		return ""
	}
	return *encode(&raises)
}

// ReadManualRaises returns a pod's raises.
func ReadManualRaises(annotations map[string]string) []v1alpha1.ManualRaise {
	raises := ptr.Deref(readJSON[[]v1alpha1.ManualRaise](annotations[v1alpha1.AnnotationManualRaises]), nil)
	return slices.DeleteFunc(raises, func(raise v1alpha1.ManualRaise) bool { return !slices.Contains(size.Resources[:], raise.Resource) })
}

// SetManualRaises stores that annotation, or removes it if it is empty.
func (m *MetadataPatch) SetManualRaises(text string) {
	if m.annotate(v1alpha1.AnnotationManualRaises, &text); text == "" {
		m.annotate(v1alpha1.AnnotationManualRaises, nil)
	}
}

// SetOOMBump describes a memory floor for people; the record holds the one that
// counts. A container whose name is too long for a key gets no annotation.
func (m *MetadataPatch) SetOOMBump(floor v1alpha1.OOMFloor) {
	key := v1alpha1.AnnotationPrefixOOMBump + floor.Container
	if _, name, _ := strings.Cut(key, "/"); len(name) > 63 {
		return
	}
	m.annotate(key, new(fmt.Sprintf("count=%d,origin=%s,floor=%s,oomAt=%s,restart=%d,holdUntil=%s",
		floor.Count, floor.Origin, floor.Request, stamp(floor.KilledAt.Time), floor.Restarts, stamp(floor.HoldUntil.Time))))
}

// RemoveAll returns the patch that removes all that the agent keeps on a pod.
func RemoveAll(pod *metav1.ObjectMeta) MetadataPatch {
	var m MetadataPatch
	if _, set := pod.Labels[v1alpha1.LabelTracked]; set {
		m.Labels = map[string]*string{v1alpha1.LabelTracked: nil}
	}
	for key := range pod.Annotations {
		switch key {
		case v1alpha1.AnnotationTrial, v1alpha1.AnnotationPolicy, v1alpha1.AnnotationResizedAt, v1alpha1.AnnotationResizeApplyPending,
			v1alpha1.AnnotationStartupBoost, v1alpha1.AnnotationStartupBoostAt, v1alpha1.AnnotationHarmedSizes, v1alpha1.AnnotationManualRaises,
			v1alpha1.AnnotationInitialSizing, v1alpha1.AnnotationInitialSize, v1alpha1.AnnotationInitialSizingSkipped:
			m.annotate(key, nil)
		default:
			if strings.HasPrefix(key, v1alpha1.AnnotationPrefixOOMBump) {
				m.annotate(key, nil)
			}
		}
	}
	return m
}

// ApplyTo makes the change in memory, on copies of the maps.
func (m *MetadataPatch) ApplyTo(meta *metav1.ObjectMeta) {
	meta.Labels = merged(meta.Labels, m.Labels)
	meta.Annotations = merged(meta.Annotations, m.Annotations)
	if m.OwnerReferences != nil {
		meta.OwnerReferences = m.OwnerReferences
	}
}

func merged(old map[string]string, patch map[string]*string) map[string]string {
	result := make(map[string]string, len(old)+len(patch))
	maps.Copy(result, old)
	for key, value := range patch {
		if value == nil {
			delete(result, key)
		} else {
			result[key] = *value
		}
	}
	return result
}

func (m *MetadataPatch) label(key string, value *string) {
	if m.Labels == nil {
		m.Labels = map[string]*string{}
	}
	m.Labels[key] = value
}

func (m *MetadataPatch) annotate(key string, value *string) {
	if m.Annotations == nil {
		m.Annotations = map[string]*string{}
	}
	m.Annotations[key] = value
}

func encode[T stored](value *T) *string {
	data, _ := json.Marshal(value) //nolint:errchkjson // plain data, with times from the clock
	return new(string(data))
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
