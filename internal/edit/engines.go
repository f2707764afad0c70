package edit

// Engines are Helm's and Kustomize's own. They see only the files that they are
// given. An error means that those cannot be rendered here.
type Engines interface {
	Helm(Install) (Rendered, error)
	// Kustomize builds a directory of a repository.
	Kustomize(repository Contents, dir string) (string, error)
}

// Contents holds files by their paths.
type Contents map[string][]byte

// Install is a chart with what a release gives it.
type Install struct {
	Chart           Contents
	Name, Namespace string
	// Values is one YAML document.
	Values string
}

// Rendered is what Helm makes of an Install.
type Rendered struct {
	// Manifests holds the output of each template, by its path in the chart.
	Manifests map[string]string
	// Values is JSON: the release's values over those of the chart and its subcharts.
	Values string
	// Incomplete is set if the chart depends on others that it does not hold.
	Incomplete bool
}
