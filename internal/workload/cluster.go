package workload

// Cluster is what the API server's version and discovery say about resizing.
// Its methods assume the version's default feature gates.
type Cluster struct {
	// Minor is the minor version of Kubernetes 1.
	Minor int
	// Resize is set when pods/resize is served.
	Resize bool
	// NoSizingWebhook is set when it is known that the agent is not asked about new pods.
	NoSizingWebhook bool `json:",omitempty"`
}

// OldestMinor is the first version that can serve pods/resize.
const OldestMinor = 32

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
