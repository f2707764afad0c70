// Package apiserver_test holds the pure packages' beliefs about Kubernetes
// against the real API server and controllers.
package apiserver_test

import (
	"testing"

	"attune.io/attune/test/sandbox"
)

func TestMain(m *testing.M) {
	options := sandbox.Options{Pods: true}
	if sandbox.Supports(sandbox.ContainerRestartRules) {
		options.APIServerFlags = []string{"--feature-gates=ContainerRestartRules=true"}
	}
	sandbox.Main(m, options)
}
