package workload

// Cluster is what the API server's version and discovery say about resizing.
type Cluster struct {
	// Minor is the minor version of Kubernetes 1.
	Minor int
	// Resize is set when pods/resize is served.
	Resize bool
}
