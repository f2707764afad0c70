package gather

import "k8s.io/apimachinery/pkg/runtime/schema"

// VPAKind is the VerticalPodAutoscaler's kind, which needs a CRD.
var VPAKind = schema.GroupVersionKind{Group: "autoscaling.k8s.io", Version: "v1", Kind: "VerticalPodAutoscaler"}
