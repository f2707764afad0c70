package workload

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// Cluster is what the API server's version and discovery say about resizing.
// Its methods assume the version's default feature gates.
type Cluster struct {
	// Minor is the minor version of Kubernetes 1.
	Minor int
	// Resize is set when pods/resize is served.
	Resize bool
	// NoSizingWebhook is set when it is known that the agent is not asked about new pods.
	NoSizingWebhook bool `json:",omitempty"`
	// OldKubelet is set when Minor is that of a kubelet, which is behind the API server.
	OldKubelet bool `json:"-"`
}

// On returns what can be done to a pod on a node, whose kubelet may be three minor
// versions behind. A node that is nil, or gives no version, changes nothing.
func (c Cluster) On(node *corev1.Node) Cluster {
	if node == nil {
		return c
	}
	if kubelet, err := version.ParseGeneric(node.Status.NodeInfo.KubeletVersion); err == nil {
		if minor := int(kubelet.Minor()); minor < c.Minor { //nolint:gosec // a minor version is small
			c.Minor, c.OldKubelet = minor, true
		}
	}
	return c
}

// Name says whose version Minor is, as the subject of a sentence.
func (c Cluster) Name() string {
	if c.OldKubelet {
		return fmt.Sprintf("a kubelet of Kubernetes 1.%d", c.Minor)
	}
	return fmt.Sprintf("Kubernetes 1.%d", c.Minor)
}

// OldestMinor is the first version that can serve pods/resize.
const OldestMinor = 32

// KubeletTooOld is set for a kubelet from before pods/resize. Even with its feature gate
// on, it answers in ways that the agent does not read.
func (c Cluster) KubeletTooOld() bool { return c.OldKubelet && c.Minor < OldestMinor }

// KubeletMayNotResize is set for a kubelet that is behind, and resizes nothing by default.
func (c Cluster) KubeletMayNotResize() bool { return c.OldKubelet && c.Minor <= OldestMinor }

// ResizesSidecars is false for 1.32, which accepts such a resize and drops it.
func (c Cluster) ResizesSidecars() bool { return c.Minor != 32 }

// LowersMemoryLimits reports whether a memory limit can fall without a restart.
// 1.33 refuses that, and the kubelet of 1.32 does not check usage first.
func (c Cluster) LowersMemoryLimits() bool { return c.Minor >= 34 }

// ResizesPodLevelResources reports whether a pod with spec.resources can be resized.
func (c Cluster) ResizesPodLevelResources() bool { return c.Minor >= 36 }

// ScalesByPodLevel reports whether an HPA measures a pod against its pod-level
// request, where it has one.
func (c Cluster) ScalesByPodLevel() bool { return c.Minor >= 34 }
