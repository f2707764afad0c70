package workload

import (
	"encoding/json"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// writtenSize is what the annotation holds for a container. A template value that
// still equals Written is the agent's, and stands for the one in Original.
type writtenSize struct {
	Original v1alpha1.Size `json:"original"`
	Written  v1alpha1.Size `json:"written"`
}

// OriginalSizes returns what the workload's owner last gave each container: the
// template, with the values that the agent wrote there taken back.
func (w *Workload) OriginalSizes() v1alpha1.Sizes {
	sizes := w.TemplateSizes()
	var stored map[string]writtenSize
	// An annotation that cannot be read says nothing, and the next write replaces it.
	if text := w.Annotations[v1alpha1.AnnotationOriginalSize]; text == "" || json.Unmarshal([]byte(text), &stored) != nil {
		return sizes
	}
	for name, has := range sizes {
		if was, found := stored[name]; found {
			sizes[name] = Unwritten(has, was.Original, was.Written)
		}
	}
	return sizes
}

// Unwritten returns has, with each value that equals written's replaced by original's.
func Unwritten(has, original, written v1alpha1.Size) v1alpha1.Size {
	owners := func(has, original, written int64) int64 {
		if has == written {
			return original
		}
		return has
	}
	for _, r := range size.Resources {
		has = has.With(r, owners(has.Request(r), original.Request(r), written.Request(r)), owners(has.Limit(r), original.Limit(r), written.Limit(r)))
	}
	return has
}

// OriginalAnnotation returns the annotation that goes with a write to the template. It
// is empty if the write leaves every container at its original size.
func OriginalAnnotation(original, written v1alpha1.Sizes) string {
	stored := map[string]writtenSize{}
	for name, to := range written {
		if was, found := original[name]; found && was != to {
			stored[name] = writtenSize{Original: was, Written: to}
		}
	}
	if len(stored) == 0 {
		return ""
	}
	data, _ := json.Marshal(stored) //nolint:errchkjson // plain data
	return string(data)
}
