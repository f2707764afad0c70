package session

import (
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/reach"
)

// Metrics says how this machine reaches a policy's Prometheus.
func (c *Cluster) Metrics(override string) open.Options {
	return reach.Cluster{Config: c.Config, Reader: c.Reader, Namespace: c.Namespace}.Options(override)
}
