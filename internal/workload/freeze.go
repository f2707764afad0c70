package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// FrozenSince reports whether a namespace was made after a freeze of all, whose time a
// cluster policy holds. Its own annotation has the last word.
func FrozenSince(ns *corev1.Namespace, frozenWithAll string) bool {
	at, err := time.Parse(time.RFC3339, frozenWithAll)
	return err == nil && ns.CreationTimestamp.After(at) && ns.Annotations[v1alpha1.AnnotationFreeze] == ""
}
