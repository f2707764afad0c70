// Package charts gives doctor the generated files that the chart installs, to
// compare a cluster with.
package charts

import "embed"

// Generated holds the chart's CRDs.
//
//go:embed attune/crds/*.yaml
var Generated embed.FS
