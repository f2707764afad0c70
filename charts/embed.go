// Package charts gives doctor the generated files that the chart installs, to
// compare a cluster with.
package charts

import "embed"

// CRDs holds the chart's CRDs.
//
//go:embed attune/crds/*.yaml
var CRDs embed.FS

// Roles holds the agent's rules: a ClusterRole, and a Role for its own namespace.
//
//go:embed attune/files/role.yaml
var Roles string

// Chart holds Chart.yaml.
//
//go:embed attune/Chart.yaml
var Chart []byte
